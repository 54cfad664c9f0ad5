// How precisely the library was asked to compute.
#pragma once

#include <cmath>

#include "checker/explain/reader.hpp"

namespace plumbline::explain {

using contracts::Settings;

/// How many epsilons a sum of that many terms usually errs by: a random walk, and a few for the shortest.
inline double usual_roundings(double terms) {
  constexpr double at_least = 4;
  return at_least + std::sqrt(terms);
}

/// Each epsilon is the spacing of numbers near 1: twice what rounding can lose, and all that truncation can.
struct Arithmetic {
  Arithmetic(const Call& call, const Settings& settings);

  /// Of a sum of that many products, relative to the sum of their magnitudes.
  [[nodiscard]] double of_sum(double terms) const {
    constexpr double further_roundings = 8;  // Of alpha and beta, and of partial sums as they are joined.
    const double safety = complex ? 4 : 2;   // Each part of a complex product is a sum of two.
    return safety * ((terms + further_roundings) * sum + input);
  }

  double input = 0;    ///< If inputs are narrowed before they are multiplied, as to TF32.
  double sum = 0;      ///< Of the accumulator.
  double output = 0;   ///< If the result is stored in a narrower type.
  double floor = 0;    ///< An input counts as at least this large, which covers its underflow.
  double tiny = 0;     ///< What one underflow can lose.
  double largest = 0;  ///< Something may overflow above this.
  double tolerance = 0;
  bool complex = false;
  bool known = true;  ///< False for emulated doubles, whose precision the program chooses.
  std::string name;   ///< "float with inputs rounded to TF32"
};

}  // namespace plumbline::explain
