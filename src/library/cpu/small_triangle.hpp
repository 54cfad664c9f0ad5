// Substitution with a small real triangle and many right-hand sides, where BLAS spends its time packing.
#pragma once

#include "library/backend/operands.hpp"
#include "library/backend/triangular.hpp"

namespace plumbline::backend::cpu {

/// Beyond this order, a strip of right-hand sides no longer stays in the first-level cache.
inline constexpr Index largest_small_triangle = 128;

/// Solves t x = alpha b on this thread, for any strides. b may be x. It is fast only if has_vectors().
/// Returns whether a column has overflowed.
template <std::floating_point T> bool solve_small_triangle(Triangular<T> t, T alpha, In<T> b, Out<T> x);

}  // namespace plumbline::backend::cpu
