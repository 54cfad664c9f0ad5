#pragma once

#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

/// Kernels::normal_residual() in one pass over `a`, which has at most tuning::residual::most_fused_columns.
template <class T>
void fused_normal_residual(Context& context, In<T> a, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> g, double* squares);

}  // namespace plumbline::backend::cuda
