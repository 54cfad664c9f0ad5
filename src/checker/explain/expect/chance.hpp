// How likely it is that a search hits the expected numbers by luck.
//
// Only the numbers that the real result gets wrong are evidence. For each, the variants that failed show how widely
// wrong answers scatter around it; its tolerance over that spread is the chance that one lands on it. A hit that is
// exact where few wrong answers are even round counts for more. The product of those chances is multiplied by the
// number of different results that were tried.
#pragma once

#include "checker/explain/expect/comparison.hpp"

namespace plumbline::explain {

class Chance {
 public:
  /// `actual` is null if the call did not run.
  Chance(Expected expected, const Comparison* actual);

  void add_miss(const Comparison& miss);
  [[nodiscard]] double of(const Comparison& hit, std::size_t trials) const;

 private:
  struct Witness {
    std::size_t index;
    std::vector<double> distances{};
  };

  Expected expected_;
  std::vector<Witness> witnesses_;
  double samples_ = 0;
  double round_samples_ = 0;
};

}  // namespace plumbline::explain
