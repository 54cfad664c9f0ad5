#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "checker/explain/expect/judgement.hpp"
#include "checker/explain/matrix.hpp"
#include "checker/reference/problem.hpp"
#include "checker/reference/reference.hpp"
#include "checker/vendors/catalogue.hpp"
#include "explain/units/host_call.hpp"
#include "library/io/expected.hpp"

namespace plumbline::explain {
namespace {

using Mistake = std::function<void(Arguments&)>;

/// As the layer and the launcher do it. A call that is not safe is recorded without being run.
Judgement judged(const HostCall& host, const Arguments& arguments, const std::string& text, bool runs = true) {
  const auto expected = io::parse_expected(text, "test");
  const Call call = contracts::describe(arguments);
  Recording recording = Recording::before(call, {}, host);
  if (runs) reference::compute(call);
  if (runs) recording.add_results(call, std::ssize(expected), host);
  return judge(Recording::decode(recording.encode()), expected);
}

/// Runs the call, and prints its last result in memory order, or row by row.
std::string printed(const HostCall& host, const Arguments& arguments, bool by_rows = false, int digits = 7) {
  const Call call = contracts::describe(arguments);
  reference::compute(call);
  const auto result = std::ranges::find_if(call.operands.rbegin(), call.operands.rend(), is_result);
  if (result == call.operands.rend()) throw std::logic_error(call.routine().name + " has no result");
  const std::vector<Number> values = read_output(call, &*result - call.operands.data(), host).value_or(Output{}).values;
  const Index rows = result->cells.rows;
  const Index columns = result->cells.columns;
  std::string text;
  for (Index k = 0; k < std::ssize(values); ++k) {
    const Number value = values[by_rows ? k / columns + k % columns * rows : k];
    text += fmt::format("{0:.{2}e}{1:+.{2}e}j ", value.real(), value.imag(), digits - 1);
  }
  return text;
}

/// Does what the report says, from its text alone.
Arguments corrected(const Arguments& wrong, const protocol::Changes& changes) {
  Arguments arguments = wrong;
  for (const auto& [name, text] : changes) {
    if (name == "routine") {
      arguments.routine = vendors::find_routine(text + "_v2");
    } else if (Argument& argument = *arguments.find(name); argument.number) {
      argument.number = io::parse_expected(text, "change").front().value;
    } else if (argument.kind == contracts::Kind::pointer) {
      argument.value = wrong.value(text);
    } else {
      for (argument.value = -200; argument.value < 200 && wrong.spell(argument) != text;) ++argument.value;
    }
  }
  return arguments;
}

Mistake set(std::string_view name, Index value) {
  return [=](Arguments& a) { a.find(name)->value = value; };
}
Mistake scale(std::string_view name, Number value) {
  return [=](Arguments& a) { a.find(name)->number = value; };
}
Mistake exchange(std::string_view first, std::string_view second) {
  return [=](Arguments& a) {
    std::swap(a.find(first)->value, a.find(second)->value);
    std::swap(a.find(first)->number, a.find(second)->number);
  };
}
Mistake both(Mistake first, Mistake second) {
  return [first = std::move(first), second = std::move(second)](Arguments& a) {
    first(a);
    second(a);
  };
}

struct Planted {
  const char* symbol;
  HostCall::Values values;
  Mistake mistake;
  Mistake intent = [](Arguments&) {};
  bool runs = true;
};

std::vector<Planted> planted_mistakes() {
  const HostCall::Values square{{"m", 4}, {"n", 4}, {"k", 4}};
  const HostCall::Values tight{{"m", 4}, {"n", 3}, {"k", 5}, {"lda", 4}, {"ldb", 5}, {"ldc", 4}};
  const HostCall::Values band{{"m", 6}, {"n", 6}, {"kl", 2}, {"ku", 1}, {"lda", 4}};
  const auto row_major =
      both(both(exchange("A", "B"), exchange("m", "n")), both(set("lda", 3), both(set("ldb", 5), set("ldc", 3))));
  return {
      {"cublasDgemm_v2", {}, set("transa", 1)},
      {"cublasSgemm_v2", square, both(set("transa", 1), set("transb", 1))},
      {"cublasDgemm_v2", square, exchange("A", "B")},
      {"cublasDgemm_v2", tight, row_major},
      {"cublasDgemm_v2", {}, exchange("m", "n")},
      {"cublasDgemm_v2", {}, set("lda", 7)},
      {"cublasDgemm_v2", tight, set("ldb", 7)},
      {"cublasDgemm_v2", {}, exchange("alpha", "beta")},
      {"cublasDgemm_v2", {}, scale("beta", 1), scale("beta", 0)},
      {"cublasDgemm_v2", {}, scale("beta", 0), scale("beta", 1)},
      {"cublasZgemm_v2", {{"transa", 2}}, set("transa", 1)},
      {"cublasDgemm_v2", square, both(both(set("transb", 1), scale("alpha", -0.75)), set("lda", 4))},
      {"cublasDgemv_v2", square, set("trans", 1)},
      {"cublasSgemv_v2", {{"lda", 7}}, both(both(set("trans", 1), exchange("m", "n")), set("lda", 5))},
      {"cublasDgemv_v2", {}, set("incx", 2)},
      {"cublasCgemv_v2", {}, scale("alpha", {-0.75, -0.25})},
      {"cublasDtrsm_v2", square, set("side", 1)},
      {"cublasDtrsm_v2", {}, set("uplo", 1)},
      {"cublasStrsm_v2", {{"diag", 1}}, set("diag", 0)},
      {"cublasZtrsm_v2", {{"trans", 1}}, set("trans", 2)},
      {"cublasDtrsv_v2", {}, both(set("uplo", 1), set("trans", 1))},
      {"cublasStrsv_v2", {}, set("diag", 1)},
      {"cublasDgbmv_v2", band, exchange("kl", "ku")},
      {"cublasSgbmv_v2", band, set("trans", 1)},
      {"cublasDgbmv_v2", band, set("lda", 6)},
      {"cublasDgeam", square, set("transb", 1)},
      {"cublasDgeam", {}, scale("beta", 0.5)},
      {"cublasSgeam", {}, exchange("A", "B")},
      {"cublasZdotc_v2", {}, [](Arguments& a) { a.routine = vendors::find_routine("cublasZdotu_v2"); }},
      {"cublasZdotc_v2", {}, exchange("x", "y")},
      {"cublasDdot_v2", {}, set("incy", -1)},
      {"cusparseSpMV", {}, set("opA", 1)},
      {"cusparseSpMV", {}, scale("beta", 1), scale("beta", 0)},
      {"cusparseSpMV", {{"matA.idxBase", 1}}, set("matA.idxBase", 0), [](Arguments&) {}, false},
      {"cublasDsymv_v2", {}, set("uplo", 1)},
      {"cublasDgemm", {}, set("transa", 1)},
      {"cublasSgemv", {}, scale("beta", 1), scale("beta", 0)},
      {"cublasZtrsm", {}, set("uplo", 1)},
      {"cublasSgbmv", band, exchange("kl", "ku")},
      {"cublasDdot", {}, set("incy", -1)},
      {"cusolverDnDpotrs", {}, set("uplo", 1)},
      {"cusolverDnDgetrs", {}, set("trans", 1)},
  };
}

constexpr Index spare = 60;

TEST(Expect, TheProposedChangesGiveTheExpectedNumbers) {
  for (int index = 0; const Planted& planted : planted_mistakes())
    for (unsigned seed = 0; seed < 2; ++seed, ++index) {
      SCOPED_TRACE(fmt::format("mistake {} in {}, seed {}", index / 2, planted.symbol, seed));
      const auto fresh = [&](const std::function<std::string(HostCall&)>& use) {
        HostCall host(*vendors::find_routine(planted.symbol), planted.values, seed, spare);
        planted.intent(host.arguments);
        return use(host);
      };
      const std::string expected = fresh([&](HostCall& host) { return printed(host, host.arguments, seed == 1); });
      protocol::Changes changes;
      const std::string evidence = fresh([&](HostCall& host) {
        planted.mistake(host.arguments);
        const protocol::Finding finding =
            judged(host, host.arguments, expected, planted.runs).finding.value_or(protocol::Finding{});
        changes = finding.changes;
        return finding.evidence;
      });
      ASSERT_FALSE(changes.empty()) << evidence;
      const bool by_rows = evidence.find("gives the expected numbers as a column-major") != std::string::npos;
      EXPECT_EQ(expected, fresh([&](HostCall& host) {
                  planted.mistake(host.arguments);
                  return printed(host, corrected(host.arguments, changes), by_rows);
                }))
          << evidence;
    }
}

TEST(Expect, EveryRoutineMatchesItsOwnResultAndExplainsNoOther) {
  std::set<std::string_view> searched;
  for (const auto& [routine, values] : every_routine()) {
    SCOPED_TRACE(routine->name);
    // The last result of these has many right forms, so it must not be compared at all.
    const Call call = contracts::describe(HostCall(*routine, values, 1).arguments);
    if (const Operation operation = call.operation; call.has_many_answers || operation == Operation::pencil_eigen ||
                                                    operation == Operation::general_eigen ||
                                                    operation == Operation::sort_entries) {
      const auto last = std::ranges::find_if(call.operands.rbegin(), call.operands.rend(), is_result);
      EXPECT_TRUE(outputs_of_size(call, last->cells.rows * last->cells.columns).empty());
      continue;
    }
    const auto judged_by = [&](unsigned seed) {
      const HostCall meant(*routine, values, seed);
      const HostCall host(*routine, values, 1);
      return judged(host, host.arguments, printed(meant, meant.arguments));
    };
    EXPECT_NE(judged_by(1).note.find("matches in memory order"), std::string::npos);
    if (!searched.insert(routine->family).second) continue;
    EXPECT_TRUE(judged_by(2).finding.value_or(protocol::Finding{}).changes.empty());
  }
}

TEST(Expect, EveryLegacyRoutineHasItsScalarCorrected) {
  for (const auto& [routine, values] : every_routine()) {
    HostCall meant(*routine, values, 1);
    if (!routine->legacy || meant.arguments.find("alpha") == nullptr) continue;
    scale("alpha", -1)(meant.arguments);
    const HostCall host(*routine, values, 1);
    const auto finding =
        judged(host, host.arguments, printed(meant, meant.arguments)).finding.value_or(protocol::Finding{});
    EXPECT_EQ(finding.changes, (protocol::Changes{{"alpha", "-1"}})) << routine->name << finding.evidence;
  }
}

TEST(Expect, EveryOtherBandPackingIsRecognised) {
  const HostCall::Values values{{"m", 7}, {"n", 6}, {"kl", 2}, {"ku", 1}, {"lda", 7}};
  const contracts::Routine& gbmv = *vendors::find_routine("cublasDgbmv_v2");
  const HostCall meant(gbmv, values, 1, spare);
  const std::string expected = printed(meant, meant.arguments);
  const Operand band = *contracts::describe(meant.arguments).find("A");
  for (const model::Packing& packing : model::other_packings) {
    const HostCall host(gbmv, values, 1, spare);
    reference::for_each_cell(band.cells, [&](Index i, Index j, void* cell) {
      reinterpret_cast<double*>(host.arguments.value("A"))[packing.index(model::band_of(band.cells, 7), i, j)] =
          *static_cast<double*>(cell);
    });
    const protocol::Finding finding = judged(host, host.arguments, expected).finding.value_or(protocol::Finding{});
    EXPECT_EQ(finding.changes, (protocol::Changes{{"A", "element (i, j) at A[1 + i - j + j * 7]"}})) << packing.formula;
    EXPECT_NE(finding.evidence.find(packing.description), std::string::npos) << finding.evidence;
  }
}

TEST(Expect, ASolversMatrixStoredByRowsIsRecognised) {
  const HostCall::Values values{{"m", 5}, {"n", 3}, {"nrhs", 1}, {"ldda", 5}};
  const contracts::Routine& gels = *vendors::find_routine("cusolverDnDDgels");
  const HostCall meant(gels, values, 1);
  const HostCall host(gels, values, 1);
  reference::for_each_cell(contracts::describe(meant.arguments).find("dA")->cells, [&](Index i, Index j, void* cell) {
    reinterpret_cast<double*>(host.arguments.value("dA"))[i * 3 + j] = *static_cast<double*>(cell);
  });
  const auto finding =
      judged(host, host.arguments, printed(meant, meant.arguments)).finding.value_or(protocol::Finding{});
  EXPECT_EQ(finding.changes, (protocol::Changes{{"dA", "element (i, j) at dA[i + j * 5]"}})) << finding.evidence;
}

TEST(Expect, RandomExpectationsGetNoExplanation) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  std::normal_distribution<double> draw;
  const std::vector<std::pair<const char*, int>> outputs{
      {"cublasDgemm_v2", 4}, {"cublasSgemv_v2", 2}, {"cublasDtrsv_v2", 2}, {"cublasDdot_v2", 1}};
  for (const auto& [symbol, count] : outputs)
    for (unsigned seed = 0; seed < (count == 4 ? 6U : 60U); ++seed) {
      std::string text;
      for (int k = 0; k < count; ++k) text += fmt::format("{:.{}f} ", draw(engine), seed % 3);
      const HostCall host(*vendors::find_routine(symbol), {{"m", 2}, {"n", 2}}, seed, spare);
      const protocol::Finding finding = judged(host, host.arguments, text).finding.value_or(protocol::Finding{});
      EXPECT_TRUE(finding.changes.empty()) << text << "\n" << finding.evidence << "\n" << finding.fix;
    }
}

TEST(Expect, RandomComplexExpectationsGetNoExplanation) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  std::normal_distribution<double> draw;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const double real = draw(engine);
    const std::string text = fmt::format("{0:.{2}f}{1:+.{2}f}j", real, draw(engine), seed % 3);
    const HostCall host(*vendors::find_routine("cublasZdotu_v2"), {{"n", 2}}, seed, spare);
    EXPECT_TRUE(judged(host, host.arguments, text).finding.value_or(protocol::Finding{}).changes.empty()) << text;
  }
}

