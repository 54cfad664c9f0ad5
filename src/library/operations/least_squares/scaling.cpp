#include "library/operations/least_squares/scaling.hpp"

#include "library/operations/least_squares/range.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace plumbline::detail::lstsq {
namespace {

using Values = std::vector<double>;

double dot(const Values& x, const Values& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); }

/// The normal equations of row[i] + column[j] = log2 |a(i, j)|. The unknowns are the rows', then the columns'.
class LogarithmFit {
 public:
  template <class W>
  explicit LogarithmFit(In<W> a) : rows_(a.rows), non_zeros_(a.columns), counts_(a.rows + a.columns), sums_(counts_) {
    for (Index j = 0; j < a.columns; ++j) {
      for (Index i = 0; i < a.rows; ++i) {
        if (a(i, j) == W{}) continue;
        non_zeros_[j].push_back(i);
        const double logarithm = std::log2(magnitude(a(i, j)));
        for (const Index line : {i, rows_ + j}) {
          counts_[line] += 1;
          sums_[line] += logarithm;
        }
      }
    }
  }

  /// Conjugate gradients, preconditioned by the counts. A dense matrix takes two steps, and a band its length over its
  /// width.
  [[nodiscard]] Values solve() const {
    // A long band turns a residual into an error by the square of its length.
    constexpr double small_square = 1e-12;
    const Values weights = reciprocals(counts_);
    Values x(counts_.size());
    Values residual = sums_;
    Values direction(x.size());
    Values weighted(x.size());
    double last_square = 1;
    for (std::size_t step = 0; step < x.size(); ++step) {
      std::ranges::transform(residual, weights, weighted.begin(), std::multiplies());
      const double square = dot(residual, weighted);
      if (dot(weighted, weighted) <= small_square) break;
      for (std::size_t i = 0; i < x.size(); ++i) direction[i] = weighted[i] + square / last_square * direction[i];
      const Values image = times(direction);
      const double length = square / dot(direction, image);
      for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] += length * direction[i];
        residual[i] -= length * image[i];
      }
      last_square = square;
    }
    return x;
  }

 private:
  [[nodiscard]] Values times(const Values& x) const {
    Values y(x.size());
    for (Index j = 0; j < std::ssize(non_zeros_); ++j) {
      for (const Index i : non_zeros_[j]) {
        y[i] += x[i] + x[rows_ + j];
        y[rows_ + j] += x[i] + x[rows_ + j];
      }
    }
    return y;
  }

  Index rows_;
  std::vector<std::vector<Index>> non_zeros_;  // The rows of each column's.
  Values counts_;
  Values sums_;
};

}  // namespace

int spread(const std::vector<int>& exponents) {
  const auto [lowest, highest] = std::ranges::minmax(exponents);
  return highest - lowest;
}

std::vector<int> centred(std::vector<int> exponents) {
  const int middle = std::ranges::min(exponents) + spread(exponents) / 2;
  for (int& exponent : exponents) exponent -= middle;
  return exponents;
}

template <class W> Scaling geometric_scaling(In<W> a) {
  const Values logarithms = LogarithmFit(a).solve();
  std::vector<int> exponents(logarithms.size());
  std::ranges::transform(logarithms, exponents.begin(), [](double value) { return std::lround(value); });
  return {{exponents.begin(), exponents.begin() + a.rows}, {exponents.begin() + a.rows, exponents.end()}};
}

template <class W> Temporary<W> divided(In<W> a, const Scaling& scaling) {
  Temporary<W> result = Algebra<W>::host().matrix(a.rows, a.columns);
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i)
      result(i, j) = times_power_of_two(a(i, j), -scaling.rows[i] - scaling.columns[j]);
  return result;
}

template <class W> std::optional<Temporary<W>> divided_exactly(In<W> a, const std::vector<int>& rows) {
  Temporary<W> result = divided(a, {rows, std::vector<int>(a.columns)});
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i)
      if (times_power_of_two(result(i, j), rows[i]) != a(i, j)) return std::nullopt;
  return result;
}

#define PLUMBLINE_INSTANTIATE(W)                        \
  template Scaling geometric_scaling(In<W>);            \
  template Temporary<W> divided(In<W>, const Scaling&); \
  template std::optional<Temporary<W>> divided_exactly(In<W>, const std::vector<int>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
