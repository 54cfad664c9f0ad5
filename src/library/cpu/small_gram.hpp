// The Gram matrix of a few real columns, where BLAS spends its time packing and on the triangle that is not wanted.
#pragma once

#include "library/backend/operands.hpp"

namespace plumbline::backend::cpu {

/// Beyond this many columns, BLAS's blocking does better.
inline constexpr Index largest_small_gram = 128;

/// The upper triangle of gram += a^T [a b], on this thread and for any strides. It is fast only if has_vectors().
template <std::floating_point T> void add_small_gram(In<T> a, In<double> b, Out<double> gram);

}  // namespace plumbline::backend::cpu
