#include "batch.hpp"

#include "libraries.hpp"

namespace plumbline::bench {
namespace {

/// The batched routines take an array of pointers on the device.
template <class T> std::shared_ptr<void> member_pointers(const BatchView<T>& batch) {
  std::vector<T*> pointers(batch.count());
  T* const first = batch.data();
  for (Index m = 0; m < batch.count(); ++m) pointers[m] = first + m * batch.strides().member;
  std::shared_ptr<void> memory = workspace(pointers.size() * sizeof(T*));
  check(cudaMemcpy(memory.get(), static_cast<const void*>(pointers.data()), pointers.size() * sizeof(T*),
                   cudaMemcpyDefault));
  return memory;
}

}  // namespace

template <class T>
Run gpu_batch_solve(const Platform& platform, BatchSolve::Kind kind, const BatchView<T>& a, const BatchView<T>& x) {
  const auto n = static_cast<int>(a.rows());
  const auto sides = static_cast<int>(x.columns());
  const auto count = static_cast<int>(a.count());
  const auto lda = static_cast<int>(a.strides().column);
  const auto ldx = static_cast<int>(x.strides().column);
  return [=, handles = platform.handles, a_list = member_pointers(a), x_list = member_pointers(x),
          integers = workspace(a.count() * (a.rows() + 1) * sizeof(int))] {
    auto* const as = static_cast<Native<T>**>(a_list.get());
    auto* const xs = static_cast<Native<T>**>(x_list.get());
    auto* const infos = static_cast<int*>(integers.get());
    constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    const auto substitute = [&](cublasOperation_t op) {
      const auto one = std::bit_cast<Native<T>>(T{1});
      check(pick<T>(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched, cublasZtrsmBatched)(
          handles->blas.get(), CUBLAS_SIDE_LEFT, lower, op, CUBLAS_DIAG_NON_UNIT, n, sides, &one, as, lda, xs, ldx,
          count));
    };
    if (kind == BatchSolve::Kind::triangular) {
      substitute(CUBLAS_OP_N);
    } else if (kind == BatchSolve::Kind::general) {
      int info = 0;
      int* const pivots = infos + count;
      check(pick<T>(cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched, cublasZgetrfBatched)(
          handles->blas.get(), n, as, lda, pivots, infos, count));
      check(pick<T>(cublasSgetrsBatched, cublasDgetrsBatched, cublasCgetrsBatched, cublasZgetrsBatched)(
          handles->blas.get(), CUBLAS_OP_N, n, sides, as, lda, pivots, xs, ldx, &info, count));
    } else {
      check(pick<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched, cusolverDnCpotrfBatched, cusolverDnZpotrfBatched)(
          handles->solver.get(), lower, n, as, lda, infos, count));
      if (sides == 1) {  // It takes no more.
        check(pick<T>(cusolverDnSpotrsBatched, cusolverDnDpotrsBatched, cusolverDnCpotrsBatched,
                      cusolverDnZpotrsBatched)(handles->solver.get(), lower, n, 1, as, lda, xs, ldx, infos, count));
      } else {
        substitute(CUBLAS_OP_N);
        substitute(CUBLAS_OP_C);
      }
    }
  };
}

template <class T> Run gpu_batch_fit(const Platform& platform, const BatchView<T>& a, const BatchView<T>& b) {
  return [=, handles = platform.handles, a_list = member_pointers(a), b_list = member_pointers(b),
          infos = workspace(a.count() * sizeof(int))] {
    int info = 0;
    check(pick<T>(cublasSgelsBatched, cublasDgelsBatched, cublasCgelsBatched, cublasZgelsBatched)(
        handles->blas.get(), CUBLAS_OP_N, a.rows(), a.columns(), b.columns(), static_cast<Native<T>**>(a_list.get()),
        a.strides().column, static_cast<Native<T>**>(b_list.get()), b.strides().column, &info,
        static_cast<int*>(infos.get()), a.count()));
  };
}

#define PLUMBLINE_INSTANTIATE(T)                                                         \
  template Run gpu_batch_fit(const Platform&, const BatchView<T>&, const BatchView<T>&); \
  template Run gpu_batch_solve(const Platform&, BatchSolve::Kind, const BatchView<T>&, const BatchView<T>&)
PLUMBLINE_INSTANTIATE(float);
PLUMBLINE_INSTANTIATE(double);
PLUMBLINE_INSTANTIATE(std::complex<float>);
PLUMBLINE_INSTANTIATE(std::complex<double>);

}  // namespace plumbline::bench
