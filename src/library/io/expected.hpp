// The numbers that a user expects, as they were pasted or saved. Both functions throw FileError.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/typed_number.hpp"

namespace plumbline::io {

using model::TypedNumber;

/// Row by row, and never none. Takes rows of numbers, what NumPy, PyTorch, MATLAB, Julia and R print, C initializers,
/// and Matrix Market.
[[nodiscard]] std::vector<TypedNumber> parse_expected(std::string_view text, const std::string& name);

/// A file, gzipped or not; "-" is standard input.
[[nodiscard]] std::vector<TypedNumber> read_expected(const std::string& path);

}  // namespace plumbline::io
