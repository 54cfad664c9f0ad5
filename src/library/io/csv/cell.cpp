#include "library/io/csv/cell.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "library/io/line_reader.hpp"
#include "library/io/typed_number.hpp"

namespace plumbline::io::csv {
namespace {

constexpr auto absent = std::string_view::npos;
constexpr std::string_view decimal_digits = "0123456789";

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// With a typesetter's minus signs, spaces and apostrophes as a keyboard has them.
std::string in_ascii(std::string_view cell) {
  constexpr std::array<std::pair<std::string_view, char>, 6> signs{
      {{"\u2212", '-'}, {"\u2013", '-'}, {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2009", ' '}, {"\u2019", '\''}}};
  std::string text;
  while (!cell.empty()) {
    const auto* sign = std::ranges::find_if(signs, [&](const auto& pair) { return cell.starts_with(pair.first); });
    text += sign != signs.end() ? sign->second : cell.front();
    cell.remove_prefix(sign != signs.end() ? sign->first.size() : 1);
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

/// Takes out the marks between thousands if they stand where they should: 1,234,567 but neither 12,34 nor 0,123.
void ungroup(std::string& text, char other_mark) {
  const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  std::size_t at = text.find_first_not_of(decimal_digits, start);
  if (at == absent || at == start || at > start + 3 || text[start] == '0') return;
  const char mark = text[at];
  if (mark != other_mark && mark != ' ' && mark != '\'') return;
  const std::size_t first = at;
  while (at < text.size() && text[at] == mark &&
         std::min(text.find_first_not_of(decimal_digits, at + 1), text.size()) == at + 4) {
    at += 4;
  }
  // An exponent follows a decimal mark, never a group: 1.234E+05.
  if (at < text.size() && text[at] != (other_mark == '.' ? ',' : '.')) return;
  text.erase(std::remove(text.begin() + first, text.begin() + at, mark), text.begin() + at);
}

/// "1+2i", or NumPy's "(1+2j)".
std::optional<Number> complex_in(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('i') && !text.ends_with('j')) return std::nullopt;
  text.remove_suffix(1);
  const std::size_t start = imaginary_start(text);
  const auto real = start > 0 ? parse_number(text.substr(0, start)) : 0.0;
  const auto imaginary = parse_number(text.substr(start));
  // "Nani" is a name.
  if (!real || !imaginary || (start == 0 && is_ascii_letter(text.front()))) return std::nullopt;
  return Number{{*real, *imaginary}, true};
}

bool stands_for_a_number(std::string_view cell) {
  constexpr std::array<std::string_view, 10> words{"na",   "n/a",  "n.a.",    "<na>", "#n/a",
                                                   "null", "none", "missing", "true", "false"};
  const bool is_error = cell.starts_with('#') && cell.size() > 1 && cell.find(' ') == absent &&
                        (cell.ends_with('!') || cell.ends_with('?') || cell.ends_with('#'));
  return is_error || std::ranges::count(words, in_lower_case(cell)) > 0;
}

/// 2024-01-31, 31/1/24, 31.01.2024 or 12:30, and whatever follows.
bool is_date_or_time(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of(decimal_digits);
  if (first == 0 || first > 4) return false;
  const std::size_t second = std::min(cell.find_first_not_of(decimal_digits, first + 1), cell.size());
  if (second == first + 1 || second > first + 3) return false;
  return cell[first] == ':' ||
         (second < cell.size() && cell[second] == cell[first] && std::string_view("-/.").find(cell[first]) != absent);
}

}  // namespace

std::optional<Number> number_in(std::string_view cell, char decimal) {
  const char other_mark = decimal == '.' ? ',' : '.';
  if (decimal == '.' || cell.find('.') == absent) {
    if (const auto plain = parse_number(cell)) return Number{*plain};
  }
  std::string text = in_ascii(cell);
  ungroup(text, other_mark);
  if (text.find(other_mark) != absent) return std::nullopt;
  std::ranges::replace(text, ',', '.');
  if (const auto real = parse_number(text)) return Number{*real};
  return complex_in(text);
}

std::optional<long long> count_in(std::string_view cell) {
  constexpr std::size_t longest = 18;  // so that one more still fits
  if (cell.empty() || cell.size() > longest || cell.find_first_not_of(decimal_digits) != absent) return std::nullopt;
  long long count = 0;
  std::from_chars(std::to_address(cell.begin()), std::to_address(cell.end()), count);
  return count;
}

Kind kind_of(std::string_view cell) {
  if (cell.empty()) return Kind::empty;
  if (number_in(cell, '.') || number_in(cell, ',')) return Kind::number;
  if (stands_for_a_number(cell)) return Kind::missing;
  const bool has_letter_first =
      std::ranges::any_of(cell.substr(0, cell.find_first_of(decimal_digits)), is_ascii_letter);
  if (has_letter_first || is_date_or_time(cell)) return Kind::words;
  // U+FF10 to U+FF19, the digits of East Asian keyboards.
  const bool is_wide_digit = cell.size() > 2 && cell.starts_with("\xEF\xBC") && cell[2] >= '\x90' && cell[2] <= '\x99';
  const bool is_dash = in_ascii(cell).find_first_not_of("-.?") == absent;
  return cell.find_first_of(decimal_digits) != absent || is_wide_digit || is_dash ? Kind::numeric : Kind::words;
}

bool is_text_or_date(std::string_view cell) {
  return kind_of(cell) == Kind::words && (cell.find_first_of(decimal_digits) == absent || is_date_or_time(cell));
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace plumbline::io::csv
