// What the kernels that give each thread a row have in common.
#pragma once

#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// The elements of a row that a thread holds at once: a double for each lane of a warp.
template <class T> constexpr int panel_width = warp_size * sizeof(double) / sizeof(T);

/// An object in shared memory, whose address the compiler must keep. Left alone, it rebuilds that from a slow special
/// register at every link of a chain of pivots. For a whole warp.
template <class T> __device__ T& kept_shared(T& object) {
  const unsigned address = __shfl_sync(whole_warp, static_cast<unsigned>(__cvta_generic_to_shared(&object)), 0);
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

/// Of a pivot of a scaled matrix, to an ulp and without a branch. One whose square leaves the range has its matrix
/// refused for other reasons.
__device__ inline double inverse_of(double pivot) {
  double rough = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(pivot));
  const double defect = fma(-pivot, rough, 1.0);
  return fma(rough, fma(defect, defect, defect), rough);
}
__device__ inline Complex<double> inverse_of(Complex<double> pivot) {
  return conjugate_if(true, pivot) * inverse_of(square(pivot));
}

}  // namespace plumbline::backend::cuda
