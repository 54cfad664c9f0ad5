#include "library/cuda/context.hpp"

namespace plumbline::backend::cuda {
namespace {

/// A kernel has to ask for more than 48 KiB. Those that may ask have no static shared memory.
constexpr std::size_t unasked_shared_bytes = 48 << 10;

struct GraphBlock {
  Pool& pool;
  void* memory;
  std::uint64_t generation = pool.generation();

  static void destroy(void* self) {
    const std::unique_ptr<GraphBlock> block(static_cast<GraphBlock*>(self));
    block->pool.discard_later(block->memory, block->generation);
  }
};

}  // namespace

bool Context::is_capturing() const {
  const CurrentGpu current(gpu_.index);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream(), &capture) != cudaSuccess || capture != cudaStreamCaptureStatusNone;
}

std::uint64_t Context::stream_id() const {
  if (!stream_) return 0;
  // A destroyed stream's work runs on while a new stream gets its handle, so only the id tells whose order protects a
  // block. Asking for it would end a capture.
  if (is_capturing()) return Shelf::no_stream;
  const CurrentGpu current(gpu_.index);
  unsigned long long id = 0;
  check(cudaStreamGetId(*stream_, &id), "identify the stream");
  return id;
}

void* Context::allocate(std::size_t bytes, Memory kind) {
  gpu_.open();
  const bool pinned = kind == Memory::shared;
  return gpu_.pool.take({this, stream_id(), pinned}, bytes, pinned ? last_wait_ended_.load() : UINT64_MAX);
}

void Context::release_cached_memory() {
  gpu_.generation();
  gpu_.pool.trim();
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

bool Context::hand_to_graph(void* memory) noexcept try {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  if (cudaStreamGetCaptureInfo(stream(), &capture, nullptr, &graph) != cudaSuccess ||
      capture != cudaStreamCaptureStatusActive)
    return false;
  // Should either call fail, the block is lost rather than reused under the graph.
  cudaUserObject_t owner = nullptr;
  if (cudaUserObjectCreate(&owner, new (std::nothrow) GraphBlock{gpu_.pool, memory}, GraphBlock::destroy, 1,
                           cudaUserObjectNoDestructorSync) == cudaSuccess)
    cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove);
  return true;
} catch (const std::exception&) {
  return false;  // There is no stream, so no capture.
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
  check(cudaStreamSynchronize(stream()), "finish the queued work");
  last_wait_ended_ = number;  // A slower thread may set it back, which costs a needless block at worst.
}

void Context::launch(const void* kernel, Grid grid, void** arguments) const {
  const CurrentGpu current(gpu_.index);
  Stream queue = stream();
  if (grid.shared_bytes > unasked_shared_bytes) {
    // Always the same amount, since the setting is shared with other threads' launches.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu_.shared_limit),
          "give a kernel its shared memory");
  }
  check(cudaLaunchKernel(kernel, dim3(grid.blocks), dim3(grid.threads), arguments, grid.shared_bytes, queue),
        "launch a kernel");
  ++launches;
}

void Context::fill(void* target, int byte, std::size_t bytes) const {
  const CurrentGpu current(gpu_.index);
  check(cudaMemsetAsync(target, byte, bytes, stream()), "fill memory");
}

void Context::copy(void* target, const void* source, std::size_t bytes) const {
  const CurrentGpu current(gpu_.index);
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream()), "copy memory");
}

}  // namespace plumbline::backend::cuda
