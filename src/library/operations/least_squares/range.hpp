// Magnitudes. Gram matrices square them, so data near overflow or underflow is first scaled by powers of two, which is
// exact. The first Gram matrix shows whether that is needed, so other data is never scanned.
#pragma once

#include "library/operations/checks.hpp"
#include "library/operations/least_squares/problem.hpp"

namespace plumbline::detail::lstsq {

/// Whether every one of these squared lengths is far from overflow and underflow. Zero and NaN are not.
bool in_safe_range(const std::vector<double>& squares);

/// The longest length over the shortest that is not zero, as a power of two.
double log_spread(const std::vector<double>& lengths);

/// 1 / value, or 0 for 0.
std::vector<double> reciprocals(std::vector<double> values);

std::vector<double> square_roots(std::vector<double> values);

inline double times_power_of_two(double value, int exponent) { return std::ldexp(value, exponent); }
inline std::complex<double> times_power_of_two(std::complex<double> value, int exponent) {
  return {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
}

/// The larger part's magnitude, or NaN.
template <class W> double magnitude(W value) {
  return std::isnan(std::imag(value)) ? NAN : std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
}

/// The largest magnitude in each column. Throws on a NaN or Inf, naming `name` and the position, with the rows counted
/// from `first_row`.
template <class W>
std::vector<double> finite_maxima(const Checks& checks, const char* name, const Coefficients<W>& a,
                                  Index first_row = 0);

/// Throws if an element of x is larger than `largest`, or is NaN.
template <class W> void check_representable(const Solution<W>& solution, double largest);

/// Columns divided by powers of two.
struct Exponents {
  /// Those that bring these maxima near 1.
  explicit Exponents(const std::vector<double>& maxima);

  /// 2^-values[j].
  [[nodiscard]] std::vector<double> scales() const;
  /// Whether the columns were in a safe range as they stood.
  [[nodiscard]] bool are_moderate() const;
  /// Whether a maximum was too extreme for one factor to bring it near 1.
  [[nodiscard]] bool are_clamped() const;

  std::vector<int> values;
};

/// A copy whose columns have length 1 or 0, whatever their magnitudes.
template <class W> struct UnitColumns {
  explicit UnitColumns(const Coefficients<W>& a);

  Temporary<W> matrix;
  std::vector<double> lengths;
};

/// Those of the columns of a problem, which must outlive this object.
template <class W> class Magnitudes {
 public:
  /// Scans the problem. Throws on a NaN or Inf.
  explicit Magnitudes(const Problem<W>& problem);

  [[nodiscard]] bool are_extreme() const { return !of_a_.are_moderate() || !of_b_.are_moderate(); }
  /// solve_in_double() on a scaled copy.
  [[nodiscard]] Attempt<W> solve_scaled() const;

 private:
  const Problem<W>& problem_;
  Exponents of_a_;
  Exponents of_b_;
};

}  // namespace plumbline::detail::lstsq
