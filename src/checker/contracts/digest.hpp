// A quick hash, for telling one call, clock or array from another. It is no defence against chosen input.
#pragma once

#include <bit>
#include <cstdint>

namespace plumbline::contracts {

constexpr std::uint64_t mixed(std::uint64_t digest, std::uint64_t word) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // Spreads low bits upwards (Fibonacci hashing).
  constexpr int rotation = 23;                                // Brings high bits back down; coprime to 64.
  return (std::rotl(digest, rotation) ^ word) * golden_ratio;
}

}  // namespace plumbline::contracts
