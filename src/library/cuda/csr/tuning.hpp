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

/// Bytes of the values that a thread compares with their snapshot.
constexpr int compared_bytes = 32;

/// The sort by columns.
namespace sort {
/// Each warp writes to a place for each digit, and the cache must hold all of them until their lines are full.
constexpr int digit_bits = 6;
/// As many blocks as a multiprocessor holds.
constexpr Index warps_per_multiprocessor = 32;
/// Fewer entries do not repay a warp's counts.
constexpr Index least_stretch = 256;
}  // namespace sort

/// The product with many columns.
namespace columns {
/// The widest load.
constexpr int run_bytes = 16;
constexpr Index line_bytes = 128;
/// The second-level cache.
constexpr Index cache_bytes = Index{48} << 20;
/// x is copied into rows for a matrix with longer rows than this.
constexpr Index longest_stencil_row = 32;
/// Below this the launch decides, so the way with the fewest steps wins.
constexpr Index few_entries = Index{1} << 16;
/// Columns in one launch. The first keeps the grid within its limit, and the second the scratch memory small.
constexpr Index most_columns = 1024;
constexpr Index most_copied_columns = 32;

/// Rows count as even while the longest is at most this many times the mean, and within these limits.
constexpr Index even_in_mean_rows = 4;
constexpr Index always_even_row = 16;
constexpr Index longest_even_row = 1024;

namespace by_rows {
constexpr int threads = 128;
/// A lane sums two of the widest loads where the rows of x allow those, and otherwise this many single cells.
constexpr int runs = 2;
template <class T> constexpr int cells = sizeof(T) <= 8 ? 4 : 2;
/// Entries whose loads a lane has in flight.
constexpr int batch = 2;
/// Lanes side by side cover at most a cache line with one load.
constexpr Index most_side = 8;
/// Where the columns of x lie apart, the lanes of a warp do better on different rows.
constexpr Index most_strided_side = 2;
/// A block takes rows from four layers of a stencil that has many.
constexpr int layer_shift = 2;
constexpr Index least_layers = 16;
/// Up to this many entries for each lane side by side, fewer lanes behind them are faster: the entries of a warp's rows
/// then stay in the first-level cache.
constexpr Index entries_per_lane = 12;
/// Rows get more lanes until each multiprocessor has this many threads.
constexpr Index busy_threads = 512;
}  // namespace by_rows

namespace by_tiles {
/// Entries whose loads a lane has in flight: all of them, where it is alone in its group.
constexpr int batch = entries_per_thread;
/// A block takes this much of a row of x, or up to twice as much.
constexpr Index slab_bytes = 256;
/// A small matrix gets narrower slabs, until each multiprocessor has this many blocks.
constexpr Index least_blocks = 4;
}  // namespace by_tiles
}  // namespace columns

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
