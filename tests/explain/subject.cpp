// Correct programs for --show, --expect and --verify to look at. Usage: subject NAME [SIZE]
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <cmath>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

using Complex = cuDoubleComplex;

cublasHandle_t blas = nullptr;
cusolverDnHandle_t solver = nullptr;
const double one = 1;
const double zero = 0;
constexpr cublasOperation_t plain = CUBLAS_OP_N;

template <class T> T* allocate(std::size_t count) {
  void* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  return static_cast<T*>(memory);
}

template <class T> T* upload(const std::vector<T>& values) {
  T* memory = allocate<T>(values.size());
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

/// Values from `low` to 1, with `diagonal` added to every `step`-th.
template <class T> T* random(std::size_t count, double low = -1, std::size_t step = 1, double diagonal = 0) {
  static std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): runs must repeat.
  std::uniform_real_distribution<double> draw(low, 1);
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(draw(engine) + (i % step == 0 ? diagonal : 0));
  return upload(values);
}

Complex* random_complex(int n, double diagonal = 0) {
  return reinterpret_cast<Complex*>(random<double>(2 * n * n, -1, 2 * n + 2, diagonal));
}

void gemm(int n) {
  cublasDgemm(blas, plain, CUBLAS_OP_T, n, n + 3, n + 1, &one, random<double>(n * (n + 1)), n,
              random<double>((n + 3) * (n + 1)), n + 3, &one, random<double>(n * (n + 3)), n);
}

void trsm(int n) {
  cublasDtrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, plain, CUBLAS_DIAG_NON_UNIT, n, n, &one,
              random<double>(n * n, -1, n + 1, n), n, random<double>(n * n), n);
}

template <auto query, auto solve> void gels(int n) {
  const int m = 4 * n;
  auto* a = random<double>(m * n);
  auto* b = random<double>(m * 2);
  auto* x = allocate<double>(n * 2);
  std::size_t bytes = 0;
  int iterations = 0;
  query(solver, m, n, 2, a, m, b, m, x, n, nullptr, &bytes);
  solve(solver, m, n, 2, a, m, b, m, x, n, allocate<char>(bytes), bytes, &iterations, allocate<int>(1));
}

template <auto query, auto solve> void gesv(int n) {
  for (const double low : {-1.0, 0.999}) {  // The second matrix is nearly of rank one.
    auto* a = random<double>(n * n, low);
    auto* b = random<double>(n * 2);
    auto* x = allocate<double>(n * 2);
    auto* pivots = allocate<int>(n);
    std::size_t bytes = 0;
    int iterations = 0;
    query(solver, n, 2, a, n, pivots, b, n, x, n, nullptr, &bytes);
    solve(solver, n, 2, a, n, pivots, b, n, x, n, allocate<char>(bytes), bytes, &iterations, allocate<int>(1));
  }
}

/// Jacobi's method, stopped long before full precision.
void loose_jacobi(int n) {
  constexpr auto vectors = CUSOLVER_EIG_MODE_VECTOR;
  syevjInfo_t eigen = nullptr;
  gesvdjInfo_t svd = nullptr;
  cusolverDnCreateSyevjInfo(&eigen);
  cusolverDnCreateGesvdjInfo(&svd);
  cusolverDnXsyevjSetTolerance(eigen, 1e-4);
  cusolverDnXgesvdjSetTolerance(svd, 1e-4);
  auto* a = random<double>(n * n, 0);
  auto* values = allocate<double>(n);
  auto* u = allocate<double>(n * n);
  auto* v = allocate<double>(n * n);
  int size = 0;
  cusolverDnDsyevj_bufferSize(solver, vectors, CUBLAS_FILL_MODE_LOWER, n, a, n, values, &size, eigen);
  cusolverDnDsyevj(solver, vectors, CUBLAS_FILL_MODE_LOWER, n, a, n, values, allocate<double>(size), size,
                   allocate<int>(1), eigen);
  a = random<double>(n * n, 0);
  cusolverDnDgesvdj_bufferSize(solver, vectors, 0, n, n, a, n, values, u, n, v, n, &size, svd);
  cusolverDnDgesvdj(solver, vectors, 0, n, n, a, n, values, u, n, v, n, allocate<double>(size), size, allocate<int>(1),
                    svd);
}

