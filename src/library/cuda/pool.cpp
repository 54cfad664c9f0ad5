#include "library/cuda/pool.hpp"

#include "library/cuda/status.hpp"

#include <plumbline/error.hpp>

#include <fmt/core.h>

namespace plumbline::backend::cuda {
namespace {

double gibibytes(std::size_t bytes) { return static_cast<double>(bytes) / (1 << 30); }

}  // namespace

template <class Choose> void Pool::free(const Choose& choose) noexcept {
  std::unique_lock lock(mutex_);
  const std::vector<Block> blocks = choose();
  lock.unlock();
  if (blocks.empty()) return;
  // Both calls wait for the GPU. They fail only once it is lost or the process is ending, when nothing is left to free.
  const CurrentGpu current(gpu_);
  const OutsideCapture outside;
  for (const Block& block : blocks) block.shelf.pinned ? cudaFreeHost(block.memory) : cudaFree(block.memory);
}

void* Pool::take(Shelf shelf, std::size_t bytes, std::uint64_t latest_stamp) {
  std::unique_lock lock(mutex_);
  if (void* memory = cache_.reuse(shelf, bytes, latest_stamp)) return memory;
  const std::size_t capacity = cache_.capacity_for(shelf, bytes);
  lock.unlock();
  free([&] { return cache_.make_room(shelf, bytes); });
  const Block block = allocate(shelf, bytes, capacity);
  lock.lock();
  cache_.add(block);
  return block.memory;
}

Block Pool::allocate(Shelf shelf, std::size_t bytes, std::size_t capacity) {
  const CurrentGpu current(gpu_);
  const OutsideCapture outside;
  Block block{nullptr, shelf, capacity, bytes};
  const auto attempt = [&] {
    return shelf.pinned ? cudaHostAlloc(&block.memory, block.capacity, cudaHostAllocMapped)
                        : cudaMalloc(&block.memory, block.capacity);
  };
  cudaError_t status = attempt();
  if (status == cudaErrorMemoryAllocation) {
    trim();
    block.capacity = bytes;
    status = attempt();
  }
  if (status == cudaErrorMemoryAllocation && !shelf.pinned) {
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "count free memory");
    throw Error(ErrorCode::out_of_memory,
                fmt::format("out of memory: gpu {} cannot allocate {} bytes ({:.1f} GiB), with {:.1f} of {:.1f} GiB "
                            "free; free other arrays or split the problem",
                            gpu_, bytes, gibibytes(bytes), gibibytes(available), gibibytes(total)));
  }
  check(status, "allocate memory");
  return block;
}

void Pool::keep(void* memory, std::uint64_t stamp) noexcept {
  free([&] {
    cache_.keep(memory, stamp);
    return cache_.shed();
  });
}

void Pool::discard(void* memory) noexcept {
  free([&] { return std::vector{cache_.remove(memory)}; });
}

void Pool::discard_later(void* memory, std::uint64_t generation) noexcept {
  const std::scoped_lock lock(mutex_);
  if (generation == generation_) cache_.retire(memory);
}

void Pool::trim() noexcept {
  free([&] { return cache_.shed_down_to(0); });
}

void Pool::forget() noexcept {
  const std::scoped_lock lock(mutex_);
  cache_.clear();
  ++generation_;
}

std::optional<std::size_t> Pool::used_bytes(void* memory) const {
  const std::scoped_lock lock(mutex_);
  return cache_.used_bytes(memory);
}

}  // namespace plumbline::backend::cuda
