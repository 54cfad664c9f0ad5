// The numbers of a sheet. One decimal mark holds for the whole file.
#include <fmt/core.h>

#include <utility>

#include "library/io/csv/block.hpp"
#include "library/io/csv/csv.hpp"
#include "library/io/line_reader.hpp"

namespace plumbline::io::csv {
namespace {

struct Place {
  const Row* row = nullptr;
  std::size_t column = 0;

  [[nodiscard]] std::string_view text() const { return (*row)[column]; }
  [[nodiscard]] std::string described() const { return fmt::format("{} in column {}", quote(text()), column + 1); }
};

class Reader {
 public:
  explicit Reader(const Sheet& sheet) : sheet_(sheet), block_(find_block(sheet)) {}

  MatrixFile read() {
    require_full_rows();
    matrix_.name = sheet_.name;
    matrix_.size_line = block_.rows.front().line;
    matrix_.rows = std::ssize(block_.rows);
    matrix_.columns = std::ssize(block_.columns);
    matrix_.warning = sheet_.doubt.empty() ? block_.warning : sheet_.doubt;
    matrix_.has_doubtful_commas = !sheet_.doubt.empty();
    matrix_.decimal = sheet_.format.decimal ? *sheet_.format.decimal : find_decimal();
    allocate_values(matrix_, matrix_.place() + ": the table");
    for (std::int64_t i = 0; i < matrix_.rows; ++i) {
      if (i > 0 && block_.rows[i].gap_line > 0) matrix_.gaps.push_back({i, block_.rows[i].gap_line});
      for (std::int64_t j = 0; j < matrix_.columns; ++j) {
        const Number number = read_cell({&block_.rows[i], block_.columns[j]});
        if (number.is_complex) matrix_ = to_complex(std::move(matrix_));
        const std::int64_t at = (i + j * matrix_.rows) * matrix_.parts();
        matrix_.values[at] = number.value.real();
        if (number.is_complex) matrix_.values[at + 1] = number.value.imag();
      }
    }
    refuse_entry_list();
    matrix_.layout =
        fmt::format("{} x {}, from line {} and column {} on{}", matrix_.rows, matrix_.columns, matrix_.size_line,
                    block_.columns.front() + 1, matrix_.decimal == ',' ? ", with decimal commas" : "");
    return std::move(matrix_);
  }

 private:
  /// Comes first, so that nothing is allocated for cells that the file does not have.
  void require_full_rows() const {
    for (const Row& row : block_.rows) {
      for (const std::size_t column : block_.columns) {
        if (!row[column].empty()) continue;
        if (column > 0 && kind_of(row[0]) == Kind::words && block_.first_column == 0) refuse({&row, 0});
        sheet_.fail(row.line,
                    fmt::format("column {} {}, and the table ends with column {}: fill it in (an empty cell is not "
                                "taken as 0), or delete the row{}",
                                column + 1, column < row.cells.size() ? "is empty" : "is missing", block_.end_column,
                                advice_at_top(row)));
      }
    }
  }

  /// The mark of the first number that only one of the two can explain, or 0 if it does not matter.
  char find_decimal() {
    Place doubtful;
    for (const Row& row : block_.rows) {
      for (const std::size_t column : block_.columns) {
        if (row[column].find_first_of(".,") == std::string_view::npos) continue;
        const bool by_point = number_in(row[column], '.').has_value();
        const bool by_comma = number_in(row[column], ',').has_value();
        if (by_point != by_comma) {
          witness_ = {&row, column};
          return by_point ? '.' : ',';
        }
        // Those who write 1.234 for a thousand separate their cells with semicolons or tabs.
        const bool is_plain = !has_free_commas() && row[column].find(',') == std::string_view::npos;
        if (by_point && !is_plain && doubtful.row == nullptr) doubtful = {&row, column};
      }
    }
    if (doubtful.row == nullptr) return 0;
    sheet_.fail(doubtful.row->line, fmt::format("{} could have a decimal mark or a thousands separator: pass {} or {}",
                                                doubtful.described(), sheet_.mark_option("decimal", '.'),
                                                sheet_.mark_option("decimal", ',')));
  }

  [[nodiscard]] bool has_free_commas() const { return sheet_.separator == ';' || sheet_.separator == '\t'; }

