// Solving with factors, and refining with residuals in twice the precision of double.
//
// The condition is estimated on the way, by a probe that travels with the right-hand sides. One solve with the adjoint
// turns scattered numbers into the signs that the inverse magnifies most, as in Hager's method. These are then solved
// for and corrected like any other column, so that the probe also measures the backward error of a solve, and cannot
// converge if the matrix is singular.
#pragma once

#include "library/operations/square/reports.hpp"

#include <optional>

namespace plumbline::detail::square {

/// For a result whose type has this epsilon.
constexpr backend::Precisions precisions_for(double result_epsilon) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  return {result_epsilon, epsilon, epsilon * epsilon};
}

constexpr bool can_converge(const backend::Conditioning& conditioning) {
  return backend::Refinement(precisions_for(0), conditioning).can_converge();
}

template <class W> struct Refined {
  backend::Conditioning conditioning;
  /// For the worst of the columns, each taken with a y of norm 1.
  backend::Refinement refinement;
  backend::SideSummary summary;
  Temporary<W> x;  // A column for each of b, and perhaps some for probes.
  Reports reports;
};

/// b has any strides, and may have no columns if the conditioning is not `known`. Waits.
template <class W>
Refined<W> refine(const Scaled<W>& a, Form form, In<W> b, double result_epsilon,
                  const std::optional<backend::Conditioning>& known);

}  // namespace plumbline::detail::square