void structured(int n) {
  const Complex alpha{0.5, -2};
  for (const auto uplo : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER})
    for (const auto op : {plain, CUBLAS_OP_C}) {
      const auto side = op == plain ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
      const auto diag = op == plain ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
      const Complex* a = random_complex(n, n);
      const Complex* b = random_complex(n);
      cublasZhemm(blas, side, uplo, n, n, &alpha, a, n, b, n, &alpha, random_complex(n), n);
      cublasZsymm(blas, side, uplo, n, n - 1, &alpha, a, n, b, n, &alpha, random_complex(n), n);
      cublasZher2k(blas, uplo, op, n, n - 2, &alpha, a, n, b, n, &one, random_complex(n), n);
      cublasZherkx(blas, uplo, op, n, n, &alpha, a, n, b, n, &one, random_complex(n), n);
      cublasZtrmm(blas, side, uplo, op, diag, n, n, &alpha, a, n, b, n, random_complex(n), n);
      cublasZtrsm(blas, side, uplo, op, CUBLAS_DIAG_NON_UNIT, n, n - 3, &alpha, a, n, random_complex(n), n);
      cublasZgemm3m(blas, op, CUBLAS_OP_T, n - 1, n, n, &alpha, a, n, b, n, &alpha, random_complex(n), n);
      cublasZgeam(blas, op, CUBLAS_OP_T, n, n, &alpha, a, n, &alpha, b, n, random_complex(n), n);
      cublasZhemv(blas, uplo, n, &alpha, a, n, b, -2, &alpha, random_complex(n), 1);
      cublasZgerc(blas, n, n, &alpha, a, 1, b, n, random_complex(n), n);
    }
}

/// Positive data, so that rounding errors do not cancel.
void reduced_precision(int n) {
  const float alpha = 1;
  const float beta = 0;
  const auto* a = random<float>(n * n, 0);
  const auto* b = random<float>(n * n, 0);
  auto* c = allocate<float>(n * n);
  for (const auto type :
       {CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF})
    for (const auto algorithm : {CUBLAS_GEMM_DEFAULT, CUBLAS_GEMM_DEFAULT_TENSOR_OP})
      cublasGemmEx(blas, plain, plain, n, n, n, &alpha, a, CUDA_R_32F, n, b, CUDA_R_32F, n, &beta, c, CUDA_R_32F, n,
                   type, algorithm);
  for (const auto mode : {CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_TENSOR_OP_MATH}) {
    cublasSetMathMode(blas, mode);
    cublasSgemm(blas, plain, plain, n, n, n, &alpha, a, n, b, n, &beta, c, n);
    cublasStrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, plain, CUBLAS_DIAG_NON_UNIT, n, n, &alpha,
                random<float>(n * n, 0, n + 1, n), n, c, n);
  }
}

/// Three products at one line, and one at another. The last two give 1 2 3 4 times 3.25, and times 10.
void steps(int /*n*/) {
  const double* a = upload<double>({1, 2, 3, 4});
  auto* c = allocate<double>(4);
  for (const double alpha : {1.0, 2.0, 3.25}) {
    cublasDgeam(blas, plain, plain, 2, 2, &alpha, a, 2, &zero, nullptr, 2, c, 2);  // repeated
  }
  const double ten = 10;
  cublasDgeam(blas, plain, plain, 2, 2, &ten, a, 2, &zero, nullptr, 2, c, 2);  // last
}

void shapes(int n) {
  auto* x = upload<double>({1, 2, 3});
  cublasDtpmv(blas, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, CUBLAS_DIAG_UNIT, 3, upload<double>({9, 2, 9, 3, 4, 9}), x, 1);
  cublasDgbmv(blas, plain, 3, 3, 1, 0, &one, upload<double>({1, 2, 3, 4, 5, 0}), 2, x, 1, &zero, allocate<double>(3),
              1);
  cublasDgemm(blas, CUBLAS_OP_T, plain, 3, 3, 4, &one, random<double>(12), 4, random<double>(12), 4, &zero,
              allocate<double>(9), 3);
  gemm(n);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(int)> programs{
      {"gemm", gemm},
      {"trsm", trsm},
      {"gels", gels<cusolverDnDDgels_bufferSize, cusolverDnDDgels>},
      {"mixed-gels", gels<cusolverDnDSgels_bufferSize, cusolverDnDSgels>},
      {"half-gels", gels<cusolverDnDHgels_bufferSize, cusolverDnDHgels>},
      {"half-gesv", gesv<cusolverDnDHgesv_bufferSize, cusolverDnDHgesv>},
      {"loose-jacobi", loose_jacobi},
      {"structured", structured},
      {"reduced-precision", reduced_precision},
      {"steps", steps},
      {"shapes", shapes},
      {"steps-then-abort", [](int n) {
         steps(n);
         std::abort();
       }}};
  cublasCreate(&blas);
  cusolverDnCreate(&solver);
  programs.at(argv[1])(argc > 2 ? std::stoi(argv[2]) : 0);
  return cudaDeviceSynchronize();
}
