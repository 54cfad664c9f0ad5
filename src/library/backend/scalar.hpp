// Facts about the four element types.
#pragma once

#include <plumbline/types.hpp>

#include <complex>
#include <type_traits>

/// Applies a macro to every element type, for explicit instantiation.
#define PLUMBLINE_FOR_EACH_SCALAR(APPLY) \
  APPLY(float) APPLY(double) APPLY(std::complex<float>) APPLY(std::complex<double>)
/// The same for the types that Wide yields.
#define PLUMBLINE_FOR_EACH_WIDE(APPLY) APPLY(double) APPLY(std::complex<double>)

namespace plumbline::backend {

template <class T> using Real = decltype(std::abs(T{}));
template <class T> inline constexpr bool is_complex = !std::is_floating_point_v<std::remove_const_t<T>>;

/// T in double precision. Least squares keeps everything but A in this type.
template <class T> using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;

/// Unlike std::conj, this leaves a real number real.
template <class T> T conjugate(T value) {
  if constexpr (is_complex<T>) return std::conj(value);
  return value;
}

}  // namespace plumbline::backend
