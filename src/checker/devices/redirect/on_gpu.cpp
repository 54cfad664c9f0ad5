// `plumbline run` on a GPU. Nothing is checked, and the vendor runs what is not replaced.
#include <cublas_v2.h>
#include <set>

#include "checker/devices/gpu/driver.hpp"
#include "checker/devices/redirect/redirector.hpp"

namespace plumbline::devices::redirect {
namespace {

/// The library loads the cuBLAS that it was built for, and two versions must not meet in one set of stubs.
bool has_same_cublas() {
  static const bool same = [] {
    int major = 0;
    return bridge::find_real("cublasGetProperty") != nullptr &&
           VENDOR(cublasGetProperty)(MAJOR_VERSION, &major) == CUBLAS_STATUS_SUCCESS && major == CUBLAS_VER_MAJOR;
  }();
  return same;
}

bool is_in_current_context(CUstream stream) {
  CUcontext current = nullptr;
  CUcontext owner = nullptr;
  return DRIVER(cuCtxGetCurrent)(&current) == CUDA_SUCCESS && DRIVER(cuStreamGetCtx)(stream, &owner) == CUDA_SUCCESS &&
         owner == current;
}

class GpuRedirector : public Redirector {
 public:
  using Redirector::Redirector;

  /// Loads the kernels, once for each GPU.
  void prepare(model::offer::Kernels kernels) {
    const auto device = current_gpu();
    std::unique_lock lock(mutex_);
    if (!device || !prepared_.emplace(*device, kernels).second) return;
    lock.unlock();
    engine().prepare(*device, kernels);
  }

 private:
  /// If the library can work in its current context.
  std::optional<int> current_gpu() {
    CUdevice device = 0;
    unsigned long long context = 0;  // Unlike its address, a context's id is not used again after a reset.
    if (DRIVER(cuCtxGetDevice)(&device) != CUDA_SUCCESS || DRIVER(cuCtxGetId)(nullptr, &context) != CUDA_SUCCESS)
      return std::nullopt;
    const std::scoped_lock lock(mutex_);
    return contexts_.try_emplace(device, context).first->second == context ? std::optional(device) : std::nullopt;
  }

  std::optional<model::offer::Queue> queue_of(Address stream) override {
    auto* handle = reinterpret_cast<CUstream>(stream);
    const auto device = current_gpu();
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!device || DRIVER(cuStreamIsCapturing)(handle, &capture) != CUDA_SUCCESS ||
        capture == CU_STREAM_CAPTURE_STATUS_INVALIDATED)
      return std::nullopt;
    // Some questions about a stream end its capture.
    const bool capturing = capture == CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return capturing || is_in_current_context(handle) ? std::optional(model::offer::Queue{*device, stream, capturing})
                                                      : std::nullopt;
  }

  /// The library finds that out.
  bool may_reach(const model::Footprint& /*cells*/) override { return true; }
  [[nodiscard]] bool host_reads_device() const override { return false; }
  bool has_gemm() override { return has_same_cublas(); }

  std::mutex mutex_;
  /// For each GPU, the one context in which the library keeps memory.
  std::map<int, unsigned long long> contexts_;
  std::set<std::pair<int, model::offer::Kernels>> prepared_;
};

class OnGpu : public Target {
 public:
  explicit OnGpu(bool always) : redirector_(*this, always) {}

  bool take(const Route& route, Frame& frame) override { return redirector_.replace(route, frame); }

  /// Creating a handle is slow anyway, so the slow part of a first call matters least here.
  void leave(const Route& route, const Frame& frame) override {
    using contracts::Replaceable;
    using model::offer::Kernels;
    if (route.helper == nullptr || frame.status() != 0) return;
    const Inside inside;
    if (route.helper->precedes == Replaceable::band_product) redirector_.prepare(Kernels::band_product);
    if (route.helper->precedes == Replaceable::least_squares && has_same_cublas())
      redirector_.prepare(Kernels::least_squares);
  }

 private:
  GpuRedirector redirector_;
};

}  // namespace

Target& start_on_gpu(bool always) { return *new OnGpu(always); }

}  // namespace plumbline::devices::redirect
