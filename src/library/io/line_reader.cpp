#include "library/io/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

#include "library/io/matrix_file.hpp"

namespace plumbline::io {
namespace {

constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; };
constexpr auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };

template <class Number> std::errc parse_all(std::string_view word, Number& value) {
  const char* first = std::to_address(word.begin());
  const char* last = std::to_address(word.end());
  const auto [end, error] = std::from_chars(first, last, value);
  return end == last ? error : std::errc::invalid_argument;
}

/// Rewrites a leading plus and Fortran's exponents as from_chars wants them.
std::string in_c_notation(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text(word);
  const std::size_t mark = text.find_first_not_of("0123456789.", 1);
  if (mark == std::string::npos) return text;
  if (text[mark] == 'D' || text[mark] == 'd') text[mark] = 'e';
  // Fortran drops the letter to make room for a third digit: 0.1-100.
  const bool bare_exponent =
      (text[mark] == '+' || text[mark] == '-') && text.size() == mark + 4 && text.find('.') < mark;
  if (bare_exponent) text.insert(mark, 1, 'e');
  return text;
}

std::string significant_digits(std::string number) {
  number.erase(std::min(number.find_first_of("eE"), number.size()));
  std::erase(number, '.');
  number.erase(number.find_last_not_of('0') + 1);
  return number.erase(0, number.find_first_not_of("-0"));
}

std::string_view why_not_a_number(std::string_view word) {
  if (double unused = 0; parse_all(in_c_notation(word), unused) == std::errc::result_out_of_range) {
    return "is too large for double precision";
  }
  if (word.find(',') != std::string_view::npos) {
    return "has a comma: write a decimal point (1.5, not 1,5), no thousands separator, and spaces between numbers";
  }
  return "is not a number";
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  double value = 0;
  if (parse_all(word, value) == std::errc{}) return value;
  const std::string text = in_c_notation(word);
  const std::errc error = parse_all(text, value);
  if (error == std::errc{}) return value;
  if (error != std::errc::result_out_of_range) return std::nullopt;
  // This tells underflow, which is only rounding, from overflow. The program's own locale may have decimal commas.
  static auto* const c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  value = strtod_l(text.c_str(), nullptr, c_locale);
  return std::isinf(value) ? std::nullopt : std::optional(value);
}

bool is_rounded_integer(std::string_view word, double value) {
  constexpr double exact_up_to = 0x1p53;
  if (!std::isfinite(value) || std::abs(value) < exact_up_to) return false;
  // The two agree in size, so they are equal if their digits are.
  return significant_digits(in_c_notation(word)) != significant_digits(fmt::format("{:.0f}", value));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string quoted = "'";
  for (const char c : text.substr(0, longest)) {
    const bool printable = (c >= ' ' && c <= '~') || c == '\t';
    quoted += printable ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

bool LineReader::refill() {
  constexpr std::size_t block = std::size_t{1} << 16U;
  text_ = {};
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t kept = buffer_.size();
  if (kept > longest_line) {
    ++line_;
    fail(fmt::format("the line is longer than the limit of {} MiB", longest_line >> 20U));
  }
  buffer_.resize(kept + block);
  buffer_.resize(kept + source_.read(std::span(buffer_).subspan(kept)));
  return buffer_.size() > kept;
}

bool LineReader::take_line() {
  if (start_ == buffer_.size() && !refill()) return false;
  if (after_carriage_return_ && buffer_[start_] == '\n') ++start_;

  std::size_t length = 0;
  bool ended = false;
  do {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    length = std::find_if(rest.begin() + length, rest.end(), is_line_end) - rest.begin();
    ended = length < rest.size();
  } while (!ended && refill());
  if (!ended && length == 0) return false;

  text_ = std::string_view(buffer_).substr(start_, length);
  after_carriage_return_ = ended && buffer_[start_ + length] == '\r';
  start_ += length + (ended ? 1 : 0);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (++line_ == 1 && text_.starts_with(byte_order_mark)) text_.remove_prefix(byte_order_mark.size());
  return true;
}

bool LineReader::next_line() {
  words_.clear();
  while (words_.empty() && take_line()) {
    const auto* word = std::ranges::find_if_not(text_, is_blank);
    while (word != text_.end()) {
      const auto* end = std::find_if(word, text_.end(), is_blank);
      words_.emplace_back(word, end);
      word = std::find_if_not(end, text_.end(), is_blank);
    }
  }
  return !words_.empty();
}

bool LineReader::next_data_line() {
  while (next_line()) {
    words_.erase(std::ranges::find(words_, '%', [](std::string_view word) { return word.front(); }), words_.end());
    if (!words_.empty()) return true;
  }
  return false;
}

double LineReader::number(std::string_view word) const {
  if (const std::optional<double> value = parse_number(word)) return *value;
  fail(fmt::format("{} {}", quote(word), why_not_a_number(word)));
}

std::int64_t LineReader::whole_number(std::string_view word, std::string_view role) const {
  if (std::int64_t value = 0; parse_all(word, value) == std::errc{}) return value;
  const double value = number(word);
  if (value != std::floor(value)) fail(fmt::format("the {} {} is not a whole number", role, quote(word)));
  if (std::abs(value) >= 0x1p53) fail(fmt::format("the {} {} is too large", role, quote(word)));
  return static_cast<std::int64_t>(value);
}

std::string LineReader::place() const { return fmt::format("{}:{}", source_.name, line_); }

void LineReader::fail(std::string_view message) const {
  // Text from a web page or a PDF has these, and an editor does not show them.
  const bool no_break_space = text_.find("\xC2\xA0") != std::string_view::npos;
  throw FileError(fmt::format("{}: {}{}", place(), message,
                              no_break_space ? "; the line has a no-break space, which must be a plain one" : ""));
}

}  // namespace plumbline::io
