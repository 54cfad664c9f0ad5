// A file as rows of cells. The separator is found here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "library/io/csv/cell.hpp"
#include "library/io/csv/csv.hpp"

namespace plumbline::io::csv {

struct Row {
  std::int64_t line = 0;
  std::vector<std::string_view> cells;  ///< without quotes or the spaces around them
  bool has_quotes = false;
  std::int64_t gap_line = 0;  ///< of the first of the empty rows just above, if there are any

  /// Empty beyond the end.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
  [[nodiscard]] std::size_t count(Kind kind) const;
  [[nodiscard]] std::size_t filled() const;
};

class Sheet {
 public:
  Sheet(std::string bytes, std::string file_name, const CsvFormat& given);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;
  ~Sheet() = default;

  /// Throws FileError for that line.
  [[noreturn]] void fail(std::int64_t line, std::string_view message) const;
  /// "--skip-rows 1", or "{.skip_rows = 1}" for a caller of the library.
  [[nodiscard]] std::string option(std::string_view flag, std::size_t value) const;
  /// The same for a separator or a decimal mark.
  [[nodiscard]] std::string mark_option(std::string_view flag, char mark) const;

  std::string name;
  CsvFormat format;
  char separator = 0;     ///< 0 if there is one column and nothing says what would separate it from a second
  std::vector<Row> rows;  ///< those that are neither empty nor skipped
  std::string doubt;      ///< a warning

 private:
  void split(std::string_view text, char mark, std::size_t most_rows);
  [[nodiscard]] char find_separator(std::string_view text);
  [[nodiscard]] bool are_pairs_decimals();

  std::string storage_;  ///< what the cells refer to
};

/// "comma", "semicolon", "tab", "space" or "point".
[[nodiscard]] std::string_view name_of(char mark);

}  // namespace plumbline::io::csv
