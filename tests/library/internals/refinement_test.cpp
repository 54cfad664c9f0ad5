// The rule that ends a refinement, and the oracle that judges square solves.
#include "library/backend/refinement.hpp"
#include "library/oracle/systems.hpp"

namespace plumbline::test {
namespace {

constexpr double spacing = std::numeric_limits<double>::epsilon();

backend::Refinement in_double(double condition, double growth = 1) {
  return {{spacing, spacing, spacing * spacing}, {condition, 10, growth}};
}

TEST(Refinement, OneStepServesAWellConditionedSystem) {
  backend::Refinement refinement = in_double(1e3);
  EXPECT_EQ(refinement.bound(), INFINITY);
  EXPECT_FALSE(refinement.goes_on({1e-13, 1, 1}));
  EXPECT_LT(refinement.bound(), 2 * spacing);
  EXPECT_GT(refinement.bound(4e-320, 5e-324, false), 1e-4);
  EXPECT_EQ(refinement.bound(0, 5e-324, false), INFINITY);
}

TEST(Refinement, VouchesForNothingThatMayBeSingularOrStalls) {
  for (const double condition : {1e16, double{INFINITY}, double{NAN}})
    EXPECT_FALSE(in_double(condition).can_converge());
  EXPECT_FALSE(in_double(10, 1e15).can_converge());
  EXPECT_FALSE(in_double(10, NAN).can_converge());
  for (const double second : {0.9e-3, double{NAN}}) {
    backend::Refinement refinement = in_double(1e12);
    EXPECT_TRUE(refinement.goes_on({1e-3, 1, 1}));
    EXPECT_FALSE(refinement.goes_on({second, 1, 1}));
    EXPECT_EQ(refinement.bound(), INFINITY);
  }
}

TEST(Refinement, ColumnScalesMagnifyWhatIsLeft) {
  backend::Refinement refinement = in_double(10);
  EXPECT_FALSE(refinement.goes_on({0, 1, 1e-40}));
  EXPECT_GT(refinement.bound(), 1);
}

TEST(SystemOracle, AgreesWithTheSlowerOne) {
  using oracle::Structure;
  sweep(100, [](Trial& trial) {
    const Precision precision{trial.one_in(2), trial.one_in(2)};
    const Structure structure = trial.among(
        {Structure::general, Structure::positive_definite, Structure::lower, Structure::upper, Structure::banded});
    const Index n = trial.size(7);
    const oracle::System system = oracle::random_system(trial, precision, {structure, n, 2, 1, 2});
    for (const Table& table : {system.a, system.b})
      for (const Value value : table.cells) EXPECT_EQ(value, precision.round(value));
    const std::optional<oracle::Exact> quick = oracle::solve_system(system.a, system.b);
    if (!quick) {
      EXPECT_LT(oracle::solve_exactly(system.a, system.b, n, {}).rank, n);
      return;
    }
    if (oracle::scaled_condition(system) > 1e20) return;
    const oracle::Exact slow = oracle::solve_exactly(system.a, system.b, n, {});
    for (std::size_t k = 0; k < slow.x.size(); ++k)
      EXPECT_LE(std::abs(slow.x[k] - quick->x[k]), 1e-18L * slow.largest());
  });
}

TEST(SystemOracle, JudgesBoundsAndRefusals) {
  oracle::Judge judge(precision_of<double>);
  const oracle::System thirds{Table(1, 1, 3), Table(1, 1, 1)};
  EXPECT_TRUE(judge(thirds, {Table(1, 1, 1.0 / 3), spacing}));
  EXPECT_FALSE(judge(thirds, {Table(1, 1, 1.0 / 3), spacing / 8}));
  EXPECT_FALSE(judge(thirds, {}));
  const oracle::System singular{Table(2, 2, 1), Table(2, 1, 2)};
  EXPECT_TRUE(judge(singular, {}));
  EXPECT_FALSE(judge(singular, {Table(2, 1, 1), spacing}));
}

TEST(SystemOracle, ATinySolutionIsNotZero) {
  EXPECT_EQ(oracle::solve_exactly(Table(1, 1, 1e150), Table(1, 1, 1e-150), 1, {}).error_of(Table(1, 1)), INFINITY);
  Table opposed(2, 1, 1);
  opposed(1, 0) = -1;
  EXPECT_EQ(oracle::solve_exactly(Table(2, 1, 3), opposed, 1, {}).error_of(Table(1, 1)), 0);
}

}  // namespace
}  // namespace plumbline::test
