// use-after-free: memory, handles, descriptors and streams.
#include "rules/check.hpp"
#include "rules/wording.hpp"

namespace plumbline::rules {

const contracts::Argument* unusable_handle(const contracts::Arguments& arguments, const state::Tracker& program) {
  for (const contracts::Argument& argument : arguments.list) {
    if (argument.kind != contracts::Kind::handle || argument.name == "stream" || argument.name == "algo") continue;
    const bool may_be_null = argument.optional || argument.name == "params";
    // cuBLASLt's descriptors are made unseen, perhaps where another library's were.
    const bool has_ended = program.ending(argument.address()) != nullptr && arguments.find("computeDesc") == nullptr;
    if (argument.value == 0 ? !may_be_null : has_ended) return &argument;
  }
  return nullptr;
}

void report_handle(Inspection& inspection, const contracts::Argument& handle) {
  const state::Ending* ending = inspection.program.ending(handle.address());
  if (ending != nullptr && ending->status == 0) {
    inspection.refuse(Rule::use_after_free, [&](Diagnosis& d) {
      d.headline = fmt::format("is given {}, which was destroyed", handle.name);
      d.say("{} was called on it at {}.", ending->routine, d.mention(ending->site));
      d.fix = fmt::format("destroy {} only after its last use", handle.name);
    });
    return;
  }
  inspection.refuse(Rule::invalid_argument, [&](Diagnosis& d) {
    d.headline = fmt::format("is given {}, which was never created", handle.name);
    d.fix = fmt::format("create {} first, and check the status of that call", handle.name);
    if (ending == nullptr) {
      d.say("It is null.");
      return;
    }
    d.say("The latest creation to fail was {} at {}, with status {}.", ending->routine, d.mention(ending->site),
          ending->status);
    if (handle.name != "handle")
      d.fix = fmt::format("correct the arguments of {}, which names the one at fault on stderr, and check its status",
                          ending->routine);
  });
}

bool is_destroyed(Address stream, const state::Tracker& program) {
  const state::Ending* ending = program.ending(stream);
  return ending != nullptr && ending->routine == state::stream_destroyer;
}

void report_stream(Inspection& inspection, Address stream) {
  inspection.refuse(Rule::use_after_free, [&](Diagnosis& d) {
    d.headline = "would run in a stream that was destroyed";
    d.say("Stream {:#x} was destroyed at {}.", stream, d.mention(inspection.program.ending(stream)->site));
    d.fix = "destroy the stream only after its last use, or give the handle another stream first";
  });
}

void check_freed(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands)
    for (Index part = 0; part < operand.parts(); ++part) {
      const auto allocation = inspection.place(operand, part).allocation;
      if (!allocation || !allocation->freed) continue;
      inspection.refuse(Rule::use_after_free, [&, freed = *allocation->freed](Diagnosis& d) {
        d.headline = fmt::format("would {} {}, which was freed", verb_for(operand), name_of(operand, part));
        d.say("{} points into an allocation of {}{}.", name_of(operand, part),
              amount(static_cast<Index>(allocation->bytes.size()), operand.element), made_at(d, *allocation));
        d.say("That was freed at {}.", d.mention(freed));
        d.fix = fmt::format("free the memory only after this call; if it was allocated anew, give {} the new pointer",
                            operand.name);
      });
      return;
    }
}

}  // namespace plumbline::rules
