#include "contracts/call.hpp"

#include "contracts/describer.hpp"

namespace plumbline::contracts {

Index Operand::parts() const {
  if (!used()) return 0;
  if (!indirect) return 1;
  return targets ? std::ssize(*targets) : 0;
}

Footprint Operand::part(Index part) const {
  Footprint moved = cells;
  if (indirect) moved.address += (*targets)[part];
  return moved;
}

Footprint Operand::member(Index batch) const {
  if (indirect) return used() ? part(batch) : cells;
  return cells.member(cells.batches == 1 ? 0 : batch);
}

const Operand* Call::find(std::string_view name) const {
  for (const Operand& operand : operands)
    if (operand.name == name && operand.role != Role::pointers) return &operand;
  return nullptr;
}

const Operand* Call::find(Role role) const {
  for (const Operand& operand : operands)
    if (operand.role == role && operand.used()) return &operand;
  return nullptr;
}

std::optional<Number> Call::scalar(std::string_view name) const {
  if (name.empty()) return 1;
  const Argument* argument = arguments.find(name);
  return argument != nullptr ? argument->number : std::nullopt;
}

Call describe(Arguments arguments, Loader* loader) {
  Call call{std::move(arguments)};
  Describer describer(call, loader);
  call.routine().contract(describer);
  describer.finish();
  return call;
}

}  // namespace plumbline::contracts
