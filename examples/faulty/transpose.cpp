// Transposes a matrix that was filled on the host, and never uploaded.
#include <cublas_v2.h>

#include <numeric>

#include "device_array.hpp"

int main() {
  const int m = 2;
  const int n = 3;
  std::vector<double> a(m * n);
  std::iota(a.begin(), a.end(), 1);
  auto* dA = device_array<double>(m * n);
  auto* dT = device_array<double>(n * m);

  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  const double one = 1;
  const double zero = 0;
  cublasDgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, m, &one, dA, m, &zero, dT, n, dT, n);
  print("T", dT, n * m);  // Should be 1 3 5 2 4 6.
}
