// The references for sparse direct solvers on random matrices, and their claims on results that were damaged.
#include <gtest/gtest.h>

#include <list>
#include <random>

#include "checker/contracts/table.hpp"
#include "checker/explain/verify/kept_matrices.hpp"
#include "checker/explain/verify/verification.hpp"
#include "checker/reference/orderings.hpp"
#include "checker/reference/reference.hpp"
#include "checker/reference/sparse_system.hpp"
#include "checker/vendors/catalogue.hpp"

namespace plumbline::explain {
namespace {

using contracts::Elimination;
using reference::Numbers;
using reference::SparseSystem;

SparseColumns empty_matrix(Index rows, Index columns) {
  return {rows, std::vector<std::vector<reference::ColumnEntry>>(columns)};
}

/// Hermitian and positive definite for Cholesky's method. Otherwise its strong entries are off the diagonal.
SparseColumns random_system(Index n, Elimination method, std::mt19937& engine) {
  std::uniform_real_distribution<double> draw(-1, 1);
  SparseColumns a = empty_matrix(method == Elimination::qr ? n + static_cast<Index>(engine() % 4) : n, n);
  for (Index e = 0; e < 2 * n; ++e) {
    const auto i = static_cast<Index>(engine() % a.rows);
    const auto j = static_cast<Index>(engine() % n);
    a.columns[j].push_back({i, {draw(engine), draw(engine)}});
    if (method == Elimination::cholesky) a.columns[i].push_back({j, std::conj(a.columns[j].back().value)});
  }
  for (Index j = 0; j < n; ++j) a.columns[j].push_back({method == Elimination::cholesky ? j : (j + 3) % n, 30});
  return a;
}

/// The five-point Laplacian.
SparseColumns grid(Index side) {
  SparseColumns a = empty_matrix(side * side, side * side);
  a.shift_by(-4);
  for (Index j = 0; j < a.rows; ++j)
    for (const Index i : {j % side > 0 ? j - 1 : -1, j - side}) {
      if (i < 0) continue;
      a.columns[j].push_back({i, -1});
      a.columns[i].push_back({j, -1});
    }
  return a;
}

double error_in_solving(const SparseColumns& a, const SparseSystem& system) {
  Numbers x(a.width());
  for (Index j = 0; j < a.width(); ++j) x[j] = {1, static_cast<double>(j % 5)};
  Numbers b = a.times(x);
  Numbers error = system.factor.solve(b);
  for (Index j = 0; j < a.width(); ++j) error[j] -= x[j];
  return reference::norm_of(error) / reference::norm_of(x);
}

TEST(SparseSolvers, RandomSystemsAreSolvedInEitherOrder) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  for (int trial = 0; trial < 300; ++trial) {
    const Elimination method = std::array{Elimination::cholesky, Elimination::lu, Elimination::qr}[trial % 3];
    const SparseColumns a = random_system(1 + trial / 8, method, engine);
    const SparseSystem system(a, method, trial % 2 == 0);
    EXPECT_LT(error_in_solving(a, system), 1e-14) << trial;
    EXPECT_EQ(system.first_small_pivot(1e-9), -1) << trial;
  }
}

TEST(SparseSolvers, ALargeSystemIsReorderedAndTellsOfItsPivotsInItsOwnOrder) {
  SparseColumns a = grid(60);
  const SparseSystem system(a, Elimination::cholesky);
  EXPECT_LT(error_in_solving(a, system), 1e-12);
  std::size_t entries = 0;
  for (const auto& step : system.factor.steps) entries += step.below.size();
  EXPECT_LT(entries, 60 * 3600 / 2);
  a.columns[70].push_back({70, -5});
  EXPECT_EQ(SparseSystem(a, Elimination::cholesky).first_small_pivot(1e-9), 70);
}

TEST(SparseSolvers, AMatchingIsAsLargeAsAnyPermutationGives) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  constexpr Index n = 5;
  for (int trial = 0; trial < 200; ++trial) {
    SparseColumns a = empty_matrix(n, n);
    for (int e = 0; e < 4 + trial % 8; ++e) a.columns[engine() % n].push_back({static_cast<Index>(engine() % n), 1});
    const auto on_diagonal = [&](const Indices& rows) {
      Index count = 0;
      for (Index j = 0; j < n; ++j)
        count += std::ranges::count(a.columns[j], rows[j], &reference::ColumnEntry::row) > 0 ? 1 : 0;
      return count;
    };
    Indices rows = reference::natural_order(n);
    Index most = on_diagonal(rows);
    while (std::ranges::next_permutation(rows).found) most = std::max(most, on_diagonal(rows));
    EXPECT_EQ(on_diagonal(reference::matched_rows(a)), most) << trial;
  }
}

/// Calls that share their arrays and their opaque object. The matrix is a grid's, of order 4.
class Steps : public Reader {
 public:
  [[nodiscard]] std::optional<Cells> read(const Footprint& cells, Space /*space*/) const override {
    return Cells{cells};
  }
  [[nodiscard]] ByteRange allocation(Address /*address*/) const override { return {}; }

