// Judges error bounds: none may be too small, and the typical one must be of use.
#pragma once

#include "library/support/table.hpp"

namespace plumbline::test::oracle {

class Tally {
 public:
  explicit Tally(Precision precision) : epsilon_(precision.epsilon()) {}

  testing::AssertionResult holds(double bound, double error);
  /// The median of bound / max(error, epsilon) is at most `most`. Records the figures as properties of the test.
  [[nodiscard]] testing::AssertionResult is_tight(double most);

 private:
  double epsilon_;
  std::vector<double> ratios_;
  double closest_ = 0;  // The largest error / bound, among errors that are more than the last rounding.
};

}  // namespace plumbline::test::oracle
