#include "problem.hpp"

#include <fmt/core.h>

#include <array>

namespace plumbline::bench {
namespace {

const char* suffix(Op op) {
  if (op == Op::none) return "";
  return op == Op::transpose ? ", transposed" : ", adjoint";
}

std::string to_text(const LeastSquares& p) {
  return fmt::format("{} x {}, {} rhs{}{}", p.rows, p.columns, p.sides,
                     p.order == Order::row_major ? ", row-major" : "",
                     p.condition > 0 ? fmt::format(", condition {:g}", p.condition) : "");
}

std::string to_text(const BatchFit& p) { return fmt::format("{} fits of {}", p.count, to_text(p.member)); }

std::string to_text(const Streaming& p) {
  return fmt::format("{}, in blocks of {} rows", to_text(LeastSquares{p.rows, p.columns, 1, p.condition}),
                     p.block_rows);
}

std::string to_text(const Solve& p) {
  return fmt::format("{} {}, {} rhs{}{}{}", p.triangle == Triangle::lower ? "lower" : "upper", p.order, p.sides,
                     suffix(p.op), p.side == Side::right ? ", right" : "",
                     p.diagonal == Diagonal::unit ? ", unit" : "");
}

std::string to_text(const SquareSolve& p) {
  return fmt::format("{} {}, {} rhs", p.is_definite ? "positive definite" : "general", p.order, p.sides);
}

std::string to_text(const BandProduct& p) {
  return fmt::format("n {}, kl {}, ku {}{}{}", p.order, p.band.lower, p.band.upper, suffix(p.op),
                     p.accumulates ? ", beta 1" : "");
}

std::string to_text(const BandSolve& p) {
  return fmt::format("{}, {} rhs{}", to_text(BandProduct{p.order, p.band}), p.sides,
                     p.is_dominant ? "" : ", not dominant");
}

std::string to_text(const Transpose& p) {
  constexpr std::array forms{"", ", plus a matrix", ", in place"};
  return fmt::format("to {} x {}{}{}{}", p.rows, p.columns, p.op == Op::none ? ", not transposed" : "",
                     p.op == Op::adjoint ? suffix(p.op) : "", forms.at(static_cast<int>(p.form)));
}

std::string to_text(const SparseProduct& p) {
  constexpr std::array patterns{"5-point, side", "27-point, side", "power law, n",
                                "scattered, n",  "banded, n",      "7-point, side"};
  return fmt::format("{} {}{}{}{}", patterns.at(static_cast<int>(p.pattern)), p.size,
                     p.length > 0 ? fmt::format(", {} or {} a row", p.length, p.length + 1) : "", suffix(p.op),
                     p.wide ? ", 64-bit" : "");
}

std::string to_text(const BatchSolve& p) {
  constexpr std::array kinds{"general", "positive definite", "triangular"};
  return fmt::format("{} {} systems of {}, {} rhs", p.count, kinds.at(static_cast<int>(p.kind)), p.order, p.sides);
}

std::string to_text(const SparseColumns& p) {
  return fmt::format("{}, {} columns{}", to_text(p.matrix), p.columns,
                     p.order == Order::row_major ? ", row-major" : "");
}

std::string to_text(const ConjugateGradient& p) { return to_text(p.stencil) + ", one iteration"; }

struct Name {
  std::string_view operator()(const LeastSquares& /*p*/) const { return "lstsq"; }
  std::string_view operator()(const BatchFit& /*p*/) const { return "batch-lstsq"; }
  std::string_view operator()(const Streaming& /*p*/) const { return "stream"; }
  std::string_view operator()(const Solve& /*p*/) const { return "solve"; }
  std::string_view operator()(const BandProduct& /*p*/) const { return "band"; }
  std::string_view operator()(const Transpose& /*p*/) const { return "transpose"; }
  std::string_view operator()(const SparseProduct& /*p*/) const { return "csr"; }
  std::string_view operator()(const SparseColumns& /*p*/) const { return "spmm"; }
  std::string_view operator()(const ConjugateGradient& /*p*/) const { return "cg"; }
  std::string_view operator()(const SquareSolve& p) const { return p.is_definite ? "cholesky" : "lu"; }
  std::string_view operator()(const BandSolve& p) const {
    return p.band == Bandwidths{1, 1} ? "tridiagonal" : "band-solve";
  }
  std::string_view operator()(const BatchSolve& p) const {
    constexpr std::array kinds{"batch-lu", "batch-cholesky", "batch-triangular"};
    return kinds.at(static_cast<int>(p.kind));
  }
};

}  // namespace

std::string_view name_of(const Operation& operation) { return std::visit(Name{}, operation); }

std::string describe(const Problem& problem) {
  std::string text = std::visit([](const auto& operation) { return to_text(operation); }, problem.operation);
  if (problem.padding > 0) text += fmt::format(", padding {}", problem.padding);
  if (problem.type == Type::real32) text += ", float";
  if (problem.type == Type::complex32) text += ", complex float";
  if (problem.type == Type::complex64) text += ", complex double";
  return text;
}

}  // namespace plumbline::bench
