// The rank, whatever the scale of the rows and columns.
//
// Rounding changes each element by a fraction of itself, which no scaling alters. So any scaling under which r singular
// values clear the tolerance proves that rounding cannot explain a rank below r, and the rank is the highest that any
// scaling shows. A few are tried: by columns alone, by maxima from either side, and geometric.
#pragma once

#include "library/operations/least_squares/problem.hpp"
#include "library/operations/least_squares/scaling.hpp"

namespace plumbline::detail::lstsq {

struct Balance {
  /// The scaled matrix has elements of at most about 1. A line of zeros has the exponent of some other line.
  /// There are no exponents for the rows if they are left as they are.
  Scaling scaling;
  Cut cut;

  /// Whether scaling the rows did better than scaling the columns alone.
  [[nodiscard]] bool scales_rows() const { return !scaling.rows.empty(); }
};

/// For a finite A that is not zero. `by_columns` is the cut of the fast routes, if they made one.
template <class W> Balance find_balance(const Problem<W>& problem, std::optional<Cut> by_columns);

}  // namespace plumbline::detail::lstsq
