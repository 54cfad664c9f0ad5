// Magnitudes far beyond the range of double, for both back ends.
#pragma once

#include "library/backend/scalar.hpp"

#include <algorithm>
#include <bit>

namespace plumbline::backend {

/// A magnitude as 16 bits of exponent and 16 of fraction, rounded up. Levels are ordered as their magnitudes are, so an
/// integer maximum collects them, in any order, to the same bits.
using Level = std::uint32_t;

inline constexpr Level non_finite_level = ~Level{0};
inline constexpr int level_fraction_bits = 16;
inline constexpr int double_bias = 1023;
inline constexpr int level_bias = 1 << 15;

/// The upper half of the bits of the larger part, without the sign. They are ordered too, with NaN above all numbers.
constexpr std::uint32_t leading_bits(double value) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value) >> 32) & ~(1U << 31);
}
constexpr std::uint32_t leading_bits(std::complex<double> value) {
  return std::max(leading_bits(value.real()), leading_bits(value.imag()));
}

/// That of value 2^exponent, or of its larger part. A subnormal value counts as about the least normal one.
template <class W> constexpr Level level_of(W value, int exponent = 0) {
  constexpr int surplus_bits = 20 - level_fraction_bits;
  const std::uint32_t bits = leading_bits(value);
  if (bits >= 0x7ff00000) return non_finite_level;
  if (value == W{}) return 0;
  return (bits >> surplus_bits) + 1 + (static_cast<Level>(exponent + level_bias - double_bias) << level_fraction_bits);
}

/// Of the leading bit. 0 for a level that is 0 or not finite.
constexpr int exponent_of_level(Level level) {
  if (level == 0 || level == non_finite_level) return 0;
  return static_cast<int>((level - 1) >> level_fraction_bits) - level_bias;
}

/// value 2^exponent. Unlike ldexp it is one product as a rule, and may round a subnormal result twice.
constexpr double times_power(double value, int exponent) {
  constexpr int stride = 1000;
  for (; exponent > stride; exponent -= stride) value *= 0x1p1000;
  for (; exponent < -stride; exponent += stride) value *= 0x1p-1000;
  return value * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + double_bias) << 52);
}
constexpr std::complex<double> times_power(std::complex<double> value, int exponent) {
  return {times_power(value.real(), exponent), times_power(value.imag(), exponent)};
}

}  // namespace plumbline::backend
