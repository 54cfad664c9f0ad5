#include "model/element.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <limits>

namespace plumbline::model {
namespace {

using enum Element;

constexpr std::array<ElementTraits, 15> all_traits{{
    {"char", "bytes", "", -1, 1, byte, 0},
    {"int8_t", "8-bit integers", "CUDA_R_8I", 3, 1, i8, 0},
    {"uint8_t", "8-bit integers", "CUDA_R_8U", 8, 1, u8, 0},
    {"int", "ints", "CUDA_R_32I", 10, 4, i32, 0},
    {"int64_t", "64-bit integers", "CUDA_R_64I", 24, 8, i64, 0},
    {"__half", "halves", "CUDA_R_16F", 2, 2, f16, 0x1p-10},
    {"__nv_bfloat16", "bfloat16 values", "CUDA_R_16BF", 14, 2, bf16, 0x1p-7},
    {"float", "floats", "CUDA_R_32F", 0, 4, f32, 0x1p-23},
    {"double", "doubles", "CUDA_R_64F", 1, 8, f64, 0x1p-52},
    {"char2", "complex 8-bit integers", "CUDA_C_8I", 7, 2, i8, 0},
    {"__half2", "complex halves", "CUDA_C_16F", 6, 4, f16, 0x1p-10},
    {"__nv_bfloat162", "complex bfloat16 values", "CUDA_C_16BF", 15, 4, bf16, 0x1p-7},
    {"cuComplex", "complex floats", "CUDA_C_32F", 4, 8, f32, 0x1p-23},
    {"cuDoubleComplex", "complex doubles", "CUDA_C_64F", 5, 16, f64, 0x1p-52},
    {"void*", "pointers", "", -1, 8, pointer, 0},
}};

/// A 16-bit binary floating-point format.
struct Format {
  int fraction_bits;
  int bias;

  [[nodiscard]] int infinity() const { return (2 * bias + 1) << fraction_bits; }

  [[nodiscard]] double decode(std::uint16_t bits) const {
    const int magnitude = bits & 0x7fff;
    const int exponent = std::max(1, magnitude >> fraction_bits);
    double value = std::ldexp(magnitude - ((exponent - 1) << fraction_bits), exponent - bias - fraction_bits);
    if (magnitude >= infinity()) value = magnitude == infinity() ? HUGE_VAL : std::nan("");
    return (bits & 0x8000) == 0 ? value : -value;
  }

  [[nodiscard]] std::uint16_t encode(double value) const {
    if (std::isnan(value)) return 0x7fff;
    const double size = std::min(std::abs(value), 1e300);
    const int exponent = size == 0 ? 1 : std::max(1, std::ilogb(size) + bias);
    const int steps = static_cast<int>(std::nearbyint(std::ldexp(size, bias + fraction_bits - exponent)));
    return std::min(infinity(), ((exponent - 1) << fraction_bits) + steps) | (std::signbit(value) ? 0x8000 : 0);
  }
};

constexpr Format half_format{10, 15};
constexpr Format bfloat_format{7, 127};

template <class T> T get(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T> void put(void* to, T value) { std::memcpy(to, &value, sizeof value); }

template <class T> T saturate(double value) {
  if (value >= static_cast<double>(std::numeric_limits<T>::max())) return std::numeric_limits<T>::max();
  return value > std::numeric_limits<T>::min() ? static_cast<T>(std::nearbyint(value)) : std::numeric_limits<T>::min();
}

double load_part(Element part, const void* from) {
  switch (part) {
    case f64:
      return get<double>(from);
    case f32:
      return get<float>(from);
    case f16:
      return half_format.decode(get<std::uint16_t>(from));
    case bf16:
      return bfloat_format.decode(get<std::uint16_t>(from));
    case i8:
      return get<std::int8_t>(from);
    case i32:
      return get<std::int32_t>(from);
    case i64:
    case pointer:
      return static_cast<double>(get<std::int64_t>(from));
    case byte:
    case u8:
      return get<std::uint8_t>(from);
    case ci8:
    case c16:
    case cbf16:
    case c32:
    case c64:
      break;
  }
  return std::nan("");  // A complex type is no part.
}

void store_part(Element part, void* to, double value) {
  switch (part) {
    case f64:
      put(to, value);
      break;
    case f32:
      put(to, static_cast<float>(value));
      break;
    case f16:
      put(to, half_format.encode(value));
      break;
    case bf16:
      put(to, bfloat_format.encode(value));
      break;
    case i8:
      put(to, saturate<std::int8_t>(value));
      break;
    case i32:
      put(to, saturate<std::int32_t>(value));
      break;
    case i64:
    case pointer:
      put(to, saturate<std::int64_t>(value));
      break;
    case byte:
    case u8:
      put(to, saturate<std::uint8_t>(value));
      break;
    case ci8:
    case c16:
    case cbf16:
    case c32:
    case c64:
      break;
  }
}

}  // namespace

const ElementTraits& traits(Element element) { return all_traits[static_cast<std::size_t>(element)]; }

std::optional<Element> from_cuda_type(Index cuda_type) {
  if (cuda_type == 28 || cuda_type == 29) return byte;  // The 8-bit floating-point types.
  for (std::size_t i = 0; i < all_traits.size(); ++i)
    if (cuda_type >= 0 && all_traits[i].cuda_type == cuda_type) return static_cast<Element>(i);
  return std::nullopt;
}

Number load(Element element, const void* from) {
  const Element part = traits(element).part;
  const double real = load_part(part, from);
  return {real, part == element ? 0 : load_part(part, static_cast<const char*>(from) + size_of(part))};
}

void store(Element element, void* to, Number value) {
  const Element part = traits(element).part;
  store_part(part, to, value.real());
  if (part != element) store_part(part, static_cast<char*>(to) + size_of(part), value.imag());
}

std::string to_string(Number value, int digits) {
  if (value.imag() == 0) return fmt::format("{:.{}g}", value.real(), digits);
  return fmt::format("{0:.{2}g}{1:+.{2}g}i", value.real(), value.imag(), digits);
}

}  // namespace plumbline::model
