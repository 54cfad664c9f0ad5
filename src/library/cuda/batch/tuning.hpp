// The numbers of the batched square solves. None affects correctness.
#pragma once

#include <plumbline/types.hpp>

namespace plumbline::backend::cuda::tuning::batch {

/// In a block whose members are each in a warp's registers. A small block soon makes room for the next, whose loads
/// then overlap the arithmetic of others.
constexpr int register_threads = 64;
/// A block that shares one member has at most this many threads, each with 128 registers, and so has a multiprocessor.
constexpr int most_threads = 512;

/// In a block of the triangular solve. Its right-hand sides of one member share that member's lines in the cache.
constexpr int triangle_threads = 128;
/// A triangle goes in at most about this many strips. For one real right-hand side the reads count, which wide strips
/// make longer. With more arithmetic for each entry that counts, and narrow strips waste least of it.
constexpr Index strips_for(Index sides, bool is_complex) {
  if (sides > 2) return 8;
  return is_complex ? 5 : 3;
}

/// A block that works in memory has a warp for this many columns, up to `most_threads`.
constexpr Index columns_per_warp = 8;
/// Such blocks wait on memory and on barriers, so a multiprocessor takes up to this many threads of them.
constexpr Index resident_threads = 1024;
/// Their workspaces together stay below this, unless one alone is larger.
constexpr Index most_workspace_bytes = Index{1} << 30;
/// One of them takes about n^2 / this times as long for a member as the single solve, which has the whole GPU.
constexpr Index squared_order_of_equal_time = 6000;

}  // namespace plumbline::backend::cuda::tuning::batch
