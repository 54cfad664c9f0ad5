// type-mismatch: the bytes of a scalar or an array are nonsense as the declared type and plain sense as another.
#include <cstring>

#include "checker/rules/check.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

using model::size_of;
using model::traits;

/// Elements of an array that are looked at: enough that chance cannot make them all look like another type.
constexpr Index sample_size = 256;
constexpr Index least_sample = 8;

constexpr Index compute_in_floats = 68;  ///< CUBLAS_COMPUTE_32F

/// What people type as a scalar lies between this and its reciprocal.
constexpr double largest_typed = 1e4;
/// Half a unit in the last place, and a little for the test's own rounding.
constexpr double typed_rounding = 0.6;
// Significant digits within which a number counts as typed. The more bits a type has, the more digits it can be
// allowed before random bits pass too.
constexpr int short_digits = 2;
constexpr int typed_digits = 3;
constexpr int array_digits = 4;
constexpr int double_digits = 6;
/// No scalar that is meant lies beyond these, or below their reciprocals.
constexpr double absurd_double = 1e20;
constexpr double absurd_float = 1e6;

// Everyday data has binary exponents within these. A half's own range ends at 14.
constexpr double everyday_exponent = 24;
constexpr double half_exponent = 14;
/// Read as a half, the upper bits of an everyday float give a value near 2.
constexpr double float_as_half_exponent = 3;
/// The low bits of wider values scatter over most of a half's 30 exponents, and at least half of a float's 254.
constexpr double scattered_half_exponents = 22;
constexpr double scattered_exponents = 120;
/// Integers below 2^20, or 2^34 in 64 bits, have exponents below these as floats or doubles.
constexpr double integer_as_float_exponent = -129;
constexpr double integer_as_double_exponent = -1040;
/// Read as bfloat16, a half of 0.15 or less has an exponent below this.
constexpr double half_as_bfloat_exponent = -20;
/// Neighbours this far apart in size, for one element in `elements_per_jump`, are no smooth sequence.
constexpr double jump_ratio = 16;
constexpr Index elements_per_jump = 16;

/// Whether a person could have typed it: at most `digits` significant digits, and of everyday size.
bool is_round(double value, Element type, int digits) {
  if (std::isnan(value) || std::abs(value) < 1 / largest_typed || std::abs(value) > largest_typed) return false;
  const double scale = std::pow(10.0, digits - 1 - std::floor(std::log10(std::abs(value))));
  return std::abs(std::round(value * scale) / scale - value) <= std::abs(value) * traits(type).epsilon * typed_rounding;
}

double real_at(Element type, const char* bytes) { return model::load(type, bytes).real(); }

/// A wider scalar puts its low bits, often all zero, where the declared one is read. What follows a real 0 in memory
/// may look like the rest of a round number, so `may_be_zero` asks for exactly 1.
bool is_wider_scalar(const char* bytes, Element declared, Element wider, bool may_be_zero) {
  const double as_declared = real_at(declared, bytes);
  const double as_wider = real_at(wider, bytes);
  if (as_declared == 0) return may_be_zero ? std::abs(as_wider) == 1 : is_round(as_wider, wider, typed_digits);
  return !is_round(as_declared, declared, short_digits) &&
         is_round(as_wider, wider, wider == Element::f64 ? double_digits : short_digits);
}

/// A narrower scalar supplies only the low bits; the sign and exponent come from whatever follows it.
bool is_narrower_scalar(const char* bytes, Element declared, Element narrower) {
  const double as_declared = std::abs(real_at(declared, bytes));
  const double as_narrower = real_at(narrower, bytes);
  const double neighbour = real_at(narrower, bytes + size_of(narrower));
  const bool is_double = declared == Element::f64;
  const double limit = is_double ? absurd_double : absurd_float;
  const bool absurd = std::isnan(as_declared) || as_declared < 1 / limit || as_declared > limit;
  if (!is_double) return std::abs(as_narrower) == 1 && (absurd || std::abs(neighbour) == 1);
  return std::abs(as_narrower) == 1 ||
         (is_round(as_narrower, narrower, typed_digits) && (absurd || is_round(neighbour, narrower, 1)));
}

