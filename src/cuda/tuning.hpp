// The numbers that were chosen by measurement on an H100, one table an operation. None affects correctness.
#pragma once

#include "backend/scalar.hpp"

#include <cstddef>

namespace plumbline::backend::cuda::tuning {

namespace memory {
/// Blocks that are kept for reuse take at most one part in this many of a GPU's memory.
constexpr std::size_t cache_fraction = 16;
/// New blocks come in this many sizes between one power of two and the next, so that slowly growing requests share
/// them.
constexpr std::size_t sizes_per_doubling = 8;
/// A kept block serves requests down to one part in this many of its size.
constexpr std::size_t loosest_fit = 2;
/// Freeing waits for the whole GPU, which less memory than this does not repay.
constexpr std::size_t least_freed_bytes = 4 << 20;
/// CUDA gives no less.
constexpr std::size_t least_device_bytes = 512;
/// Pinning is slow, so small requests share one size.
constexpr std::size_t least_pinned_bytes = 4096;
/// Enough for cuBLAS to split a short, deep product among the multiprocessors.
constexpr Index cublas_workspace_bytes = 8 << 20;
}  // namespace memory

namespace tiles {
constexpr int threads = 256;
/// Loads that a thread has in flight. A tile then has 16 or 32 KiB, and a few blocks cover the latency of memory.
template <class T> constexpr int cells = sizeof(T) == 16 ? 8 : 16;
/// Runs of up to 512 bytes, from which on the memory's pages are used well.
template <class T> constexpr int side = sizeof(T) == 16 ? 32 : 64;
/// Up to here a thread for each cell is faster: they all run at once.
constexpr Index most_untiled_cells = 1 << 18;
/// Scratch for an in-place rectangle: it stays in the second-level cache between its two uses.
constexpr Index slab_bytes = 16 << 20;
}  // namespace tiles

namespace band {
constexpr int threads = 256;
/// Loads of the matrix that a thread has in flight. Along rows, one batch should take a thread's whole share.
template <class T> constexpr int batch_along = sizeof(T) == 16 ? 4 : 8;
template <class T> constexpr int batch_down = 32 / sizeof(T);
/// On a multiprocessor: few enough to leave each thread the registers for a batch.
constexpr int blocks_along = 5;
constexpr int blocks_down = 6;
/// With fewer rows than this, threads share them.
constexpr Index threads_per_multiprocessor = 2048;
/// Below this, adding up the threads' sums costs more than sharing gains.
constexpr Index least_elements_per_thread = 8;
/// Keeps runs of memory at a sector or more.
constexpr Index least_rows_per_block = 8;
}  // namespace band

namespace csr {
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
}  // namespace csr

namespace solve {
/// Rows of a diagonal block: as many as registers hold, since each block costs a round trip through the cache.
template <class T> constexpr int vector_side = sizeof(T) == 16 ? 32 : 64;
template <class T> constexpr int panel_side = is_complex<T> ? 32 : 64;
/// Right-hand sides are solved one by one while all their blocks fit on the GPU this easily.
constexpr Index vector_blocks_per_multiprocessor = 3;
/// On a multiprocessor, as registers allow. Panels are as narrow as lets all their blocks run at once.
template <class T> constexpr int panel_blocks = sizeof(T) == 16 ? 1 : 2;
/// With so few blocks of rows, passing results between them costs more than working side by side gains.
constexpr int most_unshared_blocks = 4;
/// A block that is this many steps from its turn sleeps this long between looks, to keep the cache free for others.
constexpr int patient_distance = 2;
constexpr unsigned sleep_nanoseconds = 400;
/// Past all three, the work outweighs the chain of dependences, and gemm does it faster. That comes sooner for complex
/// numbers, which cost four products, and in single precision, where panels have no tensor cores.
template <class T> constexpr Index most_direct_order = std::is_same_v<T, double> ? 512 : 256;
constexpr Index least_gemm_columns = 64;
template <class T>
constexpr Index most_direct_elements = (sizeof(Real<T>) == 8 ? 3 << 20 : 1 << 20) / (is_complex<T> ? 3 : 1);
}  // namespace solve

namespace gram {
/// A block's shared memory for each of its warps. A multiprocessor keeps a third of its own as cache.
constexpr int bytes_per_warp = 9216;
/// As many as registers allow.
constexpr int warps_per_multiprocessor = 16;
/// With fewer, a block stores more than it loads.
constexpr Index least_rows_per_block = 64;
/// Blocks of unequal cost even out over this many rounds.
constexpr Index waves = 2;
/// From here on cuBLAS's larger tiles win, and then its syrk over its gemm.
constexpr Index least_cublas_columns = 1536;
constexpr Index least_herk_columns = 1024;
}  // namespace gram

namespace squares {
constexpr Index warps_per_multiprocessor = 32;
/// A shorter piece does not repay the second kernel.
constexpr Index least_length = 2048;
}  // namespace squares

namespace residual {
constexpr int threads = 256;
constexpr Index blocks_per_multiprocessor = 8;
/// Below this, adding up the threads' sums costs more than sharing gains.
constexpr Index least_steps = 16;
/// Right-hand sides that share one load of the matrix: as many as registers hold.
template <class T> constexpr int columns = sizeof(T) == 16 ? 2 : 4;

// The one-pass form.
constexpr int fused_threads = 256;
/// On a multiprocessor: as many as registers allow, with slabs that leave a third of its memory as cache.
template <class T> constexpr int fused_blocks = is_complex<T> ? 3 : 4;
template <class T> constexpr std::size_t slab_bytes = (is_complex<T> ? 48 : 40) << 10;
/// A wider slab has too few rows to be read in long runs.
constexpr Index most_fused_columns = 256;
/// It reads the matrix once for each right-hand side, which pays for a few of them, or if launches are the main cost.
constexpr Index most_fused_right_hand_sides = 3;
constexpr Index small_problem_products = Index{1} << 20;
}  // namespace residual

}  // namespace plumbline::backend::cuda::tuning
