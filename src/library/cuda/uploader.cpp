// Uploads on a stream of their own, so that the copy engine works while the kernels do.
#include "library/cuda/context.hpp"

#include <limits>

namespace plumbline::backend::cuda {
namespace {

class StreamUploader final : public Uploader {
 public:
  explicit StreamUploader(const Context& context)
      : context_(context), gpu_(context.gpu_index()), generation_(context.generation()) {
    const CurrentGpu current(gpu_);
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  }
  ~StreamUploader() override {
    if (context_.generation() != generation_) return;  // A reset has destroyed the stream.
    const CurrentGpu current(gpu_);
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }

  void start(void* target, const void* host, std::size_t bytes, std::size_t runs, std::size_t pitch) override {
    const CurrentGpu current(gpu_);
    if (pitch == bytes) {
      copy(target, host, bytes * runs);
    } else if (pitch <= std::numeric_limits<int>::max()) {  // The most that a two-dimensional copy takes.
      check(cudaMemcpy2DAsync(target, bytes, host, pitch, bytes, runs, cudaMemcpyDefault, stream_), "upload");
    } else {
      for (std::size_t run = 0; run < runs; ++run)
        copy(static_cast<char*>(target) + run * bytes, static_cast<const char*>(host) + run * pitch, bytes);
    }
  }

  void wait() override { check(cudaStreamSynchronize(stream_), "finish an upload"); }

 private:
  void copy(void* target, const void* host, std::size_t bytes) {
    check(cudaMemcpyAsync(target, host, bytes, cudaMemcpyDefault, stream_), "upload");
  }

  const Context& context_;
  int gpu_;
  std::uint64_t generation_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace

std::unique_ptr<Uploader> Context::make_uploader() { return std::make_unique<StreamUploader>(*this); }

}  // namespace plumbline::backend::cuda
