#include "library/support/table.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

bool is_finite(Value value) { return std::isfinite(magnitude(value)); }

/// Compares cell k of `got` with wanted(k) by agree(k), and says where and how often they differ.
template <class Wanted, class Agree>
testing::AssertionResult compare(const Table& got, Index rows, Index columns, Wanted wanted, Agree agree) {
  if (got.rows != rows || got.columns != columns)
    return testing::AssertionFailure() << fmt::format("got {} x {}, not {} x {}", got.rows, got.columns, rows, columns);
  Index wrong = 0;
  Index first = 0;
  Index last = 0;
  for (Index k = 0; k < rows * columns; ++k) {
    if (agree(k)) continue;
    if (wrong++ == 0) first = k;
    last = k;
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format(
             "{} of {} x {} wrong, from ({}, {}) = {}, not {}, to ({}, {})", wrong, rows, columns, first % rows,
             first / rows, to_text(got.cells[first]), to_text(wanted(first)), last % rows, last / rows);
}

}  // namespace

// Flattened, as in placed.cpp: a template that is left out of line resolves to a test's unoptimised copy of it.
[[gnu::flatten]] Table::Table(Index height, Index width, Value fill)
    : rows(height), columns(width), cells(height * width, fill) {}

[[gnu::flatten]] Sums::Sums(Index rows, Index columns) : rows_(rows), columns_(columns), cells_(rows * columns) {}

Value Precision::round(Value value) const {
  if (!complex) value.imag(0);
  if (!single) return value;
  // Without volatile, GCC 12 vectorises the two conversions there and back, and then drops them.
  const volatile auto real = static_cast<float>(value.real());
  return {real, static_cast<float>(value.imag())};
}

Value Precision::scalar(Random& random) const {
  return random.one_in(2) ? this->random(random) : random.among<double>({0, 1, 1, 1, -1});
}

Table Table::random(Random& random, Precision precision, Index rows, Index columns) {
  Table table(rows, columns);
  for (Value& cell : table.cells) cell = precision.random(random);
  return table;
}

Table Table::transposed() const {
  Table result(columns, rows);
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i) result(j, i) = (*this)(i, j);
  return result;
}

void Sums::add(Value scalar, const Table& table) {
  if (scalar == 0.0) return;
  for (Index j = 0; j < columns_; ++j)
    for (Index i = 0; i < rows_; ++i) add(i, j, Exact(scalar) * Exact(table(i, j)));
}

testing::AssertionResult Sums::match(const Table& got, Precision precision) const {
  const auto wanted = [&](Index k) { return Value(cells_[k].sum); };
  return compare(got, rows_, columns_, wanted, [&](Index k) {
    const Cell& cell = cells_[k];
    if (!std::isfinite(cell.size)) return !is_finite(got.cells[k]);
    const double bound = (6 + 2 * std::sqrt(cell.terms)) * precision.epsilon() * cell.size;
    return magnitude(Exact(got.cells[k]) - cell.sum) <= bound;
  });
}

testing::AssertionResult identical(const Table& got, const Table& want) {
  const auto wanted = [&](Index k) { return want.cells[k]; };
  return compare(got, want.rows, want.columns, wanted, [&](Index k) {
    return got.cells[k] == want.cells[k] ||
           (std::isnan(magnitude(got.cells[k])) && std::isnan(magnitude(want.cells[k])));
  });
}

std::string to_text(Value value) {
  return value.imag() == 0 ? fmt::format("{}", value.real()) : fmt::format("{}{:+}i", value.real(), value.imag());
}

}  // namespace plumbline::test
