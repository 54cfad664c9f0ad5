#include "square.hpp"

#include "gpu/libraries.hpp"

namespace plumbline::bench {

template <class T>
Run gpu_square_solve(const Platform& platform, bool is_definite, const MatrixView<T>& a, const MatrixView<T>& x) {
  constexpr cudaDataType type = pick<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
  constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  cusolverDnHandle_t solver = platform.handles->solver.get();
  const auto settings = make(cusolverDnCreateParams, cusolverDnDestroyParams);
  const Index n = a.rows();
  const Index lda = a.column_stride();
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check(is_definite ? cusolverDnXpotrf_bufferSize(solver, settings.get(), lower, n, type, a.data(), lda, type,
                                                  &device_bytes, &host_bytes)
                    : cusolverDnXgetrf_bufferSize(solver, settings.get(), n, n, type, a.data(), lda, type,
                                                  &device_bytes, &host_bytes));
  const auto on_host = std::make_shared<std::vector<std::byte>>(host_bytes);
  return [=, on_device = workspace(device_bytes), integers = workspace((n + 1) * sizeof(Index))] {
    auto* const pivots = static_cast<Index*>(integers.get());
    auto* const info = reinterpret_cast<int*>(pivots + n);
    if (is_definite) {
      check(cusolverDnXpotrf(solver, settings.get(), lower, n, type, a.data(), lda, type, on_device.get(), device_bytes,
                             on_host->data(), host_bytes, info));
      check(cusolverDnXpotrs(solver, settings.get(), lower, n, x.columns(), type, a.data(), lda, type, x.data(),
                             x.column_stride(), info));
    } else {
      check(cusolverDnXgetrf(solver, settings.get(), n, n, type, a.data(), lda, pivots, type, on_device.get(),
                             device_bytes, on_host->data(), host_bytes, info));
      check(cusolverDnXgetrs(solver, settings.get(), CUBLAS_OP_N, n, x.columns(), type, a.data(), lda, pivots, type,
                             x.data(), x.column_stride(), info));
    }
  };
}

#define PLUMBLINE_INSTANTIATE(T) \
  template Run gpu_square_solve(const Platform&, bool, const MatrixView<T>&, const MatrixView<T>&)
PLUMBLINE_INSTANTIATE(float);
PLUMBLINE_INSTANTIATE(double);
PLUMBLINE_INSTANTIATE(std::complex<float>);
PLUMBLINE_INSTANTIATE(std::complex<double>);

}  // namespace plumbline::bench
