#include "cuda/pool.hpp"

#include "cuda/status.hpp"

#include <plumbline/error.hpp>

#include <fmt/core.h>

#include <utility>

namespace plumbline::backend::cuda {
namespace {

double gibibytes(std::size_t bytes) { return static_cast<double>(bytes) / (1 << 30); }

}  // namespace

Pool::Block Pool::take(const Request& request) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = kept_.find(request); found != kept_.end()) {
      kept_bytes_ -= request.bytes;
      return kept_.extract(found).mapped();
    }
  }
  void* memory = allocate(request);
  const std::scoped_lock lock(mutex_);
  blocks_.emplace(memory, request);
  return {memory, 0};
}

void* Pool::allocate(const Request& request) {
  const CurrentGpu current(gpu_);
  const OutsideCapture outside;
  void* memory = nullptr;
  const auto attempt = [&] {
    return request.pinned ? cudaHostAlloc(&memory, request.bytes, cudaHostAllocMapped)
                          : cudaMalloc(&memory, request.bytes);
  };
  cudaError_t status = attempt();
  if (status == cudaErrorMemoryAllocation) {
    trim();
    status = attempt();
  }
  if (status == cudaErrorMemoryAllocation && !request.pinned) {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "count free memory");
    throw Error(ErrorCode::out_of_memory,
                fmt::format("out of memory: gpu {} cannot allocate {} bytes ({:.1f} GiB), with {:.1f} of {:.1f} GiB "
                            "free; free other arrays or split the problem",
                            gpu_, request.bytes, gibibytes(request.bytes), gibibytes(free), gibibytes(total)));
  }
  check(status, "allocate memory");
  return memory;
}

void Pool::keep(void* memory, std::uint64_t stamp) noexcept {
  std::unique_lock lock(mutex_);
  const Request request = blocks_.find(memory)->second;
  kept_.emplace(request, Block{memory, stamp});
  kept_bytes_ += request.bytes;
  if (kept_bytes_ <= limit_) return;
  lock.unlock();
  trim();
}

void Pool::discard(void* memory) noexcept {
  discard_later(memory);
  discard_pending();
}

void Pool::discard_later(void* memory) noexcept {
  const std::scoped_lock lock(mutex_);
  pending_.push_back(memory);
  // It counts towards the limit, so that graphs that come and go cannot pile their blocks up.
  kept_bytes_ += blocks_.find(memory)->second.bytes;
}

void Pool::trim() noexcept {
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [request, block] : std::exchange(kept_, {})) pending_.push_back(block.memory);
  }
  discard_pending();
}

void Pool::discard_pending() noexcept {
  std::vector<std::pair<void*, bool>> doomed;
  {
    const std::scoped_lock lock(mutex_);
    for (void* memory : std::exchange(pending_, {})) {
      const Request request = blocks_.extract(memory).mapped();
      kept_bytes_ -= request.bytes;
      doomed.emplace_back(memory, request.pinned);
    }
  }
  // Both calls wait for the GPU. They fail only once it is lost or the process is ending, when nothing is left to free.
  const CurrentGpu current(gpu_);
  const OutsideCapture outside;
  for (const auto& [memory, pinned] : doomed) pinned ? cudaFreeHost(memory) : cudaFree(memory);
}

}  // namespace plumbline::backend::cuda