  /// Runs the routine, and expects a verdict against it if any one of its results is changed.
  void run(const char* symbol) {
    SCOPED_TRACE(symbol);
    const std::size_t operands = describe(symbol).operands.size();
    for (std::size_t damaged = 0; damaged <= operands; ++damaged) {
      const Call call = describe(symbol);
      factored_.note(call, this);
      if (damaged < operands && !is_result(call.operands[damaged])) continue;
      Verification verification(call, {}, *this, nullptr);
      verification.factored = &factored_;
      reference::compute(call);
      if (has_only_hidden_results(call)) return;
      if (damaged < operands) {
        auto* cell = reinterpret_cast<void*>(call.operands[damaged].pointer);
        model::store(call.operands[damaged].element, cell, model::load(call.operands[damaged].element, cell) + 1.0);
      }
      const Verdict verdict = verification.finish(*this);
      EXPECT_EQ(verdict.kind, damaged < operands ? Verdict::Kind::wrong : Verdict::Kind::right)
          << damaged << verdict.text;
    }
  }

 private:
  Call describe(const char* symbol) {
    const std::map<std::string_view, Index> integers{{"m", 4},    {"n", 4},       {"nnz", 12},      {"nnzL", 9},
                                                     {"nnzU", 9}, {"maxite", 50}, {"batchSize", 1}, {"nrhs", 1},
                                                     {"ldt", 4},  {"ldxf", 4},    {"info", 8},      {"rfHandle", 8}};
    const std::map<std::string_view, Number> numbers{{"tol", 1e-9},
                                                     {"mu0", 1.9},
                                                     {"pivot_threshold", 1},
                                                     {"left_bottom_corner", {1, -1}},
                                                     {"right_upper_corner", {5, 1}}};
    Arguments arguments{vendors::find_routine(symbol)};
    for (const contracts::Parameter& parameter : arguments.routine->parameters) {
      Argument& argument = arguments.list.emplace_back(Argument{parameter});
      if (integers.contains(parameter.name)) argument.value = integers.at(parameter.name);
      if (parameter.kind == contracts::Kind::number)
        argument.number = numbers.contains(parameter.name) ? numbers.at(parameter.name) : 0;
      if (parameter.kind == contracts::Kind::pointer) argument.value = array_for(parameter);
    }
    if (Argument* ends = arguments.find("csrEndPtr")) ends->value = arguments.value("csrRowPtr") + Index{sizeof(int)};
    for (const auto& [name, value] :
         {std::pair{"done", -1}, {"m", 4}, {"n", 4}, {"nnz", 12}, {"batchSize", 1}, {"nnzL", 5}, {"nnzU", 9}})
      if (arguments.value("info") + arguments.value("rfHandle") != 0)
        arguments.add(std::string("kept.") + name, contracts::Kind::integer, value);
    for (const char* name : {"kept.zero", "kept.boost"}) arguments.add(name, contracts::Kind::number, 0).number = 0;
    return contracts::describe(arguments);
  }

  Index array_for(const contracts::Parameter& parameter) {
    const std::map<std::string_view, std::vector<double>> given{
        {"csrRowPtr", {0, 3, 6, 9, 12}},
        {"csrColInd", {0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3}},
        {"csrVal", {4, -1, -1, -1, 4, -1, -1, 4, -1, -1, -1, 4}},
        {"csrRowPtrL", {0, 1, 3, 6, 9}},
        {"csrColIndL", {0, 0, 1, 0, 1, 2, 1, 2, 3}},
        {"csrRowPtrU", {0, 3, 6, 8, 9}},
        {"csrColIndU", {0, 1, 2, 1, 2, 3, 2, 3, 3}}};
    constexpr Index longest = 12;
    auto* array = reinterpret_cast<char*>(arrays_.emplace_back(longest).data());
    const auto values = given.find(parameter.name);
    for (Index i = 0; i < (values != given.end() ? std::ssize(values->second) : longest); ++i)
      model::store(parameter.element, array + i * model::size_of(parameter.element),
                   values != given.end() ? values->second[i] : static_cast<double>(i));
    return reinterpret_cast<Index>(array);
  }

  std::list<Numbers> arrays_;
  KeptMatrices factored_;
};

TEST(SparseSolvers, EveryResultIsCaughtWithOneWrongElement) {
  Steps steps;
  for (const std::string& symbol : contracts::expanded(
           "cusolverSpDcsr{lsqvqrHost,eigvsi,eigsHost,zfdHost,qrsvBatched} "
           "cusolverSpXcsr{issym,symrcm,symamd,perm}Host "
           "cusolverSpDcsrchol{Factor,Solve,ZeroPivot,Diag} cusolverSpDcsrqr{Setup,Factor,Solve} "
           "cusolverSpDcsrlu{Factor,Solve,Extract}Host cusolverRf{SetupHost,ResetValues,Refactor,Solve}"))
    steps.run(symbol.c_str());
}

}  // namespace
}  // namespace plumbline::explain
