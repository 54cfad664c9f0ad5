#include "library/io/csv/sheet.hpp"

#define CSV_IO_NO_THREAD
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
// Last, since it relies on <limits>.
#include <libfccp/csv.h>

#include "library/io/encoding.hpp"
#include "library/io/line_reader.hpp"

namespace plumbline::io::csv {
namespace {

/// Where the cell ends, or null if its quote is still open. A quote that does not start a cell is an inch mark.
template <char Separator> const char* end_of_cell(const char* cell) try {
  return *cell == '"' ? ::io::double_quote_escape<Separator, '"'>::find_next_column_end(cell)
                      : ::io::no_quote_escape<Separator>::find_next_column_end(cell);
} catch (const ::io::error::escaped_string_not_closed&) {
  return nullptr;
}

const char* end_of_cell(const char* cell, char separator) {
  if (separator == ',') return end_of_cell<','>(cell);
  if (separator == '\t') return end_of_cell<'\t'>(cell);
  return separator == ' ' ? end_of_cell<' '>(cell) : end_of_cell<';'>(cell);
}

std::string_view unquoted(char* begin, char* end) {
  using Blanks = ::io::trim_chars<' ', '\t'>;
  Blanks::trim(begin, end);
  ::io::double_quote_escape<',', '"'>::unescape(begin, end);
  Blanks::trim(begin, end);
  return {begin, end};
}

/// Excel's "sep=;".
std::optional<char> announced_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || in_lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  return std::string_view(",;\t ").find(line[4]) != std::string_view::npos ? std::optional(line[4]) : std::nullopt;
}

/// Whether the row looks like one of a table with this separator. A title has spaces too, so they must leave numbers.
bool supports(const Row& row, char separator) {
  const std::size_t numbers = row.count(Kind::number);
  if (separator != ' ') return row.cells.size() > 1 && numbers > 0;
  std::string whole;
  for (const std::string_view cell : row.cells) (whole += cell) += ' ';
  return numbers > 1 && numbers + 1 >= row.filled() && kind_of(whole) != Kind::number;
}

std::string as_pair(const Row& row) {
  return row.cells.size() == 1 ? std::string(row[0]) : fmt::format("{},{}", row[0], row[1]);
}

}  // namespace

std::size_t Row::count(Kind kind) const { return std::ranges::count(cells, kind, kind_of); }
std::size_t Row::filled() const { return cells.size() - std::ranges::count(cells, std::string_view()); }

std::string_view name_of(char mark) {
  if (mark == ',') return "comma";
  if (mark == ';') return "semicolon";
  if (mark == '.') return "point";
  return mark == ' ' ? "space" : "tab";
}

Sheet::Sheet(std::string bytes, std::string file_name, const CsvFormat& given)
    : name(std::move(file_name)), format(given) {
  const std::string text = decoded(std::move(bytes), name);
  const auto source = open_text(text, name);
  if (LineReader lines(*source); !format.separator && lines.next_line()) {
    format.separator = announced_separator(lines.text());
  }
  separator = format.separator ? *format.separator : find_separator(text);
  split(text, separator, text.size());
  if (separator == ',' && !format.separator && are_pairs_decimals()) {
    format.decimal = ',';
    split(text, separator = 0, text.size());
  }
}

