#include "library/cpu/memory.hpp"

#include <plumbline/error.hpp>

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace plumbline::backend::cpu {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// A few for each thread of a large machine.
constexpr std::size_t most_idle_blocks = 256;
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t most_idle_bytes = 0;  // Reuse would hide overruns and stale pointers.
#else
constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;
#endif

}  // namespace

void* allocate_aligned(std::size_t bytes) {
  const bool large = bytes >= 4 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : cache_line, bytes) != 0)
    throw Error(ErrorCode::out_of_memory,
                fmt::format("out of memory: the cpu cannot allocate {} bytes ({:.1f} GiB); free other arrays or split "
                            "the problem",
                            bytes, static_cast<double>(bytes) / (1 << 30)));
  // Only a hint: it saves page faults, and TLB misses in strided walks.
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

// With this room, give_back() never allocates.
ScratchPool::ScratchPool() { idle_.reserve(most_idle_blocks + 1); }

void* ScratchPool::take(std::size_t bytes) {
  {
    const std::scoped_lock lock(mutex_);
    const auto fits = [=](const Header* block) { return block->bytes >= bytes && block->bytes / 2 <= bytes; };
    // The newest is the likeliest to be in the cache.
    if (const auto found = std::ranges::find_if(idle_.rbegin(), idle_.rend(), fits); found != idle_.rend()) {
      Header* block = *found;
      idle_.erase(std::next(found).base());
      idle_bytes_ -= block->bytes;
      return block + 1;
    }
  }
  return new (allocate_aligned(sizeof(Header) + bytes)) Header{bytes} + 1;
}

void ScratchPool::give_back(void* memory) noexcept {
  Header* block = static_cast<Header*>(memory) - 1;
  if (block->bytes > most_idle_bytes) {
    std::free(block);
    return;
  }
  const std::scoped_lock lock(mutex_);
  idle_.push_back(block);
  idle_bytes_ += block->bytes;
  trim(most_idle_blocks, most_idle_bytes);
}

void ScratchPool::clear() {
  const std::scoped_lock lock(mutex_);
  trim(0, 0);
}

void ScratchPool::trim(std::size_t blocks, std::size_t bytes) noexcept {
  while (idle_.size() > blocks || idle_bytes_ > bytes) {
    idle_bytes_ -= idle_.front()->bytes;
    std::free(idle_.front());
    idle_.erase(idle_.begin());
  }
}

}  // namespace plumbline::backend::cpu
