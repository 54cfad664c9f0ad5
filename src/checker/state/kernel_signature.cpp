#include "checker/state/kernel_signature.hpp"

#include <cxxabi.h>

#include <array>
#include <cstring>
#include <memory>

#include "checker/contracts/names.hpp"

namespace plumbline::state {
namespace {

/// Flags and counters are allocated alone or a few together.
constexpr Address largest_flags = 64;
/// PyTorch rounds every array up to a multiple of this, and does not say by how much.
constexpr Address unknown_rounding = 512;

constexpr auto real_types = std::to_array<std::string_view>(
    {"float", "double", "float2", "double2", "__half", "__nv_bfloat16", "c10::Half", "c10::BFloat16"});

bool is_real(std::string_view type) { return std::ranges::count(real_types, type) > 0; }

/// The position of the last of `characters` that lies outside all brackets, or that opens the outermost.
std::size_t last_outermost(std::string_view text, std::string_view characters) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (std::strchr(")>]}", text[at]) != nullptr) ++depth;
    if (std::strchr("(<[{", text[at]) != nullptr) --depth;
    if (depth == 0 && characters.find(text[at]) != std::string_view::npos) return at;
  }
  return std::string_view::npos;
}

struct Declaration {
  std::string name;  ///< Without its scope and its template's arguments.
  std::vector<std::string> types{};
};

std::optional<Declaration> declaration_of(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  const std::string_view text = plain ? plain.get() : "";
  const std::size_t opening = last_outermost(text, "(");
  if (opening == std::string_view::npos || !text.ends_with(')')) return std::nullopt;
  std::string_view head = text.substr(0, opening);
  if (head.ends_with('>')) head = head.substr(0, last_outermost(head, "<"));
  Declaration declaration{std::string(head.substr(last_outermost(head, ": ") + 1))};
  for (std::string_view list = text.substr(opening + 1, text.size() - opening - 2); !list.empty();) {
    const std::size_t comma = last_outermost(list, ",");
    const bool is_first = comma == std::string_view::npos;
    declaration.types.emplace(declaration.types.begin(), is_first ? list : list.substr(comma + 2));
    list = list.substr(0, is_first ? 0 : comma);
  }
  return declaration;
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  const bool has_it = text.ends_with(suffix);
  if (has_it) text.remove_suffix(suffix.size());
  return has_it;
}

/// From the address to the end of what the program is known to have asked for.
ByteRange rest_of(const Allocation& array, Address address) {
  const Address doubtful = array.spare ? 0 : std::min(array.bytes.size(), unknown_rounding - 1);
  return {address, std::max(address + 1, array.array().end - doubtful)};
}

/// Whether nothing is known to have given it values. The host and a pool's earlier users could have, unseen.
bool is_blank(const Allocation& array) { return !array.written && array.depth == 0 && !array.host_can_read(); }

}  // namespace

KernelSignature::KernelSignature(const char* symbol, std::span<const std::size_t> sizes) {
  const bool is_mangled = std::string_view(symbol).starts_with("_Z");
  const auto declaration = is_mangled ? declaration_of(symbol) : std::nullopt;
  name_ = contracts::lasting(declaration ? declaration->name.c_str() : symbol);
  if (is_mangled && (!declaration || declaration->types.size() != sizes.size())) return;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    parameters_.push_back(parameter_of(declaration ? declaration->types[i] : "", sizes[i]));
  declares_inputs_ = std::ranges::any_of(parameters_, &Parameter::is_const);
  may_write_more_ = std::ranges::any_of(parameters_, [](const Parameter& parameter) {
    return parameter.kind == Parameter::Kind::structure || parameter.target.find('*') != std::string::npos;
  });
}

