// misaligned: the GPU loads an element in one instruction, which faults unless the address is a multiple of its size.
#include "rules/check.hpp"
#include "rules/wording.hpp"

namespace plumbline::rules {

void check_alignment(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands)
    for (Index part = 0; part < operand.parts() && operand.space == contracts::Space::device; ++part) {
      const Address pointer = operand.part_pointer(part);
      if (pointer % operand.alignment == 0) continue;
      inspection.refuse(Rule::misaligned, [&](Diagnosis& d) {
        const std::string name = name_of(operand, part);
        d.headline = fmt::format("needs {} aligned to {} bytes", name, operand.alignment);
        d.say("{} is {:#x}, which is {} bytes past a multiple of {}.", name, pointer, pointer % operand.alignment,
              operand.alignment);
        if (const auto allocation = inspection.place(operand, part).allocation)
          d.say("It points {} bytes into its allocation{}.", pointer - allocation->bytes.begin,
                made_at(d, *allocation));
        d.fix = fmt::format(
            "round the offset of {} up to a multiple of {} bytes; an offset in elements belongs on a "
            "typed pointer, not a char*",
            operand.name, operand.alignment);
      });
      return;
    }
}

}  // namespace plumbline::rules
