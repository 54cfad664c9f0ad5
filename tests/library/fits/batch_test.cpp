// Batched least squares: each member against the oracle, or against the least squares of one problem.
#include "library/oracle/exact.hpp"
#include "library/oracle/problems.hpp"
#include "library/oracle/tally.hpp"
#include "library/support/reference.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

using Tables = std::vector<Table>;

struct Fits {
  Tables x;
  std::vector<double> bounds;
  std::vector<double> ranks;
  Table residual_norms;
  std::vector<BatchFailure> failures;
};

Table side_by_side(const Tables& members) {
  Table all(members.front().rows, members.front().columns * std::ssize(members));
  all.cells.clear();
  for (const Table& member : members) all.cells.insert(all.cells.end(), member.cells.begin(), member.cells.end());
  return all;
}

/// Groups of so many columns as the members of a batch.
template <class Element> BatchView<Element> split(const MatrixView<Element>& all, Index count) {
  const Index columns = all.columns() / count;
  return BatchView<Element>({all.block(0, 0, all.rows(), columns).dense(), count, columns * all.column_stride()});
}

/// With every operand in a random layout.
template <class T> Fits fit_all(Trial& trial, Device device, const Tables& a, const Tables& b) {
  const Index count = std::ssize(a);
  trial.note("{} members of {} x {} with {} sides", count, a[0].rows, a[0].columns, b[0].columns);
  const Placed<T> matrices(device, side_by_side(a), Placement::input(trial, "A"));
  const Placed<T> sides(device, side_by_side(b), Placement::input(trial, "b"));
  const Placed<T> x(device, Table(a[0].columns, b[0].columns * count, 7), Placement::output(trial, "x"));
  const auto info =
      least_squares(split(matrices.in(), count), split(sides.in(), count), split(x.out(), count), {OnFailure::mark});
  Fits fits{{}, info.error_bounds.to_host(), info.ranks.to_host(), to_table(info.residual_norms), info.failures};
  const Table rows = x.read(trial).transposed();
  for (Index m = 0; m < count; ++m) fits.x.push_back(rows_of(rows, m * b[0].columns, b[0].columns).transposed());
  trial.expect(testing::AssertionResult(info.error_bound == std::ranges::max(fits.bounds) &&
                                        info.rank == std::ranges::min(fits.ranks))
               << "the summary is not that of the members");
  return fits;
}

using Fitter = Fits (*)(Trial&, Device, const Tables&, const Tables&);

void judge_members(Device device, Precision precision, Fitter fitter) {
  oracle::Tally tally(precision);
  sweep(10, [&](Trial& trial) {
    Index columns = trial.size(8);
    Index rows = columns - 1 + trial.size(40);
    if (trial.one_in(4)) std::swap(rows, columns);
    const Index sides = trial.among({1, 1, 3});
    std::vector<oracle::Problem> problems;
    Tables a;
    Tables b;
    for (Index m = 0; m < 6; ++m) {
      problems.push_back(oracle::random_problem(trial, precision, rows, columns, sides));
      a.push_back(problems.back().a);
      b.push_back(problems.back().b);
    }
    const Fits fits = fitter(trial, device, a, b);
    for (Index m = 0; m < std::ssize(a); ++m) {
      const oracle::Problem& problem = problems[m];
      const auto rank = static_cast<Index>(fits.ranks[m]);
      if (std::ranges::count(fits.failures, m, &BatchFailure::index) > 0) {
        const long double largest = oracle::solve_exactly(a[m], b[m], columns, problem.weights).largest();
        trial.expect(
            testing::AssertionResult(largest > (precision.single ? 0x1p127L : 0x1p1023L) || !problem.rank_is_exact)
            << "member " << m << " failed");
        continue;
      }
      double error = oracle::solve_exactly(a[m], b[m], rank, problem.weights).error_of(fits.x[m]);
      if (error > fits.bounds[m])
        error = oracle::solve_exactly(a[m], b[m], rank, std::vector(rows, 1.0)).error_of(fits.x[m]);
      trial.expect(tally.holds(fits.bounds[m], error) << " in member " << m);
      trial.expect(testing::AssertionResult(rank == problem.rank.value_or(rank))
                   << "member " << m << " has rank " << rank);
    }
  });
  EXPECT_TRUE(tally.is_tight(100));
}

