// Least squares block by block.
#include "library/support/reference.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

/// Adds rows [first, last) in blocks of random sizes and layouts, from the host or from the problem's device.
template <class T>
void feed(Trial& trial, StreamingLeastSquares<T>& problem, const Table& a, const Table& b, Index first, Index last) {
  Trial quiet(trial.bits());
  while (first < last) {
    const Index count = quiet.between(0, std::min(last - first, a.rows / 3 + 1));
    const Device source = quiet.one_in(3) ? problem.device() : Device::cpu();
    problem.add_rows(Placed<T>(source, rows_of(a, first, count), Placement::input(quiet, "A")).in(),
                     Placed<T>(source, rows_of(b, first, count), Placement::input(quiet, "b")).in());
    first += count;
  }
}

SCALAR_TEST(Streaming, MergedPartsAgreeWithTheWhole) {
  sweep(20, [&](Trial& trial) {
    const Table a = with_condition(trial, precision_of<T>, trial.size(200), trial.size(12), 100);
    const Table b = right_hand_sides(trial, precision_of<T>, a, trial.size(3), 1);
    const Fit want = fit<T>(trial, device, a, b);
    StreamingLeastSquares<T> problem(device, a.columns, b.columns);
    StreamingLeastSquares<T> other(trial.one_in(2) ? device : Device::cpu(), a.columns, b.columns);
    const Index middle = trial.between(0, a.rows);
    feed(trial, problem, a, b, 0, middle);
    feed(trial, other, a, b, middle, a.rows);
    trial.one_in(2) ? problem.merge(other) : problem.merge(other.factor(), other.rows());

    const auto got = problem.solve();
    EXPECT_EQ(problem.rows(), a.rows);
    EXPECT_EQ(got.rank, want.rank);
    EXPECT_LE(relative_error(to_table(got.x), want.x), precision_of<T>.epsilon() + 1e-12);
    EXPECT_NEAR(got.residual_norm, want.residual_norm, 100 * precision_of<T>.epsilon() * frobenius_norm(b));
  });
}

/// A problem whose rows are those of a small one, many times over. The two have the same solution.
struct Repeated {
  Repeated(Device device, const Table& small_a, const Table& small_b, Index copies)
      : a(device, small_a.rows * copies, small_a.columns), b(device, a.rows(), 1) {
    const Placed<double> top_a(device, small_a);
    const Placed<double> top_b(device, small_b);
    for (Index first = 0; first < a.rows(); first += small_a.rows) {
      copy(top_a.in(), a.block(first, 0, small_a.rows, a.columns()));
      copy(top_b.in(), b.block(first, 0, small_a.rows, 1));
    }
  }

  Matrix<double> a;
  Matrix<double> b;
};

/// How many copies of `a` fill the buffer of a problem 2.5 times.
Index overflowing_copies(Device device, const Table& a) {
  return (device.is_gpu() ? 320'000'000 : 40'000'000) / Index{sizeof(double)} / (a.columns + 1) / a.rows;
}

DEVICE_TEST(Streaming, RivalsLapackOnTheWholeMatrix) {
  Trial trial(1);
  for (const double condition : {1.0, 1e5, 1e11}) {
    const Table a = with_condition(trial, real_double, 1000, 20, condition);
    const Table b = right_hand_sides(trial, real_double, a, 1, condition == 1e5 ? 1 : 0);
    const Repeated whole(Device::cpu(), a, b, overflowing_copies(device, a));
    StreamingLeastSquares<double> problem(device, a.columns);
    problem.add_rows(whole.a, whole.b);
    const auto got = problem.solve({.rank_tolerance = 1e-14});
    const Table lapack = lapack_solution(to_table(whole.a), to_table(whole.b), real_double);
    EXPECT_TRUE(rivals_lapack(to_table(got.x), lapack, exact_solution(a, b), real_double)) << condition;
  }
}

