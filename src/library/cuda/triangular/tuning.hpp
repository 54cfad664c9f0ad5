// The numbers of the triangular solve that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::solve {

/// Up to both, a thread for each right-hand side has the least to fetch and to wait for.
constexpr int most_tiny_order = 16;
constexpr Index most_tiny_elements = 1 << 16;
/// Up to here it wins with any number of them, since a strip of a panel has at least eight rows.
constexpr Index always_tiny_order = 8;
/// Few, so that the blocks spread over the multiprocessors.
constexpr int tiny_threads = 64;
/// Rows of a diagonal block: as many as registers hold, since each block costs a round trip through the cache.
template <class T> constexpr int vector_side = is_complex<T> ? 32 : 64;
template <class T> constexpr int panel_side = is_complex<T> ? 32 : 64;
/// Right-hand sides are solved one by one while all their blocks fit on the GPU this easily.
constexpr Index vector_blocks_per_multiprocessor = 3;
/// So few are always solved so: their blocks run side by side and share each tile through the cache.
constexpr Index most_lone_vectors = 2;
/// Up to here one block takes all the blocks of rows in turn, which is quicker than clearing the scratch for several.
constexpr int most_unshared_vector_blocks = 2;
/// On a multiprocessor, as registers allow. Panels are as narrow as lets all their blocks run at once.
template <class T> constexpr int panel_blocks = sizeof(T) == 16 ? 1 : 2;
/// With so few blocks of rows, passing results between them costs more than working side by side gains.
constexpr int most_unshared_blocks = 4;
/// A block that is this many steps from its turn sleeps this long between looks, to keep the cache free for others.
constexpr int patient_distance = 2;
constexpr unsigned sleep_nanoseconds = 400;
/// Past all three, the work outweighs the chain of dependences, and gemm does it faster. That comes sooner for complex
/// numbers, which cost four products, and in single precision, where panels have no tensor cores.
template <class T> inline constexpr Index most_direct_order = 128;
template <> inline constexpr Index most_direct_order<float> = 256;
template <> inline constexpr Index most_direct_order<double> = 512;
constexpr Index least_gemm_columns = 64;
template <class T> inline constexpr Index most_direct_elements = 1 << 18;
template <> inline constexpr Index most_direct_elements<float> = 1 << 20;
template <> inline constexpr Index most_direct_elements<double> = 3 << 20;

}  // namespace plumbline::backend::cuda::tuning::solve
