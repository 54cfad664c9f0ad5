#include "gpu/libraries.hpp"
#include "sparse.hpp"

#include <bit>

namespace plumbline::bench {

template <class T> VectorRoutines<T> gpu_vector_routines(const Platform& platform, Index length) {
  using N = Native<T>;
  cublasHandle_t blas = platform.handles->blas.get();
  const auto in = [](const T* data) { return reinterpret_cast<const N*>(data); };
  return {[=](const T* x, const T* y) {
            N sum{};
            check(pick<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc)(blas, length, in(x), 1, in(y), 1, &sum));
            return std::bit_cast<T>(sum);
          },
          [=](T alpha, const T* x, T* y) {
            const N factor = std::bit_cast<N>(alpha);
            check(pick<T>(cublasSaxpy, cublasDaxpy, cublasCaxpy, cublasZaxpy)(blas, length, &factor, in(x), 1,
                                                                              reinterpret_cast<N*>(y), 1));
          },
          [=](T alpha, T* x) {
            const N factor = std::bit_cast<N>(alpha);
            check(pick<T>(cublasSscal, cublasDscal, cublasCscal, cublasZscal)(blas, length, &factor,
                                                                              reinterpret_cast<N*>(x), 1));
          }};
}

PLUMBLINE_FOR_EACH_TYPE(gpu_vector_routines);

}  // namespace plumbline::bench
