// --expect on decompositions of matrices that are built from known vectors and values.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "checker/explain/expect/judgement.hpp"
#include "checker/reference/problem.hpp"
#include "checker/reference/reference.hpp"
#include "checker/vendors/catalogue.hpp"
#include "explain/units/host_call.hpp"
#include "library/io/expected.hpp"

namespace plumbline::explain {
namespace {

using Vectors = std::vector<std::vector<Number>>;

Vectors random_basis(Index order, bool complex, std::mt19937& engine) {
  std::normal_distribution<double> draw;
  Vectors basis(order, std::vector<Number>(order));
  for (auto& vector : basis) {
    for (Number& x : vector) x = {draw(engine), complex ? draw(engine) : 0};
    for (const auto* other = basis.data(); other != &vector; ++other) {
      Number overlap = 0;
      for (Index i = 0; i < order; ++i) overlap += std::conj((*other)[i]) * vector[i];
      for (Index i = 0; i < order; ++i) vector[i] -= overlap * (*other)[i];
    }
    double length = 0;
    for (const Number x : vector) length = std::hypot(length, std::abs(x));
    for (Number& x : vector) x /= length;
  }
  return basis;
}

struct Decomposition {
  const char* symbol;
  HostCall::Values options;
  std::vector<double> values;
  Index typed_vectors;  ///< Of U, or of V if `right`.
  bool right = false;
};

/// `spoil` may change the true vectors before they are typed. Every `coarse`-th number is typed with one decimal.
Judgement judged(const Decomposition& d, unsigned seed, int decimals, Index coarse,
                 const std::function<void(Vectors&)>& spoil) {
  const HostCall host(*vendors::find_routine(d.symbol), d.options, seed);
  const Call call = contracts::describe(host.arguments);
  const Operand& a = *call.find("A");
  const bool complex = model::is_complex(a.element);
  std::mt19937 engine(seed);
  const Vectors u = random_basis(a.cells.rows, complex, engine);
  const Vectors v = call.operation == Operation::eigen ? u : random_basis(a.cells.columns, complex, engine);
  reference::for_each_cell(a.cells, [&](Index i, Index j, void* cell) {
    Number sum = 0;
    for (std::size_t k = 0; k < d.values.size(); ++k) sum += u[k][i] * d.values[k] * std::conj(v[k][j]);
    model::store(a.element, cell, sum);
  });

  Vectors typed = d.right ? v : u;
  typed.resize(d.typed_vectors);
  spoil(typed);
  const bool as_rows = d.right && call.find("VT") != nullptr;  // Listed row by row, VT is the conjugates in turn.
  std::string text;
  for (Index count = 0; const auto& vector : typed)
    for (const Number x : vector) {
      const int places = ++count % coarse == 0 ? 1 : decimals;
      text += fmt::format("{:.{}f}", x.real(), places);
      text += complex ? fmt::format("{:+.{}f}j ", as_rows ? -x.imag() : x.imag(), places) : " ";
    }
  const auto expected = io::parse_expected(text, "test");
  Recording recording = Recording::before(call, {}, host);
  reference::compute(call);
  recording.add_results(call, std::ssize(expected), host);
  return judge(Recording::decode(recording.encode()), expected);
}

/// In each, vectors 1 and 2 share a value, and vector 0 has another.
std::vector<Decomposition> decompositions() {
  const HostCall::Values all{{"m", 6}, {"n", 4}, {"jobu", 'A'}, {"jobvt", 'A'}};
  const HostCall::Values thin{{"m", 6}, {"n", 3}};
  return {
      {"cusolverDnDsyevd", {{"n", 3}}, {1, 4, 4}, 3},
      {"cusolverDnSsyevd", {{"n", 6}}, {-2, 0, 0, 3, 3, 3}, 6},
      {"cusolverDnZheevj", {{"n", 5}}, {1, 2, 2, 2, 7}, 5},
      {"cusolverDnCheevd", {{"n", 4}}, {1, 2, 2 + 1e-6, 5}, 4},
      {"cusolverDnDgesvd", all, {5, 2, 2, 1}, 6},
      {"cusolverDnSgesvd", all, {5, 2, 2, 0}, 6},
      {"cusolverDnZgesvd", all, {5, 2, 2, 1}, 4, true},
      {"cusolverDnDgesvd", thin, {3, 0, 0}, 3},
      {"cusolverDnDgesvdj", {{"m", 3}, {"n", 5}, {"econ", 0}}, {3, 1, 1}, 5, true},
      {"cusolverDnCgesvdj", {{"m", 6}, {"n", 4}, {"econ", 1}}, {3, 1, 1, 0}, 4},
  };
}

constexpr Index never = 1000;

TEST(ExpectBases, AnyBasisOfARepeatedOrZeroValueMatches) {
  for (const Decomposition& d : decompositions())
    for (unsigned seed = 0; seed < 24; ++seed) {
      const Judgement judgement =
          judged(d, seed, 2 + static_cast<int>(seed % 6) * 2, seed % 4 == 3 ? 5 : never, [](Vectors&) {});
      EXPECT_NE(judgement.note.find("the basis for each repeated"), std::string::npos)
          << d.symbol << ", seed " << seed << "\n"
          << judgement.finding.value_or(protocol::Finding{}).evidence;
    }
}

TEST(ExpectBases, VectorsThatAreNoSuchBasisDoNotMatch) {
  const auto turn_out_of_the_space = [](Vectors& vectors) {
    const double angle = 0.01;
    for (std::size_t i = 0; i < vectors[0].size(); ++i)
      std::tie(vectors[0][i], vectors[1][i]) =
          std::pair{std::cos(angle) * vectors[0][i] + std::sin(angle) * vectors[1][i],
                    std::cos(angle) * vectors[1][i] - std::sin(angle) * vectors[0][i]};
  };
  const auto repeat = [](Vectors& vectors) { vectors[2] = vectors[1]; };
  const auto stretch = [](Vectors& vectors) {
    for (Number& x : vectors[1]) x *= 1.01;
  };
  for (const Decomposition& d : decompositions())
    for (void (*spoil)(Vectors&) : {+turn_out_of_the_space, +repeat, +stretch})
      EXPECT_TRUE(judged(d, 1, 5, never, spoil).finding) << d.symbol;
}

TEST(ExpectBases, CloseValuesThatTheArithmeticTellsApartKeepTheirOwnVectors) {
  const auto exchange = [](Vectors& vectors) { std::swap(vectors[1], vectors[2]); };
  EXPECT_TRUE(judged({"cusolverDnDsyevd", {{"n", 3}}, {1, 4, 4 + 1e-7}, 3}, 1, 5, never, exchange).finding);
  EXPECT_FALSE(judged({"cusolverDnSsyevd", {{"n", 3}}, {1, 4, 4 + 1e-7}, 3}, 1, 5, never, exchange).finding);
}

}  // namespace
}  // namespace plumbline::explain