std::optional<Element> scalar_type(const Call& call, const Operand& operand, const char* bytes, Index available) {
  const Element declared = operand.element;
  Index gap = available;  // To the next scalar of the call, which these bytes cannot include.
  for (const Operand& other : call.operands)
    if (other.role == Role::scalar && other.pointer > operand.pointer)
      gap = std::min<Index>(gap, other.pointer - operand.pointer);
  const Element narrower = declared == Element::f64 ? Element::f32 : Element::f16;
  if (declared == Element::f64 || declared == Element::f32) {
    if (gap == size_of(narrower) || is_narrower_scalar(bytes, declared, narrower)) return narrower;
    const double as_integer = real_at(Element::i32, bytes);
    if (declared == Element::f32 && (as_integer == 1 || as_integer == 2 || as_integer == -1)) return Element::i32;
  }
  if (declared == Element::i32 && is_round(real_at(Element::f32, bytes), Element::f32, 2)) return Element::f32;
  for (const Element wider : {Element::f32, Element::f64}) {
    const bool fits =
        size_of(wider) > size_of(declared) && size_of(wider) <= gap && operand.pointer % size_of(wider) == 0;
    const bool zero_is_usual =
        operand.name != "alpha" || operand.typed_by.empty() || size_of(wider) > 2 * size_of(declared);
    if (fits && model::is_floating(declared) && is_wider_scalar(bytes, declared, wider, zero_is_usual)) return wider;
  }
  return std::nullopt;
}

/// Whether the library takes the call with that type in place of the one that `name` gives.
bool may_declare(const Call& call, std::string_view name, Element actual) try {
  contracts::Arguments arguments = call.arguments;
  arguments.find(name)->value = traits(actual).cuda_type;
  const Call changed = contracts::describe(std::move(arguments));
  return changed.violations.empty() && (!changed.unsupported || call.unsupported);
} catch (const contracts::Unsupported&) {
  return false;
}

void advise_on_type(const Call& call, const Operand& operand, Element actual, Diagnosis& d) {
  const std::string_view declared = traits(operand.element).name;
  const std::string_view pointing = declared.starts_with('i') ? "point to an" : "point to a";
  d.fix = fmt::format("make {} {} {}", operand.name, operand.role == Role::scalar ? pointing : "an array of", declared);
  const contracts::Argument* type = call.arguments.find(operand.typed_by);
  if (type == nullptr || operand.typed_by.empty()) {
    d.fix += fmt::format(", or call the routine for {}", traits(actual).name);
  } else if (type->kind == contracts::Kind::data_type) {
    if (may_declare(call, type->name, actual))
      d.fix += ", or pass " + propose(d, call, type->name, traits(actual).cuda_type);
  } else if (actual == Element::f32 && operand.element == Element::f16) {
    d.fix += ", or pass " + propose(d, call, type->name, compute_in_floats);
  }
}

/// Reads past the end of the program's variable on purpose. A sanitizer in the program would stop a memcpy that did.
[[gnu::no_sanitize("address", "thread")]] void peek(char* to, Address from, Index count) {
  for (Index i = 0; i < count; ++i) to[i] = reinterpret_cast<const volatile char*>(from)[i];
}

void check_scalar(Inspection& inspection, const Operand& operand) {
  // A typed pointer is checked by the compiler, but C and Fortran interfaces are not.
  const auto value = inspection.call.scalar(operand.name);
  const bool is_at_hand = inspection.thorough || (inspection.due && operand.space == contracts::Space::host);
  if (!value || model::is_complex(operand.element) || (inspection.program.device.is_gpu() && !is_at_hand)) return;
  std::array<char, 8> bytes{};
  Index available = 8 - static_cast<Index>(operand.pointer % 8);  // Never into the next page.
  if (const auto allocation = inspection.place(operand, 0).allocation) {
    // Beyond the declared size there may be other scalars, unless the allocation is exactly one wider value.
    const auto size = static_cast<Index>(allocation->bytes.size());
    available = size <= available ? size : operand.cells.element_bytes;
    if (!inspection.program.device.read(bytes.data(), operand.pointer, available, 1, 0)) return;
  } else {
    available = std::max(available, operand.cells.element_bytes);
    peek(bytes.data(), operand.pointer, available);
  }
  const auto actual = scalar_type(inspection.call, operand, bytes.data(), available);
  if (!actual) return;
  inspection.report(Rule::type_mismatch, [&](Diagnosis& d) {
    d.headline = fmt::format("reads {} as {}, but it looks like {}", operand.name, traits(operand.element).name,
                             traits(*actual).name);
    d.say("As {} it is {}; as {} it is {}.", traits(operand.element).name, model::to_string(*value),
          traits(*actual).name, model::to_string(model::load(*actual, bytes.data())));
    if (const contracts::Argument* type = inspection.call.arguments.find(operand.typed_by))
      d.say("Its type follows {} = {}.", type->name, inspection.call.arguments.spell(*type));
    advise_on_type(inspection.call, operand, *actual, d);
  });
}

