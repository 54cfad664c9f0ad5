// The back end for one stream of one GPU.
#pragma once

#include "library/backend/buffer.hpp"
#include "library/cuda/gpu.hpp"
#include "library/cuda/status.hpp"

#include <atomic>

namespace plumbline::backend::cuda {

struct Grid {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
};

class Context final : public Backend {
 public:
  /// Without a stream, on the library's own. A handle may stand for one stream after another.
  Context(Gpu& gpu, std::optional<Stream> stream) : gpu_(gpu), stream_(stream) {}

  [[nodiscard]] int gpu_index() const override { return gpu_.index; }
  [[nodiscard]] Stream stream() const override { return stream_ ? *stream_ : gpu_.stream(); }
  [[nodiscard]] std::string name() const override { return gpu_.name; }

  void* allocate(std::size_t bytes, Memory kind) override;
  void release(void* memory, Memory kind) noexcept override;
  void release_cached_memory() override;
  [[nodiscard]] std::uint64_t generation() const noexcept override { return gpu_.generation(); }
  [[nodiscard]] bool holds(const void* pointer) const override { return Gpu::holds(pointer); }
  void check_reachable(const void* first, std::ptrdiff_t lowest, std::ptrdiff_t end) override {
    gpu_.check_reachable(first, lowest, end);
  }

  void upload(void* target, const void* host, std::size_t bytes) override;
  void download(void* host, const void* source, std::size_t bytes) override;
  void wait() override;
  std::unique_ptr<Uploader> make_uploader() override;
  [[nodiscard]] bool is_capturing() const override;
  Context* context() override { return this; }

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }

  /// How many kernels this thread has launched. If that has not changed, a failed operation has written nothing.
  static inline thread_local Index launches = 0;

  // These three only queue work.
  void launch(const void* kernel, Grid grid, void** arguments) const;
  void fill(void* target, int byte, std::size_t bytes) const;
  void copy(void* target, const void* source, std::size_t bytes) const;

 private:
  /// For Shelf::stream.
  [[nodiscard]] std::uint64_t stream_id() const;
  /// If the stream is being captured, makes its graph the owner of a block.
  bool hand_to_graph(void* memory) noexcept;

  Gpu& gpu_;
  std::optional<Stream> stream_;
  // Waits are numbered from 1. The host may reuse shared memory once a wait that began after its release has ended.
  std::atomic<std::uint64_t> last_wait_begun_ = 0;
  std::atomic<std::uint64_t> last_wait_ended_ = 0;
};

/// Scratch whose bytes all have one value.
template <class T> Buffer<T> filled(Context& context, Index count, int byte = 0) {
  Buffer<T> buffer(context, count);
  context.fill(buffer.data(), byte, count * sizeof(T));
  return buffer;
}

}  // namespace plumbline::backend::cuda
