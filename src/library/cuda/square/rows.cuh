// What the kernels that give each thread a row have in common.
#pragma once

#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// The elements of a row that a thread holds at once: a double for each lane of a warp.
template <class T> constexpr int panel_width = warp_size * sizeof(double) / sizeof(T);

/// Of a pivot of a scaled matrix. One whose square leaves the range has its matrix refused for other reasons.
__device__ inline double inverse_of(double pivot) { return __drcp_rn(pivot); }
__device__ inline Complex<double> inverse_of(Complex<double> pivot) {
  return conjugate_if(true, pivot) * __drcp_rn(square(pivot));
}

}  // namespace plumbline::backend::cuda
