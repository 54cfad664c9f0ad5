// The numbers of the CSR product that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::csr {

constexpr int threads = 256;
/// Eight blocks then fit a multiprocessor, and leave most of its first-level cache to the loads of x.
constexpr int entries_per_thread = 5;
/// A tile takes up to this many more entries to avoid splitting a row. Most matrices then need no second kernel.
constexpr int slack = 128;
/// A row that would take its lanes more steps than this is summed by the whole warp.
constexpr int most_steps = 16;
/// 16-bit column offsets are kept if at least one tile in this many can use them.
constexpr Index narrow_fraction = 4;
/// From this many columns on, x is too long for each half of the second-level cache to keep all of it, and scattered
/// reads are bound by the link between the halves. The tiles of long rows, which each read one part of x, are then
/// ordered by their columns, if at least one tile in this many is of that kind.
constexpr Index least_ordered_columns = 1 << 20;
constexpr Index ordered_fraction = 64;

/// The product without analysis.
namespace rows {
constexpr int threads = 256;
/// Loads of the matrix that a lane has in flight.
constexpr int batch = 4;
/// Up to this many entries a lane, fewer lanes a row are faster.
constexpr Index entries_per_lane = 6;
/// Up to here, one launch against cuSPARSE's two or three decides.
constexpr Index most_small_entries = Index{2} << 20;
/// On longer rows cuSPARSE comes close to the memory's speed, so only the most regular matrices gain.
constexpr Index longest_short_row = 12;
/// Longer rows need more than a warp each.
constexpr Index longest_mean_row = 512;
/// Rows whose outer columns lie farther from those of the row above share no cache lines of x with it.
constexpr Index nearby_columns = 64;
}  // namespace rows

}  // namespace plumbline::backend::cuda::tuning::csr
