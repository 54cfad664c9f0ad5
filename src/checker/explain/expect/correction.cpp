#include "checker/explain/expect/correction.hpp"

#include <fmt/core.h>

#include "checker/explain/notation.hpp"

namespace plumbline::explain {
namespace {

using contracts::Kind;

/// The shortest digits that give the same scalar.
std::string spell_scalar(Number value, bool is_single) {
  const auto part = [&](double x) {
    return is_single ? fmt::format("{}", static_cast<float>(x)) : fmt::format("{}", x);
  };
  return value.imag() == 0
             ? part(value.real())
             : fmt::format("{}{}{}i", part(value.real()), value.imag() > 0 ? "+" : "", part(value.imag()));
}

bool is_address(const Argument& argument) {
  return argument.kind == Kind::pointer || argument.kind == Kind::pointers || argument.kind == Kind::handle;
}

/// An address is called by the name under which the program passed it.
std::string spell(const Call& call, const Argument& argument) {
  if (argument.number) {
    const Operand* operand = call.find(argument.name);  // A scalar that is passed by value is none.
    const Element element = operand != nullptr ? operand->element : argument.element;
    return spell_scalar(*argument.number, model::traits(element).epsilon > model::traits(Element::f64).epsilon);
  }
  if (!is_address(argument)) return call.arguments.spell(argument);
  if (call.arguments.value(argument.name) == argument.value) return std::string(argument.name);
  return std::string(std::ranges::find_if(call.arguments.list, [&](const Argument& given) {
                       return is_address(given) && given.value == argument.value;
                     })->name);
}

std::string source_text(const Call& call, const Arguments& arguments) {
  std::string text;
  for (std::size_t i = 0; i < arguments.routine->parameters.size(); ++i) {
    const Argument& argument = arguments.list[i];
    std::string value = spell(call, argument);
    if (argument.number && is_address(argument))
      value = argument.number == call.arguments.list[i].number ? std::string(argument.name)
                                                               : fmt::format("{} /* = {} */", argument.name, value);
    text += (i == 0 ? "" : ", ") + value;
  }
  return fmt::format("{}({})", arguments.routine->name, text);
}

struct Correction {
  Correction(const Call& call, const Variant& variant) {
    const Arguments& arguments = variant.arguments;
    bool in_the_call = arguments.routine != &call.routine();
    if (in_the_call) {
      changes.emplace_back("routine", arguments.routine->name);
      advice = "call " + arguments.routine->name;
    }
    std::string passed;
    for (const std::string_view name : changed_arguments(call.arguments, arguments)) {
      const Argument& argument = *arguments.find(name);
      changes.emplace_back(name, spell(call, argument));
      passed += fmt::format("{}{} = {}", passed.empty() ? "" : ", ", name, changes.back().second);
      in_the_call = in_the_call || std::ranges::count(call.routine().parameters, name, &contracts::Parameter::name) > 0;
    }
    if (!passed.empty()) add("pass " + passed);
    if (variant.packing != nullptr) repack(contracts::describe(arguments));
    for (const std::string_view name : variant.by_rows) reorder(*contracts::describe(arguments).find(name));
    if (in_the_call) advice += ":\n  " + source_text(call, arguments);
  }

  void add(const std::string& step) { advice += (advice.empty() ? "" : ", and ") + step; }

  void repack(const Call& meant) {
    const Operand& band = *std::ranges::find(meant.operands, Storage::band, &Operand::storage);
    const std::string index =
        fmt::format("{} + i - j + j * {}", std::max<Index>(0, band.cells.upper), meant.arguments.value(band.stride));
    changes.emplace_back(band.name, fmt::format("element (i, j) at {}[{}]", band.name, index));
    add(fmt::format("store element (i, j), counting from 0, at {0}[ku + i - j + j * lda], which is {0}[{1}]", band.name,
                    index));
  }

  void reorder(const Operand& matrix) {
    const std::string place = fmt::format("element (i, j) at {}[i + j * {}]", matrix.name, matrix.cells.rows);
    changes.emplace_back(matrix.name, place);
    add(fmt::format("store {} column by column, with {}", matrix.name, place));
  }

  protocol::Changes changes;
  std::string advice;
};

std::string_view manner(const Explanation& explanation) {
  if (!explanation.reading_matters) return "";
  return explanation.reading == Reading::memory ? " in memory order" : " as a column-major matrix, listed row by row";
}

}  // namespace

void propose(protocol::Finding& finding, const Call& call, std::span<const Explanation> explanations) {
  const Variant& best = explanations.front().variant;
  const Correction correction(call, best);
  finding.changes = correction.changes;
  finding.fix = correction.advice;
  if (best.packing != nullptr)
    finding.evidence += fmt::format("The band array is {}, with element (i, j) at [{}].\n", best.packing->description,
                                    best.packing->formula);
  if (!best.by_rows.empty() || (best.row_major && explanations.front().reading == Reading::memory))
    finding.evidence += "The data looks row-major, and the library reads matrices column by column.\n";
  finding.evidence +=
      fmt::format("With the fix below, the CPU reference gives the expected numbers{}.", manner(explanations.front()));
  for (const Explanation& other : explanations.subspan(1))
    finding.evidence +=
        fmt::format("\nTo get them{} instead, {}", manner(other), Correction(call, other.variant).advice);
}

}  // namespace plumbline::explain
