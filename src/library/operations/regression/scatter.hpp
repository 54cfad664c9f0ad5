// How far the coefficients of a fit would scatter if its residuals were drawn again. All is on the host.
#pragma once

#include "library/operations/least_squares/problem.hpp"

namespace plumbline::detail::regression {

/// (A^H W A + ridge I)^+, as the roots of its diagonal and a root of the correlations. Nothing in it overflows.
template <class W> class Scatter {
 public:
  /// For a solution of this problem, whose rank is below the number of its rows.
  Scatter(const lstsq::Problem<W>& problem, lstsq::Solution<W>& solution);
  /// Of zeros.
  explicit Scatter(Index order) : deviations_(order) {}

  [[nodiscard]] long double trace() const;
  [[nodiscard]] std::vector<long double> standard_errors(long double noise) const;
  [[nodiscard]] backend::Temporary<W> covariance(long double noise) const;

 private:
  std::vector<long double> deviations_;
  backend::Temporary<W> directions_;  // Each column has length 1 or 0.
};

}  // namespace plumbline::detail::regression
