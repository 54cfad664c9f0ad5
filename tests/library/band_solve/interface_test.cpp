// What the band solve promises besides its bound: its refusals, its outputs and its estimate of the condition.
#include "library/band_solve/packing.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

using Values = std::vector<double>;

/// The same three numbers in every row, and `padding` diagonals of zeros above them.
BandMatrix<double> toeplitz(Device device, Index n, double below, double middle, double above, Index padding = 0) {
  std::vector<BandDiagonal<double>> diagonals{
      {-1, Values(n - 1, below)}, {0, Values(n, middle)}, {1, Values(n - 1, above)}};
  if (padding > 0) diagonals.push_back({1 + padding, Values(n - 1 - padding)});
  return BandMatrix<double>::from_diagonals(device, n, n, diagonals);
}

DEVICE_TEST(BandSolve, TakesAZeroDiagonal) {
  const auto result = solve(toeplitz(device, 4, 1, 0, 2), Vector<double>(device, {4, 7, 10, 3}));
  EXPECT_EQ(result.x.to_host(), (Values{1, 2, 3, 4}));
  EXPECT_LT(result.error_bound, 1e-14);
}

DEVICE_TEST(BandSolve, WorksInPlace) {
  for (const Index padding : {0, 1}) {
    Vector<double> b(device, {4, 7, 10, 3});
    EXPECT_LT(solve(toeplitz(device, 4, 1, 0, 2, padding), b, b).error_bound, 1e-14);
    EXPECT_EQ(b.to_host(), (Values{1, 2, 3, 4}));
  }
}

DEVICE_TEST(BandSolve, TakesEmptySystems) {
  const auto nothing = BandMatrix<double>::from_diagonals(device, 0, 0, {});
  EXPECT_EQ(solve(nothing, Vector<double>(device, 0)).error_bound, 0);
  EXPECT_EQ(solve(toeplitz(device, 3, 1, 4, 1), Matrix<double>(device, 3, 0)).x.columns(), 0);
}

DEVICE_TEST(BandSolve, RefusesASingularMatrixWhateverBIs) {
  for (const Values& b : {Values{1, 2, 1}, Values{1, 2, 3}, Values{0, 0, 0}}) {
    Vector<double> x(device, {7, 8, 9});
    EXPECT_REFUSAL(solve(toeplitz(device, 3, 1, 0, 1), Vector<double>(device, b), x), singular, "least_squares()");
    EXPECT_EQ(x.to_host(), (Values{7, 8, 9}));
  }
}

DEVICE_TEST(BandSolve, NamesADependentColumn) {
  constexpr Index n = 3000;
  for (const Index offset : {1, 5}) {
    std::vector<BandDiagonal<double>> diagonals{{0, Values(n, 3)}, {offset, Values(n - offset, 1)}};
    diagonals[0].values[2000] = diagonals[1].values[2000 - offset] = 0;
    EXPECT_REFUSAL(solve(BandMatrix<double>::from_diagonals(device, n, n, diagonals), Vector<double>(device, n)),
                   singular, "column 2000 depends on the others");
    const auto gap = BandMatrix<double>::from_diagonals(device, 3, 3, {{0, {1, 0, 1}}});
    try {
      std::ignore = solve(gap, Vector<double>(device, {1, 1, 1}));
      ADD_FAILURE() << "a zero on the diagonal was not refused";
    } catch (const Error& error) {
      EXPECT_EQ(std::string_view(error.what()).find("e+00"), std::string_view::npos) << error.what();
    }
  }
}

DEVICE_TEST(BandSolve, NamesWhatIsNotFinite) {
  const auto a = BandMatrix<double>::from_diagonals(device, 3, 3, {{0, {1, 1, 1}}, {1, {1, NAN}}});
  const Vector<double> b(device, {1, 2, 3});
  EXPECT_REFUSAL(solve(a, b), non_finite, "A(1, 2) is NaN or Inf");
  EXPECT_REFUSAL(solve(transposed(a), b), non_finite, "A(2, 1) is NaN or Inf");
  const BandMatrix<double> good = toeplitz(device, 3, 1, 4, 1);
  EXPECT_REFUSAL(solve(good, Vector<double>(device, {1, 2, INFINITY})), non_finite, "b[2] is NaN or Inf");
  EXPECT_REFUSAL(solve(good, Matrix<double>(device, {{1, 1}, {1, 1}, {1, NAN}})), non_finite, "b(2, 1)");
}

SCALAR_TEST(BandSolve, ReachesBothEndsOfTheRange) {
  using Limits = std::numeric_limits<decltype(std::abs(T{}))>;
  const auto divide = [&](T b, T a) {
    return solve(BandMatrix<T>::from_diagonals(device, 1, 1, {{0, {a}}}), Vector<T>(device, {b})).x.to_host()[0];
  };
  EXPECT_EQ(divide(Limits::max(), 1), T(Limits::max()));
  EXPECT_EQ(divide(3 * Limits::denorm_min(), Limits::denorm_min()), T(3));
  EXPECT_EQ(divide(48 * Limits::denorm_min(), 3), T(16 * Limits::denorm_min()));
  EXPECT_REFUSAL(divide(Limits::max(), 0.75), non_finite, "overflows");
  EXPECT_REFUSAL(divide(Limits::denorm_min(), 8), singular, "underflows");
}

