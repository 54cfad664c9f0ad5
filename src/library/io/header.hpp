// The banner and the size line of a Matrix Market file.
#pragma once

#include <cstdint>

#include "library/io/line_reader.hpp"

namespace plumbline::io {

enum class Field { real, complex, integer, pattern };
enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

struct Header {
  bool is_sparse = false;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stored = 0;     ///< entries that the file must go on to give
  std::int64_t size_line = 0;  ///< where it says so

  [[nodiscard]] std::size_t words_in_value() const {
    if (field == Field::pattern) return 0;
    return field == Field::complex ? 2 : 1;
  }
  [[nodiscard]] std::size_t words_in_entry() const { return words_in_value() + (is_sparse ? 2 : 0); }
};

/// Also refuses a header that promises more than the file or the memory can hold.
[[nodiscard]] Header read_header(LineReader& reader);

}  // namespace plumbline::io
