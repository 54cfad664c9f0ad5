// The memory of one GPU. Released blocks are kept for reuse, so that a warm operation never calls cudaMalloc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace plumbline::backend::cuda {

class Pool {
 public:
  /// Blocks serve equal requests only. A block stays with its queue, whose order makes reuse safe without a wait.
  struct Request {
    const void* queue;
    bool pinned;  // Host memory that the GPU can address.
    std::size_t bytes;

    auto operator<=>(const Request&) const = default;
  };

  struct Block {
    void* memory;
    std::uint64_t stamp;  // As given to keep(); 0 if the block is new.
  };

  /// Keeps at most `limit` bytes that are not in use.
  Pool(int gpu, std::size_t limit) : gpu_(gpu), limit_(limit) {}

  /// Throws Error(out_of_memory).
  Block take(const Request& request);
  void keep(void* memory, std::uint64_t stamp) noexcept;
  /// Frees a block that no queue's order protects, after waiting for the whole GPU.
  void discard(void* memory) noexcept;
  /// The same, but at the next trim(). It calls no CUDA function, so a CUDA callback may call it.
  void discard_later(void* memory) noexcept;
  /// Frees every block that is not in use.
  void trim() noexcept;

 private:
  void* allocate(const Request& request);
  void discard_pending() noexcept;

  int gpu_;
  std::size_t limit_;
  std::mutex mutex_;  // Never held during a CUDA call.
  std::unordered_map<void*, Request> blocks_;
  std::multimap<Request, Block> kept_;
  std::size_t kept_bytes_ = 0;
  std::vector<void*> pending_;
};

}  // namespace plumbline::backend::cuda
