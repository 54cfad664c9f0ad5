// Threads that wait for each other through memory, and warps that stay in step meanwhile.
#include <initializer_list>

#include "expect.h"

namespace {

constexpr unsigned all_lanes = ~0U;

enum Detour { float_sums, maxima, cached_loads, volatile_loads };

/// Lanes do unequal work, and then sum their counts the old way.
__global__ void count_in_step(Detour detour, int longest, int* out, int* scratch) {
  __shared__ volatile int sums[64];
  const unsigned own = threadIdx.x;
  sums[own] = sums[own + 32] = 0;
  __syncthreads();
  int count = 0;
  for (; count < (own == 31 ? longest : own + 16); ++count) {
    if (detour == float_sums) atomicAdd(reinterpret_cast<float*>(scratch), 1.0F);
    if (detour == maxima) atomicMax(scratch, 0);
    if (detour == cached_loads) count += __ldcg(scratch);
    if (detour == volatile_loads) count += static_cast<volatile int*>(scratch)[count % 2];
  }
#ifndef __PLUMBLINE_KERNELS__
  __syncwarp();  // Hopper's lanes stay apart after this loop. The CPU device is to bring them together by itself.
#endif
  sums[own] = count;
  for (unsigned step = 16; step > 0; step /= 2) sums[own] += sums[own + step];
  if (own == 0) *out = sums[0];
}

enum Loop { sleeping, with_shuffle, with_barrier, with_write, with_count };

/// The first block waits for the second.
__global__ void wait_for_later_block(Loop loop, int* flag, int* scratch) {
  volatile int* seen = flag;
  if (blockIdx.x == 1) {
    atomicExch(flag, 1);
    return;
  }
  for (int value = 0; value == 0;) {
    if (loop == sleeping) {
      __nanosleep(100);
      value = atomicAdd(flag, 0);
    } else if (loop == with_shuffle) {
      value = __shfl_sync(all_lanes, threadIdx.x == 0 ? atomicAdd(flag, 0) : 0, 0);
    } else if (loop == with_barrier) {
      value = __syncthreads_or(threadIdx.x == 0 && *seen != 0);
    } else if (loop == with_write) {
      value = seen[1] = *seen;
    } else {
      atomicAdd(scratch, 1);
      value = atomicAdd(flag, 0);
    }
  }
}

/// One lane signals for its warp, and one waits for its own.
__global__ void hand_over(unsigned giver, int* out) {
  __shared__ int values[32];
  __shared__ volatile int flag;
  const unsigned lane = threadIdx.x % 32;
  flag = 0;
  __syncthreads();
  if (threadIdx.x / 32 == giver) {
    values[lane] = static_cast<int>(lane);
    __threadfence_block();
    __syncwarp();
    if (lane == 0) flag = 1;
  } else {
    while (lane == 0 && flag == 0) {
    }
    __threadfence_block();
    __syncwarp();
    atomicAdd(out, values[lane]);
  }
}

}  // namespace

int main() {
  for (const Detour detour : {float_sums, maxima, cached_loads, volatile_loads}) {
    int* out = managed(1);
    const int longest = detour == cached_loads ? 100 : 5000;
    count_in_step<<<1, 32>>>(detour, longest, out, managed(2));
    FINISH();
    EXPECT(*out, 31 * 31 + longest);
  }
  for (const Loop loop : {sleeping, with_shuffle, with_barrier, with_write, with_count}) {
    wait_for_later_block<<<2, 32>>>(loop, managed(2), managed(1));
    FINISH();
  }
  for (const unsigned giver : {0, 1}) {
    int* out = managed(1);
    hand_over<<<1, 64>>>(giver, out);
    FINISH();
    EXPECT(*out, 31 * 16);
  }
  return verdict();
}
