// The numbers of the dense square solve that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::lu {

/// A panel of up to this many rows stays in one block, where a pivot costs a barrier and no trip to the cache.
constexpr int most_panel_threads = 512;
/// Taller ones are shared among blocks this small, as long as one warp can watch them all at once.
constexpr int least_panel_threads = 128;
/// Threads that exchange rows work alone, so small blocks spread them over more multiprocessors.
constexpr int exchange_threads = 64;
/// Columns that are factored before the rest of the matrix is updated. gemm is faster with more, the panels with fewer.
constexpr Index slab_columns(Index order) { return order <= 1024 ? order : 512; }

}  // namespace plumbline::backend::cuda::tuning::lu
