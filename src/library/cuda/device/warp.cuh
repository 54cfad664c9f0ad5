// What the threads of a warp do together, for every element type. All 32 must call these.
#pragma once

#include "library/cuda/device/arithmetic.cuh"
#include "library/cuda/device/intrinsics.cuh"

namespace plumbline::backend::cuda {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = ~0U;

__device__ inline int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int warp_index() { return static_cast<int>(threadIdx.x / warp_size); }
__device__ inline Index grid_thread_index() { return static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x; }

/// The value of lane `source` in this thread's group of `width` lanes.
template <std::floating_point R> __device__ R broadcast(R value, int source, int width = warp_size) {
  return __shfl_sync(whole_warp, value, source, width);
}
template <class R> __device__ Complex<R> broadcast(Complex<R> value, int source, int width = warp_size) {
  return {broadcast(value.re, source, width), broadcast(value.im, source, width)};
}

/// The sum over each group of `width` lanes, a power of two, in all of them.
template <class T> __device__ T group_sum(T value, int width) {
  for (int distance = width / 2; distance > 0; distance /= 2) value = value + broadcast(value, lane_index() ^ distance);
  return value;
}

/// The complex form of the product in intrinsics.cuh.
__device__ inline void warp_multiply_add(const Complex<double> (&a)[4], const Complex<double> (&b)[2],
                                         Complex<double> (&c)[4]) {
  double re[] = {c[0].re, c[1].re, c[2].re, c[3].re};
  double im[] = {c[0].im, c[1].im, c[2].im, c[3].im};
  warp_multiply_add({a[0].re, a[1].re, a[2].re, a[3].re}, {b[0].re, b[1].re}, re);
  warp_multiply_add({a[0].re, a[1].re, a[2].re, a[3].re}, {b[0].im, b[1].im}, im);
  warp_multiply_add({a[0].im, a[1].im, a[2].im, a[3].im}, {-b[0].im, -b[1].im}, re);
  warp_multiply_add({a[0].im, a[1].im, a[2].im, a[3].im}, {b[0].re, b[1].re}, im);
#pragma unroll
  for (int k = 0; k < 4; ++k) c[k] = {re[k], im[k]};
}

}  // namespace plumbline::backend::cuda
