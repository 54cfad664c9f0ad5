#pragma once

#include <plumbline/types.hpp>

#include <string>

struct CUstream_st;

namespace plumbline {

namespace backend {
class Backend;
}

/// The same type as cudaStream_t.
using Stream = CUstream_st*;

/// Where data lives and work runs: the CPU, or one stream of one GPU. A handle, cheap to copy, usable from any thread.
class PLUMBLINE_API Device {
 public:
  /// GPU 0 if there is one, else the CPU.
  static Device automatic();
  static Device cpu();
  /// A GPU, on a stream of the library's that is ordered with CUDA's legacy default stream.
  static Device gpu(int index = 0);
  /// A GPU, on your stream. You keep the stream alive while you queue work on it.
  static Device gpu(int index, Stream stream);
  /// 0 without a GPU, without a driver, or in a build without CUDA.
  static int gpu_count();

  [[nodiscard]] bool is_gpu() const;
  /// The GPU's number; -1 for the CPU.
  [[nodiscard]] int index() const;
  /// Null for the CPU.
  [[nodiscard]] Stream stream() const;
  /// "cpu", or for example "gpu 0 (NVIDIA H100 80GB HBM3)".
  [[nodiscard]] std::string name() const;

  /// Waits for queued work, and throws the first fault that this thread's calls found in their data.
  void synchronize() const;
  /// Returns to the system the memory that the library keeps for reuse.
  void release_cached_memory() const;

  friend bool operator==(Device, Device) = default;

  /// Not for users.
  [[nodiscard]] backend::Backend& backend() const { return *backend_; }

 private:
  explicit Device(backend::Backend& backend) : backend_(&backend) {}

  backend::Backend* backend_;  // Back ends live as long as the process.
};

}  // namespace plumbline
