// The numbers of batched least squares that were chosen by measurement on Hopper. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::fit {

// The products in tiles.

/// A block has about this many threads, or up to the most if one member has work for them.
constexpr int threads = 128;
constexpr int most_threads = 192;
/// On a multiprocessor, as registers allow. More blocks repay the few values that spill.
constexpr int resident_threads = 512;
/// Shared memory for each thread. The threads that registers allow leave some of a multiprocessor's own as cache.
constexpr int staged_doubles = 48;
/// The error of a sum grows with the square of this, and the cost of ending a run falls with it.
constexpr int most_steps = 32;
/// So many neighbouring threads copy from one column: a sector of memory.
constexpr int least_band = 4;

// The products of narrow members.

/// Blocks of one warp waste no registers, which decide how many warps fit.
constexpr int narrow_threads = 32;
/// Rows for each lane. With more, the second reading misses the first-level cache.
constexpr Index narrow_steps = 16;
/// A warp then has the most_steps, and its sums lose no more than those of the tiles.
constexpr Index most_narrow_rows = 1024;

// The products of one small problem.

/// A thread takes as many rows as it loads at once, while a block has fewer warps than the most.
constexpr Index lone_steps = 4;
constexpr Index most_lone_warps = 16;

// From the products to the solutions.

/// Up to this many products, those of neighbouring members lie side by side.
constexpr int most_interleaved_slots = 128;
/// The products that wait for the second kernel take at most this much memory.
constexpr Index scratch_bytes = Index{256} << 20;
/// A block has this many threads, or up to the most for one member.
constexpr int solver_threads = 128;
constexpr int most_solver_threads = 256;
/// A member gets a thread for each so many bytes of its workspace.
constexpr int solver_bytes_per_thread = 320;
/// And more threads, while a multiprocessor has fewer than this.
constexpr Index wanted_solver_threads = 256;
/// A thread forms up to this many elements of a wide member's solution.
constexpr Index wide_elements_per_thread = 16;

// The careful kernel.

/// Warps on a multiprocessor. More would only push each other's workspaces out of the caches.
constexpr int careful_warps = 16;
/// A member gets a lane for each so many elements of its longer side. More lanes repeat the arithmetic of each
/// rotation.
constexpr Index careful_elements_per_lane = 16;
/// The workspaces take about this much memory at most.
constexpr Index careful_bytes = Index{1} << 30;

}  // namespace plumbline::backend::cuda::tuning::fit
