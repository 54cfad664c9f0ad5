#include "checker/rules/row_major.hpp"

#include "checker/rules/repair.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

using contracts::Argument;
using contracts::Arguments;
using contracts::Kind;
using contracts::RowMajorForm;
using contracts::Storage;

bool is_rectangle(const Operand& operand) {
  const bool is_matrix = operand.storage == Storage::full || operand.storage == Storage::band;
  return operand.used() && operand.role == Role::data && is_matrix && operand.cells.rows != operand.cells.columns;
}

/// How many operands fill their allocations exactly, if the call is legal and all of them lie inside.
std::optional<int> exact_fits(const Inspection& inspection, const Call& call) {
  if (!call.violations.empty() || call.operation == contracts::Operation::nothing) return std::nullopt;
  int exact = 0;
  for (const Operand& operand : call.operands) {
    const Fit fit = fit_of(inspection, operand);
    if (fit == Fit::outside) return std::nullopt;
    exact += fit == Fit::exact ? 1 : 0;
  }
  return exact;
}

/// A matrix that merely fits proves little. One without padding, or that fills its allocation, was laid out that way.
bool is_evidence(const Inspection& inspection, const Operand& operand) {
  const Footprint& cells = operand.cells;
  const bool is_tight = operand.storage == Storage::full &&
                        (cells.row_stride == 1 ? cells.column_stride == cells.rows : cells.row_stride == cells.columns);
  return is_rectangle(operand) && (is_tight || fit_of(inspection, operand) == Fit::exact);
}

bool is_likely(const Inspection& inspection, const Call& reading) {
  const auto exact = exact_fits(inspection, reading);
  return exact && *exact >= most_exact_fits(inspection) &&
         std::ranges::any_of(reading.operands, [&](const Operand& o) { return is_evidence(inspection, o); });
}

/// The call as it would be written, with the names of the parameters for the pointers.
std::string written(const Call& call, const Arguments& changed, const RowMajorForm& form, Diagnosis& d) {
  std::string parameters;
  std::string settings;
  for (std::size_t i = 0; const Argument& argument : changed.list) {
    const bool is_named = argument.kind == Kind::pointer || argument.kind == Kind::pointers ||
                          argument.kind == Kind::handle || argument.kind == Kind::number;
    const std::string_view other = contracts::counterpart(form, argument.name);
    const std::string text =
        is_named ? std::string(changed.find(other) != nullptr ? other : argument.name) : changed.spell(argument);
    const bool differs = argument.value != call.arguments.list[i].value;
    if (differs) d.changes.emplace_back(argument.name, text);
    if (i++ < call.routine().parameters.size()) {
      parameters += (parameters.empty() ? "" : ", ") + text;
    } else if (differs) {
      settings += fmt::format("{}{} = {}", settings.empty() ? "" : ", ", argument.name, text);
    }
  }
  if (!settings.empty()) return "say so in the descriptors: " + settings;
  return fmt::format("the library sees their transposes, so call {}({})", call.routine().name, parameters);
}

/// The program may have got the inputs right by transposing them, and be left with a result that it wants by rows.
std::optional<RowMajorForm> for_result_alone(const Call& call, RowMajorForm form) {
  const bool transposes_input = call.arguments.value("transa") == 1 || call.arguments.value("transb") == 1;
  if (!transposes_input || form.exchanged.empty() || !form.flipped.empty()) return std::nullopt;
  form.flipped = "transa transb";
  return form;
}

std::optional<std::string> transposed_call(const Inspection& inspection, Diagnosis& d) {
  const Call& call = inspection.call;
  if (!call.row_major || !call.row_major->is_exact) return std::nullopt;
  for (const auto& form : {call.row_major, for_result_alone(call, *call.row_major)}) {
    if (!form) continue;
    const Arguments changed = contracts::with_changes(call.arguments, *form);
    if (!is_likely(inspection, contracts::describe(changed))) continue;
    d.changes.clear();
    return written(call, changed, *form, d);
  }
  return std::nullopt;
}

/// For a routine that cannot state the transposed problem, the data itself must change.
std::optional<std::string> transposed_data(const Inspection& inspection, Diagnosis& d) {
  const Call& call = inspection.call;
  Call reading = call;
  reading.violations.clear();
  Arguments by_columns = call.arguments;
  for (Operand& operand : reading.operands) {
    Footprint& cells = operand.cells;
    if (!is_rectangle(operand)) continue;
    if (operand.storage != Storage::full || cells.row_stride != 1 || cells.column_stride < cells.columns)
      return std::nullopt;
    std::swap(cells.row_stride, cells.column_stride);
    by_columns.find(operand.stride)->value = cells.rows;
  }
  if (!is_likely(inspection, reading) || !contracts::describe(by_columns).violations.empty()) return std::nullopt;
  d.changes.clear();
  std::string leading;
  for (const Argument& argument : by_columns.list)
    if (argument.value != call.arguments.value(argument.name))
      leading += (leading.empty() ? "" : " and ") + propose(d, call, argument.name, argument.value);
  return fmt::format(
      "no arguments make this routine read them so: transpose every input first (geam with CUBLAS_OP_T does it; a "
      "factor's matrix before it is factored), pass {}, and transpose the results back",
      leading);
}

}  // namespace

std::string with_row_major_first(const Inspection& inspection, Diagnosis& diagnosis, std::string fix) {
  auto advice = transposed_call(inspection, diagnosis);
  if (!advice) advice = transposed_data(inspection, diagnosis);
  if (!advice) return fix;
  diagnosis.say("All the sizes fit matrices that are stored row by row, as in C.");
  return fmt::format("if the matrices are row-major, {}. Only if they are stored by columns, {}", *advice, fix);
}

}  // namespace plumbline::rules
