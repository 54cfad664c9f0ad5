// invalid-argument: what the contract requires.
#include "checker/rules/invalid_argument.hpp"

#include "checker/rules/check.hpp"
#include "checker/rules/repair.hpp"
#include "checker/rules/row_major.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

/// Libraries differ in what they ask of an empty problem, so only its rejection is certain.
bool is_empty(const Call& call) {
  if (call.sparse_result) return call.sparse_result->rows == 0 || call.sparse_result->columns == 0;
  return std::ranges::none_of(call.operands, [](const Operand& o) { return o.role == Role::data && o.used(); });
}

std::string advise_on_null(const Call& call, const Operand& operand) {
  using enum contracts::Sparse::Format;
  for (const contracts::Sparse* matrix : call.sparse_matrices())
    for (const auto& [format, name] : {std::pair{csr, "Csr"}, {csc, "Csc"}, {coo, "Coo"}})
      if (matrix->format == format && matrix->owns(operand.name) &&
          call.arguments.find(matrix->name, ".nnz") != nullptr && !matrix->minor.empty() && matrix->block.area() == 1)
        return fmt::format("allocate {}, and hand it to {} with cusparse{}SetPointers before the call", operand.name,
                           matrix->name, name);
  if (call.arguments.find("computeDesc") != nullptr && (operand.name == "bias" || operand.name == "aux"))
    return fmt::format("set CUBLASLT_MATMUL_DESC_{}_POINTER from a variable that holds the device pointer",
                       operand.name == "bias" ? "BIAS" : "EPILOGUE_AUX");
  if (operand.role == Role::result && operand.space == contracts::Space::host)
    return fmt::format("pass the address of a host variable as {}", operand.name);
  return fmt::format("give {} its memory before the call, and check that the allocation succeeded", operand.name);
}

}  // namespace

void explain_violation(const Inspection& inspection, Diagnosis& d) {
  const contracts::Violation& first = inspection.call.violations.front();
  d.headline = "is given an invalid " + std::string(first.argument);
  for (const contracts::Violation& violation : inspection.call.violations) d.say("{}.", violation.message);
  d.say("The library's manual forbids this; it usually returns an error status and computes nothing.");
  const auto repair = first.advice == contracts::Advice::legal_values ? find_repair(inspection, d) : std::nullopt;
  d.fix = with_row_major_first(inspection, d, repair.value_or(first.fix));
}

void explain_unsupported(const contracts::Violation& lack, Diagnosis& d) {
  d.headline = fmt::format("does not support this {}", lack.argument);
  d.say("{}.", lack.message);
  d.fix = lack.fix;
}

void check_arguments(Inspection& inspection) {
  const Call& call = inspection.call;
  if (!call.violations.empty()) {
    const bool is_negative = call.arguments.value(call.violations.front().argument) < 0;
    if (is_negative || !is_empty(call)) {
      inspection.refuse(Rule::invalid_argument, [&](Diagnosis& d) { explain_violation(inspection, d); });
      return;
    }
  }
  // A GPU's library gives its own verdict, for rejection_check().
  if (call.unsupported && !inspection.program.device.is_gpu())
    inspection.report(Rule::invalid_argument, [&, lack = *call.unsupported](Diagnosis& d) {
      explain_unsupported(lack, d);
      d.severity = protocol::Severity::warning;
      d.say("The CPU device runs the call, but the vendor's library is not expected to.");
    });
  for (const Operand& operand : call.operands)
    for (Index part = 0; part < operand.parts(); ++part) {
      if (operand.part_pointer(part) != 0 || operand.role == Role::workspace) continue;
      inspection.refuse(Rule::invalid_argument, [&](Diagnosis& d) {
        d.headline = "is given a null pointer as " + name_of(operand, part);
        d.say("The call would {} {} there.", verb_for(operand), shape_of(call, operand));
        if (!operand.why_so_large.empty()) d.say("{}", operand.why_so_large);
        d.fix = advise_on_null(call, operand);
      });
      return;
    }
}

void check_tolerated_arguments(Inspection& inspection) {
  const Call& call = inspection.call;
  if (!call.tolerated || is_empty(call)) return;
  inspection.report(Rule::invalid_argument, [&, violation = *call.tolerated](Diagnosis& d) {
    d.severity = protocol::Severity::warning;
    d.headline = "is given an invalid " + std::string(violation.argument);
    d.say("{}.", violation.message);
    d.say("The library does not test for this. Whether it faults depends on the sizes and on its version.");
    d.fix = violation.fix;
  });
}

}  // namespace plumbline::rules
