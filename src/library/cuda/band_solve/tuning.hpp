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

/// A tile of a dominant matrix. The rows and the steps make a window of 64 rows each way, which serves up to about the
/// matrix (-1, 2.4, -1); a wider one would cost more overlap.
constexpr int dominant_rows_per_thread = 8;
constexpr int jacobi_steps = 7;
template <class T> constexpr int dominant_tiles_per_multiprocessor = is_complex<T> ? 2 : 4;
constexpr int most_dominant_columns = 16;
/// Beyond these the bound would hardly be good enough, so the pass ends early. Both are relative to the diagonal.
constexpr double least_margin = 1.0 / 32;
constexpr double most_coupling = 1.0 / 24;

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
/// Further teams would gain less on the update than they lose on the panel, which each of them eliminates.
constexpr Index most_teams = 4;
constexpr Index wide_threads_per_multiprocessor = 1024;

}  // namespace plumbline::backend::cuda::tuning::band_solve
