// Splits a source into lines of words, reads numbers from them, and says where a mistake is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "library/io/source.hpp"

namespace plumbline::io {

/// A number as C or Fortran writes it: +1.5, .5, 1e3, 1.0D+03, 1.0-300, inf, nan. Empty if it is none, or overflows.
[[nodiscard]] std::optional<double> parse_number(std::string_view word);

/// Whether `value`, which was read from `word` and lies beyond 2^53, differs from it.
[[nodiscard]] bool is_rounded_integer(std::string_view word, double value);

/// `text` in quotes, cut to a readable length, with unprintable bytes escaped.
[[nodiscard]] std::string quote(std::string_view text);

class LineReader {
 public:
  static constexpr std::size_t longest_line = std::size_t{16} << 20U;

  explicit LineReader(Source& source) : source_(source) {}

  /// Moves to the next line that is not blank, whether lines end in LF, CRLF or CR. False at the end.
  bool next_line();
  /// The same, but drops comments, which run from a word that starts with '%' to the end of the line.
  bool next_data_line();

  /// Valid until the next move.
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const Source& source() const { return source_; }
  /// "NAME:LINE"
  [[nodiscard]] std::string place() const;

  [[nodiscard]] double number(std::string_view word) const;
  /// Takes "3.000e+00" too, as programs that save a table of doubles write an index.
  [[nodiscard]] std::int64_t whole_number(std::string_view word, std::string_view role) const;

  /// Throws FileError for the current line.
  [[noreturn]] void fail(std::string_view message) const;

 private:
  bool take_line();
  bool refill();

  Source& source_;
  std::string buffer_;
  std::size_t start_ = 0;  ///< of the bytes in buffer_ that are not yet taken
  bool after_carriage_return_ = false;
  std::string_view text_;
  std::vector<std::string_view> words_;
  std::int64_t line_ = 0;
};

}  // namespace plumbline::io
