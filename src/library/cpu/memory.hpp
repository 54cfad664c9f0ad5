// Host memory. Scratch is kept for reuse, so that a warm operation pays for neither the allocator nor page faults.
#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

namespace plumbline::backend::cpu {

/// Aligned to a cache line, and released with std::free. Throws Error(out_of_memory).
void* allocate_aligned(std::size_t bytes);

class ScratchPool {
 public:
  ScratchPool();

  void* take(std::size_t bytes);
  void give_back(void* memory) noexcept;
  void clear();

 private:
  /// It lies just before the memory that take() returns.
  struct alignas(64) Header {
    std::size_t bytes;
  };

  /// Frees the blocks that have been idle longest until the rest hold at most this much. The caller has the lock.
  void trim(std::size_t blocks, std::size_t bytes) noexcept;

  std::mutex mutex_;
  std::vector<Header*> idle_;  // Oldest first.
  std::size_t idle_bytes_ = 0;
};

}  // namespace plumbline::backend::cpu
