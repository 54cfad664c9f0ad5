// Fits a polynomial to two series. X has n rows, but is given the leading dimension of B.
#include <cusolverDn.h>

#include <cmath>

#include "device_array.hpp"

int main() {
  const int m = 1000;
  const int n = 3;
  const int nrhs = 2;
  std::vector<double> a(m * n);
  std::vector<double> b(m * nrhs);
  for (int i = 0; i < m; ++i) {
    const double t = i / double{m};
    for (int j = 0; j < n; ++j) a[i + j * m] = std::pow(t, j);
    b[i] = 1 + 2 * t;
    b[i + m] = 3 * t * t;
  }
  double* dA = upload(a);
  double* dB = upload(b);
  auto* dX = device_array<double>(n * nrhs);
  int* info = device_array<int>(1);

  cusolverDnHandle_t solver = nullptr;
  cusolverDnCreate(&solver);
  std::size_t bytes = 0;
  cusolverDnDDgels_bufferSize(solver, m, n, nrhs, dA, m, dB, m, dX, m, nullptr, &bytes);
  char* work = device_array<char>(bytes);
  int iterations = 0;
  cusolverDnDDgels(solver, m, n, nrhs, dA, m, dB, m, dX, m, work, bytes, &iterations, info);
  print("X", dX, n * nrhs);  // Should be 1 2 0 0 0 3.
}
