// What one cell of a table holds.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>

namespace plumbline::io::csv {

struct Number {
  std::complex<double> value;
  bool is_complex = false;  ///< as written
};

/// The cell as a number whose decimal mark is `decimal`. The other mark, a space or an apostrophe may group thousands.
[[nodiscard]] std::optional<Number> number_in(std::string_view cell, char decimal);

/// The value of a cell that is digits alone.
[[nodiscard]] std::optional<long long> count_in(std::string_view cell);

enum class Kind {
  empty,
  number,   ///< with either decimal mark
  missing,  ///< stands in for a number: NA, #DIV/0!, TRUE
  numeric,  ///< may be meant as a number: 5%, (3), $4, 2 kg, -
  words,    ///< a name or a date
};

[[nodiscard]] Kind kind_of(std::string_view cell);

/// Words without a digit, or a date.
[[nodiscard]] bool is_text_or_date(std::string_view cell);

[[nodiscard]] std::string in_lower_case(std::string_view text);

}  // namespace plumbline::io::csv
