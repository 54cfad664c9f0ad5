// The entries of a Matrix Market file.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "library/io/header.hpp"
#include "library/io/line_reader.hpp"
#include "library/io/matrix_market.hpp"

namespace plumbline::io {
namespace {

using Value = std::complex<double>;

/// The value at (j, i), given the one at (i, j).
Value mirrored(Value value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew_symmetric) return -value;
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

class BodyReader {
 public:
  explicit BodyReader(Source& source)
      : reader_(source),
        header_(read_header(reader_)),
        matrix_{.name = source.name,
                .size_line = header_.size_line,
                .rows = header_.rows,
                .columns = header_.columns,
                .is_sparse = header_.is_sparse,
                .is_complex = header_.field == Field::complex} {}

  MatrixFile read() && {
    // The header has been checked against the memory, and pages are touched only as entries arrive.
    if (header_.is_sparse) {
      matrix_.entries.reserve(header_.stored * (is_folded() ? 2 : 1));
    } else {
      matrix_.values.reserve(header_.rows * header_.columns * matrix_.parts());
    }
    while (reader_.next_data_line()) header_.is_sparse ? read_coordinate_line() : read_array_line();
    if (count_ < header_.stored) {
      reader_.fail(fmt::format("the file is cut short: it ends after {} of the {} entries that line {} promises",
                               count_, header_.stored, header_.size_line));
    }

    if (header_.is_sparse) sum_duplicates();
    if (is_folded()) header_.is_sparse ? unfold_entries() : unfold_array();
    return std::move(matrix_);
  }

 private:
  struct UpperEntry {
    std::int64_t row, column, line;
  };

  [[nodiscard]] bool is_folded() const { return header_.symmetry != Symmetry::general; }

  void count_entry() {
    if (count_++ < header_.stored) return;
    const bool lists_a_triangle = is_folded() && !header_.is_sparse;
    reader_.fail(fmt::format("the file is too long: line {} promises {} entries{}, and here is another: {}",
                             header_.size_line, header_.stored, lists_a_triangle ? " (the lower triangle)" : "",
                             quote(reader_.text())));
  }

  [[noreturn]] void refuse_line() const {
    for (const std::string_view word : reader_.words()) (void)reader_.number(word);  // a bad word says more
    std::string form = header_.is_sparse ? "ROW COLUMN" : "";
    if (header_.is_sparse && header_.field != Field::pattern) form += ' ';
    if (header_.field != Field::pattern) form += matrix_.is_complex ? "REAL IMAGINARY" : "VALUE";
    reader_.fail(fmt::format("by the banner each line is '{}'{}, but this one is {}", form,
                             header_.is_sparse ? "" : ", column after column", quote(reader_.text())));
  }

  /// A fraction is expected to be rounded, but a whole number is not.
  double read_number(std::string_view word) {
    const double number = reader_.number(word);
    const bool is_integer_file = header_.field == Field::integer;
    if (is_integer_file && number != std::floor(number)) {
      reader_.fail(fmt::format("the banner says integer, but {} is not one; change the banner to real", quote(word)));
    }
    if (!matrix_.warning.empty() || !is_rounded_integer(word, number)) return number;
    const std::string rounding =
        fmt::format("{} lies beyond 2^53, where double precision rounds it to {:.0f}", quote(word), number);
    if (is_integer_file) reader_.fail(rounding + "; subtract an offset, or change the banner to real to accept that");
    if (word.find_first_not_of("+-0123456789") == std::string_view::npos) {
      matrix_.warning = fmt::format("{}: the integer {}", reader_.place(), rounding);
    }
    return number;
  }

  Value read_value(std::size_t position) {
    if (header_.field == Field::pattern) return 1;
    return {read_number(reader_.words()[position]),
            matrix_.is_complex ? read_number(reader_.words()[position + 1]) : 0};
  }

  void sum_duplicates() {
    const std::optional<Entry> rounded = sort_and_sum(matrix_.entries);
    if (!rounded || header_.field != Field::integer) return;
    throw FileError(
        fmt::format("{}: the entries at ({}, {}) add up to an integer beyond 2^53, which double precision rounds; "
                    "change the banner to real to accept that",
                    matrix_.name, rounded->row + 1, rounded->column + 1));
  }

  [[nodiscard]] std::int64_t read_index(std::size_t position, std::string_view role, std::int64_t size) const {
    const std::int64_t index = reader_.whole_number(reader_.words()[position], role);
    if (index == 0) {
      reader_.fail(
          fmt::format("the {} is 0, but Matrix Market counts from 1: if the file is zero-based, add 1 to "
                      "every row and column index",
                      role));
    }
    if (index < 0 || index > size) {
      reader_.fail(fmt::format("the {} {} is out of range: line {} says that the matrix is {} x {}", role, index,
                               header_.size_line, header_.rows, header_.columns));
    }
    return index - 1;
  }

