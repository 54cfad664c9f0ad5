// What a user of the dense solves sees: forms, refusals, and the cases that need more than one way of solving.
#include "library/oracle/systems.hpp"
#include "library/support/placed.hpp"

#include <thread>

namespace plumbline::test {
namespace {

template <class T> Matrix<T> from_entries(Device device, Index n, const std::function<double(Index, Index)>& entry) {
  std::vector<T> values(n * n);
  for (Index k = 0; k < n * n; ++k) values[k] = narrow<T>(entry(k % n, k / n));
  return {device, n, n, values, Order::column_major};
}

/// By the whole solve, which a GPU leaves to the host if it is small, and by factors, which it never does.
template <class T> void expect_every_digit(const Matrix<T>& a, const Vector<T>& b) {
  const std::optional<oracle::Exact> exact = oracle::solve_system(to_table(a), to_table(b));
  for (const auto& result : {solve(a, b), solve(lu(a), b), solve(transposed(lu(transposed(a))), b)}) {
    EXPECT_LE(exact ? exact->error_of(to_table(result.x)) : INFINITY, result.error_bound);
    EXPECT_LE(result.error_bound, 100 * precision_of<T>.epsilon());
  }
}

SCALAR_TEST(Square, FactorsOutliveTheirMatrixAndSolveInPlace) {
  const Factors<T> factors = lu(Matrix<T>(device, {{0, 2, 1}, {1, 1, 0}, {3, 0, 1}}));
  Vector<T> x(device, {7, 3, 6});
  const SolveInfo info = solve(factors, x, x);
  EXPECT_LE(std::abs(x.to_host()[1] - T{2}), 3 * info.error_bound);
  EXPECT_EQ(info.condition, factors.condition());
  EXPECT_GT(info.condition, 2);
  EXPECT_LT(info.condition, 10);
  EXPECT_EQ(solve(factors, Vector<T>(device, 3)).x.to_host(), std::vector<T>(3));
}

SCALAR_TEST(Square, TakesEmptyProblems) {
  const Matrix<T> none(device, 0, 0);
  EXPECT_EQ(solve(none, Vector<T>(device, 0)).x.size(), 0);
  EXPECT_EQ(solve(cholesky(none), Matrix<T>(device, 0, 3)).x.columns(), 3);
  const Matrix<T> a(device, {{2}});
  EXPECT_EQ(solve(a, Matrix<T>(device, 1, 0)).error_bound, 0);
  EXPECT_EQ(solve(lu(a), Matrix<T>(device, 1, 0)).x.rows(), 1);
}

SCALAR_TEST(Square, RefusalsNameTheirCauseAndLeaveXAlone) {
  using Limits = std::numeric_limits<decltype(std::abs(T{}))>;
  const Matrix<T> a(device, {{2, 1}, {1, 2}});
  const Vector<T> b(device, {1, 1});
  Vector<T> x(device, {5, 6});
  EXPECT_REFUSAL(solve(Matrix<T>(device, 2, 3), b, x), shape_mismatch, "2 x 3");
  EXPECT_REFUSAL(solve(lu(a), Vector<T>(device, 3), x), shape_mismatch, "as many rows as A");
  EXPECT_REFUSAL(solve(a, Vector<T>::uninitialized(device, 2), x), never_written, "b");
  Matrix<T> shared = a;
  EXPECT_REFUSAL(solve(shared, b, shared.column(1)), overlap, "A");
  EXPECT_REFUSAL(solve(Matrix<T>(device, {{1, NAN}, {0, 1}}), b, x), non_finite, "A(0, 1) is nan");
  EXPECT_REFUSAL(solve(lu(a), Vector<T>(device, {1, -INFINITY}), x), non_finite, "b(1, 0) is -inf");
  EXPECT_REFUSAL(solve(Matrix<T>(device, {{1, 1}, {2, 2}}), Vector<T>(device, 2), x), singular, "least_squares");
  EXPECT_REFUSAL(solve(positive_definite(Matrix<T>(device, {{2, 1}, {0, 2}})), b, x), invalid_structure,
                 "A(1, 0) is 0");
  EXPECT_REFUSAL(cholesky(Matrix<T>(device, {{1, 2}, {2, 1}})), not_positive_definite, "(1, 1)");
  EXPECT_REFUSAL(cholesky(Matrix<T>(device, {{-1, 0}, {0, 1}})), not_positive_definite, "(0, 0)");
  const Matrix<T> tiny(device, {{Limits::min(), 0}, {0, 1}});
  EXPECT_REFUSAL(solve(tiny, Vector<T>(device, {64, 1}), x), non_finite, "overflows");
  const Matrix<T> huge(device, {{Limits::max(), 0}, {0, 1}});
  EXPECT_REFUSAL(solve(huge, Vector<T>(device, {Limits::min(), 0}), x), singular, "underflows");
  EXPECT_EQ(x.to_host(), (std::vector<T>{5, 6}));
}

DEVICE_TEST(Square, AComplexSymmetricMatrixIsNotHermitian) {
  EXPECT_REFUSAL(cholesky(Matrix<Value>(device, {{4, {1, 1}}, {{1, 1}, 4}})), invalid_structure, "not Hermitian");
  EXPECT_REFUSAL(cholesky(Matrix<Value>(device, {{4, 1}, {1, {4, 1}}})), invalid_structure, "A(1, 1) is 4+1i");
}

SCALAR_TEST(Square, AsymmetryFromRoundingIsSolvedAsStored) {
  const double epsilon = precision_of<T>.epsilon();
  const Matrix<T> a =
      from_entries<T>(device, 2, [&](Index i, Index j) { return i == j ? 1 : 0.999 + 8 * epsilon * i; });
  const Vector<T> b(device, {1, 0});
  const auto result = solve(cholesky(a), b);
  EXPECT_LE(oracle::solve_exactly(to_table(a), to_table(b), 2, {}).error_of(to_table(result.x)), result.error_bound);
  EXPECT_LE(result.error_bound, 8 * epsilon);
}

SCALAR_TEST(Square, SurvivesPivotGrowth) {
  const Index n = 70;
  const auto entry = [](Index i, Index j) { return i == j || j == n - 1 ? 1.0 : -static_cast<double>(i > j); };
  std::vector<T> b(n);
  for (Index i = 0; i < n; ++i) b[i] = narrow<T>({1 / (1.5 + i), 0.1 * i});
  expect_every_digit(from_entries<T>(device, n, entry), Vector<T>(device, b));
}

SCALAR_TEST(Square, FindsTheScalesOfAMatrixWithManyZeros) {
  Random random(4);
  const Index n = 30;
  const Index range = precision_of<T>.single ? 55 : 400;
  std::vector<int> exponents(2 * n);
  for (int& exponent : exponents) exponent = static_cast<int>(random.between(-range, range));
  const Matrix<T> a = from_entries<T>(device, n, [&](Index i, Index j) {
    return std::abs(i - j) > 1
               ? 0
               : std::ldexp(random.real() + 3 * static_cast<int>(i == j), exponents[i] + exponents[n + j]);
  });
  expect_every_digit(a, Vector<T>(device, std::vector<T>(n, 1)));
}

DEVICE_TEST(Square, AZeroUnknownOfATinyColumnCostsNoDigit) {
  expect_every_digit(Matrix<double>(device, {{3, 1e-200}, {6, -7e-200}}), Vector<double>(device, {1, 2}));
  // Scaling flushes the corner to 0, yet x depends on it.
  expect_every_digit(Matrix<double>(device, {{1e300, 1e-300, 0}, {0, 1, 1}, {1e-30, 0, 1e300}}),
                     Vector<double>(device, {0, 1e300, 1}));
}

DEVICE_TEST(Square, ThreadsShareFactors) {
  const Factors<double> factors =
      lu(from_entries<double>(device, 40, [](Index i, Index j) { return 1 / (0.3 + i - j); }));
  const Vector<double> b(device, std::vector<double>(40, 1));
  std::vector<double> results[4];
  {
    std::vector<std::jthread> threads;
    for (std::vector<double>& result : results)
      threads.emplace_back([&] { result = solve(transposed(factors), b).x.to_host(); });
  }
  for (const std::vector<double>& result : results) EXPECT_EQ(result, solve(transposed(factors), b).x.to_host());
}

}  // namespace
}  // namespace plumbline::test
