// Work that changes no value, and still orders streams.
#include "scenario.hpp"

namespace {

void prefetch(const void* array, std::size_t bytes, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  cudaMemPrefetchAsync(array, bytes, {cudaMemLocationTypeDevice, 0}, 0, stream);
#else
  cudaMemPrefetchAsync(array, bytes, 0, stream);
#endif
}

/// Starts to write an array in one blocking stream, and leaves cuBLAS in another.
struct TwoBlockingStreams {
  TwoBlockingStreams() {
    cudaMallocManaged(&managed, 4096);
    cublasSetStream(blas, new_stream(cudaStreamDefault));
    cublasDscal(blas, 100, &one, x, 1);
    cublasSetStream(blas, new_stream(cudaStreamDefault));
  }

  double* x = random_array(100);
  double* y = random_array(100);
  void* managed = nullptr;
};

}  // namespace

FAULT(ordered_by_a_prefetch, "stream-race", "cublasDaxpy", "cublasDscal may be writing") {
  const TwoBlockingStreams s;
  prefetch(s.managed, 4096, faulty ? new_stream() : nullptr);
  cublasDaxpy(blas, 100, &one, s.x, 1, s.y, 1);  // <- here
}

FAULT(ordered_by_an_attachment, "stream-race", "cublasDaxpy", "cublasDscal may be writing") {
  const TwoBlockingStreams s;
  cudaStreamAttachMemAsync(faulty ? new_stream() : nullptr, s.managed, 0, cudaMemAttachGlobal);
  cublasDaxpy(blas, 100, &one, s.x, 1, s.y, 1);  // <- here
}
