// An outcome beside the expected numbers.
#pragma once

#include <span>

#include "checker/explain/expect/replay.hpp"
#include "model/typed_number.hpp"

namespace plumbline::explain {

using Expected = std::span<const model::TypedNumber>;

/// The order in which the expected numbers list a matrix.
enum class Reading : std::uint8_t { memory, rows };

struct Comparison {
  struct Cell {
    model::Position position;
    Number value;
    double slack = 0;     ///< What rounding may add to the tolerance of the typed digits.
    bool written = true;  ///< If not, it is in the other triangle, and is not compared.
  };

  /// `slack` has an element for each of the outcome's values, or none.
  Comparison(Expected numbers, const Outcome& outcome, Reading order, std::span<const double> slack = {});

  [[nodiscard]] bool agrees(std::size_t k, double extra = 0) const;
  [[nodiscard]] std::size_t differences(double extra = 0) const;

  Expected expected;
  Reading reading;
  std::vector<Cell> cells;  ///< One for each expected number.
};

/// The ways to read the numbers as this outcome: none if they are too few or too many, one if the two are the same.
std::vector<Reading> readings(Expected expected, const Outcome& outcome);

/// How far rounding may move each value, from the arithmetic and from runs on inputs that differ in their last bits.
std::vector<double> rounding_slack(Replay& replay, const Variant& variant, std::size_t operand, const Outcome& outcome);

/// The largest finite magnitude.
double largest_of(Expected expected);

}  // namespace plumbline::explain