  void check_diagonal(Value value) const {
    if (header_.symmetry == Symmetry::skew_symmetric && value != 0.0) {
      reader_.fail("the diagonal of a skew-symmetric matrix is zero, but this entry on it is not");
    }
    if (header_.symmetry == Symmetry::hermitian && value.imag() != 0) {
      reader_.fail("the diagonal of a Hermitian matrix is real, but this entry on it is not");
    }
  }

  void read_coordinate_line() {
    if (reader_.words().size() != header_.words_in_entry()) refuse_line();
    count_entry();
    const Entry entry{read_index(0, "row index", header_.rows), read_index(1, "column index", header_.columns),
                      read_value(2)};
    if (entry.row == entry.column) check_diagonal(entry.value);
    if (is_folded() && entry.row < entry.column) upper_.push_back({entry.row, entry.column, reader_.line()});
    matrix_.entries.push_back(entry);
  }

  /// Several values on a line could be a row or a piece of a column. Only in a vector are the two the same.
  void read_array_line() {
    const std::size_t words = reader_.words().size();
    const std::size_t step = header_.words_in_value();
    const bool is_vector = header_.rows == 1 || header_.columns == 1;
    if (is_vector ? words % step != 0 : words != step) refuse_line();

    for (std::size_t position = 0; position < words; position += step) {
      const Value value = read_value(position);
      if (header_.symmetry == Symmetry::hermitian && count_ == next_diagonal_) {
        check_diagonal(value);
        next_diagonal_ += header_.rows - diagonals_seen_++;
      }
      count_entry();
      matrix_.values.push_back(value.real());
      if (matrix_.is_complex) matrix_.values.push_back(value.imag());
    }
  }

  /// Either triangle may hold an entry. If both do, the file may mean one value or their sum.
  void refuse_mirrored_pairs() const {
    const auto position = [](const Entry& entry) { return std::pair(entry.column, entry.row); };
    for (const UpperEntry& upper : upper_) {
      if (!std::ranges::binary_search(matrix_.entries, std::pair(upper.row, upper.column), {}, position)) continue;
      throw FileError(
          fmt::format("{0}:{1}: both ({2}, {3}) and ({3}, {2}) are listed, but the banner's symmetry implies "
                      "one from the other: keep one triangle, or change the banner to general",
                      matrix_.name, upper.line, upper.row + 1, upper.column + 1));
    }
  }

  void unfold_entries() {
    refuse_mirrored_pairs();
    std::vector<Entry>& entries = matrix_.entries;
    const std::size_t listed = entries.size();
    for (std::size_t i = 0; i < listed; ++i) {
      const auto [row, column, value] = entries[i];
      if (row != column) entries.push_back({column, row, mirrored(value, header_.symmetry)});
    }
    sort_and_sum(entries);
  }

  void unfold_array() {
    const std::int64_t n = header_.rows;
    const int parts = matrix_.parts();
    const std::vector<double> packed = std::exchange(matrix_.values, std::vector<double>(n * n * parts));
    const auto store = [&](std::int64_t row, std::int64_t column, Value value) {
      matrix_.values[(row + column * n) * parts] = value.real();
      if (matrix_.is_complex) matrix_.values[(row + column * n) * parts + 1] = value.imag();
    };
    const int below = header_.symmetry == Symmetry::skew_symmetric ? 1 : 0;
    std::size_t next = 0;
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t i = j + below; i < n; ++i, next += parts) {
        const Value value(packed[next], matrix_.is_complex ? packed[next + 1] : 0);
        store(j, i, mirrored(value, header_.symmetry));
        store(i, j, value);
      }
    }
  }

  LineReader reader_;
  Header header_;
  MatrixFile matrix_;
  std::int64_t count_ = 0;
  std::vector<UpperEntry> upper_;   ///< of a folded coordinate file
  std::int64_t next_diagonal_ = 0;  ///< the count at which a folded array starts its next column
  std::int64_t diagonals_seen_ = 0;
};

}  // namespace

MatrixFile read_matrix_market(Source& source) { return BodyReader(source).read(); }

MatrixFile read_matrix_market(const std::string& path) { return read_matrix_market(*open_file(path)); }

MatrixFile parse_matrix_market(std::string_view text, std::string name) {
  return BodyReader(*open_text(text, std::move(name))).read();
}

}  // namespace plumbline::io
