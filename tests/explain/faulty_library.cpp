// Preloaded in front of the real libraries, this damages results in the way that the variable FAULT names. It wraps
// cuBLAS and cuSOLVER for the GPU, and the BLAS and LAPACK routines that the CPU device runs on.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

void damage(double* result, int rows, int columns, int leading) {
  const std::string_view fault = std::getenv("FAULT") != nullptr ? std::getenv("FAULT") : "";
  const auto at = [&](int i, int j) -> double& { return result[i + static_cast<std::size_t>(j) * leading]; };
  if (fault == "element") at(rows * 2 / 3, columns / 2) *= 1.001;
  for (int i = 0; fault == "column" && i < rows; ++i) at(i, 1) = at(i, 0);
  for (int i = rows - 2; fault == "tail" && i < rows; ++i) at(i, columns - 1) = 0;
}

void damage_on_gpu(double* result, int rows, int columns, int leading) {
  std::vector<double> copy(static_cast<std::size_t>(columns - 1) * leading + rows);
  cudaMemcpy(copy.data(), result, copy.size() * sizeof(double), cudaMemcpyDeviceToHost);
  damage(copy.data(), rows, columns, leading);
  cudaMemcpy(result, copy.data(), copy.size() * sizeof(double), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
}

/// The CPU device's BLAS is loaded outside the global scope.
void* next(const char* name, const char* library) {
  void* function = dlsym(RTLD_NEXT, name);
  return function != nullptr ? function : dlsym(dlopen(library, RTLD_LAZY), name);
}

}  // namespace

#define NEXT(function, library) reinterpret_cast<decltype(&(function))>(next(#function, library))

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the vendor's names follow another style.
extern "C" {

cublasStatus_t cublasDgemm_v2(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                              int k, const double* alpha, const double* a, int lda, const double* b, int ldb,
                              const double* beta, double* c, int ldc) {
  const auto status = NEXT(cublasDgemm_v2, nullptr)(handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  damage_on_gpu(c, m, n, ldc);
  return status;
}

cublasStatus_t cublasDtrsm_v2(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t op,
                              cublasDiagType_t diag, int m, int n, const double* alpha, const double* a, int lda,
                              double* b, int ldb) {
  const auto status = NEXT(cublasDtrsm_v2, nullptr)(handle, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb);
  damage_on_gpu(b, m, n, ldb);
  return status;
}

cusolverStatus_t cusolverDnDDgels(cusolverDnHandle_t handle, int m, int n, int nrhs, double* a, int lda, double* b,
                                  int ldb, double* x, int ldx, void* work, size_t bytes, int* iterations, int* info) {
  const auto status =
      NEXT(cusolverDnDDgels, nullptr)(handle, m, n, nrhs, a, lda, b, ldb, x, ldx, work, bytes, iterations, info);
  damage_on_gpu(x, n, nrhs, ldx);
  return status;
}

void cblas_dgemm(int layout, int op_a, int op_b, int m, int n, int k, double alpha, const double* a, int lda,
                 const double* b, int ldb, double beta, double* c, int ldc) {
  NEXT(cblas_dgemm, PLUMBLINE_BLAS)(layout, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  damage(c, m, n, ldc);
}

void cblas_dtrsm(int layout, int side, int uplo, int op, int diag, int m, int n, double alpha, const double* a, int lda,
                 double* b, int ldb) {
  NEXT(cblas_dtrsm, PLUMBLINE_BLAS)(layout, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb);
  damage(b, m, n, ldb);
}

int LAPACKE_dtrtrs_work(int layout, char uplo, char op, char diag, int n, int nrhs, const double* a, int lda, double* b,
                        int ldb) {
  const int info = NEXT(LAPACKE_dtrtrs_work, PLUMBLINE_LAPACKE)(layout, uplo, op, diag, n, nrhs, a, lda, b, ldb);
  damage(b, n, nrhs, ldb);
  return info;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
