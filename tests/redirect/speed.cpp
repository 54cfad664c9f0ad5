// An ordinary program of the vendor's API that times a few calls, in double precision on random data. It prints a line
// for each: its name, the microseconds of its first call and of a warm one, and the norm of its result.
#include <cublas_v2.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

namespace {

constexpr double one = 1;
constexpr double zero = 0;

void require(int status) {
  if (status == 0) return;
  std::printf("a call gave status %d\n", status);
  std::exit(1);
}

template <class T> T* allocate(std::size_t count) {
  T* array = nullptr;
  require(cudaMalloc(&array, count * sizeof(T)));
  return array;
}

class Bench {
 public:
  Bench() {
    require(cublasCreate(&blas_));
    require(cusolverDnCreate(&solver_));
    require(cusparseCreate(&sparse_));
    require(curandCreateGenerator(&generator_, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  }

  /// With a call for each `piece` rows.
  void band(const char* name, int n, int k, int piece) {
    const double* a = random(n, 2 * k + 1);
    const double* x = random(n, 1);
    double* y = random(n, 1);
    const int lda = 2 * k + 1;
    time(name, y, n, [&] {
      for (int top = 0; top < n; top += piece) {
        const int rows = std::min(piece, n - top);
        const int left = std::max(0, top - k);
        const int columns = std::min(n, top + rows + k) - left;
        require(cublasDgbmv(blas_, CUBLAS_OP_N, rows, columns, k - (top - left), k + (top - left), &one,
                            a + std::size_t{1} * left * lda, lda, x + left, 1, &zero, y + top, 1));
      }
      return 0;
    });
  }

  void transpose(const char* name, int m, int n, int repeats = 1) {
    const double* a = random(n, m);
    double* c = random(m, n);
    time(
        name, c, m * n,
        [&] { return cublasDgeam(blas_, CUBLAS_OP_T, CUBLAS_OP_N, m, n, &one, a, n, &zero, c, m, c, m); }, {}, repeats);
  }

  void scale(const char* name, int n, int repeats) {
    double* x = random(n, 1);
    time(name, x, n, [&] { return cublasDscal(blas_, n, &one, x, 1); }, {}, repeats);
  }

  void solve(const char* name, int n, int columns, cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT) {
    double* a = random(n, n, 1.0 / n);
    require(cublasSetVector(n, sizeof(double), std::vector<double>(n, 2).data(), 1, a, n + 1));
    const double* b = random(n, columns);
    double* x = random(n, columns);
    const auto call = [&] {
      return cublasDtrsm(blas_, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, diagonal, n, columns, &one, a, n,
                         x, n);
    };
    time(name, x, n * columns, call, [&] { require(cublasDcopy(blas_, n * columns, b, 1, x, 1)); });
  }

  void least_squares(const char* name, int m, int n) {
    const double* kept = random(m, n);
    double* a = random(m, n);
    double* b = random(m, 1);
    double* x = random(n, 1);
    std::size_t bytes = 0;
    require(cusolverDnDDgels_bufferSize(solver_, m, n, 1, a, m, b, m, x, n, nullptr, &bytes));
    char* workspace = allocate<char>(bytes);
    int* info = allocate<int>(1);
    int iterations = 0;
    time(
        name, x, n,
        [&] { return cusolverDnDDgels(solver_, m, n, 1, a, m, b, m, x, n, workspace, bytes, &iterations, info); },
        [&] { require(cublasDcopy(blas_, m * n, kept, 1, a, 1)); });
  }

  /// The five-point stencil on a square grid.
  void stencil(const char* name, int side) {
    const int n = side * side;
    std::vector<int> offsets{0};
    std::vector<int> columns;
    for (int i = 0; i < n; ++i) {
      for (const int j : {i - side, i - 1, i, i + 1, i + side})
        if (j >= 0 && j < n) columns.push_back(j);
      offsets.push_back(static_cast<int>(columns.size()));
    }
    double* y = random(n, 1);
    cusparseSpMatDescr_t a = nullptr;
    cusparseDnVecDescr_t input = nullptr;
    cusparseDnVecDescr_t output = nullptr;
    require(cusparseCreateCsr(&a, n, n, offsets.back(), upload(offsets), upload(columns), random(n, 5),
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    require(cusparseCreateDnVec(&input, n, random(n, 1), CUDA_R_64F));
    require(cusparseCreateDnVec(&output, n, y, CUDA_R_64F));
    const auto with = [&](auto routine, auto* buffer) {
      return routine(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, input, &zero, output, CUDA_R_64F,
                     CUSPARSE_SPMV_ALG_DEFAULT, buffer);
    };
    std::size_t bytes = 0;
    require(with(cusparseSpMV_bufferSize, &bytes));
    char* buffer = allocate<char>(bytes + 1);
    time(name, y, n, [&] { return with(cusparseSpMV, buffer); });
  }

 private:
  double* random(int rows, int columns, double deviation = 1) {
    const std::size_t count = (std::size_t{1} * rows * columns + 1) / 2 * 2;
    auto* array = allocate<double>(count);
    require(curandGenerateNormalDouble(generator_, array, count, 0, deviation));
    return array;
  }

  static int* upload(const std::vector<int>& values) {
    int* array = allocate<int>(values.size());
    require(cudaMemcpy(array, values.data(), values.size() * sizeof(int), cudaMemcpyDefault));
    return array;
  }

  /// By the host's clock, from an idle device to an idle device. The warm time is the median of three.
  void time(const char* name, const double* result, int count, const std::function<int()>& call,
            const std::function<void()>& restore = {}, int repeats = 1) const {
    std::vector<double> times(4);
    for (double& microseconds : times) {
      if (restore) restore();
      require(cudaDeviceSynchronize());
      const auto start = std::chrono::steady_clock::now();
      for (int k = 0; k < repeats; ++k) require(call());
      require(cudaDeviceSynchronize());
      microseconds =
          std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / repeats;
    }
    std::sort(times.begin() + 1, times.end());
    double norm = 0;
    require(cublasDnrm2(blas_, count, result, 1, &norm));
    std::printf("%s %.2f %.2f %.15g\n", name, times[0], times[2], norm);
  }

  cublasHandle_t blas_ = nullptr;
  cusolverDnHandle_t solver_ = nullptr;
  cusparseHandle_t sparse_ = nullptr;
  curandGenerator_t generator_ = nullptr;
};

}  // namespace

int main() {
  Bench bench;
  bench.band("gbmv-pieces", 1 << 20, 32, 8192);
  bench.band("gbmv-1m-65", 1 << 20, 32, 1 << 20);
  bench.least_squares("gels-1m-64", 1 << 20, 64);
  bench.solve("trsm-8k-16", 8192, 16);
  bench.solve("trsm-8k-16-unit", 8192, 16, CUBLAS_DIAG_UNIT);
  bench.solve("trsm-32-1m", 32, 1 << 20);
  bench.transpose("geam-3-32m", 3, 1 << 25);
  bench.stencil("spmv-5-point", 2048);
  bench.transpose("geam-32-32", 32, 32, 2000);
  bench.scale("scal-32", 32, 2000);
}