DEVICE_TEST(BandSolve, ChecksItsArguments) {
  Vector<double> memory(device, Values(9, 1));
  const auto a = BandMatrix<double>::view(device, memory.data(), 3, 3, {1, 1}, Order::column_major, 3);
  Vector<double> b(device, 4);
  EXPECT_REFUSAL(solve(BandMatrix<double>::from_diagonals(device, 4, 3, {}), b), shape_mismatch, "must be square");
  EXPECT_REFUSAL(solve(a, b), shape_mismatch, "as many rows as A");
  EXPECT_REFUSAL(solve(a, b.segment(0, 3), b), shape_mismatch, "to match b");
  EXPECT_REFUSAL(solve(a, b.segment(0, 3), b.segment(1, 3)), overlap, "the input b");
  EXPECT_REFUSAL(solve(a, b.segment(0, 3), memory.segment(2, 3)), overlap, "the input A");
  EXPECT_REFUSAL(solve(a, Vector<double>::uninitialized(device, 3)), never_written, "b was never written");
}

// That of the second differences is (n + 1)^2 / 2, whether or not every other unknown changes its sign.
DEVICE_TEST(BandSolve, EstimatesTheCondition) {
  constexpr Index n = 3000;
  const Vector<double> b(device, Values(n, 1));
  for (const Index padding : {0, 1}) {
    for (const double beside : {-1, 1}) {
      const double ratio = solve(toeplitz(device, n, beside, 2, beside, padding), b).condition / (n * n / 2.0);
      EXPECT_GT(ratio, 0.1);
      EXPECT_LT(ratio, 1.1);
    }
    EXPECT_NEAR(solve(toeplitz(device, n, 1, 10, 1, padding), b).condition, 1.3, 0.3);
  }
}

// Well conditioned, but the last column of its factors grows to 2^119.
DEVICE_TEST(BandSolve, SurvivesPivotGrowth) {
  constexpr Index n = 120;
  Values entries;
  Values wanted;
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) entries.push_back(i == j || j == n - 1 ? 1 : -static_cast<double>(i > j));
  }
  for (Index i = 0; i < n; ++i) wanted.push_back(static_cast<double>(i % 7 + 1));
  const auto a = BandMatrix<double>::from_dense(Matrix<double>(device, n, n, entries, Order::row_major));
  const auto result = solve(a, multiply(a, Vector<double>(device, wanted)));
  EXPECT_EQ(result.x.to_host(), wanted);
  EXPECT_LT(result.error_bound, 1e-13);
}

// An error of 2^-106 in a residual would be one of 2^194 in the second unknown.
DEVICE_TEST(BandSolve, FindsAZeroUnknownWithATinyColumn) {
  const auto a =
      BandMatrix<double>::from_dense(Matrix<double>(device, {{3.25, 0x1.123456789abcdp-300}, {9.75, -0x1p-300}}));
  const auto result = solve(a, Vector<double>(device, {1, 3}));
  const Values x = result.x.to_host();
  EXPECT_LT(result.error_bound, 1e-14);
  EXPECT_EQ(x[0], 1 / 3.25);
  EXPECT_LE(std::abs(x[1]), result.error_bound * x[0]);
}

DEVICE_TEST(BandSolve, LeavesXAloneWhenALaterBatchFails) {
  constexpr Index sides = 20'000;
  Values values(2 * sides, 3);
  Matrix<double> x(device, 2, sides);
  const BandMatrix<double> a = toeplitz(device, 2, 1, 2, 1);
  solve(a, Matrix<double>(device, 2, sides, values, Order::column_major), x);
  EXPECT_EQ(x.to_host(Order::column_major), Values(2 * sides, 1));
  std::ranges::fill(values, 6);
  values.back() = NAN;
  EXPECT_REFUSAL(solve(a, Matrix<double>(device, 2, sides, values, Order::column_major), x), non_finite, "b(1, 19999)");
  EXPECT_EQ(x.to_host(Order::column_major), Values(2 * sides, 1));
}

DEVICE_TEST(BandSolve, GivesTheSameBitsAgain) {
  constexpr Index n = 20'000;
  const Vector<double> b(device, Values(n, 0.1));
  for (const Index padding : {0, 3, 20}) {
    const BandMatrix<double> a = toeplitz(device, n, -1, 1.99, -1, padding);
    const auto first = solve(a, b);
    const auto second = solve(a, b);
    EXPECT_EQ(first.x.to_host(), second.x.to_host());
    EXPECT_EQ(first.error_bound, second.error_bound);
  }
}

}  // namespace
}  // namespace plumbline::test