SCALAR_TEST(BatchFit, BoundsHold) { judge_members(device, precision_of<T>, fit_all<T>); }

struct Shape {
  Index count;
  Index rows;
  Index columns;
  Index sides;
};

/// Members repeat a few problems, whose solutions the single call gives.
void compare_with_single(Trial& trial, Device device, Precision precision, Fitter fitter, Shape shape) {
  constexpr Index distinct = 3;
  Tables a;
  Tables b;
  for (Index m = 0; m < shape.count; ++m) {
    a.push_back(m < distinct ? Table::random(trial, precision, shape.rows, shape.columns) : a[m - distinct]);
    b.push_back(m < distinct ? Table::random(trial, precision, shape.rows, shape.sides) : b[m - distinct]);
  }
  const Fits fits = fitter(trial, device, a, b);
  for (Index m = 0; m < std::min(distinct, shape.count); ++m) {
    Trial layouts(0);
    const Fit single = fit<Value>(layouts, Device::cpu(), a[m], b[m]);
    const double allowed = (fits.bounds[m] + single.error_bound) * std::sqrt(static_cast<double>(shape.columns));
    trial.expect(testing::AssertionResult(relative_error(fits.x[m], single.x) <= allowed &&
                                          fits.bounds[m] < 1e3 * precision.epsilon() && fits.ranks[m] == single.rank)
                 << "member " << m << " has the bound " << fits.bounds[m] << " and the error "
                 << relative_error(fits.x[m], single.x));
    for (Index j = 0; j < shape.sides; ++j) {
      trial.expect(testing::AssertionResult(std::abs(fits.residual_norms(j, m) - single.residual_norms[j]) <=
                                            1e-11 * (1 + frobenius_norm(single.x)))
                   << "a residual norm");
    }
  }
  for (Index m = distinct; m < shape.count; ++m) trial.expect(identical(fits.x[m], fits.x[m - distinct]));
}

SCALAR_TEST(BatchFit, MatchesTheSingleCall) {
  sweep(8, [&](Trial& trial) {
    Shape shape{0, trial.size(1200), trial.size(24), trial.one_in(2) ? 1 : trial.size(8)};
    if (trial.one_in(4)) std::swap(shape.rows, shape.columns);
    shape.count = trial.size(std::min<Index>(300, 60000 / shape.rows / (shape.columns + shape.sides) + 1));
    compare_with_single(trial, device, precision_of<T>, fit_all<T>, shape);
  });
}

// Several passes over the sides, several blocks for a member, a workspace beyond shared memory, and members so long
// that they go one by one.
DEVICE_TEST(BatchFit, LargeMembers) {
  Trial trial(1);
  for (const Shape shape :
       {Shape{5, 9, 3, 150}, Shape{4, 3, 9, 70}, Shape{2, 130, 90, 2}, Shape{2, 200, 175, 1}, Shape{1, 70000, 2, 1}})
    compare_with_single(trial, device, real_double, fit_all<double>, shape);
  compare_with_single(trial, device, precision_of<Value>, fit_all<Value>, {2, 70, 50, 40});
}

// Constant columns round the same way in every row, which is the worst case of the sums.
DEVICE_TEST(BatchFit, PolynomialsKeepTheirDigits) {
  sweep(3, [&](Trial& trial) {
    const Index rows = trial.among({30, 100, 1000});
    Tables a;
    Tables b;
    for (const double start : {0.0, 1.0, 3.0, 7.0}) {  // Conditions from 10^3 to 10^8.
      a.emplace_back(rows, 6);
      for (Index j = 0; j < 6; ++j)
        for (Index i = 0; i < rows; ++i) a.back()(i, j) = 0.1 * std::pow(start + static_cast<double>(i) / rows, j);
      b.push_back(right_hand_sides(trial, real_double, a.back(), 1, 1e-3));
    }
    const Fits fits = fit_all<double>(trial, device, a, b);
    for (std::size_t m = 0; m < a.size(); ++m) {
      const double error = oracle::solve_exactly(a[m], b[m], 6, std::vector(rows, 1.0)).error_of(fits.x[m]);
      trial.expect(testing::AssertionResult(error <= fits.bounds[m] && error < 1e-12 && fits.bounds[m] < 1e-9)
                   << "the error is " << error << ", and its bound " << fits.bounds[m]);
    }
  });
}

