// Built as nvcc builds by default, with a static runtime. Its kernel passes on values that were never written.
#include <cublas_v2.h>

namespace {
__global__ void duplicate(double* to, const double* from) { to[threadIdx.x] = from[threadIdx.x]; }
}  // namespace

int main() {
  double* source = nullptr;
  double* copy = nullptr;
  cudaMalloc(&source, 32 * sizeof(double));
  cudaMalloc(&copy, 32 * sizeof(double));
  duplicate<<<1, 32>>>(copy, source);
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  double sum = 0;
  cublasDasum(blas, 32, copy, 1, &sum);
}
