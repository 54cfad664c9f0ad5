// use-after-free: memory, handles and descriptors.
#include "rules/check.hpp"
#include "rules/wording.hpp"

namespace plumbline::rules {

void check_handles(Inspection& inspection) {
  for (const contracts::Argument& argument : inspection.call.arguments.list) {
    if (argument.kind != contracts::Kind::handle) continue;
    if (const auto site = inspection.program.destruction(argument.address()))
      return inspection.refuse(Rule::use_after_free, [&](Diagnosis& d) {
        d.headline = fmt::format("is given {}, which was destroyed", argument.name);
        d.say("It was destroyed at {}.", d.mention(*site));
        d.fix = fmt::format("destroy {} only after its last use", argument.name);
      });
    if (argument.value == 0 && argument.name == "handle")
      return inspection.refuse(Rule::invalid_argument, [](Diagnosis& d) {
        d.headline = "is given a null handle";
        d.say("The library returns an error status and computes nothing.");
        d.fix = "create the handle first, and check the status of that call";
      });
  }
}

void check_freed(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands)
    for (Index part = 0; part < operand.parts(); ++part) {
      const auto allocation = inspection.place(operand, part).allocation;
      if (!allocation || !allocation->freed) continue;
      return inspection.refuse(Rule::use_after_free, [&, freed = *allocation->freed](Diagnosis& d) {
        d.headline = fmt::format("would {} {}, which was freed", verb_for(operand), name_of(operand, part));
        d.say("{} points into an allocation of {}{}.", name_of(operand, part),
              amount(static_cast<Index>(allocation->bytes.size()), operand.element), made_at(d, *allocation));
        d.say("That was freed at {}.", d.mention(freed));
        d.fix = fmt::format("free the memory only after this call; if it was allocated anew, give {} the new pointer",
                            operand.name);
      });
    }
}

}  // namespace plumbline::rules
