#include "library/io/csv/block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "library/io/line_reader.hpp"

namespace plumbline::io::csv {
namespace {

/// A title, a comment, or the names or units of columns. A row of data with a bad cell is none of these.
bool is_heading(const Row& row, const Row* below) {
  // "about 1.5" at the top of a single column.
  const std::string_view last_word = row[0].substr(row[0].rfind(' ') + 1);
  const bool ends_in_fraction = last_word.find_first_of(".,") < last_word.size() && kind_of(last_word) == Kind::number;
  if (below != nullptr && below->cells.size() == 1 && below->line == row.line + 1 && ends_in_fraction) return false;
  if (row.filled() == 0) return below != nullptr && below->count(Kind::words) > 0;
  const std::size_t words = row.count(Kind::words);
  const std::size_t dashes = std::ranges::count(row.cells, "-");
  return row.count(Kind::number) + row.count(Kind::missing) == 0 &&
         (words > 0 ? words + dashes >= row.count(Kind::numeric) : dashes > 1 && dashes == row.filled());
}

std::size_t end_of(const Row& row) {
  std::size_t end = row.cells.size();
  while (end > 0 && row.cells[end - 1].empty()) --end;
  return end;
}

bool is_among(std::string_view cell, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, in_lower_case(cell)) > 0;
}

class Finder {
 public:
  explicit Finder(const Sheet& sheet) : sheet_(sheet), block_{.rows = sheet.rows} {}

  Block find() {
    if (!sheet_.format.skip_rows) skip_headings();
    if (block_.rows.empty()) refuse_no_numbers();
    for (const Row& row : block_.rows) block_.end_column = std::max(block_.end_column, end_of(row));
    if (sheet_.format.skip_columns) {
      block_.first_column = *sheet_.format.skip_columns;
    } else {
      while (block_.first_column < block_.end_column && is_unused(block_.first_column)) ++block_.first_column;
    }
    if (!sheet_.format.skip_rows) skip_numbers_over_labels();
    const std::size_t margin = block_.first_column;
    if (!sheet_.format.skip_columns && has_labels()) ++block_.first_column;
    if (block_.first_column >= block_.end_column) refuse_no_numbers();
    if (header_ != nullptr) match_header(margin);
    if (!sheet_.format.skip_rows && header_ == nullptr) refuse_counting_row();
    if (block_.first_column > 0) refuse_total(block_.first_column - 1);
    list_columns();
    return block_;
  }

 private:
  [[nodiscard]] const Row& top() const { return block_.rows.front(); }

  void skip_headings() {
    const Row* last = nullptr;
    for (; !block_.rows.empty() && is_heading(top(), block_.rows.size() > 1 ? &block_.rows[1] : nullptr);
         block_.rows = block_.rows.subspan(1)) {
      last = &top();
      const bool has_corner = last->cells.size() > 1 && last->cells[0].empty();
      if (last->filled() < (has_corner ? 1 : 2) || (*last)[0].starts_with("# ")) continue;
      header_ = last;
      headers_.push_back(last);
    }
    // A label alone under the header has lost its numbers.
    if (header_ != nullptr && last != header_ && last->cells.size() == header_->cells.size() && !block_.rows.empty()) {
      block_.rows = {last, block_.rows.size() + 1};
    }
  }

  [[nodiscard]] bool has_name(std::size_t column) const {
    return std::ranges::any_of(headers_, [&](const Row* row) { return !(*row)[column].empty(); });
  }

  [[nodiscard]] bool is_unused(std::size_t column) const {
    return !has_name(column) && std::ranges::all_of(block_.rows, [&](const Row& row) { return row[column].empty(); });
  }

  [[nodiscard]] bool are_words(std::span<const Row> rows) const {
    const auto kind = [&](const Row& row) { return kind_of(row[block_.first_column]); };
    // "NA" may be a country among other names, but not among numbers.
    return std::ranges::count(rows, Kind::words, kind) > 0 &&
           std::ranges::none_of(rows, [](Kind k) { return k == Kind::number || k == Kind::numeric; }, kind);
  }

  /// Whether the first column holds whole numbers that rise, as an index does.
  [[nodiscard]] bool are_rising(std::span<const Row> rows) const {
    long long previous = -1;
    return std::ranges::all_of(rows, [&](const Row& row) {
      const long long count = count_in(row[block_.first_column]).value_or(-1);
      return std::exchange(previous, count) < count;
    });
  }

  /// Whether the top row counts up from `start`, from that column on.
  [[nodiscard]] bool counts(std::size_t column, long long start) const {
    for (; column < block_.end_column; ++column) {
      if (count_in(top()[column]) != start++) return false;
    }
    return true;
  }

  /// pandas' ",0,1,2", or years over named rows: the empty corner shows that they are names.
  void skip_numbers_over_labels() {
    const std::span<const Row> rest = block_.rows.subspan(1);
    if (header_ != nullptr || rest.empty() || !top()[block_.first_column].empty()) return;
    if (!are_words(rest) && !(are_rising(rest) && counts(block_.first_column + 1, 0))) return;
    header_ = &top();
    block_.rows = rest;
  }