/// Each member's x is good to rounding at the rank given, its bound is one that the single call would settle for, and
/// its residual norm is that of its x.
void expect_fits(Trial& trial, const Fits& fits, const Tables& a, const Tables& b, Index rank, double epsilon) {
  for (Index m = 0; m < std::ssize(a); ++m) {
    const double error = oracle::solve_exactly(a[m], b[m], rank, std::vector(a[m].rows, 1.0)).error_of(fits.x[m]);
    trial.expect(testing::AssertionResult(fits.ranks[m] == rank && error <= std::min(fits.bounds[m], 4 * epsilon) &&
                                          fits.bounds[m] <= std::max(1e3 * epsilon, std::pow(epsilon, 2.0 / 3)))
                 << "member " << m << " has rank " << fits.ranks[m] << ", the error " << error << " and the bound "
                 << fits.bounds[m]);
    const double norm = frobenius_norm(residual(a[m], fits.x[m], b[m]));
    const double rounding =
        (error + 1e-14) * frobenius_norm(a[m]) * frobenius_norm(fits.x[m]) * std::sqrt(a[m].columns);
    trial.expect(testing::AssertionResult(std::abs(fits.residual_norms(0, m) - norm) <= rounding + 1e-12 * norm)
                 << "the residual norm is " << fits.residual_norms(0, m) << ", not " << norm);
  }
}

void judge_hard_members(Device device, Precision precision, Fitter fitter) {
  sweep(6, [&](Trial& trial) {
    Index columns = 1 + trial.size(7);
    Index rows = columns + trial.size(80);
    if (trial.one_in(4)) std::swap(rows, columns);
    const Index order = std::min(rows, columns);
    const Index rank = trial.one_in(2) ? order : trial.size(order - 1);
    Tables a;
    Tables b;
    for (Index m = 0; m < 5; ++m) {
      a.push_back(rank == order ? with_condition(trial, precision, rows, columns, 1e-3 / precision.epsilon())
                                : times(whole_numbers(trial, precision, rows, rank),
                                        whole_numbers(trial, precision, rank, columns), precision));
      b.push_back(Table::random(trial, precision, rows, 1));
    }
    expect_fits(trial, fitter(trial, device, a, b), a, b, rank, precision.epsilon());
  });
}

SCALAR_TEST(BatchFit, IllConditionedAndDependentMembersKeepTheirDigits) {
  judge_hard_members(device, precision_of<T>, fit_all<T>);
}

// The least singular value is just below the tolerance, yet the rows near 0 show that it is not rounding.
DEVICE_TEST(BatchFit, APolynomialAtTheEdgeOfSinglePrecisionKeepsItsRank) {
  Trial trial(1);
  Table a(60, 10);
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i) a(i, j) = precision_of<float>.round(std::pow(static_cast<double>(i) / 59, j));
  const Tables b{Table::random(trial, precision_of<float>, a.rows, 1)};
  expect_fits(trial, fit_all<float>(trial, device, {a}, b), {a}, b, 10, precision_of<float>.epsilon());
}

// With unit columns, each of these is within 10^-30 of rank 2: by a heavy row, and by light rows with a column of their
// own.
DEVICE_TEST(BatchFit, TheScaleOfRowsDecidesNoRank) {
  constexpr double w = 0x1p100;
  const Tables a{to_table(Matrix<double>(device, {{w, w, 0}, {1, 2, 1}, {3, 1, 2}, {1, 5, 1}})),
                 to_table(Matrix<double>(device, {{w, w, 0}, {2 * w, 2 * w, 0}, {3, 1, 2}, {1, 5, 1}}))};
  const Tables b(2, to_table(Vector<double>(device, {w, 2, 3, 4})));
  Trial trial(1);
  expect_fits(trial, fit_all<double>(trial, device, a, b), a, b, 3, real_double.epsilon());
}

