#include "checker/devices/cpu/emulated_call.hpp"

#include "checker/devices/cpu/backlog.hpp"
#include "checker/devices/cpu/replacements.hpp"
#include "checker/reference/reference.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::devices::cpu {
namespace {

using contracts::Call;

int answer_query(const Call& call) {
  for (const contracts::Operand& operand : call.operands) {
    const contracts::Argument* answer = call.arguments.find(operand.name, ".needed");
    if (answer == nullptr) continue;
    if (answer->value == 0) return call.routine().library->statuses.invalid_value;
    model::store(answer->element, reinterpret_cast<void*>(answer->value), static_cast<double>(operand.limit));
  }
  return 0;
}

int verdict(const rules::Inspection& inspection) {
  const contracts::Statuses& statuses = inspection.call.routine().library->statuses;
  const bool must_wait = inspection.call.blocking && !inspection.call.can_be_captured;
  if (!inspection.refused) return inspection.stream.capturing && must_wait ? statuses.execution_failed : 0;
  if (inspection.call.violations.empty()) return statuses.execution_failed;
  const int own = inspection.call.violations.front().status;
  return own != 0 ? own : statuses.invalid_value;
}

int execute(const Call& call) {
  const bridge::Hooks& hooks = bridge::hooks_of(call.routine().library);
  hooks.execute != nullptr ? hooks.execute(call) : reference::compute(call);
  return hooks.status != nullptr ? hooks.status(call) : 0;
}

int run_if_safe(const rules::Inspection& inspection) {
  const int status = verdict(inspection);
  const bool runs = status == 0 && !inspection.stream.capturing && inspection.call.violations.empty();
  return runs ? execute(inspection.call) : status;
}

/// A graph keeps the values of host scalars, and reads those on the device at each launch.
Arguments frozen(const Call& call) {
  Arguments arguments = call.arguments;
  for (contracts::Argument& argument : arguments.list)
    if (argument.number) argument.kind = contracts::Kind::number;
  return arguments;
}

bool is_on_host(const contracts::Operand& operand) {
  return operand.used() && operand.space != contracts::Space::device && cpu_device().is_pageable(operand.pointer) &&
         !LockedTracker()->locate(operand.pointer, true).allocation;
}

/// The vendor says at once, through the host's memory, that the arguments are legal.
bool is_verdict_on_arguments(const contracts::Operand& operand) {
  if (operand.role != contracts::Role::info || operand.space != contracts::Space::host) return false;
  const auto allocation = LockedTracker()->locate(operand.pointer, true).allocation;
  return allocation ? allocation->host_can_read() : state::is_readable(operand.pointer);
}

/// Work that checks and runs the call when its turn comes. The program is free to reuse its host arrays before that,
/// unless they are what a graph is to copy at each launch.
Work for_later(Checker& checker, const Call& call, bool capturing) {
  Arguments arguments = frozen(call);
  const auto arrays = std::make_shared<std::list<std::vector<char>>>();
  for (const contracts::Operand& operand : call.operands) {
    if (capturing && call.operation == contracts::Operation::transfer) break;
    contracts::Argument* argument = arguments.find(operand.name);
    if (argument == nullptr || argument->kind != contracts::Kind::pointer) continue;
    if (is_verdict_on_arguments(operand)) {
      *reinterpret_cast<int*>(operand.pointer) = 0;
    } else if (!operand.reads() || !is_on_host(operand)) {
      continue;
    }
    const auto* first = reinterpret_cast<const char*>(operand.pointer);
    const auto* end = reinterpret_cast<const char*>(operand.cells.range().end);
    argument->value = reinterpret_cast<Index>(arrays->emplace_back(first, end).data());
  }
  return [&checker, arguments, arrays, site = state::current_stack()](const state::Stream& running_in) {
    const Inside inside;
    const LockedTracker locked;  // Of two calls that really run at once, neither would see the other.
    checker.check(arguments, running_in, site, run_if_safe);
  };
}

/// Queues the call behind a host function that has not ended. False if it is to be made now, its turn having come.
bool put_off(Checker& checker, const Arguments& arguments, const state::Stream& stream) {
  Scheduler& scheduler = cpu_device().scheduler;
  const std::vector<Ticket> ahead = scheduler.ahead_of(stream);
  if (ahead.empty() || stream.capturing) return false;
  const Call call = checker.preview(arguments);
  if (!call.violations.empty()) return false;  // It does nothing, and the program needs its status.
  const auto downloads = [](const contracts::Operand& operand) { return operand.writes() && is_on_host(operand); };
  const bool is_transfer = call.operation == contracts::Operation::transfer;
  if (call.blocking || (is_transfer && std::ranges::any_of(call.operands, downloads))) {
    wait_for(ahead);
    return false;
  }
  std::atomic<std::uint64_t>& held = state::held_counter(call.routine().name);
  const int counted = call.routine().step == contracts::Step::compute ? 1 : 0;
  held += counted;
  const Ticket end =
      scheduler.run(stream, [&held, counted, work = for_later(checker, call, false)](const state::Stream& running_in) {
        held -= counted;
        work(running_in);
      });
  Backlogs::change(arguments.list.front().address(),
                   [&](Backlog& backlog) { backlog.last_in_stream[stream.key] = end; });
  return true;
}

}  // namespace

int emulate_call(Checker& checker, Arguments arguments, const state::Stream& stream, state::Site site) {
  if (arguments.routine->step == contracts::Step::size_query)
    return answer_query(contracts::describe(std::move(arguments)));
  if (put_off(checker, arguments, stream)) return 0;
  return checker.check(std::move(arguments), stream, site, [&](const rules::Inspection& inspection) {
    const int status = run_if_safe(inspection);
    if (status != 0 || !stream.capturing) return status;
    Backlogs::change(inspection.call.arguments.list.front().address(),
                     [](Backlog& backlog) { backlog.is_in_graph = true; });
    cpu_device().submit(stream.handle, for_later(checker, inspection.call, true));
    return 0;
  });
}

}  // namespace plumbline::devices::cpu
