// The numbers of copies and transposes that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::tiles {

constexpr int threads = 256;
/// Loads that a thread has in flight. A tile then has 16 or 32 KiB, and a few blocks cover the latency of memory.
template <class T> constexpr int cells = sizeof(T) == 16 ? 8 : 16;
/// Runs of up to 512 bytes, from which on the memory's pages are used well.
template <class T> constexpr int side = sizeof(T) == 16 ? 32 : 64;
/// Up to this size a result lies in the cache, and a kernel is bound by its instructions, not by memory.
constexpr Index most_cached_bytes = 20 << 20;
/// It then takes plain squares, if it has enough cells to repay the barrier and no side leaves most of a square empty.
constexpr Index least_square_cells = 1 << 16;
template <class T> constexpr Index least_square_side = sizeof(T) == 16 ? 12 : 24;
template <class T> constexpr int square_threads = sizeof(T) == 4 ? 128 : 256;
/// Up to here a thread for each cell is faster: they all run at once.
constexpr Index most_untiled_cells = 1 << 18;
/// On a multiprocessor, for a kernel that may return at once: few enough to cost nothing then.
constexpr Index looping_blocks = 8;
/// Scratch for an in-place rectangle: it stays in the second-level cache between its two uses.
constexpr Index slab_bytes = 16 << 20;

}  // namespace plumbline::backend::cuda::tuning::tiles
