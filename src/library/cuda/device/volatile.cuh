// Volatile loads and stores in which both parts of a complex number travel together.
#pragma once

#include "library/cuda/device/arithmetic.cuh"

namespace plumbline::backend::cuda {

template <std::floating_point R> __device__ R load_volatile(const R* slot) {
  return *static_cast<const volatile R*>(slot);
}
template <class R> __device__ Complex<R> load_volatile(const Complex<R>* slot) {
  Complex<R> value{};
  if constexpr (sizeof(R) == 4) {
    asm volatile("ld.volatile.v2.f32 {%0, %1}, [%2];" : "=f"(value.re), "=f"(value.im) : "l"(slot));
  } else {
    asm volatile("ld.volatile.v2.f64 {%0, %1}, [%2];" : "=d"(value.re), "=d"(value.im) : "l"(slot));
  }
  return value;
}

template <std::floating_point R> __device__ void store_volatile(R* slot, R value) {
  *static_cast<volatile R*>(slot) = value;
}
template <class R> __device__ void store_volatile(Complex<R>* slot, Complex<R> value) {
  if constexpr (sizeof(R) == 4) {
    asm volatile("st.volatile.v2.f32 [%2], {%0, %1};" ::"f"(value.re), "f"(value.im), "l"(slot));
  } else {
    asm volatile("st.volatile.v2.f64 [%2], {%0, %1};" ::"d"(value.re), "d"(value.im), "l"(slot));
  }
}

}  // namespace plumbline::backend::cuda
