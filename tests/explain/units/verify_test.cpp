#include <gtest/gtest.h>

#include "checker/explain/verify/verification.hpp"
#include "checker/reference/reference.hpp"
#include "checker/vendors/catalogue.hpp"
#include "explain/units/host_call.hpp"

namespace plumbline::explain {
namespace {

void* cell_of(const Operand& operand, Index row, Index column, Index batch = 0) {
  return reinterpret_cast<void*>(operand.member(batch).at(row, column));
}

/// The verdict after the reference has run and `damage` has been done.
Verdict verdict_on(const HostCall& host, const std::function<void(const Call&)>& damage,
                   const Settings& settings = {}) {
  const Call call = contracts::describe(host.arguments);
  Verification verification(call, settings, host, nullptr);
  reference::compute(call);
  damage(call);
  return verification.finish(host);
}

TEST(Verify, EveryResultOfEveryRoutineIsCaughtWithOneWrongElement) {
  int caught = 0;
  for (const auto& [routine_pointer, values] : every_routine()) {
    const contracts::Routine& routine = *routine_pointer;
    SCOPED_TRACE(routine.name);
    const Call call = contracts::describe(HostCall(routine, values, 1).arguments);
    ASSERT_TRUE(call.violations.empty()) << call.violations.front().message;
    const Verdict untouched = verdict_on(HostCall(routine, values, 1), [](const Call&) {});
    EXPECT_EQ(untouched.kind, Verdict::Kind::right) << untouched.text;
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
      // A rotation's b comes back in a code that libraries do not agree on.
      if (!is_result(call.operands[index]) || call.operands[index].name == "b") continue;
      const Verdict verdict = verdict_on(HostCall(routine, values, 1), [&](const Call& done) {
        const Operand& result = done.operands[index];
        // An incomplete Cholesky factorisation has no use for its second entry, which lies above the diagonal.
        const bool has_second = result.cells.rows > 1 && done.operation != Operation::incomplete_factor;
        void* cell = cell_of(result, has_second ? 1 : 0, 0, done.batches - 1);
        model::store(result.element, cell, model::load(result.element, cell) + 1.0);
      });
      EXPECT_EQ(verdict.kind, Verdict::Kind::wrong) << call.operands[index].name << ": " << verdict.text;
      ++caught;
    }
  }
  EXPECT_GT(caught, 600);
}

/// Any value for each option, increment and size of the routine. Some combinations are not valid.
HostCall::Values drawn(const contracts::Routine& routine, HostCall::Values values, std::mt19937& engine) {
  using enum contracts::Kind;
  const auto among = [&](std::initializer_list<Index> choices) { return choices.begin()[engine() % choices.size()]; };
  for (const contracts::Parameter& parameter : routine.parameters) {
    const contracts::Kind kind = parameter.kind;
    const std::string_view name = parameter.name;

    if (name == "itype") values[name] = among({1, 2, 3});
    if (name == "range") values[name] = among({contracts::all_values, contracts::values_by_position});
    if (kind == fill || kind == side || kind == diagonal || kind == eigen_mode || name == "econ" || name == "direct")
      values[name] = among({0, 1});
    if (kind == op) values[name] = among({0, 1, 2});
    if (kind == letter) values[name] = among({'A', 'S', 'O', 'N'});
    if (name.starts_with("inc")) values[name] = among({1, 3, -2});
    if (name.starts_with("ld")) values[name] = 13;
    if (!routine.name.starts_with("cusparse") && !routine.name.starts_with("cusolverSp") &&
        (name == "m" || name == "n" || name == "k"))
      values[name] = among({0, 1, 3, 4, 6, 6});
  }
  return values;
}

TEST(Verify, EveryRightResultIsAcceptedUnderAnyOptions) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  int judged = 0;
  for (const auto& [routine, values] : every_routine())
    for (unsigned seed = 0; seed < 12; ++seed) {
      const HostCall::Values options = drawn(*routine, values, engine);
      const HostCall host(*routine, options, seed);
      if (!contracts::describe(host.arguments).violations.empty()) continue;
      const Verdict verdict = verdict_on(host, [](const Call&) {});
      EXPECT_EQ(verdict.kind, Verdict::Kind::right) << routine->name << testing::PrintToString(options) << verdict.text;
      ++judged;
    }
  EXPECT_GT(judged, 5000);
}

TEST(Verify, ProbesFindAnyOneElementOfALargeResult) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  for (const char* symbol : {"cublasSgemm_v2", "cublasZherk_v2", "cublasDtrsm_v2", "cusolverDnDgetrf",
                             "cusolverDnZpotrs", "cusolverDnDgeqrf", "cusolverDnDsyevd", "cusolverDnDgesvd"})
    for (unsigned seed = 0; seed < 4; ++seed) {
      const HostCall host(*vendors::find_routine(symbol),
                          {{"m", 80}, {"n", 70}, {"k", 90}, {"nrhs", 60}, {"trans", seed % 2 * 2}}, seed);
      const Verdict verdict = verdict_on(host, [&](const Call& call) {
        const Operand& result = *std::ranges::find_if(
            call.operands, [](const Operand& o) { return is_result(o) && o.storage == Storage::full; });
        const auto column = static_cast<Index>(engine() % 50);
        void* cell = cell_of(result, column + static_cast<Index>(engine() % 20), column);
        model::store(result.element, cell, model::load(result.element, cell) + 0.01);
      });
      EXPECT_EQ(verdict.kind, Verdict::Kind::wrong) << symbol << " " << seed;
    }
}

