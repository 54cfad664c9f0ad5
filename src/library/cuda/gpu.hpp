// One GPU: what its streams share.
#pragma once

#include "library/cuda/pool.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string>

namespace plumbline::backend::cuda {

class Gpu {
 public:
  Gpu(int number, const cudaDeviceProp& properties);

  // As in Backend.
  [[nodiscard]] static bool holds(const void* pointer);
  void check_reachable(const void* first, std::ptrdiff_t lowest, std::ptrdiff_t end);
  /// Notices a reset, and forgets all that it destroyed. It does not start the GPU again.
  std::uint64_t generation() noexcept;

  /// Comes before anything is made on the GPU, so that a later reset is noticed.
  void open();
  /// The library's own stream.
  cudaStream_t stream();
  [[nodiscard]] bool is_own(cudaStream_t handle) const { return handle != nullptr && handle == stream_; }

  int index;
  std::string name;
  int multiprocessors;
  /// Bytes of shared memory that one block may have.
  int shared_limit;
  bool reaches_pageable_memory;
  Pool pool;

 private:
  static constexpr unsigned long long closed = ~0ULL;

  [[nodiscard]] bool has_marker() const noexcept;

  // CUDA tells nobody of a reset, and uses addresses and handles again after one, but never ids. The context's id is
  // the quick test. Where that is not the thread's current context, the id of an allocation in it decides.
  std::atomic<unsigned long long> context_id_ = closed;
  CUdeviceptr marker_ = 0;
  unsigned long long marker_id_ = 0;
  std::atomic<cudaStream_t> stream_ = nullptr;
  std::mutex mutex_;
  decltype(&cuCtxGetId) get_context_id_;
};

}  // namespace plumbline::backend::cuda
