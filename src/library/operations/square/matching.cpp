// The assignment problem by shortest augmenting paths. Its dual variables are the logarithms of the scales.
#include "library/operations/square/matching.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace plumbline::detail::square {
namespace {

/// The search may read the matrix this many times over, or this many elements if that is more. Its worst case is cubic,
/// and a refusal should not take far longer than a solve.
constexpr Index most_passes = 64;
constexpr Index least_allowance = Index{1} << 30;
/// Three of these must add up within the range of a long double.
constexpr int widest_exponent = 4000;

class Matching {
 public:
  Matching(const std::vector<float>& logs, Index n)
      : logs_(logs), n_(n), rows_(n, -INFINITY), columns_(n), column_of_(n, -1) {
    for (Index k = 0; k < n * n; ++k) rows_[k % n] = std::max<double>(rows_[k % n], logs[k]);
  }

  /// Gives a column a row, moving others along the cheapest path to a free one.
  bool add(Index start) {
    std::vector<double> distances(n_, INFINITY);
    std::vector<Index> before(n_, -1);  // The row whose column leads to this one; -1 for `start`.
    std::vector<char> is_settled(n_);
    Index row = -1;
    for (double reached = 0; row < 0 || column_of_[row] >= 0; reached = distances[row]) {
      const Index column = row < 0 ? start : column_of_[row];
      Index nearest = -1;
      for (Index i = 0; i < n_; ++i) {
        if (is_settled[i] != 0) continue;
        const double distance = reached + rows_[i] + columns_[column] - logs_[i + column * n_];
        if (distance < distances[i]) std::tie(distances[i], before[i]) = std::pair(distance, row);
        if (nearest < 0 || distances[i] < distances[nearest] ||
            (distances[i] == distances[nearest] && column_of_[i] < 0))
          nearest = i;
      }
      allowance_ -= n_;
      if (!std::isfinite(distances[nearest]) || allowance_ < 0) return false;
      row = nearest;
      is_settled[row] = 1;
    }
    columns_[start] -= distances[row];
    for (Index i = 0; i < n_; ++i) {
      if (is_settled[i] == 0 || i == row) continue;
      rows_[i] += distances[row] - distances[i];
      columns_[column_of_[i]] -= distances[row] - distances[i];
    }
    for (; row >= 0; row = before[row]) column_of_[row] = before[row] < 0 ? start : column_of_[before[row]];
    return true;
  }

  [[nodiscard]] std::vector<int> exponents() const {
    std::vector<int> result;
    for (const std::vector<double>* logs : {&rows_, &columns_})
      for (const double log : *logs) result.push_back(static_cast<int>(std::lround(log)));
    return result;
  }

 private:
  const std::vector<float>& logs_;
  Index n_;
  Index allowance_ = std::max(least_allowance, most_passes * n_ * n_);
  // rows_[i] + columns_[j] >= logs(i, j), with equality where they are matched.
  std::vector<double> rows_;
  std::vector<double> columns_;
  std::vector<Index> column_of_;
};

}  // namespace

std::vector<int> exponents_by_matching(const std::vector<float>& logs, Index n) {
  Matching matching(logs, n);
  for (Index j = 0; j < n; ++j)
    if (!matching.add(j)) return {};
  std::vector<int> exponents = matching.exponents();
  // Along a chain, the scales can multiply up to anything.
  const auto is_extreme = [](int exponent) { return std::abs(exponent) > widest_exponent; };
  return std::ranges::any_of(exponents, is_extreme) ? std::vector<int>() : exponents;
}

}  // namespace plumbline::detail::square
