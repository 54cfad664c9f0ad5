// ignored-failure: a call uses a factor whose info is positive, and the program never looks at that info.
#include <list>

#include "checker/rules/check.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

using contracts::Failure;

/// Every later call is compared with each, so the oldest are forgotten.
constexpr std::size_t most_failures = 256;

struct FailedFactor {
  Culprit by;
  Failure failure;
  Index value;
  std::optional<Index> problem;
  std::optional<Index> minor_of_b;
  std::vector<Footprint> results;
  std::string_view info_name;
  ByteRange info;  ///< Empty once it has been overwritten or freed.
  bool excused;    ///< The program may have read that info: it is not blamed, nor warned about the factor.
  std::optional<state::Provisional> use{};
};

/// What the info means, and what would help.
std::pair<std::string, std::string_view> cause_of(const FailedFactor& failed) {
  if (failed.failure == Failure::zero_pivot)
    return {fmt::format("pivot {} is exactly zero", failed.value), "the matrix is singular, or needs pivoting"};
  if (failed.minor_of_b)
    return {fmt::format("B's leading minor of order {} is not positive definite", *failed.minor_of_b),
            "B must be positive definite"};
  return {fmt::format("the leading minor of order {} is not positive definite", failed.value),
          "an indefinite matrix needs getrf and getrs"};
}

void explain_failure(const FailedFactor& failed, const Operand& operand, Diagnosis& d) {
  const std::string& routine = failed.by.routine->name;
  const auto [meaning, advice] = cause_of(failed);
  d.headline = fmt::format("uses {} from a call to {} that failed", operand.name, routine);
  d.say("{} ({}) returned success, but set {} = {}{}: {}.", routine, d.mention(failed.by.site), failed.info_name,
        failed.value, failed.problem ? fmt::format(" for problem {}", *failed.problem) : "", meaning);
  d.say("The program never reads that value.");
  d.fix = fmt::format("copy {} to the host after {} and use the result only if it is 0; {}", failed.info_name, routine,
                      advice);
}

/// The host may read what such a call says at any time, so it is never blamed for ignoring that.
bool has_broken_down(const Inspection& inspection) {
  const Operand* verdict = inspection.call.find(Role::breakdown);
  return verdict != nullptr && !inspection.refused && inspection.status == 0 &&
         model::load(verdict->element, reinterpret_cast<const void*>(verdict->pointer)).real() >= 0;
}

std::optional<Index> first_failure(const Inspection& inspection, const Operand* info) {
  const Failure failure = inspection.call.failure;
  if (info == nullptr || inspection.refused || failure == Failure::none) return {};
  const auto values = inspection.status == 0 ? inspection.snapshot(info->cells, info->element) : std::nullopt;
  for (Index batch = 0; values && batch < info->cells.batches; ++batch) {
    const auto value = static_cast<Index>(values->at(0, 0, batch).real());
    // An iteration that stops early still leaves results of some use.
    if (failure == Failure::not_converged ? indefinite_minor(inspection.call, value).has_value() : value > 0)
      return batch;
  }
  return std::nullopt;
}

class IgnoredFailure : public Check {
 public:
  explicit IgnoredFailure(state::Tracker& program) : taint_(program.taint) {}

  [[nodiscard]] bool needs_contents(const Call& call) const override { return call.failure != Failure::none; }

  void before(Inspection& inspection) override {
    if (inspection.stream.capturing || failures_.empty()) return;
    const bool is_copy = inspection.call.operation == contracts::Operation::transfer;
    bool blamed = inspection.faulty;
    for (const Operand& operand : inspection.call.operands)
      for (Index part = 0; part < operand.parts() && operand.reads(); ++part) {
        const Footprint cells = operand.part(part);
        on_read(cells.range());
        for (FailedFactor& failed : failures_) {
          const auto is_used = [&](const Footprint& result) { return model::overlap(result, cells); };
          if (is_copy || std::ranges::none_of(failed.results, is_used)) continue;
          inspection.spoiled = true;
          if (!failed.excused && !failed.use && !std::exchange(blamed, true))
            failed.use =
                inspection.suspect(Rule::ignored_failure, [&](Diagnosis& d) { explain_failure(failed, operand, d); });
        }
      }
    settle();
  }

