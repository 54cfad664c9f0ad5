// The singular values of a matrix, and the rank that a tolerance gives it.
#pragma once

#include "library/operations/least_squares/coefficients.hpp"
#include "library/operations/least_squares/cut.hpp"

namespace plumbline::detail::lstsq {

/// a = u diag(values) v^H with min(rows, columns) values, for a column-major matrix on the host that is not zero.
template <class W> struct Spectrum {
  Spectrum(In<W> a, double tolerance);

  [[nodiscard]] Cut cut() const;
  /// For a square `a` below full rank, whose columns had these lengths L before they were scaled: the largest |L v|
  /// over the unit null vectors v of a L.
  [[nodiscard]] double null_length(const std::vector<double>& lengths) const;
  /// The vectors that count.
  [[nodiscard]] In<W> left() const { return u.column_range(0, rank); }
  [[nodiscard]] In<W> right_adjoint() const { return v_adjoint.row_range(0, rank); }

  std::vector<double> values;
  Temporary<W> u;
  Temporary<W> v_adjoint;
  Index rank = 0;
};

/// For a matrix in the safe range that is not wide, with its columns scaled to length 1, by the fastest means.
template <class W> Cut find_cut(const Coefficients<W>& a, double tolerance);

}  // namespace plumbline::detail::lstsq
