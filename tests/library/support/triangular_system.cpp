#include "library/support/triangular_system.hpp"

#include <cmath>

namespace plumbline::test {

TriangularSystem::TriangularSystem(Trial& trial, Precision type, Index n, Index sides)
    : precision(type),
      lower(trial.one_in(2)),
      unit(trial.one_in(4)),
      matrix(n, n, not_a_number),
      b(Table::random(trial, type, n, sides)) {
  trial.note("n {}, {} sides, {}{}", n, sides, lower ? "lower" : "upper", unit ? ", unit" : "");
  const double scale = std::exp2(-std::ceil(std::log2(n)));
  for (Index j = 0; j < n; ++j) {
    for (Index i = first_row(j); i < end_row(j); ++i) matrix(i, j) = scale * precision.random(trial);
    matrix(j, j) = unit ? not_a_number : precision.round(precision.random(trial) + trial.among({-2.5, 2.5}));
  }
}

std::vector<Exact> TriangularSystem::times(const std::vector<Exact>& x) const {
  std::vector<Exact> product(x.size());
  for (Index j = 0; j < matrix.rows; ++j)
    for (Index i = first_row(j); i < end_row(j); ++i) product[i] += Exact(element(i, j)) * x[j];
  return product;
}

testing::AssertionResult is_backward_stable(const TriangularSystem& system, const Table& x) {
  constexpr Index work = 2'000'000;
  const Index n = x.rows;
  const Index probes = std::min(x.columns, std::max<Index>(1, work / (n * n)));
  std::vector<long double> row_norms(n);
  for (Index j = 0; j < n; ++j)
    for (Index i = system.first_row(j); i < system.end_row(j); ++i) row_norms[i] += magnitude(system.element(i, j));
  Random signs(1);
  for (Index probe = 0; probe < probes; ++probe) {
    std::vector<Exact> x_sum(n);
    std::vector<Exact> b_sum(n);
    long double squares = 0;  // The columns' errors have random signs.
    for (Index k = probe; k < x.columns; k += probes) {
      const long double sign = signs.among({-1, 1});
      long double largest = 0;
      for (Index i = 0; i < n; ++i) {
        x_sum[i] += sign * Exact(x(i, k));
        b_sum[i] += sign * Exact(system.alpha) * Exact(system.b(i, k));
        largest = std::max<long double>(largest, magnitude(x(i, k)));
      }
      squares += largest * largest;
    }
    const std::vector<Exact> product = system.times(x_sum);
    for (Index i = 0; i < n; ++i) {
      const double error = magnitude(product[i] - b_sum[i]) / (row_norms[i] * std::sqrt(squares));
      const double in_ulps = product[i] == b_sum[i] ? 0 : error / system.precision.epsilon();
      if (!(in_ulps <= 8 + 2 * std::sqrt(n)))
        return testing::AssertionFailure()
               << fmt::format("backward error {:.3g} eps in row {}, columns {} modulo {}", in_ulps, i, probe, probes);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace plumbline::test
