#include "checker/explain/arithmetic.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "checker/contracts/fusion.hpp"
#include "checker/explain/matrix.hpp"
#include "checker/explain/notation.hpp"

namespace plumbline::explain {
namespace {

struct Format {
  std::string_view name;
  double epsilon;
  double smallest;  ///< Normal number.
  double largest;
};

constexpr Format half{"half", 0x1p-10, 0x1p-14, 65504};
constexpr Format bfloat{"bfloat16", 0x1p-7, 0x1p-126, 0x1p127};
constexpr Format tensor_float{"TF32", 0x1p-10, 0x1p-126, 0x1p127};
constexpr Format single{"float", 0x1p-23, 0x1p-126, 0x1p127};
constexpr Format twice{"double", 0x1p-52, 0x1p-1022, 0x1p1023};

// cuBLAS's values, some of which older headers lack.
constexpr Index tensor_op_math = 1;
constexpr Index tf32_math = 3;
constexpr Index fixed_point_math = 8;
constexpr Index compute_fast_half = 74;
constexpr Index compute_fast_bfloat = 75;
constexpr Index compute_fast_tf32 = 77;
constexpr Index compute_fixed_point = 79;
constexpr Index first_tensor_op_algorithm = 99;

/// Integer products may be scaled as floats, and saturate.
Format format_of(Element element) {
  switch (model::traits(element).part) {
    case Element::f16:
      return half;
    case Element::bf16:
      return bfloat;
    case Element::f32:
      return single;
    case Element::i8:
    case Element::u8:
      return {"8-bit integers", single.epsilon, 1, 127};
    case Element::i32:
      return {"integers", single.epsilon, 1, 0x1p31};
    case Element::f64:
    case Element::i64:
    case Element::byte:
    case Element::pointer:
    // No part is complex.
    case Element::ci8:
    case Element::c16:
    case Element::cbf16:
    case Element::c32:
    case Element::c64:
      break;
  }
  return twice;
}

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

/// A count or a position has the precision of the data that it comes from.
Element stored_element(const Call& call) {
  const auto holds_values = [](const Operand& operand) {
    return operand.role == Role::data || (operand.role == Role::result && model::is_floating(operand.element));
  };
  for (const Operand& operand : call.operands)
    if (holds_values(operand) && is_result(operand)) return operand.element;
  const auto first = std::ranges::find_if(call.operands, holds_values);
  return first != call.operands.end() ? first->element : Element::f64;
}

Element computed_element(const Call& call, Element stored) {
  const Argument* named = call.arguments.find("executionType");
  if (named == nullptr) named = call.arguments.find("computeType");
  if (named != nullptr && named->kind == contracts::Kind::data_type)
    return model::from_cuda_type(named->value).value_or(stored);
  const Operand* alpha = call.find("alpha");
  return alpha != nullptr ? alpha->element : stored;
}

/// The format to which the library may round floats before it multiplies them.
std::optional<Format> narrowed_input(const Call& call, Index mode, Index compute_type) {
  const Operand* a = call.find("A");
  if (a != nullptr && model::traits(a->element).part != Element::f32) return std::nullopt;
  const Argument* algorithm = call.arguments.find("algo");
  const bool tensor_algorithm = algorithm != nullptr && algorithm->kind == contracts::Kind::other_enum &&
                                algorithm->value >= first_tensor_op_algorithm;
  if (compute_type == compute_fast_bfloat) return bfloat;
  if (compute_type == compute_fast_half || mode == tensor_op_math || tensor_algorithm) return half;
  if (compute_type == compute_fast_tf32 || mode == tf32_math || is_set("NVIDIA_TF32_OVERRIDE")) return tensor_float;
  return std::nullopt;
}

/// Tensor cores cut each product of 8-bit floats to 13 bits below the largest in their accumulator, which is emptied
/// into a float after every few, unless the program asks for fast accumulation. of_sum() doubles what this gives.
double narrow_sum_loss(const contracts::Fusion& fusion) {
  constexpr Index terms_in_run = 128;
  constexpr double half_of_cut = 0x1p-14;
  return half_of_cut *
         static_cast<double>(fusion.accumulates_fast ? fusion.depth : std::min(fusion.depth, terms_in_run));
}

}  // namespace

Arithmetic::Arithmetic(const Call& call, const Settings& settings)
    : tolerance(settings.tolerance), complex(is_complex(call)) {
  const Element element = stored_element(call);
  const Format stored = format_of(element);
  Format computed = format_of(computed_element(call, element));
  // Sparse routines may add straight into the result.
  if (call.sparse && stored.epsilon > computed.epsilon) computed = stored;
  name = computed.name;
  sum = computed.epsilon;
  output = stored.epsilon > sum ? stored.epsilon : 0;
  tiny = std::max(stored.smallest, computed.smallest);
  largest = std::min(stored.largest, computed.largest);
  floor = computed.smallest < half.smallest ? computed.smallest / sum : 0;
  if (output > 0) name += fmt::format(" stored as {}", stored.name);

  const Index mode = settings.math_mode % 16;  // The higher bits are flags.
  const Index compute_type = call.arguments.value("computeType");
  if (sum == twice.epsilon) {
    known = (mode & fixed_point_math) == 0 && compute_type != compute_fixed_point &&
            !is_set("CUBLAS_EMULATE_DOUBLE_PRECISION");
  } else if (call.fusion && call.fusion->a.code != contracts::Code::plain && call.fusion->b.exists()) {
    input = narrow_sum_loss(*call.fusion);
    name += " with 8-bit products summed in 14 bits";
  } else if (const auto narrow = narrowed_input(call, mode & ~fixed_point_math, compute_type)) {
    input = narrow->epsilon;
    floor = std::max(floor, narrow->smallest);
    largest = std::min(largest, narrow->largest);
    name += fmt::format(" with inputs rounded to {}", narrow->name);
  }
}

}  // namespace plumbline::explain