TEST(Expect, AnExplanationNeedsEnoughDigits) {
  const auto finding = [](int digits) {
    const contracts::Routine& dot = *vendors::find_routine("cublasDdot_v2");
    const HostCall meant(dot, {{"incx", 2}}, 3);
    HostCall host(dot, {{"incx", 2}}, 3);
    host.arguments.find("incx")->value = 1;
    return judged(host, host.arguments, printed(meant, meant.arguments, false, digits))
        .finding.value_or(protocol::Finding{});
  };
  EXPECT_NE(finding(2).fix.find("type more digits"), std::string::npos);
  EXPECT_TRUE(finding(2).changes.empty());
  EXPECT_EQ(finding(6).changes, (protocol::Changes{{"incx", "2"}}));
}

TEST(Expect, MoreDigitsThanTheArithmeticHasStillMatch) {
  for (const std::string name : {"gemm_v2", "trsm_v2", "dot_v2"})
    for (unsigned seed = 0; seed < 10; ++seed) {
      const HostCall twice(*vendors::find_routine("cublasD" + name), {}, seed);
      const HostCall single(*vendors::find_routine("cublasS" + name), {}, seed);
      const Call from = contracts::describe(twice.arguments);
      for (const Operand& operand : contracts::describe(single.arguments).operands)
        if (operand.role == Role::data)
          reference::for_each_cell(operand.cells, [&](Index i, Index j, void* cell) {
            *static_cast<float*>(cell) = *reinterpret_cast<const double*>(from.find(operand.name)->cells.at(i, j));
          });
      EXPECT_NE(
          judged(single, single.arguments, printed(twice, twice.arguments, false, 17)).note.find("in memory order"),
          std::string::npos)
          << name;
    }
}

TEST(Expect, EigenvectorsMatchWithEitherSign) {
  const contracts::Routine& syevd = *vendors::find_routine("cusolverDnDsyevd");
  const HostCall meant(syevd, {}, 1);
  std::string negated;
  for (const model::TypedNumber& number : io::parse_expected(printed(meant, meant.arguments, true), "test"))
    negated += fmt::format("{:.5f} ", -number.value.real());
  const HostCall host(syevd, {}, 1);
  EXPECT_NE(judged(host, host.arguments, negated).note.find("up to the signs"), std::string::npos);
}

}  // namespace
}  // namespace plumbline::explain
