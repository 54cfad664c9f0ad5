#include "checker/rules/wording.hpp"

namespace plumbline::rules {

using contracts::Storage;

std::string name_of(const Operand& operand, Index part) {
  if (operand.role == Role::pointers) return fmt::format("the pointer array {}", operand.name);
  return operand.indirect ? fmt::format("{}[{}]", operand.name, part) : std::string(operand.name);
}

std::string_view verb_for(const Operand& operand) { return operand.writes() ? "write" : "read"; }

std::string shape_of(const Call& call, const Operand& operand) {
  const Footprint& cells = operand.cells;
  std::string text = operand.storage == Storage::vector
                         ? fmt::format("{} element{}", cells.rows, cells.rows == 1 ? "" : "s")
                         : fmt::format("{} x {}", cells.rows, cells.columns);
  if (operand.storage == Storage::band) text += " in band storage";
  if (operand.storage == Storage::packed) text += " in packed storage";
  if (!operand.stride.empty())
    text += fmt::format(" with {} = {}", operand.stride, call.arguments.value(operand.stride));
  if (cells.batches > 1) text += fmt::format(", {} times, {} elements apart", cells.batches, cells.batch_stride);
  return text;
}

std::string cell_name(const Operand& operand, model::Position position) {
  std::string text = operand.storage == Storage::vector
                         ? fmt::format("{}[{}]", operand.name, position.row)
                         : fmt::format("{}({}, {})", operand.name, position.row, position.column);
  if (operand.role == Role::scalar || operand.role == Role::result) text = operand.name;
  if (operand.indirect || operand.cells.batches > 1) text += fmt::format(" of problem {}", position.batch);
  return text;
}

model::Position position_of(const Operand& operand, Address address) {
  for (Index part = 0; part < operand.parts(); ++part)
    if (const auto found = model::locate(operand.part(part), address))
      return {found->row, found->column, operand.indirect ? part : found->batch};
  return {};
}

std::string amount(Index bytes, Element element) {
  const Index size = model::size_of(element);
  if (bytes % size != 0) return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s");
  if (bytes == size && size > 1) return fmt::format("one {}", model::traits(element).name);
  return fmt::format("{} {}", bytes / size, model::traits(element).plural);
}

std::string made_at(Diagnosis& diagnosis, const state::Allocation& allocation) {
  return allocation.made != state::Site{} ? fmt::format(" ({})", diagnosis.mention(allocation.made)) : "";
}

std::string corner(const Snapshot& matrix, const Footprint& read) {
  const bool complex = model::is_complex(matrix.element);
  const Index shown = complex ? shown_order - 2 : shown_order;
  std::string text;
  for (Index i = 0; i < std::min(shown, matrix.cells.rows); ++i) {
    for (Index j = 0; j < std::min(shown, matrix.cells.columns); ++j) {
      const bool unwritten =
          state::classify(matrix.cells.at(i, j), state::sieve_for(matrix.element)) < state::poison_origins;
      const std::string value = unwritten ? "?" : model::to_string(matrix.at(i, j), shown_digits);
      text += fmt::format("{:>{}}", read.has(i, j) ? value + " " : "[" + value + "]", complex ? 20 : 11);
    }
    text += matrix.cells.columns > shown ? " ...\n" : "\n";
  }
  text.pop_back();
  return text;
}

std::optional<std::string> needless_read(const Call& call, const Operand& operand, model::Position position,
                                         Diagnosis& d) {
  const bool is_corner =
      (operand.name == "dl" && position.row == 0) || (operand.name == "du" && position.row == operand.cells.rows - 1);
  if (call.operation == contracts::Operation::tridiagonal_solve && is_corner) {
    d.say("That element lies outside the matrix, but the GPU multiplies it by 0, and 0 times NaN is NaN.");
    return "set the first element of dl and the last of du to 0";
  }
  const auto is_scaled = [&](const contracts::Term& term) {
    const bool is_values = call.sparse && call.sparse->values == operand.name;
    const bool is_factor = term.left.operand == operand.name || term.right.operand == operand.name ||
                           call.formula.divisor.operand == operand.name || is_values;
    return is_factor && term.multiplies_zero && call.scalar(term.scalar) == Number{0};
  };
  if (std::ranges::none_of(call.formula.terms, is_scaled)) return std::nullopt;
  d.say("alpha is 0, but {}this routine multiplies all the same, and 0 times NaN is NaN.",
        call.arguments.device_scalars ? "in device pointer mode " : "");
  if (operand.name == call.formula.result) return fmt::format("clear {} with cudaMemset instead", operand.name);
  return fmt::format("give {} finite values, or leave the call out when alpha is 0", operand.name);
}

std::string propose(Diagnosis& diagnosis, const Call& call, std::string_view name, Index value) {
  contracts::Argument changed = *call.arguments.find(name);
  changed.value = value;
  diagnosis.changes.emplace_back(name, call.arguments.spell(changed));
  return fmt::format("{} = {}", name, diagnosis.changes.back().second);
}

}  // namespace plumbline::rules
