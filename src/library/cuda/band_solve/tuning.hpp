// The numbers of the band solve that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::band_solve {

/// Columns that share one reading of the factors: the gauge, the probe and one right-hand side.
constexpr int columns_together = 3;

/// Of the kernels that have a thread for each row. With more blocks, their atomic maxima would queue up.
constexpr int row_threads = 256;
constexpr Index row_blocks_per_multiprocessor = 16;

/// A tridiagonal tile. More rows for each thread mean fewer merges, but their factors must fit its registers.
constexpr int tile_threads = 128;
template <class W> constexpr int rows_per_thread = is_complex<W> ? 4 : 8;
template <class W> constexpr int tiles_per_multiprocessor = is_complex<W> ? 2 : 3;
/// The last merges of a tile keep few threads busy. With more tiles than run at once, it leaves this many nodes.
constexpr int most_nodes_per_tile = 16;

/// The largest block whose merge fits a warp's registers.
template <class W> constexpr int largest_narrow = is_complex<W> ? 8 : 16;
constexpr int narrow_threads = 256;
constexpr Index narrow_blocks_per_multiprocessor = 4;
/// Longer chains save launches, but each merge waits for the last.
constexpr Index longest_first_chain = 16;
constexpr Index middle_chain = 4;
constexpr Index longest_last_chain = 8;

/// Columns that a wide merge eliminates from registers before it updates the rest.
constexpr int panel = 8;
/// A wide merge has a thread for each row, and this many leave each the registers for a panel.
template <class W> constexpr int most_wide_threads = is_complex<W> ? 512 : 1024;
constexpr Index wide_threads_per_multiprocessor = 1024;

}  // namespace plumbline::backend::cuda::tuning::band_solve
