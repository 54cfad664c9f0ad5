// uninitialized-input: a value that the call reads is still the poison that some allocation was filled with.
#include <limits>
#include <set>

#include "checker/rules/check.hpp"
#include "checker/rules/moved_poison.hpp"
#include "checker/rules/wording.hpp"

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
  if (auto advice = needless_read(call, operand, suspect.position, d)) return *advice;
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

void explain_poison(const Inspection& inspection, const Suspect& suspect, Diagnosis& d) {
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

/// Whether a scan has seen some in an output, or none has looked.
bool may_hold_plain_nans(Inspection& inspection, const Operand& output) {
  if (!output.writes() || !output.used() || output.role != Role::data) return false;
  return (!inspection.thorough && !inspection.late) ||
         std::ranges::any_of(inspection.sightings(), [&](const state::Sighting& seen) {
           return seen.is_output && !seen.is_poison() && &inspection.call.operands[seen.operand] == &output;
         });
}

class UninitializedInput : public Check {
 public:
  explicit UninitializedInput(state::Tracker& program) : memory_(program.memory) {}

  [[nodiscard]] bool reads_sightings() const override { return true; }

  void before(Inspection& inspection) override {
    if (inspection.spoiled) return;  // A call that fails may leave its results unwritten.
    bool has_other_nans = false;
    for (const state::Sighting& sighting : inspection.sightings()) {
      if (sighting.is_output) continue;
      const auto found = unwritten(inspection, sighting);
      has_other_nans = has_other_nans || (!found && !sighting.is_poison());
      if (!found) continue;
      const Gap gap = judge_gap(inspection, found->suspect);
      if (gap != Gap::padding) {
        report(inspection, found->suspect, found->certain && gap == Gap::data);
        return;
      }
      inspection.passes_on_unwritten = true;
    }
    if (has_other_nans) inspection.passes_on_unwritten = false;
  }

  void after(Inspection& inspection) override {
    const Call& call = inspection.call;
    if (inspection.status != 0) return;
    if (call.operation == contracts::Operation::transfer) {
      const Footprint& to = call.operands.back().cells;
      trails_.copied(to, call.operands.front().cells, is_on_device(to));
      return;
    }
    const auto carried = inspection.passes_on_unwritten ? carried_poison(inspection) : std::nullopt;
    // Unless the stream was waited for, scans of earlier calls may yet need the trails.
    for (const Operand& operand : call.operands)
      for (Index part = 0; part < operand.parts() && operand.writes() && !inspection.late; ++part)
        inspection.thorough ? trails_.overwritten(operand.part(part)) : trails_.doubt(operand.part(part).range());
    for (const Operand& output : call.operands)
      if (carried && may_hold_plain_nans(inspection, output))
        trails_.add({output.cells.range(), carried->origin, carried->certain && is_watched(inspection, output)});
    check_skipped_product(inspection);
  }

  void on_traffic(const state::Traffic& traffic) override {
    trails_.copied(traffic.to, traffic.from, is_on_device(traffic.to));
  }

  void on_new_test() override { reported_origins_.clear(); }

  void on_opaque_work() override { trails_.doubt({0, std::numeric_limits<Address>::max()}); }

 private:
  struct Unwritten {
    Suspect suspect;
    bool certain;
  };

  [[nodiscard]] bool is_on_device(const Footprint& cells) const {
    const state::Allocation* allocation = memory_.find(cells.address);
    return allocation != nullptr && !allocation->host_can_read();
  }

  /// What the sighting shows, if that is poison or a NaN that stands for it.
  [[nodiscard]] std::optional<Unwritten> unwritten(const Inspection& inspection,
                                                   const state::Sighting& sighting) const {
    const MovedPoison::Trail* trail = sighting.is_poison() ? nullptr : trails_.find(sighting.address);
    auto suspect = sighting.is_poison() || trail != nullptr ? look_closer(inspection, sighting) : std::nullopt;
    if (!suspect || std::isinf(suspect->value.real()) || std::isinf(suspect->value.imag())) return std::nullopt;
    if (trail != nullptr) suspect->verdict = trail->origin;
    return Unwritten{*suspect, trail == nullptr || trail->certain};
  }

  [[nodiscard]] std::optional<MovedPoison::Trail> carried_poison(Inspection& inspection) const {
    for (const state::Sighting& sighting : inspection.sightings()) {
      if (sighting.is_output) continue;
      if (sighting.is_poison()) return MovedPoison::Trail{{}, sighting.verdict, inspection.thorough};
      if (const MovedPoison::Trail* trail = trails_.find(sighting.address)) return *trail;
    }
    return std::nullopt;
  }

  void report(Inspection& inspection, const Suspect& suspect, bool certain) {
    const bool known = !reported_origins_.insert(suspect.verdict).second;
    const auto explain_this = [&](Diagnosis& d) {
      explain_poison(inspection, suspect, d);
      if (!certain) d.severity = protocol::Severity::warning;
    };
    inspection.report_contents(*suspect.operand, Rule::uninitialized_input, explain_this, known);
  }

  /// Where alpha = 0 skips the product at most sizes only, the result shows whether it did.
  void check_skipped_product(Inspection& inspection) {
    const Call& call = inspection.call;
    if (inspection.faulty || inspection.passes_on_unwritten || call.scalar("alpha") != Number{0}) return;
    const auto suspect = find_suspect(inspection, true, true);
    if (!suspect || !reported_origins_.insert(suspect->verdict).second) return;
    inspection.report_contents(*suspect->operand, Rule::uninitialized_input, [&](Diagnosis& d) {
      d.headline = fmt::format("leaves values in {} that were never written", suspect->operand->name);
      d.say("{} holds what {} was born with.", cell_name(*suspect->operand, suspect->position),
            origin_of(inspection, suspect->verdict, d));
      d.say("alpha is 0, but at this size the routine multiplies all the same, and 0 times NaN is NaN.");
      d.fix = "write the inputs before the call, or leave it out when alpha is 0";
    });
  }

  state::Memory& memory_;
  std::set<std::uint32_t> reported_origins_;
  MovedPoison trails_;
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

std::unique_ptr<Check> uninitialized_input_check(state::Tracker& program) {
  return std::make_unique<UninitializedInput>(program);
}

}  // namespace plumbline::rules
