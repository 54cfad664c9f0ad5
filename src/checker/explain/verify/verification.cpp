#include "checker/explain/verify/verification.hpp"

#include <fmt/core.h>

#include "checker/explain/notation.hpp"

namespace plumbline::explain {
namespace {

/// Below this many elements, a copy to the host is cheaper than the kernels that would save it.
constexpr Index least_on_gpu = Index{1} << 15;
/// A long sum may be split among blocks: into parts of no fewer terms than this, and no more parts than that.
constexpr double least_terms_in_part = 64;
constexpr double most_parts = 32;
/// Intermediate values, such as those of a complex product, may be this much larger than the result.
constexpr double overflow_margin = 4;
/// An iteration tests an estimate against its tolerance, not the error itself.
constexpr double tolerance_margin = 4;

template <Claims (*claims)(const Problem&)> Claims unless_empty(const Problem& problem) {
  const Operand& matrix = problem.data(0);
  return matrix.cells.empty() && !matrix.unit ? Claims{} : claims(problem);
}

Claims claims_about(const Problem& problem) {
  static constexpr std::array all_claims{
#define OPERATION(name, reference, claims, ...) claims,
#define ON_MATRIX(name, reference, claims, ...) unless_empty<claims>,
#include "checker/contracts/operations/all.def"
  };
  return all_claims.at(static_cast<std::size_t>(problem.call.operation))(problem);
}

/// Of a call whose info is not 0, nothing is promised.
std::string_view reason_for(contracts::Failure failure) {
  if (failure == contracts::Failure::zero_pivot) return "its info says that the matrix is singular";
  return failure == contracts::Failure::not_positive_definite ? "its info says that the matrix is not positive definite"
                                                              : "its info says that it did not converge";
}

}  // namespace

Claims no_claims(const Problem& /*problem*/) { return {}; }

Verification::Verification(const Call& verified, const Settings& settings, const Reader& reader, Gpu* gpu)
    : call(verified),
      arithmetic(verified, settings),
      reader_(&reader),
      gpu_(gpu),
      may_stop_early_(settings.may_stop_early) {
  try {
    if (!arithmetic.known) throw Undecided("doubles are emulated in fixed point");
    for (const Operand& operand : call.operands) {
      if (operand.role == Role::data && operand.element == Element::byte && !call.fusion)
        throw Undecided("it has 8-bit floats");
      if (!operand.reads() || operand.role == Role::pointers || call.scalar(operand.name) || !is_overwritten(operand))
        continue;
      for (Index part = 0; part < operand.parts(); ++part)
        kept_[&operand].push_back(fetch(operand, operand.part(part), true));
    }
  } catch (const Undecided& reason) {
    obstacle_ = reason.what();
  }
}

bool Verification::stays_on_gpu(const Operand& operand) const {
  const Footprint& cells = operand.cells;
  const bool has_formula = !call.formula.result.empty();
  return gpu_ != nullptr && has_formula && operand.storage == Storage::full && operand.space == Space::device &&
         operand.element != Element::byte && cells.rows * cells.columns >= least_on_gpu;
}

bool Verification::is_overwritten(const Operand& operand) const {
  return operand.writes() || std::ranges::any_of(call.operands, [&](const Operand& other) {
           return other.writes() && !other.indirect && !operand.indirect ? model::overlap(other.cells, operand.cells)
                                                                         : other.writes() && other.name == operand.name;
         });
}

Cells Verification::read(const Operand& operand, const Footprint& cells) const {
  if (auto found = reader_->read(cells, operand.space)) return *found;
  throw Undecided("an operand could not be read");
}

Cells Verification::fetch(const Operand& operand, const Footprint& cells, bool keep) const {
  if (stays_on_gpu(operand) && reader_->allocation(cells.range().begin).contains(cells.range())) {
    if (!keep) return {cells, {}, gpu_};
    if (auto copy = gpu_->duplicate(cells)) return *copy;
  }
  return keep ? detached(read(operand, cells)) : read(operand, cells);
}

Cells Verification::cells(const Operand& operand, Index batch, bool after) {
  if (operand.cells.empty()) return {operand.cells};
  if (operand.parts() == 0) throw Undecided("an operand could not be read");
  const auto kept = after ? kept_.end() : kept_.find(&operand);
  if (operand.indirect) return kept != kept_.end() ? kept->second[batch] : fetch(operand, operand.part(batch), false);
  if (kept == kept_.end() && !fetched_.contains(&operand))
    fetched_.emplace(&operand, fetch(operand, operand.cells, false));
  Cells member = kept != kept_.end() ? kept->second.front() : fetched_.at(&operand);
  member.at = member.at.member(member.at.batches == 1 ? 0 : batch);
  return member;
}

Cells Verification::on_host(const Operand& operand, Index batch) { return read(operand, operand.member(batch)); }

bool Verification::reports_failure(Index batch) {
  return std::ranges::any_of(call.operands, [&](const Operand& operand) {
    return operand.role == Role::info && operand.used() && call.failure != contracts::Failure::none &&
           Matrix(cells(operand, batch, true), operand).at(0) != Number{0};
  });
}

bool Verification::may_be_unrefined() const {
  const Operand* iterations = call.find(Role::iterations);
  const auto count = iterations != nullptr ? reader_->read(iterations->cells, iterations->space) : std::nullopt;
  // Only the routines that take parameters can be told to do without refinement, or without a fallback.
  return count && call.arguments.find("params") != nullptr && Matrix(*count, *iterations).at(0).real() <= 0;
}

Verdict Verification::verify_problem(Index batch) try {
  if (reports_failure(batch)) return {Verdict::Kind::undecided, std::string(reason_for(call.failure))};
  Verdict verdict;
  for (const Claim& claim : claims_about({*this, batch})) {
    try {
      if (auto evidence = refute(claim)) return {Verdict::Kind::wrong, std::move(*evidence)};
    } catch (const Undecided& reason) {
      verdict = {Verdict::Kind::undecided, reason.what()};
    }
  }
  return verdict;
} catch (const Undecided& reason) {
  return {Verdict::Kind::undecided, reason.what()};
} catch (const contracts::Unsupported& obstacle) {
  return {Verdict::Kind::undecided, fmt::format("it has {}", obstacle.what())};
} catch (const Problem::Malformed& evidence) {
  return {Verdict::Kind::wrong, evidence.what()};
}

Verdict Verification::finish(const Reader& reader) {
  if (!obstacle_.empty()) return {Verdict::Kind::undecided, obstacle_};
  reader_ = &reader;
  Verdict worst;
  for (Index batch = 0; batch < call.batches && worst.kind != Verdict::Kind::wrong; ++batch) {
    Verdict verdict = verify_problem(batch);
    if (verdict.kind == Verdict::Kind::wrong && may_be_unrefined())
      verdict = {Verdict::Kind::undecided, "its refinement was off or did not converge"};
    if (verdict.kind == Verdict::Kind::wrong && may_stop_early_)
      verdict = {Verdict::Kind::undecided, "its result is inexact, and may need more sweeps than the program allows"};
    if (verdict.kind == Verdict::Kind::wrong && call.batches > 1)
      verdict.text = fmt::format("In problem {} of the batch, counting from 0:\n{}", batch, verdict.text);
    if (verdict.kind > worst.kind) worst = std::move(verdict);
  }
  return worst;
}

const Operand& Problem::data(int n) const { return data_operand(call, n); }

Matrix Problem::input(std::string_view name) const {
  if (!call.sparse || call.sparse->name != name) return input(*call.find(name));
  const Operand* values = call.find(call.sparse->values);
  const auto matrix = Matrix::sparse(
      *call.sparse, [&](std::string_view array) { return whole.cells(*call.find(array), batch, false); },
      values != nullptr ? values->element : Element::byte);
  if (!matrix) throw Undecided("the sparse matrix is not valid");
  return *matrix;
}

Number Problem::scalar(std::string_view name) const {
  if (const auto value = call.scalar(name)) return *value;
  throw Undecided("a scalar could not be read");
}

Allowance Problem::of_products(double terms) const {
  const Arithmetic& a = arithmetic;
  // A long sum may be split, and each part rounded to the result's type before it is added.
  const double parts = 1 + std::min(terms / least_terms_in_part, most_parts);
  return {.relative = a.of_sum(terms) + a.output,
          .of_value = a.output * parts,
          .absolute = a.tiny * (a.output > 0 ? parts : terms + 2),
          .largest = a.largest / overflow_margin};
}

Allowance Problem::of_substitution(double terms, std::function<double()> condition) const {
  // The GPU libraries invert diagonal blocks, which adds an error that grows with their condition.
  const auto doubt = [step = arithmetic.of_sum(0), condition = std::move(condition)] { return step * condition(); };
  return {.scale = Allowance::Scale::line,
          .relative = arithmetic.of_sum(terms),
          .absolute = arithmetic.tiny * (terms + 2),
          .largest = arithmetic.largest / overflow_margin,
          .doubt = doubt};
}

Allowance Problem::of_norms(double roundings, std::vector<double> norms) const {
  // Nothing is scaled before it is squared.
  return {.scale = Allowance::Scale::norms,
          .relative = arithmetic.of_sum(roundings) + tolerance_margin * arithmetic.tolerance * std::sqrt(roundings),
          .absolute = std::sqrt(arithmetic.tiny) * roundings,
          .largest = std::sqrt(arithmetic.largest) / overflow_margin,
          .norms = std::move(norms)};
}

}  // namespace plumbline::explain