/// The range of the binary exponents of every `step`-th value. Zeros are left out; a NaN makes it endless.
struct Spread {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  Spread(const Snapshot& sample, Element type, Index offset, Index step) {
    const auto* bytes = static_cast<const char*>(sample.data());
    for (Index at = offset; at < sample.cells.rows; at += step) {
      const double value = real_at(type, bytes + at);
      if (value == 0) continue;
      low = std::min(low, std::logb(value));
      high = std::isfinite(value) ? std::max(high, std::logb(value)) : HUGE_VAL;
    }
  }
  [[nodiscard]] bool all_zero() const { return high < low; }
  [[nodiscard]] bool within(double limit) const { return !all_zero() && low > -limit && high < limit; }
};

/// Read in halves, wider values show their exponents in every second place and their low bits in the others.
bool holds_wider(const Snapshot& sample, Element declared, Element wider) {
  const Index step = size_of(wider);
  if (!Spread(sample, wider, 0, step).within(everyday_exponent)) return false;
  const Spread low_halves(sample, declared, 0, step);
  if (!low_halves.all_zero())
    return low_halves.high - low_halves.low >=
               (declared == Element::f16 ? scattered_half_exponents : scattered_exponents) &&
           Spread(sample, declared, step / 2, step)
               .within(declared == Element::f16 ? float_as_half_exponent : everyday_exponent);
  // Short numbers have no low bits. They must then be round as the wider type, and some not as the declared one.
  const auto* bytes = static_cast<const char*>(sample.data());
  bool odd = false;
  for (Index at = 0; at < sample.cells.rows; at += step) {
    const double value = real_at(wider, bytes + at);
    if (value != 0 && !is_round(value, wider, array_digits)) return false;
    odd = odd || (value != 0 && !is_round(real_at(declared, bytes + at + step / 2), wider, typed_digits));
  }
  return odd;
}

/// Small integers are denormal as floating-point numbers.
bool holds_integers(const Snapshot& sample, Element declared) {
  const Spread values(sample, declared, 0, size_of(declared));
  return !values.all_zero() &&
         values.high < (declared == Element::f32 ? integer_as_float_exponent : integer_as_double_exponent);
}

/// A half's exponent has three bits fewer, so read as bfloat16, everyday halves spread over 8 times as many powers of
/// two. The reverse mistake gives values near 2, which are as likely to be meant.
bool holds_halves(const Snapshot& sample) {
  const Spread as_bfloat(sample, Element::bf16, 0, 2);
  Index jumps = 0;  // A sequence that decays covers as wide a range, but smoothly.
  for (Index at = 2; at < sample.cells.rows; at += 2) {
    const double ratio = std::abs(real_at(Element::bf16, static_cast<const char*>(sample.data(at))) /
                                  real_at(Element::bf16, static_cast<const char*>(sample.data(at - 2))));
    jumps += ratio > jump_ratio ? 1 : 0;
  }
  return Spread(sample, Element::f16, 0, 2).within(half_exponent) && as_bfloat.low < half_as_bfloat_exponent &&
         jumps * elements_per_jump >= sample.cells.rows;
}

