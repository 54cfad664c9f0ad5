#include "checker/rules/sightings.hpp"

#include "checker/rules/sparse_view.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

using contracts::Op;
using Counts = std::function<bool(model::Position)>;

bool always(model::Position /*position*/) { return true; }

/// Which cells of an input the call uses; empty if that cannot be told.
Counts selection(const Inspection& inspection, const Operand& operand) {
  const Call& call = inspection.call;
  if (call.operation == contracts::Operation::tridiagonal_solve && operand.name == "dl" && !call.exchanges_rows)
    return [](model::Position at) { return at.row != 0; };
  if (!call.sparse || operand.role != Role::data) return always;
  const contracts::Term* term = call.formula.terms.empty() ? nullptr : &call.formula.terms.front();
  const bool is_values = operand.name == call.sparse->values;
  const bool is_gathered = term != nullptr && term->right.operand == operand.name;
  if (!is_values && !is_gathered) return always;

  const auto view = SparseView::valid(inspection);
  if (!view) return {};
  std::vector<bool> used(is_values ? view->matrix.entries : std::max(view->matrix.rows, view->matrix.columns));
  view->for_each_entry([&](Index row, Index column, Index e) {
    if (!view->matrix.uses(row, column)) return;
    const Index gathered = is_gathered && term->left.op != Op::none ? row : column;
    used[is_values ? e : gathered] = true;
  });
  const bool by_column = is_gathered && term->right.op != Op::none;
  return [used = std::move(used), by_column](model::Position at) { return used[by_column ? at.column : at.row]; };
}

}  // namespace

std::optional<Suspect> look_closer(const Inspection& inspection, const state::Sighting& sighting) {
  const Operand& operand = inspection.call.operands[sighting.operand];
  const Counts counts = sighting.is_output ? always : selection(inspection, operand);
  if (!counts) return std::nullopt;
  const model::Position seen = position_of(operand, sighting.address);
  const auto cells = inspection.snapshot(operand.part(operand.indirect ? seen.batch : 0), operand.element);
  if (!cells) return counts(seen) ? std::optional(Suspect{&operand, seen, sighting.verdict}) : std::nullopt;

  std::optional<Suspect> first;
  state::scan_on_host(operand, cells->cells, [&](const state::CellVerdict& cell) {
    if ((cell.verdict < state::poison_origins) != sighting.is_poison() || !counts(cell.position)) return true;
    const auto [row, column, batch] = cell.position;
    if (!first)
      first = {&operand,
               {row, column, operand.indirect ? seen.batch : batch},
               cell.verdict,
               0,
               cells->at(row, column, batch)};
    ++first->count;
    return true;
  });
  return first;
}

std::optional<Suspect> find_suspect(Inspection& inspection, bool poison, bool in_output) {
  for (const state::Sighting& sighting : inspection.sightings())
    if (sighting.is_poison() == poison && sighting.is_output == in_output)
      if (const auto suspect = look_closer(inspection, sighting)) return suspect;
  return std::nullopt;
}

}  // namespace plumbline::rules
