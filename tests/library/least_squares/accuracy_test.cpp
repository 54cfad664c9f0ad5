// The promise of least squares: against the exact solution of the stored data, at most ten times LAPACK's error.
#include "library/support/reference.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::test {
namespace {

/// Keeps the rank full, so that gels solves the same problem.
constexpr LeastSquaresOptions full_rank{.rank_tolerance = 0};

using Solver = Fit (*)(Trial&, Device, const Table&, const Table&, LeastSquaresOptions);

/// The cases are written once for all element types.
struct Subject {
  Device device;
  Precision precision;
  Solver solver;

  Fit solve(Trial& trial, const Table& a, const Table& b, LeastSquaresOptions options = {}) const {
    return solver(trial, device, a, b, options);
  }

  void expect_accurate(Trial& trial, const Table& a, const Table& b, LeastSquaresOptions options = {}) const {
    const Fit result = solve(trial, a, b, options);
    const Table exact = exact_solution(a, b);
    trial.expect(rivals_lapack(result.x, lapack_solution(a, b, precision), exact, precision));
  }

  /// 10^(0 to `fraction` of the digits of the type).
  double random_condition(Trial& trial, double fraction) const {
    const double condition = std::pow(2 / precision.epsilon(), fraction * std::abs(trial.real()));
    trial.note("built with condition {:.2g}", condition);
    return condition;
  }

  /// Tall three times in four.
  Table random_matrix(Trial& trial, double condition) const {
    const Index order = trial.size(24);
    const Table a = with_condition(trial, precision, order + trial.size(300) - 1, order, condition);
    return trial.one_in(4) ? a.transposed() : a;
  }