std::optional<Element> other_type(const Snapshot& sample, Element declared, bool same_width) {
  const auto provided = [](bool holds, Element type) { return holds ? std::optional(type) : std::nullopt; };
  const Element wider = declared == Element::f32 ? Element::f64 : Element::f32;
  if (!same_width) return provided(holds_wider(sample, declared, wider), wider);
  if (size_of(declared) == 2) return provided(declared == Element::bf16 && holds_halves(sample), Element::f16);
  return provided(holds_integers(sample, declared), declared == Element::f32 ? Element::i32 : Element::i64);
}

/// An array whose allocation has exactly the size for it, or for as many values of twice the width.
struct ExactFit {
  state::Allocation allocation;
  bool same_width;
  Footprint sample;
};

std::optional<ExactFit> exact_fit(const Inspection& inspection, const Operand& operand) {
  if (operand.role != Role::data || !operand.reads() || operand.selective || operand.parts() == 0 ||
      !model::is_floating(operand.element))
    return std::nullopt;
  const auto allocation = inspection.place(operand, 0).allocation;
  // A size that a pool has rounded up says nothing of the type.
  if (!allocation || !allocation->spare || operand.indirect || allocation->bytes.begin != operand.pointer)
    return std::nullopt;
  const Address size = allocation->array().size();
  const Element declared = traits(operand.element).part;
  const Footprint& cells = operand.cells;
  const Address span = cells.range().end - operand.pointer;
  const Address padded = cells.batches == 1 ? cells.column_stride * cells.columns * cells.element_bytes : span;
  const auto fits = [&](Address times) { return size == times * span || size == times * padded; };
  const bool may_be_wider = declared != Element::f64 && fits(2);
  const bool same_width = fits(1);
  const Index bytes = std::min<Index>(static_cast<Index>(size), sample_size * size_of(Element::f64));
  if ((!may_be_wider && !same_width) || bytes < least_sample * size_of(declared)) return std::nullopt;
  return ExactFit{*allocation, same_width, model::bytes(reinterpret_cast<const void*>(operand.pointer), bytes)};
}

void check_array(Inspection& inspection, const Operand& operand, const std::optional<ExactFit>& fit) {
  if (fit && fit->same_width && inspection.call.reach == contracts::Reach::moved) return;  // Any bits can be moved so.
  const auto sample = fit ? inspection.snapshot(fit->sample, Element::byte) : std::nullopt;
  if (!sample) return;

  const Element declared = traits(operand.element).part;
  const auto found = other_type(*sample, declared, fit->same_width);
  if (!found) return;
  const Element actual = *found;
  inspection.report_contents(operand, Rule::type_mismatch, [&](Diagnosis& d) {
    d.headline = fmt::format("reads {} as {}, but it looks like {}", operand.name, traits(declared).plural,
                             traits(actual).plural);
    d.say("Its allocation{} is exactly the size for that many {}.", made_at(d, fit->allocation), traits(actual).plural);
    for (const Element type : {declared, actual}) {
      std::string values;
      for (Index k = 0; k < 4; ++k)
        values += " " + model::to_string(model::load(type, sample->data(k * size_of(type))), 4);
      d.say("As {} it starts with{}.", traits(type).plural, values);
    }
    advise_on_type(inspection.call, operand,
                   model::is_complex(operand.element) && actual == Element::f64 ? Element::c64 : actual, d);
  });
}

}  // namespace

void check_scalar_types(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands)
    if (operand.role == Role::scalar && operand.reads() && operand.parts() > 0) check_scalar(inspection, operand);
}

void check_array_types(Inspection& inspection) {
  if (inspection.thorough) sampling_for_types(inspection).judge(inspection);
}

Sampling sampling_for_types(const Inspection& inspection) {
  std::vector<ByteRange> ranges;
  std::vector<std::optional<ExactFit>> fits;
  for (const Operand& operand : inspection.call.operands)
    if (const auto& fit = fits.emplace_back(exact_fit(inspection, operand))) ranges.push_back(fit->sample.range());
  return {std::move(ranges), [fits = std::move(fits)](Inspection& later) {
            for (std::size_t index = 0; index < fits.size(); ++index)
              check_array(later, later.call.operands[index], fits[index]);
          }};
}

bool is_sampled_for_type(const Inspection& inspection, const Operand& operand) {
  return exact_fit(inspection, operand).has_value();
}

}  // namespace plumbline::rules
