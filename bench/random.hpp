#pragma once

#include <plumbline/types.hpp>

#include <iterator>

namespace plumbline::bench {

/// SplitMix64: cheap to seed, and the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = bits(); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }
  bool one_in(Index count) { return below(count) == 0; }
  template <class T> T among(std::initializer_list<T> choices) {
    return std::data(choices)[below(std::ssize(choices))];
  }

 private:
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace plumbline::bench
