// not-converged: decodes what cuSOLVER's iterative routines say in iter and info.
#include <cstring>

#include "checker/rules/check.hpp"

namespace plumbline::rules {
namespace {

std::string meaning_of(int iterations) {
  if (iterations == -1) return "working in the lower precision was not thought worthwhile";
  if (iterations == -2) return "an entry overflowed on conversion to the lower precision";
  if (iterations == -3) return "the factorisation failed in the lower precision";
  if (iterations == -5) return "the computation overflowed";
  return "refinement reached its iteration limit, as it does for least squares with a residual that is not zero";
}

}  // namespace

std::optional<Index> indefinite_minor(const Call& call, Index info) {
  const Operand* b = call.operation == contracts::Operation::pencil_eigen ? call.find("B") : nullptr;
  const Index order = info - call.minor_offset;
  return b != nullptr && order > 0 && order <= b->cells.rows ? std::optional(order) : std::nullopt;
}

void check_convergence(Inspection& inspection) {
  const Call& call = inspection.call;
  if (inspection.refused || inspection.status != 0) return;
  if (const Operand* counter = call.find(Role::iterations)) {
    int iterations = 0;
    std::memcpy(&iterations, reinterpret_cast<const void*>(counter->pointer), sizeof iterations);
    if (iterations < 0)
      inspection.report(Rule::not_converged, [&](Diagnosis& d) {
        d.headline = fmt::format("returned {} = {}", counter->name, iterations);
        d.say("That is no bad argument: {}.", meaning_of(iterations));
        d.say("Unless the fallback is disabled, the answer then comes from a solve in full precision.");
        d.fix = "nothing is wrong; to save the wasted iterations, factor and solve directly (geqrf or getrf)";
      });
  }
  const Operand* info = call.failure == contracts::Failure::not_converged ? call.find(Role::info) : nullptr;
  const auto values = info != nullptr ? inspection.snapshot(info->cells, info->element) : std::nullopt;
  for (Index batch = 0; values && batch < info->cells.batches; ++batch)
    if (const double value = values->at(0, 0, batch).real(); value > 0) {
      inspection.report(Rule::not_converged, [&](Diagnosis& d) {
        d.headline = fmt::format("set {} = {}", info->name, value);
        if (const auto order = indefinite_minor(call, static_cast<Index>(value))) {
          d.say("B's leading minor of order {} is not positive definite, so nothing was computed.", *order);
          d.fix = "give B a positive definite matrix; if A is the one that is, exchange the two";
          return;
        }
        d.say("The iteration stopped before it reached its tolerance, so the results are approximate.");
        d.fix = "allow more sweeps or a wider tolerance, and check that the input is finite";
      });
      return;
    }
}

}  // namespace plumbline::rules
