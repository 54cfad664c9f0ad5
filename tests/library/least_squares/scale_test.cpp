// Problems whose scale hides their rank or their digits, with their exact answers.
#include "library/support/reference.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

template <class Entry> Table table_of(Index rows, Index columns, const Entry& entry) {
  Table table(rows, columns);
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i) table(i, j) = entry(static_cast<double>(i), static_cast<double>(j));
  return table;
}

Table by_rows(std::initializer_list<std::initializer_list<double>> rows) {
  return to_table(Matrix<double>(Device::cpu(), rows));
}

Table column(const std::vector<double>& values) { return to_table(Vector<double>(Device::cpu(), values)); }

/// The fit has this rank, and a bound that holds and is at most `most`.
testing::AssertionResult vouches(const Fit& fit, const Table& exact, Index rank, double most) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < exact.cells.size(); ++i) {
    error = std::max(error, std::abs(fit.x.cells.at(i) - exact.cells[i]));
    size = std::max(size, std::abs(fit.x.cells[i]));
  }
  return testing::AssertionResult(fit.rank == rank && error <= fit.error_bound * size && fit.error_bound <= most)
         << "rank " << fit.rank << ", error " << error / size << ", bound " << fit.error_bound << ", route "
         << to_string(fit.route);
}

template <class T> Fit fitted(Device device, const Table& a, const Table& b, LeastSquaresOptions options = {}) {
  const auto result = least_squares(Placed<T>(device, a).in(), Placed<T>(device, b).in(), options);
  return {result, to_table(result.x)};
}

/// With `beside(i - j)` next to the diagonal.
template <class Beside> Table tridiagonal(Index order, double diagonal, const Beside& beside) {
  return table_of(order, order, [&](double i, double j) {
    if (i == j) return diagonal;
    return std::abs(i - j) == 1 ? beside(i - j) : 0;
  });
}

/// Whole numbers with the solution 1, 2, 3, ...
struct Counting {
  Counting(Table matrix, Precision precision)
      : a(std::move(matrix)),
        x(table_of(a.columns, 1, [](double i, double) { return i + 1; })),
        b(times(a, x, precision)) {}

  void weigh(Index row, double weight) {
    for (Index j = 0; j < a.columns; ++j) a(row, j) *= weight;
    b(row, 0) *= weight;
  }

  Table a;
  Table x;
  Table b;
};

DEVICE_TEST(Scale, TheRankDoesNotFallWithTheNumberOfRows) {
  for (const Index rows : {2048, 1 << 20}) {
    const auto day = [](double i) { return std::fmod(i, 2048) / 1024; };
    const Fit line = fitted<float>(device, table_of(rows, 2, [&](double i, double j) { return j ? 2023 + day(i) : 1; }),
                                   table_of(rows, 1, [&](double i, double) { return 10 + 5 * day(i); }));
    EXPECT_TRUE(vouches(line, column({-10105, 5}), 2, 1e-6));
    EXPECT_NEAR(line.condition, 7000, 100);
  }
  constexpr double start = 9e7;
  const Table powers = table_of(50000, 3, [](double i, double j) { return std::pow(start + std::fmod(i, 1000), j); });
  const Table squares = table_of(50000, 1, [](double i, double) { return std::pow(std::fmod(i, 1000), 2); });
  EXPECT_TRUE(vouches(fitted<double>(device, powers, squares), column({start * start, -2 * start, 1}), 3, 1e-12));
}

SCALAR_TEST(Scale, ARepeatedColumnSharesItsCoefficient) {
  const Fit result = fitted<T>(device, table_of(100000, 3, [](double i, double j) { return j ? std::fmod(i, 97) : 1; }),
                               table_of(100000, 1, [](double i, double) { return 3 + 4 * std::fmod(i, 97); }));
  EXPECT_TRUE(vouches(result, column({3, 2, 2}), 2, 1e3 * precision_of<T>.epsilon()));
  EXPECT_LT(result.condition, 5);
  EXPECT_GT(result.uncut_condition, 1e14);
}

SCALAR_TEST(Scale, PenaltiesAndWeightsCostNoDigit) {
  const double ulps = 1e3 * precision_of<T>.epsilon();
  Trial trial(1);
  for (const auto& [rows, columns] : {std::pair<Index, Index>{12, 12}, {40, 12}, {3000, 12}}) {
    for (const double weight : {0x1p-100, 0x1p24, 0x1p47, 0x1p100}) {
      Counting problem(whole_numbers(trial, precision_of<T>, rows, columns), precision_of<T>);
      for (const Index row : {Index{1}, rows / 2, rows - 1}) problem.weigh(row, weight);
      // The caller's own tolerance is no reason to lose the light rows either.
      for (const std::optional<double> tolerance : {std::optional<double>(), {ulps}}) {
        if (tolerance && weight == 0x1p24) continue;
        EXPECT_TRUE(vouches(fitted<T>(device, problem.a, problem.b, {tolerance}), problem.x, columns, ulps))
            << rows << " rows, weight " << weight;
      }
    }
  }
}

