#include "checker/rules/wide_indices.hpp"

#include <set>

#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

constexpr Index narrow_bytes = 4;
constexpr Index wide_bytes = 8;
/// Fewer could have zeros in every second place by chance.
constexpr Index least_indices = 8;

std::optional<Snapshot> widen(const Inspection& inspection, std::string_view name, model::IndexArray& array) {
  Footprint cells = inspection.call.find(name)->member(0);
  cells.element_bytes = wide_bytes;
  const bool may_be_wide = array.width == narrow_bytes && cells.address % wide_bytes == 0;
  const auto copy = may_be_wide ? inspection.snapshot(cells, Element::i64) : std::nullopt;
  if (copy) array = {copy->data(), wide_bytes};
  return copy;
}

bool repeats_an_entry(const SparseView& view) {
  std::set<std::pair<Index, Index>> seen;
  bool repeats = false;
  view.for_each_entry([&](Index row, Index column, Index) { repeats = repeats || !seen.emplace(row, column).second; });
  return repeats;
}

}  // namespace

std::optional<SparseView> valid_with_wide_indices(const Inspection& inspection, const SparseView& view) {
  SparseView wide = view;
  if (view.minor) {
    wide.minor = widen(inspection, view.matrix.minor, wide.structure.minor);
    if (!wide.minor) return std::nullopt;
    if (view.matrix.has_offsets() && !wide.fault()) return wide;
  }
  const auto major = widen(inspection, view.matrix.major, wide.structure.major);
  if (!major) return std::nullopt;
  wide.major = *major;
  return wide.fault() ? std::nullopt : std::optional(wide);
}

void explain_width(const Call& call, const SparseView& wide, Diagnosis& d) {
  d.headline = "reads the indices as ints, but they are 64-bit integers";
  d.say("As 64-bit integers they fit their allocations and are valid.");
  d.fix = "convert the indices to int";
  if (wide.structure.major.width == narrow_bytes) return;  // No type would suit both them and the offsets.
  for (const contracts::Argument& argument : call.arguments.list)
    if (argument.kind == contracts::Kind::index_type) propose(d, call, argument.name, contracts::indices_of_64_bits);
  if (!d.changes.empty()) d.fix = fmt::format("create {} with CUSPARSE_INDEX_64I", wide.matrix.name);
}

void check_zeros_between_indices(Inspection& inspection, const SparseView& view) {
  if (!view.minor && view.matrix.has_offsets()) return;
  const Operand& indices = *inspection.call.find(view.minor ? view.matrix.minor : view.matrix.major);
  const model::IndexArray& narrow = view.minor ? view.structure.minor : view.structure.major;
  const Index count = view.structure.entries;
  if (narrow.width != narrow_bytes || count < least_indices || narrow[1] != 0) return;
  const auto allocation = inspection.place(indices, 0).allocation;
  if (!allocation || allocation->array() != ByteRange{indices.pointer, indices.pointer + count * wide_bytes}) return;
  // Zeros that pad the rows, or that fill spare room, would repeat in the wide reading as well.
  const auto wide = valid_with_wide_indices(inspection, view);
  if (!wide || !repeats_an_entry(view) || repeats_an_entry(*wide)) return;
  inspection.report_contents(indices, Rule::type_mismatch, [&](Diagnosis& d) {
    d.say("Every second int of {} is 0, so that entries repeat.", indices.name);
    explain_width(inspection.call, *wide, d);
  });
}

}  // namespace plumbline::rules
