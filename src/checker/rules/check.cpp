#include "checker/rules/check.hpp"

namespace plumbline::rules {
namespace {

using Hook = void (*)(Inspection&);

class Stateless : public Check {
 public:
  Stateless(Hook run_before, Hook run_after) : before_(run_before), after_(run_after) {}

  void before(Inspection& inspection) override {
    if (before_ != nullptr) before_(inspection);
  }
  void after(Inspection& inspection) override {
    if (after_ != nullptr) after_(inspection);
  }

 private:
  Hook before_;
  Hook after_;
};

/// What a scan of the inputs would have sighted.
std::vector<state::Sighting> kept_poison(const Inspection& inspection) {
  std::vector<state::Sighting> sightings;
  for (std::size_t index = 0; index < inspection.call.operands.size(); ++index) {
    const Operand& operand = inspection.call.operands[index];
    const bool is_scanned = state::is_scanned(inspection.call, operand, state::Phase::inputs) && !operand.indirect;
    const auto values = is_scanned ? inspection.snapshot(operand.cells, operand.element) : std::nullopt;
    if (!values) continue;
    state::scan_on_host(operand, values->cells, [&](const state::CellVerdict& cell) {
      const auto [row, column, batch] = cell.position;
      const state::Sighting sighting{index, false, operand.cells.at(row, column, batch), cell.verdict};
      if (sighting.is_poison()) sightings.push_back(sighting);
      return !sighting.is_poison();
    });
  }
  return sightings;
}

}  // namespace

std::unique_ptr<Check> stateless(Hook before, Hook after) { return std::make_unique<Stateless>(before, after); }

bool is_watched(const Inspection& inspection, const Operand& operand, Index part) {
  const auto allocation = inspection.place(operand, part).allocation;
  return inspection.program.device.is_tracked() && allocation && !allocation->host_can_read();
}

std::vector<std::unique_ptr<Check>> all_checks(state::Tracker& program) {
  std::vector<std::unique_ptr<Check>> checks;
  const auto add = [&](std::unique_ptr<Check> check) {
    program.listen(*check);
    checks.push_back(std::move(check));
  };
#define BEFORE(function) add(stateless(function));
#define AFTER(function) add(stateless(nullptr, function));
#define KEEPING(make) add(make(program));
#include "checker/protocol/rules.def"
  return checks;
}

void check_kept_contents(Inspection& inspection, bool with_triangles) {
  check_band_layout(inspection);
  if (with_triangles) wrong_triangle_check(inspection.program)->before(inspection);
  // Unwritten input would look like a fault in the structure. The caller's rules for sightings judge it.
  inspection.add_sightings(kept_poison(inspection));
  if (!inspection.sightings().empty()) return;
  for (const Hook hook : {check_sparse_structure, check_pivots, check_array_types, check_singularity})
    if (!inspection.refused) hook(inspection);
}

}  // namespace plumbline::rules
