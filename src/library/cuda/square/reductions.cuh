// Maxima and sums of unsigned integers, which come out the same in any order.
#pragma once

#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

__device__ inline unsigned warp_maximum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(whole_warp, value);
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value = std::max(value, __shfl_xor_sync(whole_warp, value, distance));
  return value;
#endif
}

__device__ inline unsigned warp_total(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(whole_warp, value);
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(whole_warp, value, distance);
  return value;
#endif
}

using Word = unsigned long long;

/// In all threads of a block of whole warps.
__device__ inline Word block_maximum(Word value) {
  __shared__ Word maxima[warp_size];
  const auto of_warp = [](Word own) {
    const unsigned high = warp_maximum(own >> 32);
    return Word{high} << 32 | warp_maximum(own >> 32 == high ? static_cast<unsigned>(own) : 0);
  };
  value = of_warp(value);
  __syncthreads();
  if (lane_index() == 0) maxima[warp_index()] = value;
  __syncthreads();
  return of_warp(lane_index() * warp_size < static_cast<int>(blockDim.x) ? maxima[lane_index()] : 0);
}

/// For numbers that are not negative, whose bits have the same order as their values.
__device__ inline double block_maximum(double size) {
  return std::bit_cast<double>(block_maximum(std::bit_cast<Word>(size)));
}

/// Ranks positions, so that the least has the highest rank, and none (-1) the rank 0.
__device__ inline Word rank_of(Index position) { return ~static_cast<Word>(position); }
__device__ inline Index position_of(Word rank) { return static_cast<Index>(~rank); }

}  // namespace plumbline::backend::cuda
