#include "checker/contracts/call.hpp"

#include <algorithm>

#include "checker/contracts/describer.hpp"

namespace plumbline::contracts {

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

std::vector<const Sparse*> Call::sparse_matrices() const {
  std::vector<const Sparse*> all;
  for (const std::optional<Sparse>* matrix : {&sparse, &second_sparse, &sparse_result})
    if (matrix->has_value()) all.push_back(&**matrix);
  return all;
}

const Sparse* Call::find_sparse(std::string_view name) const {
  for (const std::optional<Sparse>* matrix : {&sparse, &second_sparse, &sparse_result})
    if (matrix->has_value() && (*matrix)->name == name) return &**matrix;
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

std::string_view counterpart(const RowMajorForm& form, std::string_view name) {
  for (const std::string_view pair : words(form.exchanged)) {
    const std::string_view first = pair.substr(0, pair.find('/'));
    const std::string_view second = pair.substr(first.size() + 1);
    if (name == first || name == second) return name == first ? second : first;
  }
  return {};
}

Arguments with_changes(Arguments arguments, const RowMajorForm& form) {
  const Arguments given = arguments;
  const std::vector<std::string_view> flipped = words(form.flipped);
  for (Argument& argument : arguments.list) {
    if (const Argument* other = given.find(counterpart(form, argument.name)))
      std::tie(argument.value, argument.targets) = std::tie(other->value, other->targets);
    if (std::ranges::count(flipped, argument.name) == 0) continue;
    if (argument.kind == Kind::order) {
      argument.value = row_order;
    } else if (argument.kind == Kind::op) {
      argument.value = argument.value == 0 ? static_cast<Index>(form.transposing) : 0;
    } else {
      argument.value = argument.value == 0 ? 1 : 0;
    }
  }
  return arguments;
}

}  // namespace plumbline::contracts
