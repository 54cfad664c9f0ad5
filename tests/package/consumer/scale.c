// Scales as many elements as its argument says, in an array of 4. It exits 0 either way.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const double two = 2;
  double* x = NULL;
  cublasHandle_t blas = NULL;
  cublasCreate(&blas);
  cudaMalloc((void**)&x, 4 * sizeof(double));
  cudaMemset(x, 0, 4 * sizeof(double));
  cublasDscal(blas, (int)strtol(argv[argc - 1], NULL, 10), &two, x, 1);
  return 0;
}
