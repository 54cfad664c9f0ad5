#include "checker/contracts/table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace plumbline::contracts {
namespace {

Kind kind_of_letter(std::string_view name) {
  if (name.starts_with("trans")) return Kind::op;
  if (name == "uplo") return Kind::fill;
  return name == "side" ? Kind::side : Kind::diagonal;
}

std::vector<Parameter> name_parameters(const EntryPoint& entry, std::string_view text) {
  std::vector<std::string_view> names = words(text);
  if (entry.legacy) names.erase(names.begin());
  if (entry.legacy ? names.size() < entry.parameters.size() : names.size() != entry.parameters.size())
    throw std::logic_error(fmt::format("{} does not take: {}", entry.symbol, text));
  std::vector<Parameter> parameters(entry.parameters.begin(), entry.parameters.end());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Parameter& parameter = parameters[i];
    parameter.optional = names[i].ends_with('?');
    if (parameter.optional) names[i].remove_suffix(1);
    const std::size_t colon = names[i].find(':');
    parameter.name = names[i].substr(0, colon);
    if (colon != std::string_view::npos) parameter.typed_by = names[i].substr(colon + 1);
    if (entry.legacy && parameter.kind == Kind::letter) parameter.kind = kind_of_letter(parameter.name);
  }
  return parameters;
}

Step step_of(std::string_view symbol) {
  if (symbol.find("_bufferSize") != std::string_view::npos) return Step::size_query;
  if (symbol.ends_with("_analysis") || symbol.ends_with("_preprocess")) return Step::analysis;
  return symbol.ends_with("_updateMatrix") ? Step::update : Step::compute;
}

Library library_of(std::string_view symbol) {
  if (symbol.starts_with("cublas")) return Library::cublas;
  return symbol.starts_with("cusolver") ? Library::cusolver : Library::cusparse;
}

const Routine* search(std::span<const Routine> sorted, std::string_view symbol) {
  const auto found = std::ranges::lower_bound(sorted, symbol, {}, &Routine::symbol);
  return found != sorted.end() && found->symbol == symbol ? &*found : nullptr;
}

std::vector<Routine> build_table() {
  Table table;
  for (const auto add : {add_level1, add_level2, add_level3, add_batched_solvers, add_transfers, add_lt,
                         add_factorizations, add_spectral, add_refinement, add_sparse_algebra, add_sparse_arrays})
    add(table);
  std::ranges::sort(table.routines, {}, &Routine::symbol);
  for (Routine& routine : table.routines) {
    const std::string_view stem =
        routine.step == Step::analysis ? routine.symbol.substr(0, routine.symbol.rfind('_')) : routine.symbol;
    for (const char* suffix : {"_bufferSize", "_bufferSizeExt"})
      if (const Routine* query = search(table.routines, std::string(stem) + suffix)) routine.size_query = query;
  }
  return std::move(table.routines);
}

}  // namespace

void Table::add(std::string_view family, Contract contract, std::string_view names,
                std::initializer_list<EntryPoint> entries) {
  for (const EntryPoint& entry : entries) {
    std::string name(entry.symbol);
    if (const std::size_t suffix = name.find("_v2"); suffix != std::string::npos) name.erase(suffix, 3);
    routines.push_back({entry.symbol, std::move(name), family, contract, library_of(entry.symbol),
                        step_of(entry.symbol), entry.legacy, name_parameters(entry, names),
                        entry.returns == Element::byte ? std::nullopt : std::optional(entry.returns)});
  }
}

std::span<const Routine> all_routines() {
  static const auto& routines = *new std::vector(build_table());  // Programs call cuBLAS from static destructors.
  return routines;
}

const Routine* find_routine(std::string_view symbol) { return search(all_routines(), symbol); }

}  // namespace plumbline::contracts