DEVICE_TEST(Streaming, ARefusedBlockLosesNothing) {
  Trial trial(2);
  const Table a = with_condition(trial, real_double, 1000, 20, 10);
  const Table b = right_hand_sides(trial, real_double, a, 1, 1);
  StreamingLeastSquares<double> problem(device, a.columns);
  feed(trial, problem, a, b, 0, 600);

  Repeated bad(Device::cpu(), a, Table(a.rows, 1, 5), overflowing_copies(device, a));
  const Index last = bad.a.rows() - 1;
  bad.a.data()[last] = NAN;
  EXPECT_REFUSAL(problem.add_rows(bad.a, bad.b), non_finite, fmt::format("A({}, 0) is NaN", last));
  bad.b.data()[3] = INFINITY;
  EXPECT_REFUSAL(problem.add_rows(bad.a.block(0, 0, 9, 20), bad.b.block(0, 0, 9, 1)), non_finite, "b(3, 0) is Inf");

  feed(trial, problem, a, b, 600, a.rows);
  EXPECT_EQ(problem.rows(), a.rows);
  EXPECT_LE(relative_error(to_table(problem.solve().x), exact_solution(a, b)), 1e-14);
}

// With this many columns, four blocks fill the buffer of factors too.
DEVICE_TEST(Streaming, MergesItsOwnFactors) {
  Trial trial(3);
  const Index n = device.is_gpu() ? 2048 : 724;
  const Table a = Table::random(trial, real_double, 4 * n, n);
  const Placed<double> block(device, a);
  const Placed<double> b(device, Table::random(trial, real_double, a.rows, 1));
  StreamingLeastSquares<double> problem(device, n);
  for (int copy = 0; copy < 6; ++copy) problem.add_rows(block.in(), b.in());
  EXPECT_LE(relative_error(to_table(problem.solve().x), to_table(least_squares(block.in(), b.in()).x)), 1e-14);
}

DEVICE_TEST(Streaming, FactorsKeepZeroRepeatedAndExtremeColumns) {
  const Matrix<double> a(device, {{1e300, 1e300, 0, 1e-300}, {2e300, 2e300, 0, 0}, {3e300, 3e300, 0, 0}});
  StreamingLeastSquares<double> part(device, 4);
  part.add_rows(a, Vector<double>(device, {3, 4, 6}));
  StreamingLeastSquares<double> whole(device, 4);
  whole.merge(part.factor(), part.rows());
  const auto result = whole.solve();
  const std::vector<double> x = result.x.to_host(Order::column_major);
  EXPECT_EQ(result.rank, 2);
  EXPECT_NEAR((x[0] + x[1]) * 1e300, 2, 1e-14);
  EXPECT_EQ(x[2], 0);
  EXPECT_NEAR(x[3] * 1e-300, 1, 1e-14);
}

DEVICE_TEST(Streaming, EmptyProblemsAndBadArguments) {
  StreamingLeastSquares<double> problem(device, 2);
  EXPECT_EQ(problem.solve().x.to_host(Order::column_major), std::vector({0.0, 0.0}));
  EXPECT_TRUE(identical(to_table(problem.factor()), Table(3, 3)));
  const Vector<double> b(device, 3);
  EXPECT_REFUSAL(problem.add_rows(Matrix<double>(device, 3, 3), b), shape_mismatch, "A is 3 x 3");
  EXPECT_REFUSAL(problem.add_rows(Matrix<double>(device, 4, 2), b), shape_mismatch, "b is 3 x 1");
  EXPECT_REFUSAL(problem.add_rows(Matrix<double>::uninitialized(device, 3, 2), b), never_written, "A");
  EXPECT_REFUSAL(problem.merge(StreamingLeastSquares<double>(device, 3)), shape_mismatch, "3 columns");
  EXPECT_REFUSAL(problem.merge(Matrix<double>(device, 2, 2), 1), shape_mismatch, "factor is 2 x 2");
  EXPECT_REFUSAL(StreamingLeastSquares<double>(device, -1), invalid_argument, "columns");
  problem.add_rows(Matrix<double>(device, {{1.5e308, 0}, {1.5e308, 0}, {0, 1}}), b);
  EXPECT_REFUSAL(problem.factor(), non_finite, "column 0 of [A b] overflows");
}

}  // namespace
}  // namespace plumbline::test
