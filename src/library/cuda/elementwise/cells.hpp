// What other kernels take from cells.cu.
#pragma once

#include "library/cuda/context.hpp"

namespace plumbline::backend::cuda {

/// For each column, whether it holds an Inf or NaN.
template <class T> Buffer<bool> non_finite_columns(Context& context, In<T> a);

}  // namespace plumbline::backend::cuda
