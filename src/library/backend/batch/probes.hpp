// How far a member's factors can be trusted, measured on systems whose solutions are known.
//
// A probe is a fixed random z. The factors solve S y = S z + g, where g is random too, and a few roundings of each
// row's sum. Then y - z = F z + S^-1 g, where F takes a solution to the error that the factors leave in it. So one
// solve samples the rate of refinement, with pivot growth and all, and the condition, even where the arithmetic is
// exact.
#pragma once

#include "library/backend/batch/numbers.hpp"
#include "library/backend/refinement.hpp"

namespace plumbline::backend::batch::probes {

inline constexpr int count = 4;

/// Between -1 and 1, with all its digits.
PLUMBLINE_PORTABLE inline double random_value(int key) {
  SizeBits bits = static_cast<SizeBits>(key + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
  return from_bits((bits ^ (bits >> 32)) >> 12 | SizeBits{0x400} << 52) - 3;
}

/// Of a row's sum of sizes: far enough above the rounding of S z to survive it.
inline constexpr double nudge_size = 0x1p-46;

/// Row i of z, and of g over that row's sum of sizes.
PLUMBLINE_PORTABLE inline double solution(int probe, int i) { return random_value(2 * (i * count + probe)); }
PLUMBLINE_PORTABLE inline double nudge(int probe, int i) {
  return nudge_size * random_value(2 * (i * count + probe) + 1);
}

/// From the largest part of any y - z, which must be NaN or infinite if one is. `epsilon` is that of the elements.
///
/// The maximum norm of F is at most sqrt(n) times the length of its longest row, and a probe shows less than t times
/// that length with a chance below 1.5 t. With the margin here and that of a Refinement, the rate is too low once in a
/// billion. The condition comes out some thousand times too high, which covers the error of an anchored sum.
PLUMBLINE_PORTABLE inline Refinement refinement(double miss, int order, double epsilon) {
  constexpr double margin = 64;
  const double norm = std::sqrt(static_cast<double>(order)) * (miss + nudge_size);
  // Whether rounding the entries could make the matrix singular is for the careful method to say.
  const bool is_regular = norm / nudge_size * epsilon < 1;
  return {{epsilon, 0x1p-52, 0x1p-104}, {is_regular ? margin * 0x1p52 * norm : infinity, order}};
}

/// Residuals are anchored sums, which take four operations a term rather than ten. Such a sum starts from this many
/// times the sizes of all its terms together. It then never halves or doubles, so the difference of two successive sums
/// is exact, and a fused multiply-add gives what a term has lost. Its error is relative to the anchor, and not to the
/// terms: at most order^2 2^-104 of a row's sum of sizes times the largest unknown.
inline constexpr double anchor_per_reach = 4;

/// Beside a size within this factor of 1, nothing overflows, and what underflows is lost in the rounding of a residual.
inline constexpr double safe_size = 0x1p800;
inline constexpr double safe_single_size = 0x1p100;

/// Whether a bound holds for the largest parts of the scaled solution y, and of x before it is rounded.
PLUMBLINE_PORTABLE inline bool is_in_range(double y, double x, bool single) {
  const double least_x = single ? 1 / safe_single_size : 1 / safe_size;
  return y > 1 / safe_size && y < safe_size && x > least_x && x < (single ? safe_single_size : safe_size);
}

}  // namespace plumbline::backend::batch::probes
