#include "checker/contracts/arguments.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <mutex>
#include <set>

#include "checker/contracts/routine.hpp"

namespace plumbline::contracts {
namespace {

/// A meaningless letter is kept as this plus its code.
constexpr Index unknown_letter = 1000;

std::string_view letters(Kind kind) {
  switch (kind) {
    case Kind::op:
      return "NTC";
    case Kind::fill:
      return "LU";
    case Kind::side:
      return "LR";
    case Kind::diagonal:
      return "NU";
    default:
      return "";
  }
}

struct Enumeration {
  Kind kind;
  bool sparse;
  std::string_view prefix;
  Index first;
  std::array<std::string_view, 14> names;
};

constexpr std::array<Enumeration, 14> enumerations{{
    {Kind::op, true, "CUSPARSE_OPERATION_", 0, {"NON_TRANSPOSE", "TRANSPOSE", "CONJUGATE_TRANSPOSE"}},
    {Kind::fill, true, "CUSPARSE_FILL_MODE_", 0, {"LOWER", "UPPER"}},
    {Kind::diagonal, true, "CUSPARSE_DIAG_TYPE_", 0, {"NON_UNIT", "UNIT"}},
    {Kind::index_type, true, "CUSPARSE_INDEX_", 1, {"16U", "32I", "64I"}},
    {Kind::index_base, true, "CUSPARSE_INDEX_BASE_", 0, {"ZERO", "ONE"}},
    {Kind::order, true, "CUSPARSE_ORDER_", 1, {"COL", "ROW"}},
    {Kind::spmv_algorithm, true, "CUSPARSE_SPMV_", 0, {"ALG_DEFAULT", "COO_ALG1", "CSR_ALG1", "CSR_ALG2", "COO_ALG2"}},
    {Kind::spmm_algorithm,
     true,
     "CUSPARSE_SPMM_",
     0,
     {"ALG_DEFAULT", "COO_ALG1", "COO_ALG2", "COO_ALG3", "CSR_ALG1", "COO_ALG4", "CSR_ALG2", "", "", "", "", "",
      "CSR_ALG3"}},
    {Kind::op, false, "CUBLAS_OP_", 0, {"N", "T", "C", "CONJG"}},
    {Kind::fill, false, "CUBLAS_FILL_MODE_", 0, {"LOWER", "UPPER", "FULL"}},
    {Kind::side, false, "CUBLAS_SIDE_", 0, {"LEFT", "RIGHT"}},
    {Kind::diagonal, false, "CUBLAS_DIAG_", 0, {"NON_UNIT", "UNIT"}},
    {Kind::eigen_mode, false, "CUSOLVER_EIG_MODE_", 0, {"NOVECTOR", "VECTOR"}},
    {Kind::compute_type,
     false,
     "CUBLAS_COMPUTE_",
     64,
     {"16F", "16F_PEDANTIC", "", "", "32F", "32F_PEDANTIC", "64F", "64F_PEDANTIC", "32I", "32I_PEDANTIC",
      "32F_FAST_16F", "32F_FAST_16BF", "", "32F_FAST_TF32"}},
}};

std::string spell_enumerator(const Argument& argument, Library library) {
  if (argument.kind == Kind::order && library == Library::cublas)
    return argument.value == 1 ? "CUBLASLT_ORDER_COL" : "CUBLASLT_ORDER_ROW";
  for (const Enumeration& e : enumerations) {
    const Index position = argument.value - e.first;
    const bool applies = e.kind == argument.kind && e.sparse == (library == Library::cusparse);
    if (applies && position >= 0 && position < std::ssize(e.names) && !e.names[position].empty())
      return fmt::format("{}{}", e.prefix, e.names[position]);
  }
  return std::to_string(argument.value);
}

std::string spell_letter(Index code) {
  return code >= ' ' && code <= '~' ? fmt::format("'{}'", static_cast<char>(code)) : std::to_string(code);
}

/// Names are few, and live as long as the process.
std::string_view intern(const std::string& name) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return *names.insert(name).first;
}

}  // namespace

const Argument* Arguments::find(std::string_view name, std::string_view suffix) const {
  for (const Argument& argument : list)
    if (argument.name.size() == name.size() + suffix.size() && argument.name.starts_with(name) &&
        argument.name.ends_with(suffix))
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
  return list.emplace_back(Argument{{kind, Element::byte, intern(name), intern(typed_by)}, value});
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
      return std::to_string(argument.value);
    default:
      return spell_enumerator(argument, routine->library);
  }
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
