// The memory of one GPU. Released blocks are kept for reuse, so that a warm operation never calls cudaMalloc.
#pragma once

#include "library/cuda/block_cache.hpp"

#include <atomic>
#include <mutex>

namespace plumbline::backend::cuda {

class Pool {
 public:
  /// Keeps at most `limit` bytes that are not in use.
  Pool(int gpu, std::size_t limit) : gpu_(gpu), cache_(limit) {}

  /// A new block, or one that was kept with a stamp of at most `latest_stamp`. Throws Error(out_of_memory).
  void* take(Shelf shelf, std::size_t bytes, std::uint64_t latest_stamp);
  void keep(void* memory, std::uint64_t stamp) noexcept;
  /// Frees a block that no queue's order protects, after waiting for the whole GPU.
  void discard(void* memory) noexcept;
  /// The same, but later, and not if a reset has taken the block. It calls no CUDA function, so a CUDA callback may
  /// call it.
  void discard_later(void* memory, std::uint64_t generation) noexcept;
  /// Frees every block that is not in use.
  void trim() noexcept;

  /// After a reset of the GPU, which has freed every block.
  void forget() noexcept;
  /// How often that has happened.
  [[nodiscard]] std::uint64_t generation() const noexcept { return generation_; }

  [[nodiscard]] std::optional<std::size_t> used_bytes(void* memory) const;

 private:
  Block allocate(Shelf shelf, std::size_t bytes, std::size_t capacity);
  /// Frees the blocks that choose() takes from the cache.
  template <class Choose> void free(const Choose& choose) noexcept;

  int gpu_;
  mutable std::mutex mutex_;  // Never held during a CUDA call.
  BlockCache cache_;
  std::atomic<std::uint64_t> generation_ = 0;
};

}  // namespace plumbline::backend::cuda