  void after(Inspection& inspection) override {
    const Call& call = inspection.call;
    const Operand* info = call.find(Role::info);
    const std::optional<Index> problem = first_failure(inspection, info);
    for (const Operand& operand : call.operands)
      for (Index part = 0; part < operand.parts() && operand.writes() && !failures_.empty(); ++part) {
        if (&operand == info && problem && inspection.spoiled) continue;
        on_write(operand.part(part).range());
      }
    if (problem && inspection.spoiled) {
      // This call reports the same failure again, so reading its info will do as well.
      also_told_ = info->cells.range();
    } else if (problem) {
      remember(inspection, *info, *problem);
    }
    inspection.failed = problem.has_value() || has_broken_down(inspection);
    settle();
  }

  void on_traffic(const state::Traffic& traffic) override {
    on_read(traffic.from.range());
    on_write(traffic.to.range());
    settle();
  }

  void on_opaque_work() override {
    for (FailedFactor& failed : failures_)
      if (!failed.info.empty()) excuse(failed);
  }

 private:
  void remember(Inspection& inspection, const Operand& info, Index problem) {
    const Call& call = inspection.call;
    const auto copy = inspection.snapshot(info.member(problem), info.element);
    if (!copy || inspection.faulty || inspection.has_tainted_input()) return;
    const auto value = static_cast<Index>(copy->at(0).real());
    const std::optional<Index> minor_of_b = indefinite_minor(call, value);
    // A factorisation's factor comes first. A pencil has values and vectors.
    std::vector<Footprint> results;
    for (const Operand& operand : call.operands)
      if (operand.role == Role::data && operand.writes() && !operand.destroyed && (results.empty() || minor_of_b))
        results.push_back(operand.member(problem));
    if (results.empty()) return;
    if (failures_.size() == most_failures) failures_.pop_front();
    failures_.push_back({inspection.culprit_with_stack(), call.failure, value,
                         call.batches > 1 ? std::optional(problem) : std::nullopt, minor_of_b, std::move(results),
                         info.name, info.member(problem).range(), !is_watched(inspection, info)});
  }

  /// A program that has seen the failure before it uses the factor is on its own, and other rules may warn it.
  void on_read(ByteRange bytes) {
    std::erase_if(failures_, [&](const FailedFactor& failed) {
      return !failed.use && !failed.excused && failed.info.intersects(bytes);
    });
    for (FailedFactor& failed : failures_)
      if (failed.info.intersects(bytes) || (failed.use && also_told_.intersects(bytes))) excuse(failed);
  }

  void on_write(ByteRange bytes) {
    if (also_told_.intersects(bytes)) also_told_ = {};
    const auto is_replaced = [&](const Footprint& result) { return bytes.intersects(result.range()); };
    for (FailedFactor& failed : failures_) {
      if (failed.info.intersects(bytes)) failed.info = {};
      if (!failed.use) std::erase_if(failed.results, is_replaced);
    }
    std::erase_if(failures_, [](const FailedFactor& failed) { return failed.results.empty(); });
  }

  static void excuse(FailedFactor& failed) {
    if (failed.use) failed.use->withdraw();
    failed.use.reset();
    failed.excused = true;
  }

  /// A use stands once its info can no longer be read. What other rules then find in the results follows from it.
  void settle() {
    std::erase_if(failures_, [&](const FailedFactor& failed) {
      if (!failed.use || !failed.info.empty()) return false;
      failed.use->confirm();
      for (const Footprint& result : failed.results) taint_.add(result.range());
      return true;
    });
  }

  state::Taint& taint_;
  std::list<FailedFactor> failures_;
  ByteRange also_told_;
};

}  // namespace

bool has_failed(const Inspection& inspection) {
  return first_failure(inspection, inspection.call.find(Role::info)).has_value() || has_broken_down(inspection);
}

std::unique_ptr<Check> ignored_failure_check(state::Tracker& program) {
  return std::make_unique<IgnoredFailure>(program);
}

}  // namespace plumbline::rules
