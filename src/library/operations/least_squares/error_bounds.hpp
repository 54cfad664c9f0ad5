// What rounding errors can do to a solution, to first order (Wedin, 1973; Higham, "Accuracy and stability of numerical
// algorithms", chapter 20). S is A with unit columns, L holds the lengths of A's columns, and z = L x.
//
// A result is infinite where first order is not enough.
#pragma once

#include "library/operations/least_squares/cut.hpp"

#include <vector>

namespace plumbline::detail::lstsq {

/// The estimate of a condition number is from below. It is rarely off by more than this, and the terms that it
/// multiplies have margins of their own.
inline constexpr double estimate_margin = 2;

/// The error of a sum of `terms` terms, each rounded by `unit`, as a fraction of the sum of their magnitudes.
double sum_error(Index terms, double unit);

/// The error after a step that shrinks errors by `contraction`, and whose correction had this length.
double error_after_step(double contraction, double correction);

/// Relative errors in the two products of a step. A perturbation of each column of [A b] counts in both.
struct Noise {
  double residual;  // In r = b - A x.
  double gradient;  // In A^H r.
};

/// For a tall A of full rank: a bound on the length of the error in z.
double error_from_noise(const Cut& cut, Noise noise, double z_length, double residual_norm);

/// For any A below full rank.
class CutError {
 public:
  /// `perturbation` is that of S, as a fraction of its norm. `null_length` bounds |L v| for the unit null vectors v of
  /// A: it is about the length of the columns that depend on each other, and at most that of the longest.
  CutError(const Cut& cut, double shortest_length, double null_length, double perturbation);

  /// For each right-hand side, a bound on the length of the error in x.
  [[nodiscard]] std::vector<long double> of(const std::vector<double>& x_lengths, const std::vector<double>& z_lengths,
                                            const std::vector<double>& residual_norms) const;

 private:
  double per_x_;
  double per_z_;
  double per_residual_;
};

/// The least of these lengths that is not 0.
double shortest(const std::vector<double>& lengths);

}  // namespace plumbline::detail::lstsq
