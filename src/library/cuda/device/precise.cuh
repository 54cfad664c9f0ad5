// Sums of products in twice the precision of the matrix: doubles for floats, and pairs of doubles for doubles (Ogita,
// Rump and Oishi, "Accurate sum and dot product", 2005). The _rn forms stop the compiler from fusing or reordering.
#pragma once

#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// Stands for high + low.
struct alignas(16) Doubled {
  double high;
  double low;
};

template <class T> using PrecisePart = std::conditional_t<sizeof(Part<T>) == sizeof(double), Doubled, double>;
template <class T> using Precise = std::conditional_t<is_complex<T>, Complex<PrecisePart<T>>, PrecisePart<T>>;

__device__ inline Doubled exact_sum(double a, double b) {
  const double sum = __dadd_rn(a, b);
  const double from_b = __dsub_rn(sum, a);
  return {sum, __dadd_rn(__dsub_rn(a, __dsub_rn(sum, from_b)), __dsub_rn(b, from_b))};
}

__device__ inline Doubled operator+(Doubled a, Doubled b) {
  const Doubled sum = exact_sum(a.high, b.high);
  return {sum.high, a.low + (b.low + sum.low)};
}

__device__ inline Doubled broadcast(Doubled value, int source, int width = warp_size) {
  return {broadcast(value.high, source, width), broadcast(value.low, source, width)};
}

/// sum + a x.
__device__ inline double add_product(double sum, double a, double x) { return fma(a, x, sum); }
__device__ inline Doubled add_product(Doubled sum, double a, double x) {
  const double product = __dmul_rn(a, x);
  return sum + Doubled{product, fma(a, x, -product)};
}
__device__ inline Doubled add_product(Doubled sum, double a, Doubled x) {
  const double product = __dmul_rn(a, x.high);
  return sum + Doubled{product, fma(a, x.low, fma(a, x.high, -product))};
}
template <class S, class X> __device__ Complex<S> add_product(Complex<S> sum, Complex<double> a, Complex<X> x) {
  return {add_product(add_product(sum.re, a.re, x.re), -a.im, x.im),
          add_product(add_product(sum.im, a.re, x.im), a.im, x.re)};
}

/// The same value, with its rounded value as its high part.
__device__ inline double normalised(double a) { return a; }
__device__ inline Doubled normalised(Doubled a) { return exact_sum(a.high, a.low); }
template <class S> __device__ Complex<S> normalised(Complex<S> a) { return {normalised(a.re), normalised(a.im)}; }

__device__ inline double rounded(double a) { return a; }
__device__ inline double rounded(Doubled a) { return a.high + a.low; }
template <class S> __device__ Complex<double> rounded(Complex<S> a) { return {rounded(a.re), rounded(a.im)}; }

template <class T> __device__ Precise<T> extended(NativeWide<T> a) {
  if constexpr (is_complex<T>) {
    return {extended<Part<T>>(a.re), extended<Part<T>>(a.im)};
  } else if constexpr (std::is_same_v<T, double>) {
    return {a, 0};
  } else {
    return a;
  }
}

}  // namespace plumbline::backend::cuda
