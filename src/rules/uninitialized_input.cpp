// uninitialized-input: a value that the call reads is still the poison that some allocation was filled with.
#include <set>

#include "rules/check.hpp"
#include "rules/sightings.hpp"
#include "rules/wording.hpp"

namespace plumbline::rules {
namespace {

std::string origin_of(const Inspection& inspection, std::uint32_t origin, Diagnosis& d) {
  const auto site = inspection.program.memory.origin(origin);
  return site ? "the allocation at " + d.mention(*site) : "an allocation";
}

/// The scalar that makes the call read its output, as beta does.
std::string_view accumulating_scalar(const Call& call, const Operand& operand) {
  for (const contracts::Term& term : call.formula.terms)
    if (operand.writes() && term.left.operand == operand.name && call.formula.terms.size() > 1) return term.scalar;
  return {};
}

/// The leading dimension at which the operand's columns fill its allocation, if all its cells are then written.
std::optional<Index> wider_stride(const Inspection& inspection, const Operand& operand) {
  Footprint cells = operand.cells;
  const auto allocation = inspection.place(operand, 0).allocation;
  if (!allocation || operand.storage != contracts::Storage::full || cells.row_stride != 1 ||
      inspection.call.batches > 1)
    return std::nullopt;
  const auto bytes = static_cast<Index>(allocation->bytes.size());
  if (bytes % (cells.columns * cells.element_bytes) != 0) return std::nullopt;
  cells.column_stride = bytes / (cells.columns * cells.element_bytes);
  const auto values = inspection.snapshot(cells, operand.element);
  bool clean = values.has_value();
  if (values) state::scan_on_host(operand, values->cells, [&](const state::CellVerdict&) { return clean = false; });
  return clean ? std::optional(cells.column_stride) : std::nullopt;
}

/// Whether what is unwritten is as much as one triangle of a square, and starts where a triangle does.
bool lacks_a_triangle(const Suspect& suspect) {
  const Footprint& cells = suspect.operand->cells;
  return suspect.operand->fill.empty() && cells.rows == cells.columns && cells.rows > 2 &&
         suspect.count == cells.rows * (cells.rows - 1) / 2 && suspect.position.row + suspect.position.column == 1;
}

std::string advise(const Inspection& inspection, const Suspect& suspect, bool is_own, Diagnosis& d) {
  const Call& call = inspection.call;
  const Operand& operand = *suspect.operand;
  const Footprint& cells = operand.cells;
  const auto [row, column, batch] = suspect.position;
  const Index written = cells.offset(row, column, operand.indirect ? 0 : batch) * cells.element_bytes;
  const auto span = static_cast<Index>(cells.range().size());
  if (!is_own)
    return "write that allocation before its contents are copied: the upload, or the step that computes it, is missing";
  if (const auto stride = wider_stride(inspection, operand))
    return fmt::format("pass {}: at that distance every column is written, and the columns fill the allocation",
                       propose(d, call, operand.stride, *stride));
  if (lacks_a_triangle(suspect))
    return fmt::format(
        "only the {} triangle was written, as syrk leaves it: use the routine for symmetric matrices, or fill in the "
        "other triangle first",
        row == 0 ? "lower" : "upper");
  if (written > 0 && std::abs(written - span / cells.element_bytes) < cells.element_bytes)
    return fmt::format("only the first {} bytes were written: the size of the copy or memset lacks its sizeof({})",
                       span / cells.element_bytes, model::traits(operand.element).name);
  if (written > 0 && written * 2 == span)
    return fmt::format("only the first half was written: check the size of the copy, and that the data is {}",
                       model::traits(operand.element).name);
  if (const std::string_view beta = accumulating_scalar(call, operand); !beta.empty()) {
    d.changes.emplace_back(beta, "0");
    return fmt::format("pass {} = 0 to overwrite {}, or set {} first if it is to be added to", beta, operand.name,
                       operand.name);
  }
  if (written > 0 && !operand.fill.empty())
    return fmt::format("write the whole {} triangle, or if the data is in the other one, pass {}",
                       operand.lower ? "lower" : "upper", propose(d, call, operand.fill, operand.lower ? 1 : 0));
  return written > 0 ? fmt::format("write all of {} before the call, and check its sizes and strides against the copy",
                                   operand.name)
                     : fmt::format("copy the data to {}, or set it, before the call", operand.name);
}

void explain(const Inspection& inspection, const Suspect& suspect, Diagnosis& d) {
  const Operand& operand = *suspect.operand;
  d.headline = fmt::format("reads values of {} that were never written", operand.name);
  const std::string first = cell_name(operand, suspect.position);
  d.say("{} is {}. {} what {} was born with.", operand.name, shape_of(inspection.call, operand),
        suspect.count > 1 ? fmt::format("{} of its values, from {} on, still hold", suspect.count, first)
                          : first + " still holds",
        origin_of(inspection, suspect.verdict, d));
  const auto own = inspection.place(operand, operand.indirect ? suspect.position.batch : 0).allocation;
  const auto origin = inspection.program.memory.origin(suspect.verdict);
  const bool is_own = !origin || !own || own->made == *origin;
  if (!is_own) d.say("They were copied from there into {}{}.", operand.name, made_at(d, *own));
  d.fix = advise(inspection, suspect, is_own, d);
}

class UninitializedInput : public Check {
 public:
  [[nodiscard]] bool reads_sightings() const override { return true; }

  void before(Inspection& inspection) override {
    const auto suspect = find_suspect(inspection, true, false);
    if (!suspect) return;
    const bool known = !reported_origins_.insert(suspect->verdict).second;
    inspection.report_contents(
        *suspect->operand, Rule::uninitialized_input, [&](Diagnosis& d) { explain(inspection, *suspect, d); }, known);
  }

 private:
  std::set<std::uint32_t> reported_origins_;
};

}  // namespace

// Pointers are judged before any scan, which would follow them.
void check_pointer_arrays(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands)
    for (Index part = 0; part < operand.parts() && operand.indirect; ++part) {
      const auto word = static_cast<std::uint32_t>(operand.part_pointer(part) >> 32);
      if (!state::is_poison(word)) continue;
      inspection.refuse(Rule::uninitialized_input, [&](Diagnosis& d) {
        d.headline = fmt::format("reads pointers of {} that were never written", operand.name);
        d.say("{} still holds what {} was born with.", name_of(operand, part),
              origin_of(inspection, state::poison_origin(word), d));
        d.fix = fmt::format("copy all {} pointers to the device before the call; each takes sizeof(void*) bytes",
                            operand.parts());
      });
      return;
    }
}

std::unique_ptr<Check> uninitialized_input_check() { return std::make_unique<UninitializedInput>(); }

}  // namespace plumbline::rules
