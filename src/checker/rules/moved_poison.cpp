#include "checker/rules/moved_poison.hpp"

namespace plumbline::rules {
namespace {

using contracts::Reach;

/// Each is compared with every write of the program's, so only the latest are kept.
constexpr std::size_t most_trails = 256;

Index count_of(const Footprint& cells) {
  Index count = 0;
  for (Index j = cells.first_column(); j < cells.end_column(); ++j) count += cells.end_row(j) - cells.first_row(j);
  return count * cells.batches;
}

/// Whether the values that are not finite follow one another, column after column. Padding between columns does not.
bool is_one_stretch(const Operand& operand, const Snapshot& values) {
  Index stretches = 0;
  Index next = -1;
  state::scan_on_host(operand, values.cells, [&](const state::CellVerdict& cell) {
    const Index place = cell.position.row + cell.position.column * values.cells.rows;
    stretches += place == std::exchange(next, place + 1) ? 0 : 1;
    return stretches < 2;
  });
  return stretches < 2;
}

}  // namespace

Gap judge_gap(const Inspection& inspection, const Suspect& suspect) {
  const Operand& operand = *suspect.operand;
  const Footprint& cells = operand.cells;
  const Reach reach = inspection.call.reach;
  if (reach == Reach::spreads || operand.role != Role::data || operand.structure == contracts::Structure::diagonal)
    return Gap::data;
  const Index all = count_of(cells);
  if (suspect.count == all || all == 1) return Gap::data;
  const auto values =
      reach == Reach::moved && cells.columns == 1 ? std::nullopt : inspection.snapshot(cells, operand.element);
  if (!values || !is_one_stretch(operand, *values)) return Gap::padding;

  // One stretch is what a short copy leaves. As padding, it would be whole columns or the end of one.
  const bool splits_a_column = suspect.count % cells.rows != 0 && suspect.count > cells.rows;
  if (reach == Reach::moved) return splits_a_column && operand.fill.empty() ? Gap::doubtful : Gap::padding;
  return cells.columns > 1 && suspect.count % cells.rows == 0 ? Gap::doubtful : Gap::data;
}

void MovedPoison::add(const Trail& trail) {
  std::erase_if(trails_, [&](const Trail& old) { return trail.bytes.contains(old.bytes); });
  if (trails_.size() == most_trails) trails_.pop_front();
  trails_.push_back(trail);
}

const MovedPoison::Trail* MovedPoison::find(Address address) const {
  const auto found =
      std::ranges::find_if(trails_, [&](const Trail& trail) { return trail.bytes.contains({address, address + 1}); });
  return found == trails_.end() ? nullptr : &*found;
}

void MovedPoison::overwritten(const Footprint& cells) {
  if (trails_.empty()) return;
  const ByteRange bytes = cells.range();
  const bool has_gaps = static_cast<Address>(count_of(cells) * cells.element_bytes) < bytes.size();
  std::erase_if(trails_, [&](const Trail& trail) { return !has_gaps && bytes.contains(trail.bytes); });
  doubt(bytes);
}

void MovedPoison::copied(const Footprint& to, const Footprint& from, bool watched) {
  const ByteRange source = from.range();
  const auto found = std::ranges::find_if(trails_, [&](const Trail& trail) { return trail.bytes.intersects(source); });
  const auto moved =
      found == trails_.end()
          ? std::nullopt
          : std::optional(Trail{to.range(), found->origin, found->certain && watched && found->bytes.contains(source)});
  overwritten(to);
  if (moved) add(*moved);
}

void MovedPoison::doubt(ByteRange bytes) {
  for (Trail& trail : trails_) trail.certain = trail.certain && !trail.bytes.intersects(bytes);
}

}  // namespace plumbline::rules
