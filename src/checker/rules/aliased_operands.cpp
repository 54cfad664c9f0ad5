// aliased-operands: no cell that a call writes may be another of its cells, except in a documented in-place mode.
#include "checker/rules/check.hpp"
#include "checker/rules/wording.hpp"
#include "model/near_pairs.hpp"

namespace plumbline::rules {
namespace {

struct Piece {
  const Operand* operand;
  Index part;
  Footprint cells;
};

/// Whether the two visit the same addresses in the same order. A stride that is never taken makes no difference.
bool is_same_walk(const Footprint& a, const Footprint& b) {
  return a.address == b.address && a.element_bytes == b.element_bytes && a.rows == b.rows && a.columns == b.columns &&
         (a.rows == 1 || a.row_stride == b.row_stride) && (a.columns == 1 || a.column_stride == b.column_stride) &&
         (a.batches == 1 || a.batch_stride == b.batch_stride);
}

bool may_share(const Piece& a, const Piece& b) {
  const Operand& x = *a.operand;
  const Operand& y = *b.operand;
  if (!x.writes() && !y.writes()) return true;
  if (&x == &y) return false;
  if (x.name == y.name && x.role == y.role) return true;
  if (x.twin != y.name && y.twin != x.name) return false;
  return x.twin_in_any_layout || y.twin_in_any_layout ? a.cells.address == b.cells.address
                                                      : is_same_walk(a.cells, b.cells);
}

/// A result is stored once, after the inputs have been read; scalars on the host are read before anything runs.
bool takes_part(const Operand& operand) {
  return !operand.selective && operand.role != Role::result && operand.space != contracts::Space::host;
}

std::string cell_at(const Piece& piece, Address address) {
  model::Position position = model::locate(piece.cells, address).value_or(model::Position{});
  if (piece.operand->indirect) position.batch = piece.part;
  return cell_name(*piece.operand, position);
}

void explain_pair(const Piece& output, const Piece& other, Address shared, Diagnosis& d) {
  const std::string written = name_of(*output.operand, output.part);
  const std::string used = name_of(*other.operand, other.part);
  d.headline = fmt::format("would write {} over {}", written, used);
  if (output.cells.address == other.cells.address) {
    d.say("{} and {} are the same memory.", written, used);
  } else {
    d.say("{} and {} are the same element.", cell_at(output, shared), cell_at(other, shared));
  }
  d.say("The GPU's threads {} {} while others write {}, so small problems may come out right and large ones wrong.",
        verb_for(*other.operand), used, written);
  d.fix = fmt::format("give {} memory of its own", written);
  if (output.operand->twin == other.operand->name || other.operand->twin == output.operand->name) {
    d.fix += fmt::format(", or work in place with exactly the pointer and the strides of {}", used);
  } else if (output.operand->role == Role::data && other.operand->role == Role::data && !other.operand->writes() &&
             is_same_walk(output.cells, other.cells)) {
    d.fix += fmt::format("; to update {} in place, swap the two pointers after the call", used);
  }
}

void explain_self(const Call& call, const Operand& operand, Diagnosis& d) {
  d.headline = fmt::format("would write elements of {} more than once", operand.name);
  d.say("{} is {}, so different results land on the same element.", operand.name, shape_of(call, operand));
  const Footprint& cells = operand.cells;
  const contracts::Argument* stride = call.arguments.find("stride", operand.name);
  if (stride == nullptr) stride = call.arguments.find(operand.name, ".stride");
  if (stride != nullptr && !model::overlaps_itself(cells.member(0))) {
    const Index whole =
        cells.columns == 1 ? cells.rows * std::abs(cells.row_stride) : cells.column_stride * cells.columns;
    d.fix = fmt::format("pass {}, so that each problem has its own output", propose(d, call, stride->name, whole));
  } else {
    d.fix = fmt::format("choose strides that give each element of {} its own place", operand.name);
  }
}

/// The indices decide which cells meet, but with one for each element, all but the identity make some meet.
void check_permutation_in_place(Inspection& inspection) {
  const Call& call = inspection.call;
  if (call.operation != contracts::Operation::gather && call.operation != contracts::Operation::scatter) return;
  const Operand& x = *call.find("vecX.values");
  const Operand& y = *call.find("vecY");
  if (x.cells.rows < 2 || !is_same_walk(x.cells, y.cells)) return;
  const auto explain = [&](Diagnosis& d) {
    const Piece values{&x, 0, x.cells};
    const Piece dense{&y, 0, y.cells};
    x.writes() ? explain_pair(values, dense, x.pointer, d) : explain_pair(dense, values, x.pointer, d);
  };
  inspection.report(Rule::aliased_operands, explain, true);
}

}  // namespace

void check_aliasing(Inspection& inspection) {
  check_permutation_in_place(inspection);
  std::vector<Piece> pieces;
  pieces.reserve(inspection.call.operands.size());
  for (const Operand& operand : inspection.call.operands) {
    if (!takes_part(operand)) continue;
    if (operand.writes() && operand.used() && model::overlaps_itself(operand.cells)) {
      inspection.report(Rule::aliased_operands, [&](Diagnosis& d) { explain_self(inspection.call, operand, d); });
      return;
    }
    for (Index part = 0; part < operand.parts(); ++part) pieces.push_back({&operand, part, operand.part(part)});
  }

  std::vector<model::Claim> claims;
  claims.reserve(pieces.size());
  for (const Piece& piece : pieces) claims.push_back({piece.cells, piece.operand->writes()});
  model::for_each_near_pair(claims, [&](std::size_t first, std::size_t second) {
    const Piece& output = pieces[first];
    const Piece& other = pieces[second];
    const auto shared = may_share(output, other) ? std::nullopt : model::shared_byte(output.cells, other.cells);
    if (shared)
      inspection.report(Rule::aliased_operands, [&](Diagnosis& d) { explain_pair(output, other, *shared, d); });
    return !shared;
  });
}

}  // namespace plumbline::rules
