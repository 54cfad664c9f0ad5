// The numbers of the batched square solves. None affects correctness.
#pragma once

#include <plumbline/types.hpp>

namespace plumbline::backend::cuda::tuning::batch {

/// In a block whose members each lie within a warp. A small block soon makes room for the next, whose loads then
/// overlap the arithmetic of others.
constexpr int threads = 128;
/// A block that holds one member in its registers has at most this many threads, each with 128 registers.
constexpr int most_threads = 512;
/// A lane of the triangular solve has this many entries in flight.
constexpr int entries_ahead = 8;

/// A block that works in memory has a warp for this many columns, up to `most_threads`.
constexpr Index columns_per_warp = 8;
/// Such blocks wait on memory and on barriers, so a multiprocessor takes up to this many threads of them.
constexpr Index resident_threads = 1024;
/// Their workspaces together stay below this, unless one alone is larger.
constexpr Index most_workspace_bytes = Index{1} << 30;
/// One of them takes about n^2 / this times as long for a member as the single solve, which has the whole GPU.
constexpr Index squared_order_of_equal_time = 6000;

}  // namespace plumbline::backend::cuda::tuning::batch
