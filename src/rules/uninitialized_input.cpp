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

std::string advise(const Call& call, const Suspect& suspect, bool is_own, Diagnosis& d) {
  const Operand& operand = *suspect.operand;
  const Footprint& cells = operand.cells;
  const auto [row, column, batch] = suspect.position;
  const Index written = cells.offset(row, column, operand.indirect ? 0 : batch) * cells.element_bytes;
  const auto span = static_cast<Index>(cells.range().size());
  if (!is_own)
    return "write that allocation before its contents are copied: the upload, or the step that computes it, is missing";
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
  d.fix = advise(inspection.call, suspect, is_own, d);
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