  [[nodiscard]] bool has_labels() const {
    const std::size_t column = block_.first_column;
    if (column + 1 >= block_.end_column) return false;
    if (are_words(block_.rows)) return true;
    if (header_ == nullptr) return false;
    const bool rising = are_rising(block_.rows);
    if (!has_name(column) && rising) return true;
    const bool is_named_index =
        rising && is_among((*header_)[column], {"id", "index", "idx", "row", "no", "no.", "nr", "#", "unnamed: 0"});
    if (has_name(column) && !is_named_index) return false;
    sheet_.fail(header_->line,
                fmt::format("column {}, which is named {} and starts with {}, could be an index or data: pass {} to "
                            "leave it out, or {} to keep it",
                            column + 1, quote((*header_)[column]), quote(top()[column]),
                            sheet_.option("skip-columns", column + 1), sheet_.option("skip-columns", column)));
  }

  /// A column that has a name must have values. More values than names may be numbers that were split at a comma.
  void match_header(std::size_t margin) {
    const std::size_t names = end_of(*header_);
    // R gives the labels no cell in the header.
    const std::size_t covered = header_->cells.size() + (block_.first_column > margin || sheet_.format.skip_columns);
    const bool is_adjacent = header_->line + 1 == top().line;
    if (is_adjacent && covered < end_of(top())) {
      sheet_.fail(top().line,
                  fmt::format("this row has {} cells, but the header on line {} has {}; if that line is a "
                              "title, pass {}, and if numbers have commas, put them in quotes",
                              end_of(top()), header_->line, names, sheet_.option("skip-rows", header_->line)));
    }
    if (is_adjacent || header_->cells.size() == top().cells.size()) {
      block_.end_column = std::max(block_.end_column, names);
    }
  }

  /// pandas' "0,1,2", or years. A square of whole numbers is taken for the small matrix that it looks like.
  void refuse_counting_row() const {
    constexpr long long first_year = 1000;
    const std::size_t columns = block_.end_column - block_.first_column;
    const long long start = count_in(top()[block_.first_column]).value_or(-1);
    if (columns < 2 || block_.rows.size() < 2 || (start != 0 && start < first_year)) return;
    const auto is_whole = [](const Row& row) {
      return std::ranges::all_of(row.cells, [](auto cell) { return cell.find_first_of(".,") == cell.npos; });
    };
    if (!counts(block_.first_column, start)) return;
    if (block_.rows.size() == columns && std::ranges::all_of(block_.rows, is_whole)) return;
    sheet_.fail(top().line,
                fmt::format("the row that counts '{}', '{}' and so on could be a header or data: pass {} to leave it "
                            "out, or {} to keep it",
                            start, start + 1, sheet_.option("skip-rows", top().line),
                            sheet_.option("skip-rows", top().line - 1)));
  }

  /// Names, dates or remarks under a name. A word with a digit, such as "EUR 5", may be meant as a number.
  [[nodiscard]] bool holds_remarks(std::size_t column) const {
    if (header_ == nullptr || header_->cells.size() != top().cells.size() || !has_name(column)) return false;
    const auto is_remark = [&](const Row& row) { return is_text_or_date(row[column]); };
    return std::ranges::all_of(block_.rows, [&](const Row& row) { return row[column].empty() || is_remark(row); }) &&
           std::ranges::any_of(block_.rows, is_remark);
  }

  /// Remarks bring a warning, since they may be categories that a fit was meant to use.
  void list_columns() {
    std::string left_out;
    for (std::size_t column = block_.first_column; column < block_.end_column; ++column) {
      if (!holds_remarks(column)) {
        block_.columns.push_back(column);
        continue;
      }
      refuse_total(column);
      left_out += fmt::format("{}column {} ({})", left_out.empty() ? "" : ", ", column + 1, quote((*header_)[column]));
    }
    if (block_.columns.empty()) refuse_no_numbers();
    if (left_out.empty()) return;
    block_.warning =
        fmt::format("{}:{}: left out, for holding text and no numbers: {}", sheet_.name, header_->line, left_out);
  }

  void refuse_total(std::size_t labels) const {
    for (const Row& row : block_.rows) {
      const std::string_view label = row[labels];
      // What spreadsheets, pandas and R call such rows, in the commonest languages.
      if (!is_among(label.substr(0, label.find(':')),
                    {"total",    "totals", "subtotal", "grand total",    "sum",        "average", "avg",     "mean",
                     "median",   "summe",  "gesamt",   "gesamtergebnis", "mittelwert", "somme",   "moyenne", "suma",
                     "promedio", "totale", "somma",    "soma",           "totaal"}))
        continue;
      sheet_.fail(row.line,
                  fmt::format("the row {} looks like a sum or mean of others: delete it, or rename it if it is data",
                              quote(label)));
    }
  }

  [[noreturn]] void refuse_no_numbers() const {
    if (sheet_.rows.empty()) throw FileError(sheet_.name + ": the file is empty, or all of it is skipped");
    const Row& last = sheet_.rows.back();
    sheet_.fail(last.line, fmt::format("found no numbers to read: the last row starts with {}. Cells are separated by "
                                       "commas, semicolons, tabs or spaces",
                                       quote(last[0])));
  }

  const Sheet& sheet_;
  Block block_;
  std::vector<const Row*> headers_;  ///< the headings that name columns in words
  const Row* header_ = nullptr;      ///< the lowest row of names
};

}  // namespace

Block find_block(const Sheet& sheet) { return Finder(sheet).find(); }

}  // namespace plumbline::io::csv
