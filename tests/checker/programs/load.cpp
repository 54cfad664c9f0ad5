// A correct program for measuring the cost of checking. Usage: load gemm|gemv|small
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

namespace {

double* random_matrix(int n) {
  std::mt19937 engine(n);
  std::vector<double> values(n * n);
  for (double& value : values) value = std::uniform_real_distribution(0.1, 1.0)(engine);
  double* matrix = nullptr;
  cudaMalloc(&matrix, values.size() * sizeof(double));
  cudaMemcpy(matrix, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice);
  return matrix;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view load = argc == 2 ? argv[1] : "";
  if (load != "gemm" && load != "gemv" && load != "small") return 2;
  const int n = load == "small" ? 64 : 4096;
  const double* a = random_matrix(n);
  const double* b = random_matrix(n);
  double* c = random_matrix(n);
  const double one = 1;
  const double zero = 0;
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  const auto run = [&](int rounds) {
    for (int i = 0; i < rounds * (load == "gemv" ? 20 : 1); ++i)
      load == "gemv" ? cublasDgemv(blas, CUBLAS_OP_N, n, n, &one, a, n, b, 1, &zero, c, 1)
                     : cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n);
    cudaDeviceSynchronize();
  };
  run(1);
  const auto start = std::chrono::steady_clock::now();
  run(load == "small" ? 5000 : 10);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%s %.2f ms\n", argv[1], time.count());
}
