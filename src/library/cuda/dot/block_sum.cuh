// A sum over a block, in an order that never changes.
#pragma once

#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// In every thread. The block must pass a barrier between two calls.
template <int Threads, class T> __device__ T block_sum(T value) {
  constexpr int warps = Threads / warp_size;
  __shared__ T warp_sums[warps];
  value = group_sum(value, warp_size);
  if (lane_index() == 0) warp_sums[warp_index()] = value;
  __syncthreads();
  return group_sum(warp_sums[lane_index() % warps], warps);
}

}  // namespace plumbline::backend::cuda
