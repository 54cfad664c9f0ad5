// The back end for one stream of one GPU.
#pragma once

#include "backend/buffer.hpp"
#include "cuda/gpu.hpp"
#include "cuda/status.hpp"

#include <atomic>

namespace plumbline::backend::cuda {

struct Grid {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
};

class Context final : public Backend {
 public:
  Context(Gpu& gpu, Stream stream);

  [[nodiscard]] int gpu_index() const override { return gpu_.index; }
  [[nodiscard]] Stream stream() const override { return stream_; }
  [[nodiscard]] std::string name() const override { return gpu_.name; }

  void* allocate(std::size_t bytes, Memory kind) override;
  void release(void* memory, Memory kind) noexcept override;
  void release_cached_memory() override { gpu_.pool.trim(); }
  [[nodiscard]] bool holds(const void* pointer) const override { return Gpu::holds(pointer); }
  void check_reachable(const void* first, std::ptrdiff_t lowest, std::ptrdiff_t end) override {
    gpu_.check_reachable(first, lowest, end);
  }

  void upload(void* target, const void* host, std::size_t bytes) override;
  void download(void* host, const void* source, std::size_t bytes) override;
  void wait() override;
  std::unique_ptr<Uploader> make_uploader() override;
  std::optional<Index> take_zero_pivot() override;

  std::unique_ptr<CsrPlan> analyse(const CsrIndices& indices) override;
  void transpose_structure(const CsrIndices& indices, void* row_offsets, void* column_indices,
                           Index* positions) override;

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }
  /// Host memory in which solves keep the lowest position of a zero pivot; no_zero_pivot if there is none.
  [[nodiscard]] Index* zero_pivot() const { return zero_pivot_; }
  static constexpr Index no_zero_pivot = INT64_MAX;

  /// How many kernels this thread has launched. If that has not changed, a failed operation has written nothing.
  static inline thread_local Index launches = 0;

  // These three only queue work.
  void launch(const void* kernel, Grid grid, void** arguments);
  void fill(void* target, int byte, std::size_t bytes);
  void copy(void* target, const void* source, std::size_t bytes);

 private:
  /// If the stream is being captured, makes its graph the owner of a block.
  bool hand_to_graph(void* memory) noexcept;

  Gpu& gpu_;
  Stream stream_;
  Index* zero_pivot_;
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
