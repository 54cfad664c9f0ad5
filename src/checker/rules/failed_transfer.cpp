// A cudaMemcpy or cudaMemset that the runtime refused. Few programs test that status, and the data is then not where
// they take it to be. The rule is the one that a checked call with the same fault would get.
#include "checker/rules/check.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

using state::FailedTransfer;

struct Cause {
  Rule rule;
  Diagnosis diagnosis;
};

void explain_overrun(const Footprint& cells, const state::Allocation& allocation, std::string_view name, Diagnosis& d) {
  const Address needed = cells.range().end - allocation.bytes.begin;
  d.headline = "would go past the end of its " + std::string(name);
  d.say("The {} spans {} bytes; the allocation holds {}{}.", name, cells.range().size(), allocation.bytes.size(),
        made_at(d, allocation));
  if (cells.address != allocation.bytes.begin)
    d.say("It starts {} bytes into that.", cells.address - allocation.bytes.begin);
  d.fix = fmt::format("allocate at least {} bytes, or correct the size; both count bytes, not elements", needed);
}

class FailedTransferCheck : public Check {
 public:
  explicit FailedTransferCheck(state::Tracker& program) : program_(program) {}

  void on_failed_transfer(const FailedTransfer& transfer) override {
    // To fetch the result of a faulty call with the same faulty size or pointer is no second fault.
    const bool follows = program_.taint.touches(within_allocation(transfer.from));
    program_.taint.add(within_allocation(transfer.to));
    if (follows) return;
    std::optional<Cause> cause = find_cause(transfer.to, state::writes_device(transfer.kind), "destination");
    if (!cause) cause = find_cause(transfer.from, state::reads_device(transfer.kind), "source");
    if (!cause) cause = unexplained();
    cause->diagnosis.say("It returned {} and did nothing.", state::name_of_refusal(transfer.status));
    Inspection::report_earlier({&routine_named(transfer.routine), state::current_stack(), state::now()}, cause->rule,
                               [&](Diagnosis& d) { d = cause->diagnosis; });
  }

 private:
  [[nodiscard]] ByteRange within_allocation(const Footprint& cells) const {
    ByteRange range = cells.range();
    if (const state::Allocation* allocation = program_.memory.find(range.begin))
      range.end = std::min(range.end, allocation->bytes.end);
    return range;
  }

  [[nodiscard]] std::optional<Cause> find_cause(const Footprint& cells, bool on_device, std::string_view name) const {
    if (cells.empty()) return std::nullopt;
    const state::Place place = program_.locate(cells.address);
    const state::Allocation allocation = place.allocation.value_or(state::Allocation{});
    Diagnosis d;
    switch (state::flaw_of(cells, place.allocation, place.pageable && !on_device)) {
      case state::Flaw::none:
        break;
      case state::Flaw::null:
        d.headline = fmt::format("is given a null pointer as its {}", name);
        d.fix = fmt::format("allocate the {} before the call, and check that the allocation succeeded", name);
        return Cause{Rule::invalid_argument, d};
      case state::Flaw::short_pitch:
        d.headline = fmt::format("is given a {} pitch that is less than the width", name);
        d.say("The pitch is {} bytes, and the width {}.", cells.column_stride, cells.rows);
        d.fix = "give the pitch and the width in bytes, and the height in rows";
        return Cause{Rule::invalid_argument, d};
      case state::Flaw::freed:
        d.headline = fmt::format("is given a {} that was freed", name);
        d.say("It points into an allocation of {} bytes{}.", allocation.bytes.size(), made_at(d, allocation));
        explain_release(allocation, "the " + std::string(name), d);
        return Cause{Rule::use_after_free, d};
      case state::Flaw::overrun:
        explain_overrun(cells, allocation, name, d);
        return Cause{Rule::out_of_bounds, d};
      case state::Flaw::not_allocated:
        d.headline = place.pageable ? fmt::format("needs its {} on the device, but it is in host memory", name)
                                    : fmt::format("is given a {} that is in no allocation", name);
        d.say("The {} is {:#x}.", name, cells.address);
        d.fix = place.pageable ? "pass the destination first and the direction that fits them; pass the device pointer "
                                 "itself, not its address"
                               : fmt::format("set the {} from cudaMalloc before the call, and check its offset", name);
        return Cause{Rule::wrong_memory_space, d};
    }
    return std::nullopt;
  }

  /// The program may be trying whether this device can do it.
  static Cause unexplained() {
    Diagnosis d;
    d.headline = "failed";
    d.severity = protocol::Severity::warning;
    d.fix = "compare its arguments with its manual page, and test the status that it returns";
    return {Rule::invalid_argument, d};
  }

  /// Of a routine, a finding takes only the name.
  const contracts::Routine& routine_named(std::string_view name) {
    contracts::Routine& routine = routines_[std::string(name)];
    if (routine.name.empty()) routine.name = name;
    return routine;
  }

  state::Tracker& program_;
  std::map<std::string, contracts::Routine> routines_;
};

}  // namespace

std::unique_ptr<Check> failed_transfer_check(state::Tracker& program) {
  return std::make_unique<FailedTransferCheck>(program);
}

}  // namespace plumbline::rules
