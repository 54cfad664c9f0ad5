// The error bound and the rank, against the oracle. PLUMBLINE_TEST_EFFORT multiplies the number of problems.
#include "library/oracle/exact.hpp"
#include "library/oracle/problems.hpp"
#include "library/oracle/tally.hpp"
#include "library/support/reference.hpp"

#include <cmath>
#include <ranges>

namespace plumbline::test {
namespace {

using OracleSolver = std::function<Fit(Trial&, const oracle::Problem&)>;

struct Sizes {
  Index least_order;
  Index most_order;
  Index most_rows;
  Index sides;  // 0 for a few.
};

struct Demands {
  double median;         // Of bound / max(error, epsilon).
  bool known_rank;       // The rank is found whatever the scale.
  double error_in_ulps;  // Where the rank is exact.
};

oracle::Problem problem_of(Trial& trial, Precision precision, Sizes sizes) {
  Index columns = sizes.least_order - 1 + trial.size(sizes.most_order - sizes.least_order + 1);
  Index rows = trial.one_in(6) ? columns : columns - 1 + trial.size(sizes.most_rows);
  if (trial.one_in(4)) std::swap(rows, columns);
  return oracle::random_problem(trial, precision, rows, columns,
                                sizes.sides > 0 ? sizes.sides : trial.among({1, 1, 3}));
}

void judge(int count, Precision precision, Sizes sizes, Demands demands, const OracleSolver& solver) {
  oracle::Tally tally(precision);
  sweep(count, [&](Trial& trial) {
    const oracle::Problem problem = problem_of(trial, precision, sizes);
    const auto exact_at = [&](Index rank) {
      return oracle::solve_exactly(problem.a, problem.b, rank, problem.weights);
    };
    try {
      const Fit result = solver(trial, problem);
      double error = exact_at(result.rank).error_of(result.x);
      // Where weights are mild, or inside a factor, the rank is cut with the weights still on the rows.
      if (error > result.error_bound)
        error = oracle::solve_exactly(problem.a, problem.b, result.rank, std::vector(problem.a.rows, 1.0))
                    .error_of(result.x);
      trial.note("bound {:.2g}, error {:.2g}", result.error_bound, error);
      trial.expect(tally.holds(result.error_bound, error));
      trial.expect(testing::AssertionResult(result.uncut_condition >= result.condition) << "uncut_condition is low");
      if (demands.known_rank && problem.rank)
        trial.expect(testing::AssertionResult(result.rank == *problem.rank) << "the rank should be " << *problem.rank);
      const double underflow = precision.single ? 0x1p-126 : 0x1p-1022;
      const auto is_normal = [&](Index j) {
        return frobenius_norm(rows_of(result.x.transposed(), j, 1)) > underflow * 8;
      };
      if (problem.rank_is_exact && std::ranges::all_of(std::views::iota(Index{0}, result.x.columns), is_normal))
        trial.expect(testing::AssertionResult(error <= demands.error_in_ulps * precision.epsilon())
                     << "digits are lost");
    } catch (const Error& refusal) {
      const long double largest = exact_at(problem.rank.value_or(problem.a.columns)).largest();
      const bool overflows = largest > (precision.single ? 0x1p127L : 0x1p1023L) || !problem.rank_is_exact;
      trial.expect(testing::AssertionResult(refusal.code() == ErrorCode::non_finite && overflows) << refusal.what());
    }
  });
  EXPECT_TRUE(tally.is_tight(demands.median));
}

template <class T> OracleSolver whole(Device device) {
  return [device](Trial& trial, const oracle::Problem& problem) { return fit<T>(trial, device, problem.a, problem.b); };
}

SCALAR_TEST(ErrorBound, SmallProblems) {
  judge(60, precision_of<T>, {1, 10, 60, 0}, {100, true, 1e3}, whole<T>(device));
}

// Long sums, and too much work for the multiprecision route to be taken lightly.
SCALAR_TEST(ErrorBound, LongProblems) {
  judge(2, precision_of<T>, {1, 4, 4000, 0}, {INFINITY, true, 1e3}, whole<T>(device));
}

// Residuals come from plain matrix products.
SCALAR_TEST(ErrorBound, ManyRightHandSides) {
  judge(1, precision_of<T>, {8, 12, 300, 600}, {INFINITY, true, INFINITY}, whole<T>(device));
}

// Each part reaches the whole as a triangular factor.
SCALAR_TEST(ErrorBound, MergedFactors) {
  judge(30, precision_of<T>, {1, 8, 200, 0}, {INFINITY, false, INFINITY},
        [&](Trial& trial, const oracle::Problem& problem) {
          const auto& [a, b] = std::tie(problem.a, problem.b);
          StreamingLeastSquares<T> all(device, a.columns, b.columns);
          for (Index first = 0, count = 0; first < a.rows; first += count) {
            count = trial.between(1, a.rows - first);
            StreamingLeastSquares<T> part(device, a.columns, b.columns);
            part.add_rows(Placed<T>(device, rows_of(a, first, count)).in(),
                          Placed<T>(device, rows_of(b, first, count)).in());
            trial.one_in(2) ? all.merge(part.factor(), part.rows()) : all.merge(part.summary());
          }
          const auto result = all.solve();
          trial.note("{} x {}, route {}, rank {}, condition {:.2g}", a.rows, a.columns, to_string(result.route),
                     result.rank, result.condition);
          return Fit{result, to_table(result.x)};
        });
}

}  // namespace
}  // namespace plumbline::test
