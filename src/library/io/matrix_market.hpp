// Matrix Market files (https://math.nist.gov/MatrixMarket/formats.html). Every function throws FileError.
#pragma once

#include <string>
#include <string_view>

#include "library/io/matrix_file.hpp"
#include "library/io/output_file.hpp"
#include "library/io/source.hpp"

namespace plumbline::io {

/// Reads a file, gzipped or not; "-" is standard input.
[[nodiscard]] MatrixFile read_matrix_market(const std::string& path);

[[nodiscard]] MatrixFile read_matrix_market(Source& source);

/// Reads text that is already in memory; `name` is for messages.
[[nodiscard]] MatrixFile parse_matrix_market(std::string_view text, std::string name);

/// Writes the shortest digits that read back to the same bits.
void write_matrix_market(const MatrixFile& matrix, OutputFile& file);

}  // namespace plumbline::io
