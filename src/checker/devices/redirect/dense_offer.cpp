#include "checker/devices/redirect/dense_offer.hpp"

namespace plumbline::devices::redirect {
namespace {

namespace offer = model::offer;
using contracts::Call;
using Offer = std::variant<offer::Work, model::Verdict>;

const model::Footprint& cells(const Call& call, std::string_view name) { return call.find(name)->cells; }

offer::Scalar scalar(const Call& call, std::string_view name) {
  const contracts::Operand* operand = call.find(name);
  return {operand != nullptr ? operand->pointer : 0, call.scalar(name)};
}

Offer band_product(const Call& call) {
  const contracts::Operand& a = *call.find("A");
  return offer::Work{
      a.element, offer::BandProduct{a.pointer, call.arguments.value("kl"), call.arguments.value("ku"),
                                    call.arguments.value("lda"), a.cells, call.formula.terms.front().left.op,
                                    cells(call, "x"), cells(call, "y"), scalar(call, "alpha"), scalar(call, "beta")}};
}

Offer sum(const Call& call) {
  const auto alpha = call.scalar("alpha");
  const auto beta = call.scalar("beta");
  // Either array may be invalid if its scalar turns out to be 0.
  if (!alpha || !beta) return model::Verdict::other_form;
  const contracts::Operand& c = *call.find("C");
  for (const contracts::Term& term : call.formula.terms) {
    // cuBLAS refuses this even for a term whose scalar is 0.
    const contracts::Operand& input = *call.find(term.left.operand);
    if (input.pointer == c.pointer &&
        (term.left.op != model::Op::none || call.arguments.value(input.stride) != call.arguments.value("ldc")))
      return model::Verdict::bad_arguments;
  }
  const auto term = [&](model::Number factor, const contracts::Factor& matrix) {
    return offer::Sum::Term{factor, cells(call, matrix.operand), matrix.op};
  };
  return offer::Work{c.element, offer::Sum{term(*alpha, call.formula.terms[0].left),
                                           term(*beta, call.formula.terms[1].left), c.cells}};
}

Offer triangular_solve(const Call& call) {
  const contracts::Operand& a = *call.find("A");
  return offer::Work{a.element, offer::TriangularSolve{
                                    a.cells, a.lower, a.unit, static_cast<model::Op>(call.arguments.value("trans")),
                                    call.arguments.value("side") == 1, scalar(call, call.formula.terms.front().scalar),
                                    cells(call, call.formula.result)}};
}

Offer least_squares(const Call& call) {
  return offer::Work{
      call.find("dA")->element,
      offer::LeastSquares{cells(call, "dA"), cells(call, "dB"), cells(call, "dX"),
                          call.find(contracts::Role::info)->pointer, call.find(contracts::Role::iterations)->pointer}};
}

}  // namespace

Offer dense_offer(const Call& call) {
  using contracts::Replaceable;
  switch (call.routine().replaceable) {
    case Replaceable::band_product:
      return band_product(call);
    case Replaceable::add:
      return sum(call);
    case Replaceable::vector_solve:
    case Replaceable::matrix_solve:
      return triangular_solve(call);
    case Replaceable::least_squares:
      return least_squares(call);
    case Replaceable::no:
    case Replaceable::sparse_product:
      break;
  }
  return model::Verdict::other_form;
}

}  // namespace plumbline::devices::redirect
