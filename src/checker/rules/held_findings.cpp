// An analysis is never blamed. What is wrong at that step is reported at the call that uses the analysis, where the
// program can no longer be inspected if the analysis brought the GPU down. If no such call comes, the finding stands.
#include "checker/rules/check.hpp"

namespace plumbline::rules {
namespace {

using contracts::Step;

struct Held {
  Rule rule;
  Diagnosis diagnosis;
  state::Provisional at_analysis;
};

class HeldFindings : public Check {
 public:
  void before(Inspection& inspection) override {
    const Call& call = inspection.call;
    const Index plan = call.arguments.value(call.plan);
    std::optional<Held> earlier;
    if (auto node = call.routine().step == Step::analysis ? held_.extract(plan) : decltype(held_)::node_type{})
      earlier = std::move(node.mapped());
    if (call.routine().step != Step::compute && !held_.contains(plan)) {
      inspection.hold = [this, plan, earlier, &inspection](Rule rule, const Explain& explain) mutable {
        // Of several steps that meet one fault, the last speaks for all.
        if (earlier && earlier->rule == rule && inspection.call.kept == contracts::Kept::nothing)
          earlier->at_analysis.withdraw();
        Diagnosis diagnosis;
        explain(diagnosis);
        held_.emplace(plan, Held{rule, diagnosis, inspection.suspect(rule, [&](Diagnosis& d) { d = diagnosis; })});
      };
    }
    const auto held = call.routine().step == Step::compute && !call.plan.empty() ? held_.find(plan) : held_.end();
    if (held == held_.end()) return;
    held->second.at_analysis.withdraw();
    // The call that computes uses all its operands, so their sizes can say more about a fix.
    if (held->second.rule != Rule::invalid_argument || call.violations.empty())
      inspection.report(held->second.rule, [&](Diagnosis& d) { d = held->second.diagnosis; });
    held_.erase(held);
  }

  void on_created(Address handle) override { held_.erase(static_cast<Index>(handle)); }

 private:
  std::map<Index, Held> held_;
};

}  // namespace

std::unique_ptr<Check> held_findings_check(state::Tracker& /*program*/) { return std::make_unique<HeldFindings>(); }

}  // namespace plumbline::rules
