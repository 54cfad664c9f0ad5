// Magnitudes. Gram matrices square them, so data near overflow or underflow is first scaled by powers of two, which is
// exact. The first Gram matrix shows whether that is needed, so other data is never scanned.
#pragma once

#include "linalg/checks.hpp"
#include "linalg/least_squares/problem.hpp"

namespace plumbline::detail::lstsq {

/// Whether every one of these squared lengths is far from overflow and underflow. Zero and NaN are not.
bool in_safe_range(const std::vector<double>& squares);

/// The longest length over the shortest that is not zero, as a power of two.
double log_spread(const std::vector<double>& lengths);

/// 1 / value, or 0 for 0.
std::vector<double> reciprocals(std::vector<double> values);

/// The largest magnitude in each column. Throws on a NaN or Inf, naming `name` and the position, with the rows counted
/// from `first_row`.
template <class W>
std::vector<double> finite_maxima(const Checks& checks, const char* name, const Coefficients<W>& a,
                                  Index first_row = 0);

/// Throws if an element of x is larger than `largest`, or is NaN.
template <class W> void check_representable(Algebra<W> owner, In<W> x, double largest);

/// Columns divided by powers of two.
struct Exponents {
  /// Those that bring these maxima near 1.
  explicit Exponents(const std::vector<double>& maxima);

  /// 2^-values[j].
  [[nodiscard]] std::vector<double> scales() const;
  /// Whether the columns were in a safe range as they stood.
  [[nodiscard]] bool are_moderate() const;

  std::vector<int> values;
};

/// A copy whose columns have length 1 or 0, whatever their magnitudes.
template <class W> struct UnitColumns {
  explicit UnitColumns(const Coefficients<W>& a);

  Temporary<W> matrix;
  std::vector<double> lengths;
};

/// Scans the problem. Throws on a NaN or Inf; solves a scaled copy if one is needed; else gives nothing.
template <class W> Attempt<W> solve_if_extreme(const Problem<W>& problem);

}  // namespace plumbline::detail::lstsq
