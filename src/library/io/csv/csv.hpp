// Tables of numbers as spreadsheets, pandas, R and NumPy save them. Every function throws FileError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "library/io/matrix_file.hpp"
#include "library/io/output_file.hpp"

namespace plumbline::io {

/// What to make of a file in which every line, like "1,5", is one number with a decimal comma or two without.
enum class Pairs { doubtful, two_numbers, one_number };

/// What is not given is found from the file, which is refused if it leaves a doubt.
struct CsvFormat {
  std::optional<char> separator{};  ///< ',', ';', '\t' or ' '
  std::optional<char> decimal{};    ///< '.' or ','
  std::optional<std::int64_t> skip_rows{};
  std::optional<std::int64_t> skip_columns{};
  Pairs pairs = Pairs::doubtful;
  bool set_by_flags = true;  ///< whether a message names the command's flags or the library's options
};

/// The result is dense. `bytes` are in any encoding that decoded() takes, and `name` is for messages.
[[nodiscard]] MatrixFile parse_csv(std::string bytes, const std::string& name, const CsvFormat& format = {});

/// Numbers alone, between commas, with the shortest digits that read back to the same bits.
void write_csv(const MatrixFile& matrix, OutputFile& file);

}  // namespace plumbline::io
