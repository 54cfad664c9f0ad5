// What least squares reports, what it refuses, and its edge cases.
#include "library/support/reference.hpp"

#include <cmath>
#include <numbers>

namespace plumbline::test {
namespace {

DEVICE_TEST(LeastSquares, ReportsRankConditionResidualAndRoute) {
  const Matrix<double> a(device, {{1, 0}, {1, 1}, {1, 2}});
  const auto result = least_squares(a, Matrix<double>(device, {{1, 2}, {3, -1}, {5, 2}}));
  EXPECT_LE(relative_error(to_table(result.x), to_table(Matrix<double>(device, {{1, 1}, {2, 0}}))), 1e-16);
  EXPECT_EQ(result.rank, 2);
  EXPECT_EQ(to_string(result.route), "gram");
  const double cosine = 3 / std::sqrt(15.0);
  EXPECT_NEAR(result.condition, std::sqrt((1 + cosine) / (1 - cosine)), 0.1);
  EXPECT_EQ(result.uncut_condition, result.condition);
  EXPECT_LE(result.error_bound, 2 * real_double.epsilon());
  EXPECT_NEAR(result.residual_norms.at(0), 0, 1e-15);
  EXPECT_DOUBLE_EQ(result.residual_norms.at(1), std::sqrt(6.0));
  EXPECT_DOUBLE_EQ(result.residual_norm, std::sqrt(6.0));
}

DEVICE_TEST(LeastSquares, RouteFollowsTheCondition) {
  Trial trial(1);
  for (const auto& [condition, route] : {std::pair{1e3, Route::gram}, {1e9, Route::qr}, {1e12, Route::qr}}) {
    const Table a = with_condition(trial, real_double, 200, 12, condition);
    const Fit result = fit<double>(trial, device, a, Table::random(trial, real_double, 200, 1));
    EXPECT_EQ(result.route, route);
    EXPECT_EQ(result.rank, 12);
    EXPECT_NEAR(std::log10(result.condition), std::log10(condition), 1);
  }
}

DEVICE_TEST(LeastSquares, ToleranceSetsTheRank) {
  Trial trial(2);
  // Singular values 1, 1e-3, 1e-6, 1e-9 and 1e-12.
  const Table tall = with_condition(trial, real_double, 50, 5, 1e12);
  for (const Table& a : {tall, tall.transposed()}) {
    const Table b = Table::random(trial, real_double, a.rows, 1);
    for (Index rank = 1; rank <= 5; ++rank) {
      const Fit result = fit<double>(trial, device, a, b, {.rank_tolerance = 30 * std::pow(1e-3, rank)});
      EXPECT_EQ(result.rank, rank);
      EXPECT_EQ(result.route == Route::rank_revealing, rank < 5);
    }
  }
}

DEVICE_TEST(LeastSquares, ZerosDoNotCountEvenWithoutATolerance) {
  sweep(20, [&](Trial& trial) {
    const Index order = trial.between(2, 40);
    Table a = Table::random(trial, real_double, order + trial.size(20), order);
    std::fill_n(&a(0, trial.between(0, order - 1)), a.rows, 0);
    if (trial.one_in(2)) a = a.transposed();
    const Table b = Table::random(trial, real_double, a.rows, 1);
    const Fit result = fit<double>(trial, device, a, b, {.rank_tolerance = 0});
    EXPECT_EQ(result.rank, order - 1);
    EXPECT_LE(relative_error(result.x, lapack_solution(a, b, real_double, 1e-13)), 1e-12);
  });
}

// Columns of equal length, so that scaling them changes nothing: waves with amplitudes that fall by 10% each.
DEVICE_TEST(LeastSquares, CutsALargeSpectrumWithoutAGap) {
  constexpr Index n = 160;
  constexpr Index rank = 100;
  Table a(n + 9, n);
  for (Index j = 0; j < n; ++j)
    for (Index i = 0; i < n; ++i) a(i, j) = std::polar(std::pow(0.9, i), 2 * std::numbers::pi * (i * j % n) / n);
  Trial trial(7);
  const Table b = Table::random(trial, precision_of<Value>, a.rows, 1);
  const double tolerance = std::pow(0.9, rank - 0.5);
  const Fit result = fit<Value>(trial, device, a, b, {.rank_tolerance = tolerance});
  EXPECT_EQ(result.rank, rank);
  EXPECT_LE(relative_error(result.x, lapack_solution(a, b, precision_of<Value>, tolerance)), 1e-10);
}

// Column pivoting alone finds no small pivot in Kahan's matrix.
DEVICE_TEST(LeastSquares, FindsTheRankOfKahansMatrix) {
  constexpr Index n = 120;
  Table a(n, n);
  for (Index i = 0; i < n; ++i)
    for (Index j = i; j < n; ++j) a(i, j) = std::pow(std::sin(1.2), i) * (i == j ? 1 : -std::cos(1.2));
  Trial trial(3);
  const Table b = Table::random(trial, real_double, n, 1);
  const Fit result = fit<double>(trial, device, a, b);
  EXPECT_EQ(result.rank, n - 1);
  EXPECT_LE(relative_error(result.x, lapack_solution(a, b, real_double, 1e-13)), 1e-10);
}

// Rows come in pairs that agree in A and differ in b by opposite amounts, so x is exact and known.
// The error of Householder QR would grow with the square of the condition.
DEVICE_TEST(LeastSquares, HugeResiduals) {
  constexpr Index pairs = 150'000;  // More than one chunk of rows on the CPU.
  constexpr Index n = 8;
  Trial trial(4);
  for (const double gap : {0x1p-10, 0x1p-24}) {
    Table a(2 * pairs, n);
    Table b(2 * pairs, 1);
    for (Index i = 0; i < pairs; ++i) {
      const double common = trial.between(-9, 9);
      for (Index j = 0; j < n; ++j) b(i, 0) += a(i, j) = a(pairs + i, j) = common + gap * trial.between(-9, 9);
      const double offset = trial.between(-1000, 1000);
      b(pairs + i, 0) = b(i, 0) - offset;
      b(i, 0) += offset;
    }
    const auto result = least_squares(Placed<double>(device, a).in(), Placed<double>(device, b).in());
    EXPECT_EQ(result.route == Route::gram, gap > 1e-6);
    EXPECT_LE(relative_error(to_table(result.x), Table(n, 1, 1)), real_double.epsilon());
  }
}

DEVICE_TEST(LeastSquares, ManyRowsOfFloatKeepTheirRank) {
  constexpr Index rows = 9'000'000;  // rows * epsilon > 1
  const Vector<float> one(device, {1});
  const auto result =
      least_squares(view(device, one.data(), rows, 1, Strides{0, 0}), view(device, one.data(), rows, 0));
  EXPECT_EQ(result.rank, 1);
  EXPECT_EQ(result.x.to_host(), std::vector{1.0F});
}

DEVICE_TEST(LeastSquares, ColumnsAtBothEndsOfTheRange) {
  const Vector<double> ones(device, {1, 1});
  for (const double tiny : {1e-60, 1e-120, 1e-300}) {
    const Matrix<double> wide(device, {{1, 0, 0}, {0, tiny, tiny}});
    const std::vector<double> x = least_squares(wide, ones).x.to_host();
    EXPECT_NEAR(x[0], 1, 1e-15);
    EXPECT_NEAR(x[1] * tiny, 0.5, 1e-15);
    EXPECT_NEAR(x[2] * tiny, 0.5, 1e-15);
    const Matrix<double> square(device, {{1 / tiny, tiny}, {0, 2 * tiny}});
    const std::vector<double> y = least_squares(square, ones).x.to_host();
    EXPECT_DOUBLE_EQ(y[0] / tiny, 0.5);
    EXPECT_DOUBLE_EQ(y[1] * tiny, 0.5);
  }
}

DEVICE_TEST(LeastSquares, SameBitsOnEveryRun) {
  Trial trial(5);
  const Placed<double> a(device, with_condition(trial, real_double, 3000, 10, 1e10));
  const Placed<double> b(device, Table::random(trial, real_double, 3000, 2));
  EXPECT_TRUE(identical(to_table(least_squares(a.in(), b.in()).x), to_table(least_squares(a.in(), b.in()).x)));
}

SCALAR_TEST(LeastSquares, EmptyAndZeroOperands) {
  Trial trial(6);
  for (const Index rows : {0, 2, 4}) {
    for (const Index columns : {0, 3}) {
      for (const Index sides : {0, 2}) {
        const Fit zero_a = fit<T>(trial, device, Table(rows, columns), Table(rows, sides, 3));
        EXPECT_EQ(zero_a.rank, 0);
        EXPECT_TRUE(identical(zero_a.x, Table(columns, sides)));
        const Fit zero_b = fit<T>(trial, device, Table(rows, columns, 1), Table(rows, sides));
        EXPECT_EQ(zero_b.rank, rows > 0 && columns > 0 ? 1 : 0);
        EXPECT_TRUE(identical(zero_b.x, Table(columns, sides)));
      }
    }
  }
}

SCALAR_TEST(LeastSquares, NamesThePositionOfNanAndInf) {
  const Value infinite(precision_of<T>.complex ? Value(0, -INFINITY) : Value(-INFINITY));
  for (const Index columns : {4, 40}) {
    Table a(20, columns, 1);
    Table b(20, 2, 1);
    const Placed<T> x(device, Table(columns, 2, 7));
    const auto run = [&] { return least_squares(Placed<T>(device, a).in(), Placed<T>(device, b).in(), x.out()); };
    b(19, 1) = infinite;
    EXPECT_REFUSAL(run(), non_finite, "b(19, 1) is Inf");
    a(13, 3) = not_a_number;
    EXPECT_REFUSAL(run(), non_finite, "A(13, 3) is NaN");
    EXPECT_TRUE(identical(to_table(x.in()), Table(columns, 2, 7)));
  }
}

DEVICE_TEST(LeastSquares, RefusesASolutionThatOverflows) {
  EXPECT_REFUSAL(least_squares(Matrix<float>(device, {{1, 0}, {0, 1e-30F}}), Vector<float>(device, {1, 1e30F})),
                 non_finite, "x(1, 0) is too large");
  EXPECT_REFUSAL(least_squares(Matrix<double>(device, {{1e-300, 0}}), Vector<double>(device, {1e300})), non_finite,
                 "x(0, 0) is too large");
}

DEVICE_TEST(LeastSquares, ThrowsTheFaultOfEarlierWork) {
  const Matrix<double> singular(device, {{1, 1}, {0, 0}});
  const Vector<double> b(device, {1, 2});
  Vector<double> x(device, 2);
  solve(upper(singular), b, x);
  EXPECT_REFUSAL(least_squares(singular, b), singular, "T(1, 1) is 0");
}

DEVICE_TEST(LeastSquares, RefusesBadArguments) {
  Matrix<double> a(device, {{1, 0}, {1, 1}, {1, 2}});
  Vector<double> b(device, {1, 3, 5});
  EXPECT_REFUSAL(least_squares(a, b.segment(0, 2)), shape_mismatch, "as many rows as A");
  EXPECT_REFUSAL(least_squares(a, b, Vector<double>(device, 3)), shape_mismatch, "x is 3 x 1");
  EXPECT_REFUSAL(least_squares(a, b, b.segment(0, 2)), overlap, "b");
  EXPECT_REFUSAL(least_squares(a, b, a.row(0)), overlap, "A");
  EXPECT_REFUSAL(least_squares(a, Vector<double>::uninitialized(device, 3)), never_written, "b");
  for (const double tolerance : {-1.0, 1.0, not_a_number.real()})
    EXPECT_REFUSAL(least_squares(a, b, {.rank_tolerance = tolerance}), invalid_argument, "rank_tolerance");
  if (device.is_gpu()) {
    EXPECT_REFUSAL(least_squares(a, Vector<double>(Device::cpu(), b)), device_mismatch, "cpu");
  }
}

}  // namespace
}  // namespace plumbline::test
