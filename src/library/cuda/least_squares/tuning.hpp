// The numbers of least squares that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning {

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
