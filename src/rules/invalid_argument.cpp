// invalid-argument: what the contract requires, pivots that name no row, and whatever else the library rejects.
#include "rules/check.hpp"
#include "rules/repair.hpp"
#include "rules/wording.hpp"

namespace plumbline::rules {
namespace {

using contracts::Library;

bool is_invalid_value(Library library, int status) {
  // CUBLAS_STATUS_INVALID_VALUE; INVALID_VALUE in the other two; cuSOLVER's IRS_PARAMS_* and INVALID_WORKSPACE.
  if (library == Library::cublas) return status == 7;
  return status == 3 || (library == Library::cusolver && ((status >= 12 && status <= 16) || status == 31));
}

/// A program may try a routine and fall back on another, so this is no mistake by itself.
bool is_not_supported(Library library, int status) {
  constexpr std::array codes{15, 9, 10};
  return status == codes[static_cast<std::size_t>(library)];
}

void explain_violation(const Inspection& inspection, Diagnosis& d) {
  const contracts::Violation& first = inspection.call.violations.front();
  d.headline = "is given an invalid " + std::string(first.argument);
  for (const contracts::Violation& violation : inspection.call.violations) d.say("{}.", violation.message);
  d.say("The library's manual forbids this; it usually returns an error status and computes nothing.");
  const bool general_advice = first.fix.starts_with("pass ") || first.fix.starts_with("create ");
  const auto repair = general_advice ? find_repair(inspection, d) : std::nullopt;
  d.fix = repair.value_or(first.fix);
}

void explain_unsupported(const contracts::Violation& lack, Diagnosis& d) {
  d.headline = fmt::format("does not support this {}", lack.argument);
  d.say("{}.", lack.message);
  d.fix = lack.fix;
}

/// cuSOLVER names the argument that it rejects in info, counting from 1 after the handle.
std::string_view rejected_argument(const Inspection& inspection) {
  const Operand* info = inspection.call.find(Role::info);
  const auto value = info != nullptr ? inspection.snapshot(info->member(0), info->element) : std::nullopt;
  const auto& parameters = inspection.call.routine().parameters;
  const Index position = value ? -static_cast<Index>(value->at(0).real()) : 0;
  const bool counts_plainly = inspection.call.arguments.find("dataTypeA") == nullptr;
  return counts_plainly && position > 0 && position < std::ssize(parameters) ? parameters[position].name : "";
}

}  // namespace

void check_arguments(Inspection& inspection) {
  const Call& call = inspection.call;
  if (!call.violations.empty()) {
    // Libraries differ in what they ask of an empty problem, so only its rejection is certain.
    const auto is_used = [](const Operand& operand) { return operand.role == Role::data && operand.used(); };
    const bool is_negative = call.arguments.value(call.violations.front().argument) < 0;
    if (is_negative || std::ranges::any_of(call.operands, is_used)) {
      inspection.refuse(Rule::invalid_argument, [&](Diagnosis& d) { explain_violation(inspection, d); });
      return;
    }
  }
  // A GPU's library gives its own verdict, for check_status.
  if (call.unsupported && !inspection.program.device.is_gpu())
    inspection.report(Rule::invalid_argument, [&, lack = *call.unsupported](Diagnosis& d) {
      explain_unsupported(lack, d);
      d.severity = model::Severity::warning;
      d.say("The CPU device runs the call, but the vendor's library is not expected to.");
    });
  for (const Operand& operand : call.operands)
    for (Index part = 0; part < operand.parts(); ++part) {
      if (operand.part_pointer(part) != 0 || operand.role == Role::workspace) continue;
      inspection.refuse(Rule::invalid_argument, [&](Diagnosis& d) {
        d.headline = "is given a null pointer as " + name_of(operand, part);
        d.say("The call would {} {} there.", verb_for(operand), shape_of(call, operand));
        d.fix =
            fmt::format("give {} its memory before the call, and check that the allocation succeeded", operand.name);
      });
      return;
    }
}

void check_status(Inspection& inspection) {
  const Call& call = inspection.call;
  const bool unsupported = is_not_supported(call.routine().library, inspection.status);
  if (!unsupported && !is_invalid_value(call.routine().library, inspection.status)) return;
  inspection.report(Rule::invalid_argument, [&](Diagnosis& d) {
    if (!call.violations.empty()) {
      explain_violation(inspection, d);
      return;
    }
    if (call.unsupported) {
      explain_unsupported(*call.unsupported, d);
      return;
    }
    const std::string_view argument = rejected_argument(inspection);
    d.headline = argument.empty() ? "was rejected by the library" : fmt::format("is given an invalid {}", argument);
    if (unsupported) {
      d.severity = model::Severity::note;
      d.headline = "does not support this combination of arguments";
    }
    d.say("It returned status {} and computed nothing. Its arguments were:", inspection.status);
    std::string arguments;
    for (const contracts::Argument& a : call.arguments.list)
      if (a.kind != contracts::Kind::handle) arguments += fmt::format(", {} = {}", a.name, call.arguments.spell(a));
    d.say("{}", arguments.substr(2));
    d.fix = "compare them with the routine's manual page, and test the status that it returns";
  });
}

void check_pivots(Inspection& inspection) {
  const Operand* pivots = inspection.call.find(Role::pivots);
  const auto values =
      pivots != nullptr && pivots->reads() ? inspection.snapshot(pivots->cells, pivots->element) : std::nullopt;
  if (!values) return;
  for (Index batch = 0; batch < values->cells.batches; ++batch)
    for (Index i = 0; i < values->cells.rows; ++i) {
      const auto row = static_cast<Index>(values->at(i, 0, batch).real());
      if (row >= 1 && row <= pivots->limit) continue;
      inspection.report_contents(*pivots, Rule::invalid_argument, [&](Diagnosis& d) {
        d.headline = "is given a pivot that names no row";
        d.say("{} is {}, but pivots count rows from 1 to {}.", cell_name(*pivots, {i, 0, batch}), row, pivots->limit);
        d.fix = fmt::format("pass the pivots that the factorisation wrote, as {}", model::traits(pivots->element).name);
      });
      inspection.refused = true;
      return;
    }
}

}  // namespace plumbline::rules
