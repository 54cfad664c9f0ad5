#include "library/io/typed_number.hpp"

#include <cmath>

#include "library/io/line_reader.hpp"

namespace plumbline::io {
namespace {

constexpr std::string_view digits = "0123456789";

/// The same spelling with a 1 as its last digit and zeros before it is one unit in the last place.
double half_unit(std::string_view word) {
  word.remove_prefix(word.find_first_not_of("+-"));
  std::string unit(word);
  const std::size_t end = std::min(word.find_first_not_of("0123456789."), word.size());
  if (end == 0) return 0;  // An infinity or a NaN.
  for (std::size_t i = 0; i < end; ++i) unit[i] = word[i] == '.' ? '.' : '0';
  unit[word.find_last_of(digits, end - 1)] = '1';
  return parse_number(unit).value_or(0) / 2;
}

std::optional<TypedNumber> parse_real(std::string_view word) {
  if (const std::size_t slash = word.find('/'); slash != std::string_view::npos) {
    const auto numerator = parse_number(word.substr(0, slash));
    const auto denominator = parse_number(word.substr(slash + 1));
    return numerator && denominator ? std::optional(TypedNumber{*numerator / *denominator, 0}) : std::nullopt;
  }
  auto value = parse_number(word);
  if (!value && (word.ends_with('f') || word.ends_with('F')))
    value = parse_number(word = word.substr(0, word.size() - 1));
  if (!value) return std::nullopt;
  const double tolerance = half_unit(word);
  return TypedNumber{*value, {tolerance, tolerance}};
}

std::size_t unit_length(std::string_view word) {
  if (word.ends_with("im")) return 2;
  return word.ends_with('i') || word.ends_with('j') ? 1 : 0;
}

}  // namespace

std::size_t imaginary_start(std::string_view word) {
  for (std::size_t i = word.size(); i-- > 1;)
    if ((word[i] == '+' || word[i] == '-') && std::string_view("eEdD").find(word[i - 1]) == std::string_view::npos)
      return i;
  return 0;
}

bool is_imaginary(std::string_view word) { return unit_length(word) > 0 && imaginary_start(word) == 0; }

TypedNumber join_parts(const TypedNumber& real, const TypedNumber& imaginary) {
  return {{real.value.real(), imaginary.value.real() + imaginary.value.imag()},
          {real.tolerance.real(), imaginary.tolerance.imag()}};
}

std::optional<TypedNumber> parse_typed(std::string_view word) {
  if (unit_length(word) == 0) return parse_real(word);
  word.remove_suffix(unit_length(word));
  const std::size_t start = imaginary_start(word);
  const auto imaginary = parse_real(word.substr(start));
  if (!imaginary) return std::nullopt;
  const auto real = start > 0 ? parse_real(word.substr(0, start)) : TypedNumber{0, imaginary->tolerance};
  return real ? std::optional(join_parts(*real, *imaginary)) : std::nullopt;
}

}  // namespace plumbline::io
