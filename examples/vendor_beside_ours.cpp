// Three hard systems, solved by cuSOLVER's getrf and getrs and then by Plumbline. Each has a known exact solution.
#include <plumbline/plumbline.hpp>

#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include <cmath>
#include <cstdio>
#include <functional>

namespace pl = plumbline;
using Matrix = pl::Matrix<double>;
using Vector = pl::Vector<double>;
using Values = std::vector<double>;

namespace {

Matrix square(pl::Device device, int n, const std::function<double(int, int)>& entry) {
  Values values;
  for (int k = 0; k < n * n; ++k) values.push_back(entry(k / n, k % n));
  return {device, n, n, values, pl::Order::row_major};
}

void print_solution(const Values& x, const Values& exact) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    error = std::max(error, std::abs(x[i] - exact[i]));
    size = std::max(size, std::abs(exact[i]));
  }
  std::printf("x ends in %.6g, %.6g", x[x.size() - 2], x.back());
  if (!exact.empty()) std::printf(" (exactly %g, %g), error %.1e", exact[x.size() - 2], exact.back(), error / size);
  std::printf("\n");
}

void ask_cusolver(const Matrix& a, Vector x, const Values& exact) {
  const auto n = static_cast<int>(a.rows());
  Matrix factors(a.device(), n, n);
  pl::copy(a, factors);
  cusolverDnHandle_t handle = nullptr;
  int* integers = nullptr;  // info, and then the pivots.
  int size = 0;
  if (cusolverDnCreate(&handle) != 0 || cusolverDnSetStream(handle, a.device().stream()) != 0 ||
      cudaMallocManaged(reinterpret_cast<void**>(&integers), (n + 2) * sizeof(int)) != 0 ||
      cusolverDnDgetrf_bufferSize(handle, n, n, factors.data(), n, &size) != 0)
    throw std::runtime_error("cuSOLVER could not start");
  Vector work(a.device(), size);
  const int factored = cusolverDnDgetrf(handle, n, n, factors.data(), n, work.data(), integers + 2, integers);
  const int solved =
      cusolverDnDgetrs(handle, CUBLAS_OP_N, n, 1, factors.data(), n, integers + 2, x.data(), n, integers + 1);
  const Values values = x.to_host();
  std::printf("  cuSOLVER:  status %d and %d, info %d and %d, ", factored, solved, integers[0], integers[1]);
  print_solution(values, exact);
  cudaFree(integers);
  cusolverDnDestroy(handle);
}

/// `exact` is empty if there is no solution.
void compare(const char* name, const Matrix& a, const Vector& b, const Values& exact) {
  std::printf("%s\n", name);
  if (a.device().is_gpu()) ask_cusolver(a, b, exact);
  try {
    const auto result = pl::solve(a, b);
    std::printf("  Plumbline: bound %.1e, ", result.error_bound);
    print_solution(result.x.to_host(), exact);
  } catch (const pl::Error& error) {
    if (error.code() != pl::ErrorCode::singular) throw;
    std::printf("  Plumbline: %s\n", error.what());
  }
}

/// Whole numbers keep b = A x exact.
void compare_known(const char* name, const Matrix& a) {
  Values exact;
  for (int i = 0; i < a.rows(); ++i) exact.push_back(i % 7 - 3);
  compare(name, a, pl::multiply(a, Vector(a.device(), exact)), exact);
}

}  // namespace

int main() try {
  const pl::Device device = pl::Device::automatic();
  if (!device.is_gpu()) std::printf("There is no GPU, so cuSOLVER is left out.\n");
  compare_known("Pivot growth, order 80",
                square(device, 80, [](int i, int j) { return i == j || j == 79 ? 1 : -static_cast<int>(i > j); }));
  constexpr double multiple = 80313433200;  // Of every number up to 27.
  compare_known("Hilbert's matrix in whole numbers, order 14",
                square(device, 14, [](int i, int j) { return multiple / (i + j + 1); }));
  compare("Singular, with no solution", Matrix(device, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}), Vector(device, {7, 3, 6}),
          {});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
