// The numbers of the memory pool that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::memory {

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

}  // namespace plumbline::backend::cuda::tuning::memory
