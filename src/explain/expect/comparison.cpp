#include "explain/expect/comparison.hpp"

namespace plumbline::explain {
namespace {

using model::Position;

constexpr unsigned perturbed_runs = 8;

Index batches_of(const Outcome& outcome) {
  return std::ssize(outcome.values) / (outcome.operand.cells.rows * outcome.operand.cells.columns);
}

bool is_written(const Operand& operand, Index row, Index column) {
  return operand.cells.has(row, column) || (operand.unit && row == column);
}

/// `whole`: with the cells of the other triangle too.
std::vector<Position> listed(const Outcome& outcome, Reading reading, bool whole) {
  const Footprint& cells = outcome.operand.cells;
  const bool by_rows = reading == Reading::rows || (cells.columns > 1 && cells.row_stride != 1);
  const bool backwards = reading == Reading::memory && cells.row_stride < 0;
  std::vector<Position> positions;
  for (Index batch = 0; batch < batches_of(outcome); ++batch)
    for (Index k = 0; k < cells.rows * cells.columns; ++k) {
      const Index row = by_rows ? k / cells.columns : k % cells.rows;
      const Index column = by_rows ? k % cells.columns : k / cells.rows;
      if (whole || is_written(outcome.operand, row, column))
        positions.push_back({backwards ? cells.rows - 1 - row : row, column, batch});
    }
  return positions;
}

/// Turns each vector of a decomposition so that it points the way that the expected one does.
void align_signs(Comparison& comparison, const Operand& operand) {
  const Index lines = std::max(operand.cells.rows, operand.cells.columns);
  const auto line = [&](Position at) { return at.batch * lines + (operand.name == "VT" ? at.row : at.column); };
  std::vector<Number> products(lines * (comparison.cells.back().position.batch + 1));
  std::vector<double> doubts(products.size());  // A complex phase is known only as well as the digits are.
  for (std::size_t k = 0; const Comparison::Cell& cell : comparison.cells) {
    const io::TypedNumber& typed = comparison.expected[k++];
    products[line(cell.position)] += typed.value * std::conj(cell.value);
    if (model::is_complex(operand.element)) doubts[line(cell.position)] += std::abs(typed.tolerance * cell.value);
  }
  for (Comparison::Cell& cell : comparison.cells) {
    const Number product = products[line(cell.position)];
    if (std::abs(product) == 0 || !model::is_finite(product)) continue;
    cell.value *=
        (model::is_complex(operand.element) ? product / std::abs(product) : std::copysign(1.0, product.real()));
    cell.slack += std::abs(cell.value) * std::min(0.1, doubts[line(cell.position)] / std::abs(product));
  }
}

bool is_within(double value, double wanted, double tolerance) {
  return value == wanted || std::abs(value - wanted) <= tolerance || (std::isnan(value) && std::isnan(wanted));
}

}  // namespace

Comparison::Comparison(Expected numbers, const Outcome& outcome, Reading order, std::span<const double> slack)
    : expected(numbers), reading(order) {
  const Footprint& shape = outcome.operand.cells;
  for (const Position at : listed(outcome, reading, expected.size() == outcome.values.size())) {
    const Index k = at.row + (at.column + at.batch * shape.columns) * shape.rows;
    cells.push_back(
        {at, outcome.values[k], slack.empty() ? 0 : slack[k], is_written(outcome.operand, at.row, at.column)});
  }
  if (outcome.up_to_signs) align_signs(*this, outcome.operand);
}

bool Comparison::agrees(std::size_t k, double extra) const {
  const Cell& cell = cells[k];
  const auto& [value, tolerance] = expected[k];
  return !cell.written || (is_within(cell.value.real(), value.real(), tolerance.real() + cell.slack + extra) &&
                           is_within(cell.value.imag(), value.imag(), tolerance.imag() + cell.slack + extra));
}

std::size_t Comparison::differences(double extra) const {
  std::size_t count = 0;
  for (std::size_t k = 0; k < cells.size(); ++k) count += agrees(k, extra) ? 0 : 1;
  return count;
}

std::vector<Reading> readings(Expected expected, const Outcome& outcome) {
  const Footprint& cells = outcome.operand.cells;
  if (expected.size() != outcome.values.size() && expected.size() != listed(outcome, Reading::memory, false).size())
    return {};
  const bool differ = cells.rows > 1 && (cells.columns > 1 ? cells.row_stride == 1 : cells.row_stride < 0);
  return differ ? std::vector{Reading::memory, Reading::rows} : std::vector{Reading::memory};
}

std::vector<double> rounding_slack(Replay& replay, const Variant& variant, std::size_t operand,
                                   const Outcome& outcome) {
  std::vector<double> slack(outcome.values.size());
  if (!model::is_floating(outcome.operand.element)) return slack;
  const auto finite_size = [](Number value) { return model::is_finite(value) ? std::abs(value) : 0; };
  const double largest = finite_size(std::ranges::max(outcome.values, {}, finite_size));
  const Arithmetic& arithmetic = replay.arithmetic();
  Index terms = 1;
  for (const Operand& input : replay.call().operands)
    if (input.role == Role::data) terms = std::max({terms, input.cells.rows, input.cells.columns});
  const double accumulated = (4 + std::sqrt(static_cast<double>(terms))) * arithmetic.sum;

  const auto plain = replay.run(variant, operand);
  for (unsigned seed = 1; plain && seed <= perturbed_runs; ++seed) {
    const auto moved = replay.run(variant, operand, seed);
    for (std::size_t k = 0; moved && k < slack.size(); ++k) {
      const Number change = outcome.up_to_signs ? std::abs(moved->values[k]) - std::abs(plain->values[k])
                                                : moved->values[k] - plain->values[k];
      slack[k] = std::max(slack[k], 4 * finite_size(change));
    }
  }
  // A solution that is this sensitive is wrong, whatever the reason.
  const bool divides = replay.call().operation != Operation::formula || !replay.call().formula.divisor.operand.empty();
  for (std::size_t k = 0; k < slack.size(); ++k) {
    if (!plain) slack[k] = std::sqrt(std::max(arithmetic.sum, arithmetic.input)) * largest / 8;
    if (divides) slack[k] = std::min(slack[k], largest / 16);
    slack[k] += accumulated * largest + arithmetic.output * finite_size(outcome.values[k]);
  }
  return slack;
}

double largest_of(Expected expected) {
  double largest = 0;
  for (const io::TypedNumber& number : expected)
    if (model::is_finite(number.value)) largest = std::max(largest, std::abs(number.value));
  return largest;
}

}  // namespace plumbline::explain
