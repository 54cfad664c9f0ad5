// Every instruction that C++ cannot spell, each with a plain form for older architectures.
#pragma once

#include <cstdint>

namespace plumbline::backend::cuda {

/// The block's dynamic shared memory, aligned to 16 bytes.
template <class T> __device__ T* dynamic_shared() {
  extern __shared__ uint4 block_memory[];  // NOLINT(readability-redundant-declaration): it is how CUDA names it.
  return reinterpret_cast<T*>(block_memory);
}

/// An address in global memory that the compiler must keep. Left alone, it rebuilds one from its terms at every use,
/// and the 64-bit arithmetic then costs a memory-bound kernel more than its loads do.
template <class T> __device__ T* kept(T* address) {
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

/// Starts to copy one element to shared memory, or to zero it without reading if it is not `present`.
template <class T> __device__ void start_copy(T* shared, const T* global, bool present) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(shared))),
      "l"(global), "n"(sizeof(T)), "r"(present ? static_cast<int>(sizeof(T)) : 0)
      : "memory");
#else
  *shared = present ? *global : T{};
#endif
}

/// Waits for the copies of the whole block, and is a barrier.
__device__ inline void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

__device__ inline int load_acquire(const int* address) {
  int value = 0;
  asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the instruction writes through it.
__device__ inline void store_release(int* address, int value) {
  asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

/// c += a b, by a whole warp on the tensor cores, for a 16 x 8 `a` and an 8 x 8 `b`. With g = lane / 4 and t = lane %
/// 4, a lane holds a(g, t), a(g + 8, t), a(g, t + 4), a(g + 8, t + 4); b(t, g), b(t + 4, g); and c(g, 2t), c(g, 2t +
/// 1), c(g + 8, 2t), c(g + 8, 2t + 1). The arithmetic is that of fused multiply-adds in double precision.
__device__ inline void warp_multiply_add(const double (&a)[4], const double (&b)[2], double (&c)[4]) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
  for (int part = 0; part < 4; ++part) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[part % 2 * 2]), "+d"(c[part % 2 * 2 + 1])
        : "d"(a[part]), "d"(b[part / 2]));
  }
#else
  const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll 1
  for (int t = 0; t < 4; ++t) {
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      const double left = __shfl_sync(~0U, a[part], t, 4);
      c[part % 2 * 2] += left * __shfl_sync(~0U, b[part / 2], lane % 4 * 8 + t);
      c[part % 2 * 2 + 1] += left * __shfl_sync(~0U, b[part / 2], lane % 4 * 8 + 4 + t);
    }
  }
#endif
}

}  // namespace plumbline::backend::cuda
