#pragma once

#include "library/cuda/device/precise.cuh"
#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

/// weight r, in the precision of r.
template <class S> __device__ S weighted(double weight, S r) { return add_product(S{}, weight, r); }
template <class S> __device__ Complex<S> weighted(double weight, Complex<S> r) {
  return {weighted(weight, r.re), weighted(weight, r.im)};
}

/// Kernels::normal_residual() in one pass over `a`, which has at most tuning::residual::most_fused_columns.
template <class T>
void fused_normal_residual(Context& context, In<T> a, const double* weights, In<Wide<T>> x, In<Wide<T>> b,
                           Out<Wide<T>> g, double* squares);

}  // namespace plumbline::backend::cuda
