// The numbers of the dense square solve that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning {

namespace first_step {
/// A thread takes a row. Beyond this, one multiprocessor is slower than the launches that spread the work.
template <class T> constexpr int most_order = is_complex<T> ? 256 : 512;
/// With more right-hand sides than fill the GPU this many times, solving them together pays.
constexpr Index most_waves = 3;
}  // namespace first_step

namespace sides {
/// So few columns each get the largest block. More fill the GPU with small ones, which spend less on their maxima.
constexpr Index few_columns = 256;
constexpr Index warps_among_many = 4;
}  // namespace sides

namespace cholesky {
/// A larger slab waits for the cache longer than for its chain of pivots, and cuBLAS multiplies faster.
template <class T> constexpr Index most_slab_elements = is_complex<T> ? 3 << 19 : 9 << 20;
/// Slabs are cut at multiples of this, which suit cuBLAS's tiles.
constexpr Index least_slab_columns = 128;
/// For fewer columns, one product that fills both triangles is faster than two that spare one.
constexpr Index least_herk_columns = 2048;
/// On a multiprocessor, as registers allow.
constexpr int resident_threads = 512;
/// A tile that is more than this many rows of tiles from the chain sleeps between looks, to keep the cache free.
constexpr int eager_distance = 2;
constexpr unsigned sleep_nanoseconds = 300;
}  // namespace cholesky

namespace lu {
/// A panel of up to this many rows stays in one block, where a pivot costs a barrier and no trip to the cache.
constexpr int most_panel_threads = 512;
/// Taller ones are shared among blocks this small, as long as one warp can watch them all at once.
constexpr int least_panel_threads = 128;
/// Each lane of that warp watches a few.
constexpr int most_panel_blocks = 128;
/// Threads that exchange rows work alone, so small blocks spread them over more multiprocessors.
constexpr int exchange_threads = 64;
/// Columns that are factored before the rest of the matrix is updated. gemm is faster with more, the panels with fewer.
constexpr Index slab_columns(Index order) { return order <= 1024 ? order : 512; }

}  // namespace lu

}  // namespace plumbline::backend::cuda::tuning
