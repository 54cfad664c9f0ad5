#include "layer/emulated_call.hpp"

#include "emulation/cpu_device.hpp"

namespace plumbline::layer {
namespace {

using contracts::Call;
using contracts::Library;

int invalid_value(Library library) { return library == Library::cublas ? 7 : 3; }
int execution_failed(Library library) { return library == Library::cublas ? 13 : 6; }

int answer_query(const Call& call) {
  for (const contracts::Operand& operand : call.operands) {
    const contracts::Argument* answer = call.arguments.find(operand.name, ".needed");
    if (answer == nullptr) continue;
    if (answer->value == 0) return invalid_value(call.routine().library);
    model::store(answer->element, reinterpret_cast<void*>(answer->value), static_cast<double>(operand.limit));
  }
  return 0;
}

int verdict(const rules::Inspection& inspection) {
  const Library library = inspection.call.routine().library;
  if (!inspection.refused)
    return inspection.stream.capturing && inspection.call.blocking ? execution_failed(library) : 0;
  return inspection.call.violations.empty() ? execution_failed(library) : invalid_value(library);
}

int run(const rules::Inspection& inspection) {
  const int status = verdict(inspection);
  if (status == 0 && !inspection.stream.capturing && inspection.call.violations.empty())
    emulation::execute(inspection.call);
  return status;
}

/// A graph keeps the values of host scalars, and reads those on the device at each launch.
Arguments frozen(const Call& call) {
  Arguments arguments = call.arguments;
  for (contracts::Argument& argument : arguments.list)
    if (argument.number) argument.kind = contracts::Kind::number;
  return arguments;
}

}  // namespace

int emulate_call(Checker& checker, Arguments arguments, const state::Stream& stream, state::Site site) {
  if (arguments.routine->step == contracts::Step::size_query)
    return answer_query(contracts::describe(std::move(arguments)));
  return checker.check(std::move(arguments), stream, site, [&](const rules::Inspection& inspection) {
    if (inspection.call.operation == contracts::Operation::vendor_only)
      throw contracts::Unsupported("an epilogue or 8-bit floats");

    const int status = run(inspection);
    if (status != 0 || !stream.capturing) return status;
    emulation::cpu_device().submit(stream.handle,
                                   [&checker, kept = frozen(inspection.call),
                                    captured_at = state::current_stack()](const state::Stream& launched_in) {
                                     const Inside inside;
                                     checker.check(kept, launched_in, captured_at, run);
                                   });
    return 0;
  });
}

}  // namespace plumbline::layer
