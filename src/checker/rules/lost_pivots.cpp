// invalid-argument: an LU factor is used without the row exchanges that made it. A program that may have read the
// pivots can apply them itself, and is left alone.
#include <deque>

#include "checker/rules/check.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

using contracts::Operation;

/// Every write of the program's is compared with each factor, so only the latest are remembered.
constexpr std::size_t most_factors = 64;

struct Factorization {
  Footprint factor;
  ByteRange factor_bytes;
  ByteRange pivot_bytes;
  std::vector<Index> pivots;
  Culprit by;
};

/// The position of the first pivot that differs from `given`, or from no exchange if that is empty.
std::optional<std::size_t> first_difference(const std::vector<Index>& pivots, const std::vector<Index>& given) {
  for (std::size_t i = 0; i < pivots.size(); ++i)
    if (pivots[i] != (given.empty() ? static_cast<Index>(i) + 1 : given[i])) return i;
  return std::nullopt;
}

std::vector<Index> pivots_of(const Snapshot& values, Index batch) {
  std::vector<Index> pivots(values.cells.rows);
  for (Index i = 0; i < values.cells.rows; ++i) pivots[i] = static_cast<Index>(values.at(i, 0, batch).real());
  return pivots;
}

bool takes_factor(const Call& call) {
  return call.operation == Operation::lu_solve || call.operation == Operation::lu_invert;
}

void explain_pivots(const Factorization& made, const Operand& pivots, const std::vector<Index>& given, std::size_t at,
                    Diagnosis& d) {
  const std::string& routine = made.by.routine->name;
  d.headline = fmt::format("is not given the pivots that {} chose", routine);
  d.say(
      "That call ({}) chose row {} as pivot {}, counting from 1, and the factors hold only for its order of the rows.",
      d.mention(made.by.site), made.pivots[at], at + 1);
  if (given.empty()) {
    d.say("{} is null, which says that no rows were exchanged.", pivots.name);
  } else {
    d.say("{}[{}] is {}.", pivots.name, at, given[at]);
  }
  d.fix = fmt::format("pass the pivots that {} wrote as {}, and give each factorisation an array of its own", routine,
                      pivots.name);
}

class LostPivots : public Check {
 public:
  void before(Inspection& inspection) override {
    const Call& call = inspection.call;
    if (factors_.empty() || inspection.stream.capturing) return;
    if (takes_factor(call)) compare(inspection);
    for (const Operand& operand : call.operands)
      for (Index part = 0; part < operand.parts() && operand.reads() && operand.role != Role::pivots; ++part)
        forget(&Factorization::pivot_bytes, operand.part(part).range());
  }

  void after(Inspection& inspection) override {
    for (const Operand& operand : inspection.call.operands)
      for (Index part = 0; part < operand.parts() && operand.writes() && !factors_.empty(); ++part)
        forget(&Factorization::factor_bytes, operand.part(part).range());
    if (inspection.call.operation == Operation::lu && inspection.status == 0 && !inspection.faulty)
      remember(inspection);
  }

  void on_traffic(const state::Traffic& traffic) override {
    forget(&Factorization::pivot_bytes, traffic.from.range());
    forget(&Factorization::factor_bytes, traffic.to.range());
  }

  void on_opaque_work() override { factors_.clear(); }

 private:
  void forget(ByteRange Factorization::* which, ByteRange touched) {
    std::erase_if(factors_, [&](const Factorization& made) { return (made.*which).intersects(touched); });
  }

  void remember(Inspection& inspection) {
    const Call& call = inspection.call;
    const Operand& a = *call.find("A");
    const Operand* pivots = call.find(Role::pivots);
    if (pivots == nullptr || a.parts() == 0 || !is_watched(inspection, *pivots)) return;
    const auto values = inspection.snapshot(pivots->cells, pivots->element);
    std::size_t added = 0;
    for (Index batch = 0; values && batch < call.batches && added < most_factors; ++batch) {
      std::vector<Index> chosen = pivots_of(*values, batch);
      if ((batch > 0 && !first_difference(chosen, {})) || !is_watched(inspection, a, batch)) continue;
      if (factors_.size() == most_factors) factors_.pop_front();
      factors_.push_back({a.member(batch), a.member(batch).range(), pivots->member(batch).range(), std::move(chosen),
                          inspection.culprit()});
      ++added;
    }
  }

  void compare(Inspection& inspection) const {
    const Call& call = inspection.call;
    const Operand& a = *call.find("A");
    const Operand& pivots = *std::ranges::find(call.operands, Role::pivots, &Operand::role);
    const auto values = pivots.used() ? inspection.snapshot(pivots.cells, pivots.element) : std::nullopt;
    for (Index batch = 0; batch < a.parts() && (values || !pivots.used()); ++batch) {
      const auto made = std::ranges::find(factors_, a.member(batch), &Factorization::factor);
      if (made == factors_.end()) continue;
      const std::vector<Index> given = values ? pivots_of(*values, batch) : std::vector<Index>{};
      if (const auto at = first_difference(made->pivots, given)) {
        inspection.report(Rule::invalid_argument, [&](Diagnosis& d) { explain_pivots(*made, pivots, given, *at, d); });
        return;
      }
    }
  }

  std::deque<Factorization> factors_;
};

}  // namespace

std::unique_ptr<Check> lost_pivots_check(state::Tracker& /*program*/) { return std::make_unique<LostPivots>(); }

}  // namespace plumbline::rules
