// Barriers and sums over a grid whose blocks are all resident, as in a cooperative launch.
#pragma once

#include "library/cuda/dot/block_sum.cuh"

namespace plumbline::backend::cuda {

template <int Threads> struct WholeGrid {
  /// Two sums that are taken together.
  using Pair = Complex<double>;

  /// How many blocks have come to a barrier in this launch, which starts with 0.
  int* arrivals;
  /// Two halves, each with one for every block. Two sums in a row must use different halves.
  Pair* slots;

  /// What any thread wrote before it, every thread sees after it.
  __device__ void barrier() const {
    __syncthreads();
    meet();
  }

  /// The sum of every thread's value, with the same bits in all. It is a barrier too.
  __device__ Pair sum(Pair value, int half) const {
    Pair* const mine = slots + half * gridDim.x;
    value = block_sum<Threads>(value);
    if (thread_index() == 0) mine[blockIdx.x] = value;
    meet();
    Pair total{};
#pragma unroll 2
    for (unsigned block = threadIdx.x; block < gridDim.x; block += Threads) total = total + mine[block];
    return block_sum<Threads>(total);
  }

 private:
  __device__ void meet() const {
    if (thread_index() == 0 && gridDim.x > 1) {
      const int blocks = static_cast<int>(gridDim.x);
      __threadfence();
      const int all = (atomicAdd(arrivals, 1) / blocks + 1) * blocks;
      while (load_acquire(arrivals) < all) {
      }
    }
    __syncthreads();
  }
};

}  // namespace plumbline::backend::cuda