// Householder QR, however pivoted, takes the rounding errors of the second constraint for a third.
DEVICE_TEST(Scale, ConstraintsThatContradictEachOther) {
  constexpr double w = 1e30;
  const Table a = by_rows({{w, w, w}, {w, w, w}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  EXPECT_TRUE(vouches(fitted<double>(device, a, column({2 * w, 16 * w, 1, 2, 3})), column({2, 3, 4}), 3, 1e-15));
}

DEVICE_TEST(Scale, SmallCasesAtTheEdges) {
  EXPECT_TRUE(vouches(fitted<double>(device, by_rows({{1, 1, 0}, {0, 1e-100, 1e-100}}), column({1, 1e-100})),
                      column({1 / 3.0, 2 / 3.0, 1 / 3.0}), 2, 1e-14));
  EXPECT_TRUE(vouches(fitted<double>(device, by_rows({{2e17, 1e17, 0}, {-2, 4, 5}, {2, 4, 3}}), column({4e17, 21, 19})),
                      column({2 / 3.0, 8 / 3.0, 7 / 3.0}), 2, 1e-14));
  const Fit tiny = fitted<double>(device, by_rows({{0, 0x1p-320}, {0, 0x2p-320}, {0, 0x3p-320}}), column({1, 2, 3}));
  EXPECT_TRUE(vouches(tiny, column({0, 0x1p320}), 1, 1e-14));
  EXPECT_EQ(tiny.uncut_condition, INFINITY);
  // b is orthogonal to A.
  EXPECT_TRUE(
      vouches(fitted<double>(device, by_rows({{1, 0}, {1, 1}, {1, 2}}), column({1, -2, 1})), column({0, 0}), 2, 0));
  // The solution underflows.
  EXPECT_EQ(fitted<float>(device, by_rows({{0x1p100}}), column({0x1p-100})).error_bound, INFINITY);
  for (const Table& a : {by_rows({{0x1p900}}), by_rows({{0x1p900, 0x1p900}})}) {
    const Fit vanished = fitted<double>(device, a, column({0x1p-900}));
    EXPECT_EQ(vanished.error_bound, INFINITY);
    EXPECT_EQ(vanished.residual_norm, 0x1p-900);
  }
}

// Too large for the multiprecision route to be cheap, and a square problem does not need it.
DEVICE_TEST(Scale, BoundaryValuesByPenalty) {
  constexpr Index n = 400;
  Counting problem(tridiagonal(n, 2, [](double) { return -1.0; }), real_double);
  for (const Index end : {Index{0}, n - 1}) {
    problem.a(end, end) = 0x1p100;
    problem.b(end, 0) = 0x1p100 * problem.x(end, 0);
  }
  const Fit result = fitted<double>(device, problem.a, problem.b);
  EXPECT_TRUE(vouches(result, problem.x, n, 1e-13));
  EXPECT_NE(result.route, Route::multiprecision);
}

// Row i is 2^(3 i) times too large and column j as much too small, so that every line has the same maximum.
DEVICE_TEST(Scale, ScalesThatMaximaDoNotShow) {
  constexpr Index n = 60;
  const Table a = tridiagonal(n, 4, [](double offset) { return std::exp2(3 * offset); });
  const Table x = table_of(n, 1, [](double i, double) { return std::exp2(3 * i); });
  EXPECT_TRUE(vouches(fitted<double>(device, a, times(a, x, real_double)), x, n, 1e-13));
}

DEVICE_TEST(Scale, AToleranceOfZeroFindsTheExactRank) {
  const Table b = column({6, 15, 24});
  const Fit result = fitted<double>(device, by_rows({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}), b, {.rank_tolerance = 0});
  EXPECT_TRUE(vouches(result, column({1, 1, 1}), 2, 1e-15));
  EXPECT_LT(result.condition, 20);
}

// Enough columns for the rank to be found on the device, and for the bound to come from there.
DEVICE_TEST(Scale, ManyColumnsOfWhichSomeRepeat) {
  Trial trial(2);
  constexpr Index rank = 150;
  for (const Index rows : {Index{170}, Index{900}}) {
    const Counting half(whole_numbers(trial, real_double, rows, rank), real_double);
    const Table a = table_of(rows, 2 * rank, [&](double i, double j) { return half.a(i, std::fmod(j, rank)); });
    const Table x = table_of(2 * rank, 1, [](double i, double) { return (std::fmod(i, rank) + 1) / 2; });
    EXPECT_TRUE(vouches(fitted<double>(device, a, half.b), x, rank, 1e-11)) << rows;
  }
}

/// Two small columns, and time stamps that are larger than the penalty on the first two in row 0. x = (3, -2, 0).
template <class T> void expect_hidden_penalty(Device device, double stamp, double weight) {
  const Table a = table_of(30000, 3, [&](double i, double j) {
    if (i == 0) return j < 2 ? weight : 0;
    return j < 2 ? std::pow(std::fmod(i, 7) - 3, j + 1) : stamp * (1 + i * 0x1p-15);
  });
  const Table x = column({3, -2, 0});
  const Table b = times(a, x, precision_of<T>);
  EXPECT_TRUE(vouches(fitted<T>(device, a, b), x, 3, 1e3 * precision_of<T>.epsilon()));

  StreamingLeastSquares<T> part(device, 3);
  part.add_rows(Placed<T>(device, a).in(), Placed<T>(device, b).in());
  StreamingLeastSquares<T> whole(device, 3);
  whole.merge(part.summary());
  const auto streamed = whole.solve();
  EXPECT_TRUE(vouches({streamed, to_table(streamed.x)}, x, 3, std::sqrt(precision_of<T>.epsilon())));
}

DEVICE_TEST(Scale, APenaltyThatTheUnitsOfAnotherColumnHide) {
  expect_hidden_penalty<float>(device, 0x1p31, 0x1p30);
  expect_hidden_penalty<double>(device, 0x1p61, 0x1p60);
  expect_hidden_penalty<double>(device, 0x1p61, 0x1p100);
}

// Only short columns depend on each other, so the long one does not weaken the bound.
DEVICE_TEST(Scale, IndicatorsBesideTimeStamps) {
  const Table a = table_of(100000, 4, [](double i, double j) {
    if (j == 3) return 1.7e9 + 60 * i;
    return j == 0 || std::fmod(i, 2) == j - 1 ? 1.0 : 0.0;
  });
  const Table x = column({3, 1, 2, 0x1p-30});
  StreamingLeastSquares<double> part(device, 4);
  part.add_rows(Placed<double>(device, a).in(), Placed<double>(device, times(a, x, real_double)).in());
  StreamingLeastSquares<double> whole(device, 4);
  whole.merge(part.factor(), part.rows());
  const auto result = whole.solve();
  EXPECT_TRUE(vouches({result, to_table(result.x)}, x, 3, 1e-9));
}

DEVICE_TEST(Scale, AFactorOfSubnormalNumbersLosesDigitsAndSaysSo) {
  const Table a = table_of(1000, 2, [](double i, double j) { return std::ldexp(j == 0 ? 1 : std::fmod(i, 7), -1060); });
  const Table x = column({3, -2});
  StreamingLeastSquares<double> part(device, 2);
  part.add_rows(Placed<double>(device, a).in(), Placed<double>(device, times(a, x, real_double)).in());
  StreamingLeastSquares<double> whole(device, 2);
  whole.merge(part.summary());
  const auto result = whole.solve();
  EXPECT_TRUE(vouches({result, to_table(result.x)}, x, 2, 1e-3));
}

DEVICE_TEST(Scale, StreamedPenaltiesOutliveTheBuffer) {
  Trial trial(3);
  const Counting light(whole_numbers(trial, real_double, 20000, 15), real_double);
  const Placed<double> a(device, light.a);
  const Placed<double> b(device, light.b);
  Counting heavy(rows_of(light.a, 100, 3), real_double);
  for (Index row = 0; row < 3; ++row) heavy.weigh(row, 0x1p100);

  StreamingLeastSquares<double> problem(device, light.a.columns);
  const Index buffer_rows = (device.is_gpu() ? 128 << 20 : 16 << 20) / (16 * sizeof(double));
  for (Index block = 0; problem.rows() < 2 * buffer_rows; ++block) {
    problem.add_rows(a.in(), b.in());
    if (block == 2) problem.add_rows(Placed<double>(device, heavy.a).in(), Placed<double>(device, heavy.b).in());
  }
  const auto summary = problem.summary();
  EXPECT_EQ(summary.kept.rows(), 3);
  StreamingLeastSquares<double> restored(device, light.a.columns);
  restored.merge(summary);
  EXPECT_EQ(restored.rows(), problem.rows());
  for (const auto& result : {problem.solve(), restored.solve()})
    EXPECT_TRUE(vouches({result, to_table(result.x)}, light.x, 15, 1e-9));
}

}  // namespace
}  // namespace plumbline::test
