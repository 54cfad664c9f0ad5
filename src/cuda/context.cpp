#include "cuda/context.hpp"

#include "cuda/kernels.hpp"
#include "cuda/tuning.hpp"

#include <bit>

namespace plumbline::backend::cuda {
namespace {

/// A kernel has to ask for more than 48 KiB. Those that may ask have no static shared memory.
constexpr std::size_t unasked_shared_bytes = 48 << 10;

struct GraphBlock {
  Pool& pool;
  void* memory;

  static void destroy(void* self) {
    const std::unique_ptr<GraphBlock> block(static_cast<GraphBlock*>(self));
    block->pool.discard_later(block->memory);
  }
};

}  // namespace

Context::Context(Gpu& gpu, Stream stream)
    : gpu_(gpu), stream_(stream), zero_pivot_(static_cast<Index*>(gpu.pool.take({this, true, sizeof(Index)}).memory)) {
  *zero_pivot_ = no_zero_pivot;
  install_kernels<GpuKernels>(*this);
}

void* Context::allocate(std::size_t bytes, Memory kind) {
  if (kind != Memory::shared) return gpu_.pool.take({this, false, bytes}).memory;
  const auto [memory, safe_after] =
      gpu_.pool.take({this, true, std::bit_ceil(std::max(bytes, tuning::memory::least_pinned_bytes))});
  if (safe_after > last_wait_ended_) wait();
  return memory;
}

void Context::release(void* memory, Memory kind) noexcept {
  // Only scratch may ask the stream: a user's array can outlive it.
  if (kind == Memory::scratch && hand_to_graph(memory)) return;
  if (kind == Memory::unordered) {
    gpu_.pool.discard(memory);
  } else {
    gpu_.pool.keep(memory, last_wait_begun_ + 1);
  }
}

bool Context::hand_to_graph(void* memory) noexcept {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  if (cudaStreamGetCaptureInfo(stream_, &capture, nullptr, &graph) != cudaSuccess ||
      capture != cudaStreamCaptureStatusActive)
    return false;
  // Should either call fail, the block is lost rather than reused under the graph.
  cudaUserObject_t owner = nullptr;
  if (cudaUserObjectCreate(&owner, new (std::nothrow) GraphBlock{gpu_.pool, memory}, GraphBlock::destroy, 1,
                           cudaUserObjectNoDestructorSync) == cudaSuccess)
    cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove);
  return true;
}

void Context::upload(void* target, const void* host, std::size_t bytes) {
  copy(target, host, bytes);
  wait();
}

void Context::download(void* host, const void* source, std::size_t bytes) {
  copy(host, source, bytes);
  wait();
}

void Context::wait() {
  const CurrentGpu current(gpu_.index);
  const std::uint64_t number = ++last_wait_begun_;
  check(cudaStreamSynchronize(stream_), "finish the queued work");
  last_wait_ended_ = number;  // A slower thread may set it back, which costs a needless wait at worst.
}

std::optional<Index> Context::take_zero_pivot() {
  const std::atomic_ref word(*zero_pivot_);
  if (word.load() == no_zero_pivot) return std::nullopt;
  const Index position = word.exchange(no_zero_pivot);
  return position == no_zero_pivot ? std::nullopt : std::optional(position);
}

void Context::launch(const void* kernel, Grid grid, void** arguments) {
  const CurrentGpu current(gpu_.index);
  if (grid.shared_bytes > unasked_shared_bytes) {
    // Always the same amount, since the setting is shared with other threads' launches.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu_.shared_limit),
          "give a kernel its shared memory");
  }
  check(cudaLaunchKernel(kernel, dim3(grid.blocks), dim3(grid.threads), arguments, grid.shared_bytes, stream_),
        "launch a kernel");
  ++launches;
}

void Context::fill(void* target, int byte, std::size_t bytes) {
  const CurrentGpu current(gpu_.index);
  check(cudaMemsetAsync(target, byte, bytes, stream_), "fill memory");
}

void Context::copy(void* target, const void* source, std::size_t bytes) {
  const CurrentGpu current(gpu_.index);
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_), "copy memory");
}

}  // namespace plumbline::backend::cuda
