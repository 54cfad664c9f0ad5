#include "library/operations/least_squares/error_bounds.hpp"

#include "library/operations/least_squares/workspace.hpp"

#include <algorithm>

namespace plumbline::detail::lstsq {
namespace {

/// While a perturbation times the condition is below this, the higher orders add less than the margins.
constexpr double first_order_limit = 0.25;

}  // namespace

double sum_error(Index terms, double unit) {
  // Independent errors add up like the root of their number. The constant is for short sums, where they need not.
  return (4 + std::sqrt(static_cast<double>(terms))) * unit;
}

double error_after_step(double contraction, double correction) {
  constexpr double slowest = 0.5;  // The contraction is itself an estimate.
  return contraction <= slowest ? contraction / (1 - contraction) * correction : infinity;
}

double error_from_noise(const Cut& cut, Noise noise, double z_length, double residual_norm) {
  const double inverse_norm = estimate_margin * cut.condition;  // The norm of S is at least 1.
  if (inverse_norm * noise.residual > first_order_limit) return infinity;
  const double columns = std::sqrt(static_cast<double>(cut.rank));  // The Frobenius norm of S.
  return inverse_norm * (noise.residual * (columns * z_length + residual_norm) +
                         inverse_norm * noise.gradient * columns * residual_norm);
}

CutError::CutError(const Cut& cut, double shortest_length, double null_length, double perturbation) {
  // The singular vectors that count turn by the perturbation over the gap to those that do not.
  const double gap = 1 / cut.condition - cut.dropped;
  const double turn = gap > 0 ? perturbation / gap : infinity;
  // In the unscaled x, a turn of the null space towards a short column is magnified.
  per_x_ = turn * std::max(null_length / shortest_length, 1.0);
  per_z_ = turn / shortest_length;
  per_residual_ = 2 * per_z_ * cut.condition;
}

std::vector<long double> CutError::of(const std::vector<double>& x_lengths, const std::vector<double>& z_lengths,
                                      const std::vector<double>& residual_norms) const {
  std::vector<long double> errors(x_lengths.size(), infinity);
  for (std::size_t j = 0; j < errors.size() && per_x_ <= first_order_limit; ++j)
    errors[j] = per_x_ * x_lengths[j] + per_z_ * z_lengths[j] + per_residual_ * residual_norms[j];
  return errors;
}

double shortest(const std::vector<double>& lengths) {
  double least = infinity;
  for (const double length : lengths)
    if (length > 0) least = std::min(least, length);
  return least;
}

}  // namespace plumbline::detail::lstsq