void Sheet::split(std::string_view text, char mark, std::size_t most_rows) {
  constexpr int most_lines_in_a_cell = 100;  // more means a lost quote
  rows.clear();
  storage_.clear();
  storage_.reserve(text.size() + 1);  // so that it never moves
  const auto source = open_text(text, name);
  std::int64_t next_line = 1;  // after the last row that was kept
  for (LineReader lines(*source); rows.size() < most_rows && lines.next_line();) {
    if (lines.line() <= format.skip_rows.value_or(0) || (rows.empty() && announced_separator(lines.text()))) continue;
    if (mark == ' ' && lines.words().front() == "#") continue;  // NumPy's header
    Row row{.line = lines.line(), .cells = {}, .gap_line = lines.line() > next_line ? next_line : 0};
    char* cell = storage_.data() + storage_.size();
    storage_ += lines.text();
    for (bool more = true; more;) {
      while (*cell == ' ' || (*cell == '\t' && mark != '\t')) ++cell;
      row.has_quotes = row.has_quotes || *cell == '"';
      const char* end = nullptr;
      for (int joined = 0; (end = end_of_cell(cell, mark)) == nullptr; ++joined) {
        if (joined == most_lines_in_a_cell || !lines.next_line()) fail(row.line, "a quote is opened and never closed");
        (storage_ += '\n') += lines.text();
      }
      char* const stop = cell + (end - cell);
      more = *stop != '\0';
      row.cells.push_back(unquoted(cell, stop));
      cell = stop + 1;
    }
    storage_ += '\0';
    // A lone "" is how pandas writes a missing value in a single column.
    if (row.filled() == 0 && (!row.has_quotes || row.cells.size() > 1)) continue;
    rows.push_back(std::move(row));
    next_line = lines.line() + 1;
  }
}

/// Commas come after tabs and semicolons, since those leave them free to be decimal marks.
char Sheet::find_separator(std::string_view text) {
  constexpr std::size_t sample = 50;  // rows: more than any title and header have
  constexpr std::array candidates{'\t', ';', ',', ' '};
  std::array<std::ptrdiff_t, candidates.size()> support{};
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    try {
      split(text, candidates[i], sample);
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): the rows so far count, and the real split reports it
    }
    support[i] = std::ranges::count_if(rows, [&](const Row& row) { return supports(row, candidates[i]); });
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (2 * support[i] > std::ranges::max(support)) return candidates[i];
  }
  return 0;
}

/// A single column has no separator to tell its decimal commas from. Refuses what looks more like one than like two
/// columns, and otherwise leaves a doubt.
bool Sheet::are_pairs_decimals() {
  const auto first = std::ranges::find_if(rows, [](const Row& row) { return row.count(Kind::number) > 0; });
  const auto is_pair = [](const Row& row) {
    return row.cells.size() <= 2 && !row.has_quotes && !row.cells.back().empty() && number_in(as_pair(row), ',');
  };
  const Row* header = first != rows.begin() ? &first[-1] : nullptr;
  if (first == rows.end() || !std::all_of(first, rows.end(), is_pair)) return false;
  if (format.decimal) return *format.decimal == ',';
  const bool has_two_names = header != nullptr && header->cells.size() > 1;
  if (has_two_names != (format.pairs == Pairs::one_number)) return !has_two_names;

  const Row& pair = *std::find_if(first, rows.end() - 1, [](const Row& row) { return row.cells.size() == 2; });
  const std::string choice =
      fmt::format("{} could be one number or two: pass {} for one column, or {} for two", quote(as_pair(pair)),
                  mark_option("decimal", ','), mark_option("separator", ','));
  const auto is_telling = [](const Row& row) {
    return row.cells.size() == 1 || (row[1].size() > 1 && row[1].front() == '0');
  };
  const bool has_one_name = header != nullptr && header->line + 1 == first->line && format.pairs == Pairs::doubtful;
  if (has_two_names || has_one_name || std::any_of(first, rows.end(), is_telling)) fail(pair.line, choice);
  if (format.pairs == Pairs::doubtful) doubt = fmt::format("{}:{}: {}", name, pair.line, choice);
  return false;
}

void Sheet::fail(std::int64_t line, std::string_view message) const {
  throw FileError(fmt::format("{}:{}: {}", name, line, message));
}

std::string Sheet::option(std::string_view flag, std::size_t value) const {
  if (format.set_by_flags) return fmt::format("--{} {}", flag, value);
  std::string field(flag);
  std::ranges::replace(field, '-', '_');
  return fmt::format("{{.{} = {}}}", field, value);
}

std::string Sheet::mark_option(std::string_view flag, char mark) const {
  return format.set_by_flags ? fmt::format("--{} {}", flag, name_of(mark)) : fmt::format("{{.{} = '{}'}}", flag, mark);
}

}  // namespace plumbline::io::csv