TEST(Verify, TheBoundFollowsTheComputeTypeAndMathMode) {
  const auto off_by = [](double error, Index compute_type, Index math_mode) {
    const HostCall host(*vendors::find_routine("cublasGemmEx"),
                        {{"Atype", 0}, {"Btype", 0}, {"Ctype", 0}, {"computeType", compute_type}}, 1);
    return verdict_on(host, [&](const Call& call) { *static_cast<float*>(cell_of(*call.find("C"), 1, 1)) += error; },
                      {math_mode})
        .kind;
  };
  constexpr Index full = 68;
  constexpr Index fast_bfloat = 75;
  constexpr Index fast_tf32 = 77;
  constexpr Index tf32_math = 3;
  EXPECT_EQ(off_by(2e-7, full, 0), Verdict::Kind::right);
  EXPECT_EQ(off_by(3e-4, full, 0), Verdict::Kind::wrong);
  EXPECT_EQ(off_by(3e-4, full, tf32_math), Verdict::Kind::right);
  EXPECT_EQ(off_by(3e-4, fast_tf32, 0), Verdict::Kind::right);
  EXPECT_EQ(off_by(5e-3, fast_tf32, 0), Verdict::Kind::wrong);
  EXPECT_EQ(off_by(5e-3, fast_bfloat, 0), Verdict::Kind::right);
  EXPECT_EQ(off_by(0.1, fast_bfloat, 0), Verdict::Kind::wrong);
}

TEST(Verify, AnIllConditionedSolveGetsNoVerdictForAnErrorThatInversionCouldMake) {
  const auto verdict = [](double diagonal) {
    const HostCall host(*vendors::find_routine("cublasDtrsv_v2"), {{"n", 30}}, 1);
    const Call call = contracts::describe(host.arguments);
    for (Index i = 0; i < 30; ++i) *static_cast<double*>(cell_of(*call.find("A"), i, i)) = diagonal;
    return verdict_on(host,
                      [](const Call& done) { *static_cast<double*>(cell_of(*done.find("x"), 29, 0)) *= 1 + 1e-7; })
        .kind;
  };
  EXPECT_EQ(verdict(9), Verdict::Kind::wrong);
  EXPECT_EQ(verdict(0.05), Verdict::Kind::undecided);
}

TEST(Verify, TheLuOfASingularMatrixIsNotVerified) {
  // The last column is the first times `first`, plus the second times `second`, plus `own` times what it was.
  const auto verdict = [](const char* symbol, unsigned seed, double first, double second, double own) {
    const HostCall host(*vendors::find_routine(symbol), {{"m", 5}, {"n", 5}}, seed);
    const Operand a = *contracts::describe(host.arguments).find("A");
    const auto at = [&](Index i, Index j) { return model::load(a.element, cell_of(a, i, j)); };
    for (Index i = 0; i < 5; ++i)
      model::store(a.element, cell_of(a, i, 4), first * at(i, 0) + second * at(i, 1) + own * at(i, 4));
    return verdict_on(host, [](const Call&) {});
  };
  for (const char* symbol : {"cusolverDnDgetrf", "cusolverDnCgetrf", "cublasSgetrfBatched"})
    for (unsigned seed = 0; seed < 20; ++seed) {
      SCOPED_TRACE(std::string(symbol) + " " + std::to_string(seed));
      EXPECT_EQ(verdict(symbol, seed, 0, 0, 0).text, "its info says that the matrix is singular");
      EXPECT_NE(verdict(symbol, seed, 0.3, -0.7, 0).text.find("singular"), std::string::npos);
      EXPECT_EQ(verdict(symbol, seed, 0, 0, 1e-12).kind, Verdict::Kind::right);
    }
}

TEST(Verify, AnIterationThatMayStopEarlyIsVerifiedButNeverBlamed) {
  const auto verdict = [](double error, bool may_stop_early) {
    const auto damage = [&](const Call& call) { *static_cast<double*>(cell_of(*call.find("W"), 0, 0)) += error; };
    const HostCall host(*vendors::find_routine("cusolverDnDsyevjBatched"), {}, 1);
    return verdict_on(host, damage, {.may_stop_early = may_stop_early}).kind;
  };
  EXPECT_EQ(verdict(0, true), Verdict::Kind::right);
  EXPECT_EQ(verdict(1e-3, true), Verdict::Kind::undecided);
  EXPECT_EQ(verdict(1e-3, false), Verdict::Kind::wrong);
}

TEST(Verify, ANanIsWrongOnlyWhereNothingCouldOverflow) {
  const auto verdict = [](double alpha) {
    HostCall host(*vendors::find_routine("cublasSgemv_v2"), {}, 1);
    host.arguments.find("alpha")->number = alpha;
    return verdict_on(host, [](const Call& call) { *static_cast<float*>(cell_of(*call.find("y"), 2, 0)) = NAN; }).kind;
  };
  EXPECT_EQ(verdict(1), Verdict::Kind::wrong);
  EXPECT_EQ(verdict(3e38), Verdict::Kind::undecided);
}

}  // namespace
}  // namespace plumbline::explain