DEVICE_TEST(BatchFit, OneBadMemberSpoilsNoOther) {
  using Values = std::vector<double>;
  const Batch<double> a(device, 6, 2, 1, Values{1, 1, 1, NAN, 1, 1, 1e-300, 0, 0, 0, 1, 2}, Order::column_major);
  const Batch<double> b(device, 6, 2, 1, Values{1, 3, 1, 1, INFINITY, 1, 1e300, 0, 3, 4, 0, 0}, Order::column_major);
  Batch<double> x(device, 6, 1, 1);
  EXPECT_REFUSAL(least_squares(a, b, x), non_finite, "member 1, A(1, 0)");
  EXPECT_EQ(x.to_host(Order::column_major), Values(6));

  const auto fits = least_squares(a, b, {.on_failure = OnFailure::mark});
  const Values got = fits.x.to_host(Order::column_major);
  const Values bounds = fits.error_bounds.to_host();
  ASSERT_EQ(fits.failures.size(), 3);
  for (const BatchFailure& failure : fits.failures)
    EXPECT_TRUE(failure.code == ErrorCode::non_finite && std::isnan(got[failure.index]) &&
                std::isinf(bounds[failure.index]));
  EXPECT_TRUE(fits.failures[1].index == 2 && fits.failures[1].in_b && fits.failures[1].row == 0);
  EXPECT_TRUE(got[0] == 2 && got[4] == 0 && got[5] == 0);
  EXPECT_TRUE(bounds[0] < 1e-15 && bounds[4] == 0 && bounds[5] == 0);
  EXPECT_EQ(fits.ranks.to_host(), (Values{1, 0, 0, 0, 0, 1}));
  EXPECT_EQ(fits.residual_norms.to_host(Order::column_major)[4], 5);
}

// The square of the last member's second column underflows, yet it is no column of zeros.
DEVICE_TEST(BatchFit, ColumnsOfZerosPadAMember) {
  using Values = std::vector<double>;
  const Batch<double> a(device, 3, 2, 2, Values{0, 0, 1, 1, 2, 2, 0, 0, 1, 0, 0, 0x1p-600}, Order::column_major);
  const auto fits = least_squares(a, repeated(Vector<double>(device, {1, 3}), 3));
  EXPECT_EQ(fits.x.to_host(Order::column_major), (Values{0, 2, 1, 0, 1, 0x3p600}));
  EXPECT_EQ(fits.ranks.to_host(), (Values{1, 1, 2}));
  EXPECT_EQ(fits.rank, 1);
}

DEVICE_TEST(BatchFit, ToleranceAndShapes) {
  const Matrix<double> a(device, {{1, 1, 1}, {1, 1, 1 + 1e-5}});
  const Batch<double> b(device, 4, 2, 1);
  EXPECT_EQ(least_squares(repeated(a, 4), b).rank, 2);
  EXPECT_EQ(least_squares(repeated(a, 4), b, {.rank_tolerance = 1e-3}).rank, 1);
  EXPECT_EQ(least_squares(transposed(repeated(a, 4)), Batch<double>(device, 4, 3, 1), {.rank_tolerance = 1e-3}).rank,
            1);
  EXPECT_REFUSAL(least_squares(repeated(a, 4), b, {.rank_tolerance = 2}), invalid_argument, "rank_tolerance");
  EXPECT_REFUSAL(least_squares(repeated(a, 3), b), shape_mismatch, "b");
  for (const Shape shape : {Shape{0, 2, 2, 1}, Shape{2, 0, 2, 1}, Shape{2, 2, 0, 1}, Shape{2, 2, 2, 0}}) {
    const auto empty = least_squares(Batch<double>(device, shape.count, shape.rows, shape.columns),
                                     Batch<double>(device, shape.count, shape.rows, shape.sides));
    EXPECT_EQ(empty.x.to_host(Order::row_major), std::vector<double>(shape.count * shape.columns * shape.sides));
    EXPECT_EQ(empty.ranks.to_host(), std::vector<double>(shape.count));
  }
}

}  // namespace
}  // namespace plumbline::test
