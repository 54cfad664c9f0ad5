// Scalar arithmetic that the compiler can vectorise, and the choice of instruction set at run time.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cpu {

/// a b. The operator of std::complex tests every product for NaN, which keeps loops scalar.
template <class T> T times(T a, T b) {
  if constexpr (is_complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

template <class T> T conjugate_if(bool conjugated, T value) { return conjugated ? conjugate(value) : value; }

/// Calls body(flag) with a flag that is known at compile time. Real types compile the false case alone.
template <class T, class Body> void with_conjugation(bool conjugated, const Body& body) {
  if constexpr (is_complex<T>) {
    if (conjugated) return body(std::true_type{});
  }
  body(std::false_type{});
}

/// y = alpha sum + beta y, without reading y if beta = 0.
template <class T> void update(T& y, T alpha, T sum, T beta) {
  y = beta == T{} ? times(alpha, sum) : times(alpha, sum) + times(beta, y);
}

#ifdef __x86_64__
inline bool has_vectors() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
template <class Body> [[gnu::target("avx2,fma"), gnu::flatten]] void run_with_avx2(const Body& body) { body(); }
#else
inline bool has_vectors() { return false; }
#endif

/// Runs `body`, with all that it calls inlined and compiled for AVX2 and FMA if the processor has them.
template <class Body> void vectorized(const Body& body) {
#ifdef __x86_64__
  if (has_vectors()) return run_with_avx2(body);
#endif
  body();
}

}  // namespace plumbline::backend::cpu
