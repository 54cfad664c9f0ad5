// Where the singular values of a scaled matrix are cut.
#pragma once

#include <plumbline/types.hpp>

#include <cmath>

namespace plumbline::detail::lstsq {

/// Rounding each element by half an epsilon moves a singular value by at most sqrt(order) / 2 epsilons of the largest,
/// however long the other side is. The factor leaves room for a column that took several operations, and for ours.
inline double default_tolerance(double precision, Index order) {
  return 4 * std::sqrt(static_cast<double>(order)) * precision;
}

struct Cut {
  Index rank;
  double condition;        // The largest singular value over the smallest that counts.
  double uncut_condition;  // The same over the smallest of all.
  double dropped;          // The largest that does not count, as a fraction of the largest of all.

  [[nodiscard]] static Cut none(Index rank, double condition) { return {rank, condition, condition, 0}; }
};

}  // namespace plumbline::detail::lstsq
