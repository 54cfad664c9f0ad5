#include "cuda/status.hpp"
#include "redirect/operations.hpp"

#include <plumbline/plumbline.hpp>

namespace plumbline::redirect {
namespace {

Device device_of(const Queue& queue) {
  return queue.gpu < 0 ? Device::cpu() : Device::gpu(queue.gpu, pointer_to<CUstream_st>(queue.stream));
}

Verdict verdict_on(ErrorCode code) {
  switch (code) {
    case ErrorCode::non_finite:
      return Verdict::bad_data;
    case ErrorCode::out_of_memory:
    case ErrorCode::no_device:
    case ErrorCode::device_failure:
      return Verdict::no_resources;
    default:
      return Verdict::bad_arguments;
  }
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
void load_kernels(Device device, contracts::Library library) {
  const Matrix<double> one(device, {{1}});
  if (library == contracts::Library::cusolver) {
    static_cast<void>(least_squares(one, one));
  } else if (library == contracts::Library::cublas) {
    static_cast<void>(multiply(BandMatrix<double>::view(device, one.data(), 1, 1, {}, Order::column_major, 1), one));
  }
  device.synchronize();
}

void prepare(int gpu, contracts::Library library) {
  attempt([&] {
    const backend::cuda::OutsideCapture outside;
    cudaStream_t stream = nullptr;  // The library keeps memory for it, so it is never destroyed.
    backend::cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    load_kernels(Device::gpu(gpu, stream), library);
    Device::gpu(gpu, nullptr);  // Sets up the default stream, which most handles keep.
    return Verdict::replaced;
  });
}

Verdict dense(Operation operation, const contracts::Call& call, const Queue& queue) {
  return attempt([&] { return run_dense(operation, call, device_of(queue)); });
}

Verdict sparse(const SparseProduct& product, const Queue& queue, bool always) {
  return attempt([&] { return run_sparse(product, device_of(queue), queue.capturing, always); });
}

}  // namespace
}  // namespace plumbline::redirect

extern "C" PLUMBLINE_API const plumbline::redirect::Engine plumbline_engine{
    plumbline::redirect::prepare, plumbline::redirect::dense, plumbline::redirect::sparse};
