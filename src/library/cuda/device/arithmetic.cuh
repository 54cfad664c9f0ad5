// The element types as kernels see them, with one spelling for real and complex arithmetic.
#pragma once

#include "library/backend/operands.hpp"
#include "library/backend/scalar.hpp"

#include <bit>
#include <limits>

namespace plumbline::backend::cuda {

/// Unlike std::complex it loads in one instruction, and its product has no branch for infinities.
template <class R> struct alignas(sizeof(R) == 4 ? 8 : 16) Complex {
  R re;
  R im;
};

template <class T> struct NativeType {
  using Type = T;
};
template <class R> struct NativeType<std::complex<R>> {
  using Type = Complex<R>;
};
template <class T> struct NativeType<const T> {
  using Type = const typename NativeType<T>::Type;
};
/// The kernels' type for one of the library's.
template <class T> using Native = typename NativeType<T>::Type;

template <Scalar T> Native<T> native(T value) { return std::bit_cast<Native<T>>(value); }
template <class T> Native<T>* native(T* pointer) { return reinterpret_cast<Native<T>*>(pointer); }
template <class T> Strided<Native<T>> native(Strided<T> a) {
  return {native(a.data), a.rows, a.columns, a.row_stride, a.column_stride, a.conjugated};
}

template <class T> struct PartType {
  using Type = T;
};
template <class R> struct PartType<Complex<R>> {
  using Type = R;
};
/// The type of a real or imaginary part.
template <class T> using Part = typename PartType<T>::Type;

template <std::floating_point R> __device__ R real_part(R a) { return a; }
template <class R> __device__ R real_part(Complex<R> a) { return a.re; }

template <std::floating_point R> __device__ R imaginary_part(R) { return 0; }
template <class R> __device__ R imaginary_part(Complex<R> a) { return a.im; }

/// A real T drops the imaginary part.
template <class T> __device__ T make(Part<T> re, Part<T> im = 0) {
  if constexpr (is_complex<T>) {
    return {re, im};
  } else {
    return re;
  }
}

/// To another precision.
template <class To, class From> __device__ To convert(From a) { return make<To>(real_part(a), imaginary_part(a)); }
template <class T> using NativeWide = std::conditional_t<is_complex<T>, Complex<double>, double>;

template <class R> __device__ Complex<R> operator-(Complex<R> a) { return {-a.re, -a.im}; }
template <class R> __device__ Complex<R> operator+(Complex<R> a, Complex<R> b) { return {a.re + b.re, a.im + b.im}; }
template <class R> __device__ Complex<R> operator-(Complex<R> a, Complex<R> b) { return {a.re - b.re, a.im - b.im}; }
template <class R> __device__ Complex<R> operator*(Complex<R> a, R b) { return {a.re * b, a.im * b}; }
template <class R> __device__ Complex<R> operator*(Complex<R> a, Complex<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// a b + c.
template <std::floating_point R> __device__ R multiply_add(R a, R b, R c) { return fma(a, b, c); }
template <class R> __device__ Complex<R> multiply_add(Complex<R> a, Complex<R> b, Complex<R> c) {
  return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
}

template <class T> __device__ T conjugate_if(bool conjugated, T a) {
  return make<T>(real_part(a), conjugated ? -imaginary_part(a) : imaginary_part(a));
}

template <class T> __device__ bool is_zero(T a) { return real_part(a) == 0 && imaginary_part(a) == 0; }

template <class T> __device__ bool is_finite(T a) { return isfinite(real_part(a)) && isfinite(imaginary_part(a)); }

template <class T> __device__ bool is_one(T a) { return real_part(a) == 1 && imaginary_part(a) == 0; }

/// factor a, with a's own bits if the factor is 1.
template <class T> __device__ T scaled(T factor, T a) { return is_one(factor) ? a : factor * a; }

/// The larger of |real part| and |imaginary part|; infinity for a NaN.
template <class T> __device__ Part<T> magnitude(T a) {
  if (isnan(real_part(a)) || isnan(imaginary_part(a))) return std::numeric_limits<Part<T>>::infinity();
  return fmax(fabs(real_part(a)), fabs(imaginary_part(a)));
}

template <class T> __device__ Part<T> square(T a) {
  if constexpr (is_complex<T>) {
    return a.re * a.re + a.im * a.im;
  } else {
    return a * a;
  }
}

/// For data that is read once: it is the first to leave the caches.
template <class T> __device__ T load_once(const T* address) { return __ldcs(address); }
template <class R> __device__ Complex<R> load_once(const Complex<R>* address) {
  using Pair = std::conditional_t<sizeof(R) == 4, float2, double2>;
  return std::bit_cast<Complex<R>>(__ldcs(reinterpret_cast<const Pair*>(address)));
}

/// The last step of a product: y = alpha sum + beta y, without reading y if beta is 0.
template <class T> struct Update {
  T alpha;
  T beta;
  T* y;

  __device__ void operator()(Index i, T sum) const {
    y[i] = is_zero(beta) ? scaled(alpha, sum) : scaled(alpha, sum) + scaled(beta, y[i]);
  }
};

}  // namespace plumbline::backend::cuda
