// Element types, and their values in memory.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>

#include "model/footprint.hpp"

namespace plumbline::model {

/// Holds a value of any element type.
using Number = std::complex<double>;

/// A complex type is named for the width of its parts. `byte` is data whose values mean nothing to the checker.
enum class Element : std::uint8_t { byte, i8, u8, i32, i64, f16, bf16, f32, f64, ci8, c16, cbf16, c32, c64, pointer };

struct ElementTraits {
  std::string_view name;       ///< As in source: "cuComplex".
  std::string_view plural;     ///< "complex floats"
  std::string_view cuda_name;  ///< "CUDA_C_32F"
  int cuda_type;               ///< The value of that cudaDataType, or -1.
  Index bytes;
  Element part;    ///< The type of the real part.
  double epsilon;  ///< Zero for integers.
};

const ElementTraits& traits(Element element);
inline Index size_of(Element element) { return traits(element).bytes; }
inline bool is_complex(Element element) { return traits(element).part != element; }
inline bool is_floating(Element element) { return traits(element).epsilon > 0; }

/// The element type for a cudaDataType, if it is one that the checker knows.
std::optional<Element> from_cuda_type(Index cuda_type);

Number load(Element element, const void* from);
/// Rounds to nearest; integers saturate.
void store(Element element, void* to, Number value);

inline bool is_finite(Number value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

/// "1.5" or "1.5-2i", to `digits` significant digits.
std::string to_string(Number value, int digits = 6);

}  // namespace plumbline::model
