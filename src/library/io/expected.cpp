#include "library/io/expected.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "library/io/line_reader.hpp"
#include "library/io/matrix_market.hpp"
#include "library/io/typed_number.hpp"

namespace plumbline::io {
namespace {

using Row = std::vector<TypedNumber>;
constexpr auto none = std::string_view::npos;

constexpr std::size_t most_numbers = std::size_t{1} << 20U;
constexpr std::size_t most_bytes = std::size_t{64} << 20U;
constexpr std::string_view separators = " \t\f\v[](){},;|\"'";

bool has_any(std::string_view text, std::string_view characters) { return text.find_first_of(characters) != none; }
bool is_empty_text(std::string_view text) { return text.find_first_not_of(" \t") == none; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(unsigned char c) { return std::isalpha(c) != 0; }

[[noreturn]] void too_many(const std::string& name) {
  throw FileError(
      fmt::format("{}: more than the limit of {} numbers, or of {} MiB", name, most_numbers, most_bytes >> 20U));
}

/// Without comments, and without what follows the values in "tensor([1., 2.], device='cuda:0')". A web page's minus
/// signs and no-break spaces become plain ones.
std::string plain_text(std::string_view line) {
  // A spreadsheet's error value is no comment.
  constexpr std::array errors{"#DIV/0!", "#N/A", "#NUM!", "#REF!", "#VALUE!", "#NAME?"};
  if (std::ranges::none_of(errors, [&](const char* error) { return line.find(error) != none; }))
    line = line.substr(0, line.find('#'));
  for (const std::string_view mark : {"```", "//", " %", "\t%", "dtype=", "device=", "grad_fn=", "requires_grad="})
    line = line.substr(0, line.find(mark));
  std::string text;
  for (std::size_t i = 0; i < line.size() && line.front() != '%';) {
    const bool minus = line.substr(i, 3) == "\xE2\x88\x92";
    const bool space = line.substr(i, 2) == "\xC2\xA0";
    text += minus ? '-' : (space ? ' ' : line[i]);  // NOLINT(*-conditional-operator)
    i += 1 + (minus ? 2 : 0) + (space ? 1 : 0);
  }
  return text;
}

struct Word {
  std::string_view gap;  ///< The separators before it.
  std::string_view text;
  std::string_view rest;  ///< Of the line.
};

std::vector<Word> words_of(std::string_view line) {
  std::vector<Word> words;
  for (std::size_t start = 0; (start = line.find_first_not_of(separators)) != none;) {
    const std::size_t end = std::min(line.find_first_of(separators, start), line.size());
    const Word word{line.substr(0, start), line.substr(start, end - start), line.substr(end)};
    // A name before a parenthesis only wraps the values: array(...), np.float64(...).
    if (!is_letter(word.text.front()) || !word.rest.starts_with('(')) words.push_back(word);
    line = word.rest;
  }
  return words;
}

/// R's "[1]" and "[2,]" before a row, and "[,1]" over a column.
bool is_position(const Word& word, bool first) {
  if (word.gap.ends_with("[,")) return true;
  const std::size_t label = word.rest.starts_with(",] ") ? 3 : 2;
  if (!first || !word.gap.ends_with('[') || (label == 2 && !word.rest.starts_with("] "))) return false;
  const std::size_t next = word.rest.find_first_not_of(' ', label);
  return next != none && separators.find(word.rest[next]) == none;
}

class Parser {
 public:
  explicit Parser(LineReader& lines) : lines_(lines) {}

  Row parse() {
    do {
      const std::string text = plain_text(lines_.text());
      take_line(count_ == 0 ? without_label(text) : text);
    } while (lines_.next_line());
    Row all;
    for (const Row& row : rows_)
      for (const TypedNumber& number : row) all.push_back({number.value * scale_, number.tolerance * std::abs(scale_)});
    return all;
  }

 private:
  /// "C =", "Out[3]:" or "double expected[9] =".
  static std::string_view without_label(std::string_view line) {
    const std::size_t end = line.find_last_of("=:");
    return end != none && std::ranges::any_of(line.substr(0, end), is_letter) ? line.substr(end + 1) : line;
  }

  /// A line before the numbers that starts with a word, and is mostly words.
  [[nodiscard]] bool is_title(const std::vector<Word>& words) const {
    const auto is_number = [](const Word& word) { return parse_typed(word.text).has_value(); };
    const char first = words.front().text.front();
    return count_ == 0 && !is_number(words.front()) && !is_digit(first) && !has_any("+-.#", {&first, 1}) &&
           2 * std::ranges::count_if(words, is_number) <= std::ssize(words);
  }

  void take_line(std::string_view line) {
    bracketed_ = bracketed_ || has_any(line, "[{");
    std::vector<Word> words = words_of(line);
    if (words.size() > 1 && words.back().text == "..." && !has_any(words.back().rest, ",")) words.pop_back();
    if (words.empty()) return;
    // MATLAB prints a wide matrix in blocks of columns, and takes a common factor out.
    if (words.size() > 1 && words[0].text.starts_with("Column") && words[0].text.size() <= 7 &&
        parse_typed(words[1].text) && (words.size() == 2 || words[2].text == "through" || words[2].text == "and")) {
      next_row_ = 0;
    } else if (count_ == 0 && words.size() == 2 && words[1].text == "*") {
      scale_ = lines_.number(words[0].text);
    } else if (!is_title(words)) {
      add_row(numbers_of(words));
    }
  }

  void add_row(const Row& numbers) {
    if (numbers.empty()) return;
    count_ += numbers.size();
    if (count_ > most_numbers) too_many(lines_.source().name);
    if (next_row_ == rows_.size()) rows_.emplace_back();
    Row& row = rows_[next_row_++];
    row.insert(row.end(), numbers.begin(), numbers.end());
  }

  [[nodiscard]] TypedNumber number(std::string_view word) const {
    if (const auto parsed = parse_typed(word)) return *parsed;
    if (word == "...") lines_.fail("'...' stands for numbers that were left out; print all of them");
    lines_.fail(fmt::format("{} is not a number", quote(word)));
  }

  /// Refuses what a spreadsheet writes for an empty cell or a negative number.
  void require_plain(const Word& word, bool first, bool alone) const {
    if (bracketed_) return;
    if (word.gap == ",," || word.gap == ";;" || (first && (word.gap == "," || word.gap == ";")))
      lines_.fail(fmt::format("a number is missing before {}", quote(word.text)));
    if (!alone && word.gap.ends_with('(') && word.rest.starts_with(')'))
      lines_.fail(fmt::format("'({})' could be negative: write a minus sign, or no parentheses", word.text));
  }

  /// `words` are those that start a number. A comma between digits separates them, unless something else does too.
  void require_clear_commas(const std::vector<Word>& words) const {
    std::string_view doubtful;
    bool other_separator = false;
    for (std::size_t i = 1; i < words.size(); ++i) {
      const auto& [gap, text, rest] = words[i];
      const Word& before = words[i - 1];
      const bool tight = gap == "," && is_digit(text.front()) && is_digit(before.text.back());
      if (tight) doubtful = {before.text.begin(), text.end()};
      const bool leading_zero = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
      other_separator = other_separator || is_empty_text(gap) || (has_any(gap, ";|") && !bracketed_) ||
                        (tight && (before.gap.ends_with('"') || leading_zero));
    }
    if (other_separator && !doubtful.empty())
      lines_.fail(fmt::format(
          "{} could be one number or two: write a decimal point and no thousands separator, or a space after the comma",
          quote(doubtful)));
  }

  [[nodiscard]] Row numbers_of(const std::vector<Word>& words) const {
    Row row;
    std::vector<Word> starts;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const Word& word = words[i];
      const Word* next = i + 1 < words.size() ? &words[i + 1] : nullptr;
      const bool continues = !row.empty() && is_empty_text(word.gap) && has_any(word.text.substr(0, 1), "+-") &&
                             row.back().value.imag() == 0;
      if (is_position(word, i == 0)) continue;
      if (next != nullptr && word.gap.ends_with('(') && next->gap == "," && next->rest.starts_with(')')) {
        row.push_back(join_parts(number(word.text), number(words[++i].text)));
      } else if (continues && word.text.size() == 1 && next != nullptr && is_imaginary(next->text)) {
        row.back() = join_parts(row.back(), number(std::string(word.text) += words[++i].text));
      } else if (continues && is_imaginary(word.text)) {
        row.back() = join_parts(row.back(), number(word.text));
      } else {
        row.push_back(number(word.text));
        require_plain(word, i == 0, words.size() == 1);
        starts.push_back(word);
      }
    }
    require_clear_commas(starts);
    return row;
  }

  LineReader& lines_;
  std::vector<Row> rows_;
  std::size_t next_row_ = 0;
  std::size_t count_ = 0;
  double scale_ = 1;
  bool bracketed_ = false;
};

/// The format's own reader gives the values. Each takes its tolerance from the finest word that spells it.
Row from_matrix_market(std::string_view text, LineReader& lines) {
  MatrixFile matrix = parse_matrix_market(text, lines.source().name);
  if (static_cast<double>(matrix.rows) * static_cast<double>(matrix.columns) > most_numbers) too_many(matrix.name);
  std::map<double, double> tolerances;
  lines.next_data_line();
  while (lines.next_data_line())
    for (std::size_t i = matrix.is_sparse ? 2 : 0; i < lines.words().size(); ++i)
      if (const auto typed = parse_typed(lines.words()[i]); typed && !std::isnan(typed->value.real())) {
        double& known = tolerances.try_emplace(std::abs(typed->value.real()), HUGE_VAL).first->second;
        known = std::min(known, typed->tolerance.real());
      }
  const auto tolerance = [&](double value) {
    const auto found = std::isnan(value) ? tolerances.end() : tolerances.find(std::abs(value));
    return found != tolerances.end() ? found->second : 0;
  };
  matrix = to_dense(std::move(matrix));
  Row all(matrix.stored());
  for (std::int64_t position = 0; position < matrix.stored(); ++position) {
    const auto [row, column, value] = matrix.entry(position);
    all[row * matrix.columns + column] = {
        value, {tolerance(value.real()), tolerance(matrix.is_complex ? value.imag() : value.real())}};
  }
  return all;
}

bool is_banner(std::string_view word) {
  return std::ranges::equal(word, std::string_view("%%matrixmarket"), {},
                            [](unsigned char c) { return std::tolower(c); });
}

}  // namespace

std::vector<TypedNumber> parse_expected(std::string_view text, const std::string& name) {
  if (text.find('\0') != none) throw FileError(name + ": this is not plain text; save it as UTF-8");
  const std::unique_ptr<Source> source = open_text(text, name);
  LineReader lines(*source);
  Row all;
  if (lines.next_line())
    all = is_banner(lines.words().front()) ? from_matrix_market(text, lines) : Parser(lines).parse();
  if (all.empty()) throw FileError(name + ": there are no numbers in it");
  return all;
}

std::vector<TypedNumber> read_expected(const std::string& path) {
  const std::unique_ptr<Source> source = open_file(path);
  std::string text;
  std::array<char, 1 << 16> block{};
  for (std::size_t count = 0; (count = source->read(block)) > 0;)
    if (text.append(block.data(), count).size() > most_bytes) too_many(source->name);
  return parse_expected(text, source->name);
}

}  // namespace plumbline::io
