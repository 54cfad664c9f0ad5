// misaligned: the GPU loads an element in one instruction, which faults unless the address is a multiple of its size.
// Some routines load several at once, or a scalar on the host in the same way.
#include "checker/rules/check.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

std::optional<Index> part_off(const Operand& operand, Index alignment) {
  for (Index part = 0; part < operand.parts(); ++part)
    if (operand.part_pointer(part) % alignment != 0) return part;
  return std::nullopt;
}

void explain(const Inspection& inspection, const Operand& operand, Index part, Index alignment, Diagnosis& d) {
  const Address pointer = operand.part_pointer(part);
  const std::string name = name_of(operand, part);
  d.headline = fmt::format("needs {} aligned to {} bytes", name, alignment);
  d.say("{} is {:#x}, which is {} bytes past a multiple of {}.", name, pointer, pointer % alignment, alignment);
  if (const auto allocation = inspection.place(operand, part).allocation)
    d.say("It points {} bytes into its allocation{}.", pointer - allocation->bytes.begin, made_at(d, *allocation));
}

void check_wider(Inspection& inspection, const Operand& operand, const contracts::WiderAlignment& wider) {
  const auto part = part_off(operand, wider.bytes);
  if (!part) return;
  const auto explain_wider = [&](Diagnosis& d) {
    explain(inspection, operand, *part, wider.bytes, d);
    d.say("{}", wider.reason);
    d.fix = wider.fix;
  };
  wider.always_faults ? inspection.refuse(Rule::misaligned, explain_wider)
                      : inspection.report(Rule::misaligned, explain_wider, true);
}

}  // namespace

void check_alignment(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands) {
    const auto part = operand.space == contracts::Space::device ? part_off(operand, operand.alignment) : std::nullopt;
    if (!part) continue;
    inspection.refuse(Rule::misaligned, [&](Diagnosis& d) {
      explain(inspection, operand, *part, operand.alignment, d);
      d.fix = fmt::format(
          "round the offset of {} up to a multiple of {} bytes; an offset in elements belongs on a "
          "typed pointer, not a char*",
          operand.name, operand.alignment);
    });
    return;
  }
  for (const Operand& operand : inspection.call.operands)
    if (operand.wider_alignment != nullptr && operand.wider_alignment->always_faults)
      check_wider(inspection, operand, *operand.wider_alignment);
}

void check_advised_alignment(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands)
    if (operand.wider_alignment != nullptr && !operand.wider_alignment->always_faults)
      check_wider(inspection, operand, *operand.wider_alignment);
}

}  // namespace plumbline::rules
