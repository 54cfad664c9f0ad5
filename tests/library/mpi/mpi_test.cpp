// Every rank runs these tests, under mpirun -n 4.
#include "library/oracle/exact.hpp"
#include "library/support/reference.hpp"

#include <plumbline/mpi.hpp>

#include <algorithm>
#include <cmath>

namespace plumbline::test {
namespace {

constexpr Precision real_double = precision_of<double>;

int my_rank() { return mpi::detail::rank_in(MPI_COMM_WORLD); }

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

/// This rank's rows. The shares grow with the rank, and rank 0 has none unless it is alone.
Table share(const Table& whole) {
  const Index parts = rank_count() - 1;
  const auto boundary = [&](Index rank) { return rank <= 0 ? 0 : whole.rows * rank * rank / (parts * parts); };
  if (parts == 0) return whole;
  return rows_of(whole, boundary(my_rank() - 1), boundary(my_rank()) - boundary(my_rank() - 1));
}

template <class T> auto solve_shared(Device device, const Table& a, const Table& b, LeastSquaresOptions options = {}) {
  return mpi::least_squares(MPI_COMM_WORLD, Placed<T>(device, share(a)).in(), Placed<T>(device, share(b)).in(),
                            options);
}

/// As a problem too large to be gathered is solved: each rank's rows go as their factor.
auto solve_by_factors(Device device, const Table& a, const Table& b, LeastSquaresOptions options = {}) {
  StreamingLeastSquares<double> rows(device, a.columns, b.columns);
  rows.add_rows(Placed<double>(device, share(a)).in(), Placed<double>(device, share(b)).in());
  StreamingLeastSquares<double> part(device, a.columns, b.columns);
  part.merge(rows.summary());
  return mpi::solve(MPI_COMM_WORLD, part, options);
}

testing::AssertionResult same_on_all_ranks(const Table& mine) {
  Table first = mine;
  MPI_Bcast(first.cells.data(), first.cells.size() * sizeof(Value), MPI_BYTE, 0, MPI_COMM_WORLD);
  return identical(mine, first);
}

SCALAR_TEST(Mpi, AgreesWithOneProcess) {
  Trial trial(1);
  const Table a = with_condition(trial, precision_of<T>, 90, 7, 10);
  const Table b = right_hand_sides(trial, precision_of<T>, a, 2, 1);
  const auto got = solve_shared<T>(device, a, b);
  const Fit want = fit<T>(trial, device, a, b);
  EXPECT_EQ(got.x.device(), device);
  EXPECT_EQ(got.rank, 7);
  EXPECT_LE(relative_error(to_table(got.x), want.x), precision_of<T>.epsilon() + 1e-14);
  EXPECT_NEAR(got.residual_norms.at(1) / want.residual_norms.at(1), 1, 100 * precision_of<T>.epsilon());
  EXPECT_TRUE(same_on_all_ranks(to_table(got.x)));
  EXPECT_NEAR(got.error_bound / precision_of<T>.epsilon(), 1, 0.5);
  EXPECT_EQ(got.uncut_condition, got.condition);
}

DEVICE_TEST(Mpi, PenaltiesOnSomeRanksCostNoDigit) {
  Trial trial(4);
  std::vector<double> weights(300, 1);
  weights[5] = weights[290] = 1e30;
  const Table plain = with_condition(trial, real_double, 300, 6, 10);
  const Table a = scale_rows(plain, weights);
  const Table b = scale_rows(right_hand_sides(trial, real_double, plain, 1, 1), weights);
  const oracle::Exact exact = oracle::solve_exactly(a, b, 6, weights);
  for (const auto& result : {solve_shared<double>(device, a, b), solve_by_factors(device, a, b)}) {
    EXPECT_EQ(result.rank, 6);
    EXPECT_LE(exact.error_of(to_table(result.x)), std::min(result.error_bound, 1e-14));
    EXPECT_LE(result.error_bound, 1e-10);
  }
}

DEVICE_TEST(Mpi, RivalsLapackOnTheWholeMatrix) {
  Trial trial(2);
  for (const double condition : {1.0, 1e4, 1e8, 1e12}) {
    for (const double noise : {0.0, 1.0}) {
      const Table a = with_condition(trial, real_double, 1000, 24, condition);
      const Table b = right_hand_sides(trial, real_double, a, 1, noise);
      const auto result = solve_by_factors(device, a, b);
      const Table x = to_table(result.x);
      EXPECT_LE(oracle::solve_exactly(a, b, 24, {}).error_of(x), result.error_bound);
      EXPECT_TRUE(rivals_lapack(x, lapack_solution(a, b, real_double), exact_solution(a, b), real_double))
          << "condition " << condition << ", noise " << noise;
    }
  }
}

// With few columns the error of each method lies in one direction, and is now and then near zero by chance.
DEVICE_TEST(Mpi, UsuallyBeatsLapackWithFewColumns) {
  Trial trial(3);
  std::vector<double> ratios(100);
  for (double& ratio : ratios) {
    const Table a = with_condition(trial, real_double, 1000, 8, 1e8);
    const Table b = right_hand_sides(trial, real_double, a, 1, trial.among({0.0, 1.0}));
    const Table exact = exact_solution(a, b);
    ratio = relative_error(to_table(solve_by_factors(device, a, b).x), exact) /
            relative_error(lapack_solution(a, b, real_double), exact);
  }
  std::ranges::sort(ratios);
  if (my_rank() == 0)
    fmt::print("error over that of dgels: median {:.2f}, {} of 100 above 10\n", ratios[50],
               ratios.end() - std::ranges::upper_bound(ratios, 10.0));
  EXPECT_LE(ratios[50], 1.5);
  EXPECT_LE(ratios[90], 10);
}

DEVICE_TEST(Mpi, LeastNormFromStreamedParts) {
  StreamingLeastSquares<double> part(device, 2);
  const double value = my_rank() + 1;
  part.add_rows(Matrix<double>(device, {{value, value}}), Vector<double>(device, {3 * value}));
  const auto result = mpi::solve(MPI_COMM_WORLD, part);
  EXPECT_EQ(result.rank, 1);
  EXPECT_LE(relative_error(to_table(result.x), Table(2, 1, 1.5)), 1e-15);
}

DEVICE_TEST(Mpi, AFailureOnOneRankRaisesOnAll) {
  const bool last = my_rank() == rank_count() - 1;
  const std::string culprit = fmt::format("rank {}: ", rank_count() - 1);
  const Matrix<double> a(device, {{1, 0}, {0, 1}});
  const Vector<double> b(device, {1, 2});
  EXPECT_REFUSAL(mpi::least_squares(MPI_COMM_WORLD, a, Vector<double>(device, {1, last ? NAN : 2.0})), non_finite,
                 culprit + "StreamingLeastSquares: b(1, 0) is NaN");
  EXPECT_REFUSAL(mpi::least_squares(MPI_COMM_WORLD, a, b, {.rank_tolerance = -1}), invalid_argument, "rank 0: ");
  const auto read_input = [&] {
    if (last) throw std::runtime_error("no such file");
  };
  EXPECT_REFUSAL(mpi::together(MPI_COMM_WORLD, read_input), device_failure, culprit + "no such file");
  if (rank_count() > 1) {
    EXPECT_REFUSAL(mpi::least_squares(MPI_COMM_WORLD, a.block(0, 0, 2, last ? 1 : 2), b), shape_mismatch,
                   culprit + "it has 1 columns");
    // Each rank's own factor fits in a double, but not the sum of the squares.
    StreamingLeastSquares<double> part(device, 1);
    part.merge(Matrix<double>(device, {{1.5e308, 1}, {0, 2}}), 2);
    EXPECT_REFUSAL(mpi::solve(MPI_COMM_WORLD, part), non_finite, "overflows");
  }
  const Vector<double> x = mpi::least_squares(MPI_COMM_WORLD, a, b).x;
  EXPECT_LE(relative_error(to_table(x), to_table(b)), 1e-15);
}

}  // namespace
}  // namespace plumbline::test

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  testing::InitGoogleTest(&count, arguments);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
