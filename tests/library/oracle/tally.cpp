#include "library/oracle/tally.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::test::oracle {

testing::AssertionResult Tally::holds(double bound, double error) {
  ratios_.push_back(std::isinf(error) ? 1 : bound / std::max(error, epsilon_));
  if (error > epsilon_ && std::isfinite(bound)) closest_ = std::max(closest_, error / bound);
  if (error <= bound) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the error is " << error << ", above its bound " << bound;
}

testing::AssertionResult Tally::is_tight(double most) {
  std::ranges::sort(ratios_);
  const auto quantile = [&](double fraction) {
    return ratios_.at(static_cast<std::size_t>(fraction * ratios_.size()));
  };
  testing::Test::RecordProperty(
      "bounds",
      fmt::format("{} problems; bound over error: median {:.2g}, 9 in 10 below {:.2g}, {} infinite; the "
                  "closest error is {:.2g} of its bound",
                  ratios_.size(), quantile(0.5), quantile(0.9), std::ranges::count(ratios_, INFINITY), closest_));
  if (quantile(0.5) <= most) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the median bound is " << quantile(0.5) << " times the error";
}

}  // namespace plumbline::test::oracle
