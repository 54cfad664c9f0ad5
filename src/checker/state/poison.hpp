// The pattern that fills new allocations, and the search for it and for NaNs. The GPU's kernel shares this code.
//
// A poison word is a NaN as a float, as a pair of halves or bfloat16s and, repeated, as a double; as an int it is
// within 0.03% of INT_MAX. No arithmetic makes one. Its nine free bits say where the allocation was made.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define PLUMBLINE_EVERYWHERE __host__ __device__
#else
#define PLUMBLINE_EVERYWHERE
#endif

namespace plumbline::state {

/// Nine bits of the pattern are free to number an allocation, if it is to be a NaN in every floating type.
inline constexpr std::uint32_t poison_origins = 512;

constexpr std::uint32_t poison_word(std::uint32_t origin) {
  return 0x7ff87f81 | (origin & 0x3f) << 1 | (origin >> 6) << 15;
}
PLUMBLINE_EVERYWHERE constexpr bool is_poison(std::uint32_t word) { return (word & 0xfffc7f81) == 0x7ff87f81; }
PLUMBLINE_EVERYWHERE constexpr std::uint32_t poison_origin(std::uint32_t word) {
  return (word >> 1 & 0x3f) | (word >> 15 & 7) << 6;
}

/// How to test the real numbers, or integers, of one element type.
struct Sieve {
  std::uint64_t exponents;  ///< The bits that are all set in a suspect value, repeated to fill 8 bytes.
  int bytes;
  bool floating;

  /// Whether any of the values packed in `bits` is suspect: adding 1 to a full exponent carries into the sign.
  [[nodiscard]] PLUMBLINE_EVERYWHERE bool suspects(std::uint64_t bits) const {
    const std::uint64_t lowest = exponents & ~(exponents << 1);
    return (((bits & exponents) + lowest) & (exponents << 1) & ~exponents) != 0;
  }
};

/// Results of classify(), beside the origins.
inline constexpr std::uint32_t value_is_clean = poison_origins + 1;
inline constexpr std::uint32_t value_is_non_finite = poison_origins;

/// Judges the value at `address`, which is aligned. It reads the aligned 8 bytes around it.
PLUMBLINE_EVERYWHERE inline std::uint32_t classify(std::uint64_t address, const Sieve& sieve) {
  const std::uint64_t around = *reinterpret_cast<const std::uint64_t*>(address & ~std::uint64_t{7});
  if (!sieve.suspects(around)) return value_is_clean;
  const auto word = static_cast<std::uint32_t>(around >> (address & 4) * 8);
  const bool repeated = around >> 32 == (around & 0xffffffff);
  if (is_poison(word) && (repeated || sieve.bytes == 2 || sieve.bytes == 4)) return poison_origin(word);
  const std::uint64_t own = sieve.bytes == 8 ? around : around >> (address & 7) * 8 & ((1ULL << sieve.bytes * 8) - 1);
  return sieve.floating && sieve.suspects(own) ? value_is_non_finite : value_is_clean;
}

}  // namespace plumbline::state
