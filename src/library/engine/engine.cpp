// The library's operations under the vendor's contracts, for `plumbline run`.
#include "library/cuda/status.hpp"
#include "library/engine/operations.hpp"

#include <plumbline/plumbline.hpp>

namespace plumbline::engine {
namespace {

Verdict verdict_on(ErrorCode code) {
  if (code == ErrorCode::non_finite) return Verdict::bad_data;
  if (code == ErrorCode::out_of_memory || code == ErrorCode::no_device || code == ErrorCode::device_failure)
    return Verdict::no_resources;
  return Verdict::bad_arguments;
}

/// What the library refuses is the vendor's to compute, or to refuse in its own way.
template <class Work> Verdict attempt(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    return verdict_on(error.code());
  } catch (const std::bad_alloc&) {
    return Verdict::no_resources;
  }
}

/// CUDA loads a file's kernels at their first launch, which takes longer than most calls do.
[[maybe_unused]] void load(Device device, offer::Kernels kernels) {
  const Matrix<double> one(device, {{1}});
  if (kernels == offer::Kernels::least_squares) {
    static_cast<void>(least_squares(one, one));
  } else {
    static_cast<void>(multiply(BandMatrix<double>::view(device, one.data(), 1, 1, {}, Order::column_major, 1), one));
  }
  device.synchronize();
}

void prepare([[maybe_unused]] int gpu, [[maybe_unused]] offer::Kernels kernels) {
#if PLUMBLINE_HAS_GPU_BACKEND
  attempt([&] {
    const backend::cuda::OutsideCapture outside;
    cudaStream_t stream = nullptr;  // The library keeps memory for it, so it is never destroyed.
    backend::cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    load(Device::gpu(gpu, stream), kernels);
    Device::gpu(gpu, nullptr);  // Sets up the default stream, which most handles keep.
    return Verdict::replaced;
  });
#endif
}

Verdict run_work(const offer::Work& work, const offer::Queue& queue) {
  return attempt([&] {
    const Device device = queue.gpu < 0 ? Device::cpu() : Device::gpu(queue.gpu, pointer_to<CUstream_st>(queue.stream));
    const auto typed = [&](const auto& operation) {
      if (work.element == model::Element::f32) return run<float>(operation, device);
      if (work.element == model::Element::f64) return run<double>(operation, device);
      if (work.element == model::Element::c32) return run<std::complex<float>>(operation, device);
      if (work.element == model::Element::c64) return run<std::complex<double>>(operation, device);
      return Verdict::other_form;
    };
    return std::visit(typed, work.operation);
  });
}

}  // namespace
}  // namespace plumbline::engine

extern "C" PLUMBLINE_API const plumbline::model::offer::Engine plumbline_engine{plumbline::engine::prepare,
                                                                                plumbline::engine::run_work};