KernelSignature::Parameter KernelSignature::parameter_of(std::string_view type, std::size_t size) {
  using enum Parameter::Kind;
  if (is_real(type)) return {real};
  if (size != sizeof(Address)) return {size < sizeof(Address) ? integer : structure};
  if (type.empty()) return {untyped};
  if (!strip_suffix(type, "*") && !strip_suffix(type, "&")) return {type.ends_with("long") ? integer : structure};
  Parameter parameter{pointer, std::string(type)};
  parameter.is_volatile = strip_suffix(type, " volatile");
  parameter.is_const = strip_suffix(type, " const");
  parameter.to_reals = is_real(type);
  parameter.may_hide_const = type.find(">::") != std::string_view::npos;
  return parameter;
}

bool KernelSignature::may_be_flag(const Pointer& pointer) const {
  const Parameter& parameter = parameters_[pointer.position];
  return !parameter.is_const && !parameter.to_reals && pointer.array->array().size() <= largest_flags;
}

/// Whether the two may be the `begin` and `end` of one range. That may end where the next allocation starts.
bool KernelSignature::may_end(const Pointer& first, const Pointer& second) const {
  return second.position == first.position + 1 && first.address <= second.address &&
         second.address <= first.array->bytes.end &&
         parameters_[first.position].target == parameters_[second.position].target;
}

/// Many kernels declare nothing const. Their outputs are then the arrays that have no values yet, or else by custom the
/// last, unless unseen work is all that can have filled another. Without types in the name, a user could not correct a
/// guess from custom, so none is made.
bool KernelSignature::is_output(const Pointer& pointer, std::span<const Pointer> all) const {
  const Parameter& parameter = parameters_[pointer.position];
  if (parameter.may_hide_const) return false;
  if (declares_inputs_ || (all.size() == 1 && !pointer.may_have_partner)) return !parameter.is_const;
  const auto is_surely_blank = [](const Pointer& other) { return is_blank(*other.array) && !other.may_be_filled; };
  if (std::ranges::any_of(all, is_surely_blank)) return is_surely_blank(pointer);
  if (&pointer != &all.back() || pointer.may_have_partner || parameter.kind != Parameter::Kind::pointer) return false;
  return is_blank(*pointer.array) ||
         std::ranges::none_of(all, [](const Pointer& other) { return is_blank(*other.array); });
}

KernelLaunch KernelSignature::infer(std::span<const void* const> values, Memory& memory) const {
  using enum Parameter::Kind;
  KernelLaunch launch{.name = name_, .may_signal = std::ranges::any_of(parameters_, &Parameter::is_volatile)};
  std::vector<Pointer> pointers;
  int selectors = 0;  // The arguments that could be a length or an offset.
  for (std::size_t position = 0; position < parameters_.size(); ++position) {
    const Parameter::Kind kind = parameters_[position].kind;
    Address address = 0;
    if (kind == pointer || kind == untyped) std::memcpy(&address, values[position], sizeof address);
    const Allocation* array = address != 0 ? memory.find(address) : nullptr;
    if (array != nullptr && !array->freed)
      pointers.push_back({position, address, array, memory.has_met_unseen_work(*array)});
    if (kind == integer || (kind == untyped && array == nullptr)) selectors += 1;
    if (kind == structure) selectors += 2;
  }
  launch.may_signal =
      launch.may_signal || std::ranges::any_of(pointers, [&](const Pointer& p) { return may_be_flag(p); });
  if (launch.may_signal || may_write_more_) memory.note_unseen_work();
  if (launch.may_signal) return launch;

  for (std::size_t i = 1; selectors == 0 && i < pointers.size(); ++i) {
    if (!may_end(pointers[i - 1], pointers[i])) continue;
    pointers[i - 1].may_have_partner = pointers[i].array != pointers[i - 1].array;
    pointers.erase(pointers.begin() + static_cast<std::ptrdiff_t>(i));
  }
  for (const Pointer& each : pointers) {
    // A program that has moved the pointer for the kernel, and passes no more than a length, means it to start there.
    const bool starts_there = selectors <= 1 && each.address != each.array->bytes.begin;
    launch.accesses.push_back({rest_of(*each.array, each.address), is_output(each, pointers),
                               starts_there ? Coverage::from_start : Coverage::within,
                               static_cast<int>(each.position) + 1});
  }
  return launch;
}

}  // namespace plumbline::state