  Number read_cell(const Place& place) {
    const std::string_view text = place.text();
    const std::optional<Number> number = number_in(text, matrix_.decimal == ',' ? ',' : '.');
    if (!number) refuse(place);
    const bool may_be_two = !has_free_commas() && !place.row->has_quotes && !sheet_.format.decimal;
    if (may_be_two && text.find(' ') != std::string_view::npos) {
      sheet_.fail(place.row->line, fmt::format("{} could be one number or two: take the space out, or pass {}",
                                               place.described(), sheet_.mark_option("separator", ' ')));
    }
    if (sheet_.separator == ',' && !sheet_.format.separator && !place.row->has_quotes) refuse_split_number(place);
    if (!has_rounded_ && is_rounded_integer(text, number->value.real()) &&
        text.find_first_not_of("+-0123456789") == std::string_view::npos) {
      has_rounded_ = true;
      matrix_.warning += fmt::format(
          "{}{}:{}: the integer {} lies beyond 2^53, where double precision rounds it to {:.0f}",
          matrix_.warning.empty() ? "" : "; ", sheet_.name, place.row->line, quote(text), number->value.real());
    }
    return *number;
  }

  /// The "050" of 1,050 or the "05" of 3,05.
  void refuse_split_number(const Place& place) const {
    const std::string_view text = place.text();
    if (place.column == block_.first_column || text.size() < 2 || text[0] != '0' || !count_in(text.substr(0, 2)))
      return;
    sheet_.fail(place.row->line,
                fmt::format("'{},{}' could be one number or two: put a number with a comma in quotes, or pass {}",
                            (*place.row)[place.column - 1], text, sheet_.mark_option("separator", ',')));
  }

  /// "ROWS COLUMNS ENTRIES" and then that many lines is Matrix Market without its banner.
  void refuse_entry_list() const {
    const Row& top = block_.rows.front();
    if (sheet_.separator != ' ' || sheet_.format.separator || matrix_.columns != 3 || matrix_.rows < 2) return;
    if (count_in(top[2]) != matrix_.rows - 1) return;
    for (const Row& row : block_.rows) {
      const auto is_index = [&](std::size_t k) { return count_in(row[k]) > 0 && count_in(row[k]) <= count_in(top[k]); };
      if (!is_index(0) || !is_index(1)) return;
    }
    sheet_.fail(top.line, fmt::format("this could be the size line of a Matrix Market file: put '%%MatrixMarket matrix "
                                      "coordinate real general' above it, or pass {} for a table",
                                      sheet_.mark_option("separator", ' ')));
  }

  [[nodiscard]] std::string advice_at_top(const Row& row) const {
    if (&row != block_.rows.data()) return "";
    return fmt::format("; if this line is a title or a header, pass {}", sheet_.option("skip-rows", row.line));
  }

  [[noreturn]] void refuse(const Place& place) const {
    if (kind_of(place.text()) == Kind::number) {
      const std::string reason = witness_.row != nullptr
                                     ? fmt::format("as in {} on line {}", quote(witness_.text()), witness_.row->line)
                                     : "as was asked";
      sheet_.fail(place.row->line, fmt::format("{} does not have a decimal {}, {}: write all numbers in one way",
                                               place.described(), name_of(matrix_.decimal == ',' ? ',' : '.'), reason));
    }
    const std::string labels =
        place.column == block_.first_column && place.column + 1 < block_.end_column
            ? fmt::format("; if this column holds labels, pass {}", sheet_.option("skip-columns", place.column + 1))
            : "";
    sheet_.fail(place.row->line,
                fmt::format("{} is not a number that double precision holds: write a plain one, such as -1234.5, or "
                            "delete its row or column{}{}",
                            place.described(), labels, advice_at_top(*place.row)));
  }

  const Sheet& sheet_;
  Block block_;
  MatrixFile matrix_;
  bool has_rounded_ = false;
  Place witness_;  ///< the cell that showed the decimal mark
};

}  // namespace
}  // namespace plumbline::io::csv

plumbline::io::MatrixFile plumbline::io::parse_csv(std::string bytes, const std::string& name,
                                                   const CsvFormat& format) {
  return csv::Reader(csv::Sheet(std::move(bytes), name, format)).read();
}
