// Finds the GPUs, and keeps one Context for each stream handle that has been named.
#include "library/cuda/context.hpp"

#include <thread>

namespace plumbline::backend {
namespace cuda {
namespace {

class Streams {
 public:
  explicit Streams(int index) : gpu_(index, properties(index)) {}

  Context& context(std::optional<Stream> stream) {
    gpu_.open();
    if (!stream || gpu_.is_own(*stream)) return own_;
    // That one handle stands for another stream in every thread.
    const auto thread = *stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id();
    return contexts_.try_emplace({*stream, thread}, gpu_, stream).first->second;
  }

 private:
  static cudaDeviceProp properties(int index) {
    cudaDeviceProp found{};
    check(cudaGetDeviceProperties(&found, index), "describe the GPU");
    return found;
  }

  Gpu gpu_;
  Context own_{gpu_, std::nullopt};
  std::map<std::pair<Stream, std::thread::id>, Context> contexts_;
};

}  // namespace
}  // namespace cuda

int gpu_count() {
  static const int count = [] {
    int found = 0;
    return cudaGetDeviceCount(&found) == cudaSuccess ? found : 0;
  }();
  return count;
}

Backend& gpu_backend(int index, std::optional<Stream> stream) {
  // Never destroyed, since users' static objects may outlive it.
  static auto* const gpus = new std::map<int, cuda::Streams>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const cuda::CurrentGpu current(index);
  const cuda::OutsideCapture outside;
  return gpus->try_emplace(index, index).first->second.context(stream);
}

}  // namespace plumbline::backend
