// Looks for the fewest changes to a call that give the expected numbers.
#pragma once

#include "checker/explain/expect/comparison.hpp"

namespace plumbline::explain {

struct Explanation {
  Variant variant;
  Reading reading;
  bool reading_matters;  ///< The other reading lists the result in another order.
};

struct SearchResult {
  /// The best, and then perhaps the best under the other reading. None is likely to be chance.
  std::vector<Explanation> explanations;
  std::size_t tried = 0;        ///< Valid variants.
  bool too_few_digits = false;  ///< Some variant matches, but that could be chance.
  bool cut_short = false;       ///< The operands are too large for every combination to be tried.
};

/// The search grows as a power of this, and so does the risk of a match by chance.
inline constexpr int most_changes = 3;

/// `actual` is null if the call did not run.
SearchResult search(Replay& replay, std::size_t operand, Expected expected, const Comparison* actual);

/// The names of the arguments in which the two differ.
std::vector<std::string_view> changed_arguments(const Arguments& before, const Arguments& after);

}  // namespace plumbline::explain
