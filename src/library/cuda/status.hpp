// Calling the CUDA runtime: the one check of its statuses, and the scopes that calls need.
#pragma once

#include <cuda_runtime_api.h>

namespace plumbline::backend::cuda {

[[noreturn]] void fail(cudaError_t status, const char* action);

/// Throws Error unless the status is success. `action` completes "CUDA could not ...".
inline void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) fail(status, action);
}

/// Makes a GPU current, and gives the caller's back afterwards. A failure shows in the next call that is checked.
class CurrentGpu {
 public:
  explicit CurrentGpu(int index) noexcept : index_(index), previous_(index) {
    cudaGetDevice(&previous_);
    if (previous_ != index_) cudaSetDevice(index_);
  }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (previous_ != index_) cudaSetDevice(previous_);
  }

 private:
  int index_;
  int previous_;
};

/// Lets this thread allocate and create handles while a graph is being captured.
class OutsideCapture {
 public:
  OutsideCapture() noexcept { cudaThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace plumbline::backend::cuda