  Table random_sides(Trial& trial, const Table& a) const {
    const double noise = trial.among({0.0, 1e-6, 1.0, 1e3});
    trial.note("noise {}", noise);
    return right_hand_sides(trial, precision, a, trial.among<Index>({1, 1, 2, 3, 17}), noise);
  }
};

#define ACCURACY_TEST(Name, count)                                                             \
  void Name##Case(const Subject& subject, Trial& trial);                                       \
  SCALAR_TEST(LeastSquares, Name) {                                                            \
    sweep(count, [&](Trial& trial) { Name##Case({device, precision_of<T>, fit<T>}, trial); }); \
  }                                                                                            \
  void Name##Case(const Subject& subject, Trial& trial)

testing::AssertionResult within(double error, double allowed) {
  if (error <= allowed) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the error is " << error << ", above " << allowed;
}

testing::AssertionResult has_rank(const Fit& result, Index rank) {
  return testing::AssertionResult(result.rank == rank) << "the rank should be " << rank;
}

ACCURACY_TEST(AnyCondition, 100) {
  const double condition = subject.random_condition(trial, 1);
  const Table a = subject.random_matrix(trial, condition);
  subject.expect_accurate(trial, a, subject.random_sides(trial, a), full_rank);
}

ACCURACY_TEST(AnUlpWhenWellConditioned, 30) {
  const Table a = subject.random_matrix(trial, 10);
  const Table b = right_hand_sides(trial, subject.precision, a, trial.size(4), 1);
  const Fit result = subject.solve(trial, a, b);
  trial.expect(within(relative_error(result.x, exact_solution(a, b)), subject.precision.epsilon()));
  trial.expect(testing::AssertionResult(result.route == Route::gram) << "the route should be gram");
}

ACCURACY_TEST(ScaledColumns, 40) {
  const Table unscaled = subject.random_matrix(trial, subject.random_condition(trial, 0.3));
  const int spread = subject.precision.single ? 30 : trial.among({10, 60, 300});
  const Table a = scale_columns(unscaled, powers_of_two(trial, unscaled.columns, spread));
  subject.expect_accurate(trial, a, subject.random_sides(trial, unscaled));
}

// LAPACK is at its best with the heavy rows first: its error then ignores the weights.
ACCURACY_TEST(ScaledRows, 40) {
  const Table unscaled = subject.random_matrix(trial, subject.random_condition(trial, 0.2));
  std::vector<double> weights = powers_of_two(trial, unscaled.rows, trial.among({10, 30, 45, 70}));
  if (trial.one_in(2)) std::ranges::sort(weights, std::greater());
  if (trial.one_in(2))
    std::fill(weights.begin() + trial.size(std::min(unscaled.rows, unscaled.columns)), weights.end(), 1);
  subject.expect_accurate(trial, scale_rows(unscaled, weights),
                          scale_rows(subject.random_sides(trial, unscaled), weights), full_rank);
}

// Powers of two change no digit, so the reference is the same problem in the middle of the range.
ACCURACY_TEST(NearOverflowAndUnderflow, 40) {
  const Index order = trial.size(8);
  Table a = whole_numbers(trial, subject.precision, order + trial.size(40), order);
  if (trial.one_in(3)) a = a.transposed();
  const Table b = Table::random(trial, {.single = true, .complex = subject.precision.complex}, a.rows, 1);
  const int top = subject.precision.single ? 122 : 1018;
  const int bottom = subject.precision.single ? -149 : -1074;
  const int of_a = trial.among({top, top / 2, 0, bottom / 2, bottom + 60, bottom});
  const int of_b = std::clamp(of_a + trial.among({0, top / 2, -top / 2}), bottom + 60, top);
  trial.note("A times 2^{}, b times 2^{}", of_a, of_b);
  const auto scaled = [](const Table& table, int exponent) {
    return scale_rows(table, std::vector(table.rows, std::ldexp(1.0, exponent)));
  };
  const Fit result = subject.solve(trial, scaled(a, of_a), scaled(b, of_b));
  trial.expect(
      within(relative_error(scaled(result.x, of_a - of_b), exact_solution(a, b)), subject.precision.epsilon()));
}

/// A matrix of exactly this rank, as a product. Some of its columns repeat others, and some are zero.
struct LowRank {
  LowRank(Trial& trial, Precision precision, Index rank)
      : left(whole_numbers(trial, precision, rank + trial.size(60), rank)),
        right(whole_numbers(trial, precision, rank, rank + trial.size(trial.one_in(3) ? 80 : 6))) {
    for (Index j = rank; j < right.columns; ++j) {
      if (trial.one_in(2)) continue;
      const Index source = trial.between(0, j - 1);
      const double multiple = trial.among({0.0, 1.0, 1.0, -3.0});
      for (Index i = 0; i < rank; ++i) right(i, j) = multiple * right(i, source);
    }
  }

  Table left;
  Table right;
};

ACCURACY_TEST(LeastNormBelowFullRank, 60) {
  LowRank product(trial, subject.precision, trial.size(12));
  product.right = scale_columns(product.right, powers_of_two(trial, product.right.columns, trial.among({0, 0, 6})));
  const Table a = times(product.left, product.right, subject.precision);
  const Table b = subject.random_sides(trial, a);
  const Fit result = subject.solve(trial, a, b);
  trial.expect(has_rank(result, product.left.columns));
  const Table lapack = lapack_solution(a, b, subject.precision, 30 * subject.precision.epsilon());
  trial.expect(rivals_lapack(result.x, lapack, exact_solution(product.left, product.right, b), subject.precision));
}

// Copies of a column share its coefficient equally, however short the other columns are.
ACCURACY_TEST(RepeatedColumnsAmongUnevenOnes, 40) {
  const Index rank = trial.size(8);
  const Table even = with_condition(trial, subject.precision, rank + trial.size(50), rank, 4);
  std::vector<double> scales = powers_of_two(trial, rank, subject.precision.single ? 3 : trial.among({3, 56}));
  for (double& scale : scales) scale = std::pow(scale, 16);
  const Table b = right_hand_sides(trial, subject.precision, even, 1, 0.1);
  const Table whole = exact_solution(even, b);

  std::vector<Index> sources(rank + trial.size(20));
  for (Index j = 0; j < std::ssize(sources); ++j) sources[j] = j < rank ? j : trial.between(0, rank - 1);
  Table a(even.rows, std::ssize(sources));
  Table want(a.columns, 1);
  std::vector<double> lengths(a.columns);
  for (Index j = 0; j < a.columns; ++j) {
    std::copy_n(&even(0, sources[j]), a.rows, &a(0, j));
    want(j, 0) = whole(sources[j], 0) / static_cast<double>(std::ranges::count(sources, sources[j]));
    lengths[j] = scales[sources[j]];
  }
  const Fit result = subject.solve(trial, scale_columns(a, lengths), b);
  trial.expect(has_rank(result, rank));
  trial.expect(within(relative_error(scale_rows(result.x, lengths), want), 100 * subject.precision.epsilon()));
}

/// Each column is a multiple of one of `rank` independent ones.
void expect_least_norm(const Subject& subject, Trial& trial, Index rows, Index columns, Index rank) {
  const Precision precision = subject.precision;
  const Table left = with_condition(trial, precision, rows, rank, subject.random_condition(trial, 0.6));
  Table right(rank, columns);
  for (Index j = 0; j < columns; ++j) right(j % rank, j) = trial.among({1.0, -1.0, 2.0, j < rank ? 8.0 : 0.0});
  const Table a = times(left, right, precision);
  const Table b = subject.random_sides(trial, a);
  const double tolerance = 100 * precision.epsilon();
  const Fit result = subject.solve(trial, a, b, {.rank_tolerance = tolerance});
  trial.expect(has_rank(result, rank));
  trial.expect(rivals_lapack(result.x, lapack_solution(a, b, precision, tolerance / 4), exact_solution(left, right, b),
                             precision));
}

ACCURACY_TEST(IllConditionedBelowFullRank, 40) {
  const Index rank = trial.size(10);
  expect_least_norm(subject, trial, rank + trial.size(100), rank + trial.size(trial.one_in(3) ? 80 : 6), rank);
}

// Large enough for the rank to be found on the device.
ACCURACY_TEST(ManyColumnsBelowFullRank, 3) {
  expect_least_norm(subject, trial, trial.between(130, 180), trial.between(130, 160), trial.among<Index>({1, 30, 129}));
}

// Enough of them for residuals by plain matrix products.
ACCURACY_TEST(ManyRightHandSides, 6) {
  Table a = with_condition(trial, subject.precision, trial.between(400, 500), 24, subject.random_condition(trial, 0.7));
  if (trial.one_in(3)) a = a.transposed();
  subject.expect_accurate(trial, a, right_hand_sides(trial, subject.precision, a, 120, trial.among({0.0, 1.0})),
                          full_rank);
}

// Enough of them for a GPU to keep the factor.
ACCURACY_TEST(ManyColumns, 3) {
  Table a =
      with_condition(trial, subject.precision, trial.between(140, 200), 130, subject.random_condition(trial, 0.7));
  if (trial.one_in(3)) a = a.transposed();
  subject.expect_accurate(trial, a, subject.random_sides(trial, a), full_rank);
}

}  // namespace
}  // namespace plumbline::test
