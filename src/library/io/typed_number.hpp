// One word as a number whose digits say how precise it is.
#pragma once

#include <optional>

#include "library/io/expected.hpp"

namespace plumbline::io {

/// "1.50", "2e-3", "1.5f", "1/3", "-2j" or "1+2i". Nothing if the word is no number.
[[nodiscard]] std::optional<TypedNumber> parse_typed(std::string_view word);

/// Where the imaginary part of "1e-3+2e-3j" starts; 0 if there is no real part.
[[nodiscard]] std::size_t imaginary_start(std::string_view word);

/// Whether a word that is a number has an imaginary part alone.
[[nodiscard]] bool is_imaginary(std::string_view word);

/// `imaginary` may have been typed as either kind of number.
[[nodiscard]] TypedNumber join_parts(const TypedNumber& real, const TypedNumber& imaginary);

}  // namespace plumbline::io
