// Usage: scenarios NAME faulty|fixed
#include "scenario.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string_view>

cublasHandle_t blas;
cusolverDnHandle_t solver;
cusparseHandle_t sparse;

namespace {

std::map<std::string_view, void (*)(bool)>& scenarios() {
  static std::map<std::string_view, void (*)(bool)> all;
  return all;
}

}  // namespace

bool add_scenario(const char* name, void (*run)(bool)) noexcept { return scenarios().emplace(name, run).second; }

void expect_near(double actual, double expected) {
  if (std::abs(actual - expected) <= 1e-12 * std::abs(expected)) return;
  std::printf("got %g, expected %g\n", actual, expected);
  std::exit(3);
}

Doubles random_values(std::size_t count) {
  static std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the same values in every run.
  Doubles values(count);
  for (double& value : values) value = std::uniform_real_distribution(0.1, 1.0)(engine);
  return values;
}

Doubles symmetric(int n, double diagonal) {
  Doubles a = random_values(n * n);
  for (int j = 0; j < n; ++j)
    for (int i = 0; i <= j; ++i) a[i + j * n] = i == j ? diagonal : a[j + i * n];
  return a;
}

cudaStream_t new_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

cudaEvent_t record(cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event, stream);
  return event;
}

void potrf(cublasFillMode_t fill, int n, double* a, int* info) {
  int lwork = 0;
  cusolverDnDpotrf_bufferSize(solver, fill, n, a, n, &lwork);
  cusolverDnDpotrf(solver, fill, n, a, n, allocate(lwork), lwork, info);
}

void getrf(int n, double* a, int* pivots, int* info) {
  int lwork = 0;
  cusolverDnDgetrf_bufferSize(solver, n, n, a, n, &lwork);
  cusolverDnDgetrf(solver, n, n, a, n, allocate(lwork), pivots, info);
}

cusparseSpMatDescr_t csr(int n, const Ints& offsets, const Ints& columns, double* values, cusparseIndexBase_t base) {
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseCreateCsr(&matrix, n, n, std::ssize(columns), upload(offsets), upload(columns), values, CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_32I, base, CUDA_R_64F);
  return matrix;
}

cusparseDnVecDescr_t dense(int n, double* values) {
  cusparseDnVecDescr_t vector = nullptr;
  cusparseCreateDnVec(&vector, n, values, CUDA_R_64F);
  return vector;
}

int main(int argc, char** argv) {
  const auto scenario = argc == 3 ? scenarios().find(argv[1]) : scenarios().end();
  if (scenario == scenarios().end()) return 2;
  cublasCreate(&blas);
  cusolverDnCreate(&solver);
  cusparseCreate(&sparse);
  scenario->second(std::string_view(argv[2]) == "faulty");
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 4;
}
