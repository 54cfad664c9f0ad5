#include "checker/contracts/arguments.hpp"

#include <fmt/core.h>
#include <library_types.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "checker/contracts/names.hpp"
#include "checker/contracts/routine.hpp"

namespace plumbline::contracts {
namespace {

/// A meaningless letter is kept as this plus its code.
constexpr Index unknown_letter = 1000;

std::string_view letters(Kind kind) {
  constexpr std::array<std::pair<Kind, std::string_view>, 4> all{
      {{Kind::op, "NTC"}, {Kind::fill, "LU"}, {Kind::side, "LR"}, {Kind::diagonal, "NU"}}};
  const auto* found = std::ranges::find(all, kind, [](const auto& entry) { return entry.first; });
  return found != all.end() ? found->second : "";
}

/// cuBLAS's, which the other dense libraries take too.
constexpr std::array<Enumeration, 4> dense_enumerations{{
    {Kind::op, "CUBLAS_OP_", 0, {"N", "T", "C", "CONJG"}},
    {Kind::fill, "CUBLAS_FILL_MODE_", 0, {"LOWER", "UPPER", "FULL"}},
    {Kind::side, "CUBLAS_SIDE_", 0, {"LEFT", "RIGHT"}},
    {Kind::diagonal, "CUBLAS_DIAG_", 0, {"NON_UNIT", "UNIT"}},
}};

std::string spell_enumerator(const Argument& argument, const Library& library) {
  for (const auto enumerations : {library.enumerations, std::span<const Enumeration>(dense_enumerations)}) {
    const auto e = std::ranges::find(enumerations, argument.kind, &Enumeration::kind);
    if (e == enumerations.end()) continue;
    const Index position = argument.value - e->first;
    if (position < 0 || position >= std::ssize(e->names) || e->names[position].empty()) break;
    return fmt::format("{}{}", e->prefix, e->names[position]);
  }
  return std::to_string(argument.value);
}

std::string spell_letter(Index code) {
  return code >= ' ' && code <= '~' ? fmt::format("'{}'", static_cast<char>(code)) : std::to_string(code);
}

}  // namespace

const Argument* Arguments::find(std::string_view name, std::string_view suffix) const {
  const std::size_t size = name.size() + suffix.size();
  if (size == 0) return nullptr;
  // A call is described by dozens of these searches. The two end letters spare nearly all comparisons of whole names.
  const char first = (name.empty() ? suffix : name).front();
  const char last = (suffix.empty() ? name : suffix).back();
  for (const Argument& argument : list)
    if (argument.name.size() == size && argument.name.front() == first && argument.name.back() == last &&
        (size <= 2 || (argument.name.starts_with(name) && argument.name.ends_with(suffix))))
      return &argument;
  return nullptr;
}

Argument* Arguments::find(std::string_view name, std::string_view suffix) {
  return const_cast<Argument*>(static_cast<const Arguments*>(this)->find(name, suffix));
}

Index Arguments::value(std::string_view name, std::string_view suffix) const {
  const Argument* argument = find(name, suffix);
  return argument != nullptr ? argument->value : 0;
}

Argument& Arguments::add(const std::string& name, Kind kind, Index value, const std::string& typed_by) {
  return list.emplace_back(Argument{{kind, Element::byte, lasting(name), lasting(typed_by)}, value});
}

std::string Arguments::spell(const Argument& argument) const {
  if (argument.number) return model::to_string(*argument.number);
  if (const std::string_view known = letters(argument.kind); routine->legacy && !known.empty())
    return spell_letter(argument.value < std::ssize(known) ? known[argument.value] : argument.value - unknown_letter);
  switch (argument.kind) {
    case Kind::letter:
      return spell_letter(argument.value);
    case Kind::pointer:
    case Kind::pointers:
    case Kind::handle:
      return argument.value == 0 ? "NULL" : fmt::format("{:#x}", argument.address());
    case Kind::data_type:
      if (const auto element = model::from_cuda_type(argument.value); element && *element != Element::byte)
        return std::string(model::traits(*element).cuda_name);
      if (argument.value == CUDA_R_8F_E4M3) return "CUDA_R_8F_E4M3";
      return argument.value == CUDA_R_8F_E5M2 ? "CUDA_R_8F_E5M2" : std::to_string(argument.value);
    case Kind::integer:
    case Kind::number:
    case Kind::op:
    case Kind::fill:
    case Kind::side:
    case Kind::diagonal:
    case Kind::eigen_mode:
    case Kind::compute_type:
    case Kind::index_type:
    case Kind::index_base:
    case Kind::order:
    case Kind::other_enum:
    case Kind::spmv_algorithm:
    case Kind::spmm_algorithm:
      break;
  }
  return spell_enumerator(argument, *routine->library);
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> all;
  for (std::size_t start = 0; start < text.size(); start += all.back().size() + 1)
    all.push_back(text.substr(start, text.find(' ', start) - start));
  return all;
}

Index from_letter(Kind kind, char letter) {
  const auto code = static_cast<unsigned char>(letter);
  const std::size_t position = letters(kind).find(static_cast<char>(std::toupper(code)));
  return position == std::string_view::npos ? unknown_letter + code : static_cast<Index>(position);
}

}  // namespace plumbline::contracts
