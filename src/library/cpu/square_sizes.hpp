// The sizes of elements and columns, as the kernels of a square solve measure them.
#pragma once

#include "library/backend/square.hpp"
#include "library/cpu/arithmetic.hpp"

namespace plumbline::backend::cpu {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The larger part. Sizes are compared as integers, which puts NaN above all and lets loops be vectorised.
template <class T> std::int64_t size_bits(T value) {
  const auto bits = [](double part) { return std::bit_cast<std::int64_t>(std::abs(part)); };
  if constexpr (is_complex<T>) return std::max(bits(value.real()), bits(value.imag()));
  return bits(std::real(value));
}
inline double from_bits(std::int64_t bits) {
  return std::bit_cast<double>(std::min(bits, std::bit_cast<std::int64_t>(infinity)));
}
template <class T> double size_of(T value) { return from_bits(size_bits(value)); }

template <class T> double largest_of(const T* values, Index count) {
  std::int64_t most = 0;
  vectorized([&] {
    std::int64_t own = 0;
    for (Index i = 0; i < count; ++i) own = std::max(own, size_bits(values[i]));
    most = own;
  });
  return from_bits(most);
}

template <class T> Index first_non_finite(const T* values, Index count) {
  const T* found = std::find_if(values, values + count, [](T value) { return size_of(value) == infinity; });
  return found == values + count ? -1 : found - values;
}

/// The largest exponent of values[i] / 2^exponents[i].
template <class T> int top_exponent(const T* values, const int* exponents, Index count) {
  int top = no_exponent;
  for (Index i = 0; i < count; ++i) top = std::max(top, exponent_of(size_of(values[i])) - exponents[i]);
  return top < no_exponent / 2 ? no_exponent : top;
}

}  // namespace plumbline::backend::cpu
