// gels, and cuSOLVER's own use of cuBLAS.
#include <cusolverDn.h>

#include "support.hpp"

namespace scenario {
namespace {

constexpr Element real = Element::f64;

cusolverDnHandle_t new_handle() {
  cusolverDnHandle_t handle = nullptr;
  succeeds(cusolverDnCreate(&handle));
  succeeds(cusolverDnSetStream(handle, new_stream()));
  return handle;
}

/// Its rows come in equal pairs, so a residual whose pairs are opposite leaves the solution as it is.
struct Problem {
  Problem(Element type, int m, int n, int columns)
      : element(type), a(type, m, n, m + 2), b(type, m, columns, m + 1), x(type, n, columns, n + 3) {
    for (int i = 0; i < m; i += 2) {
      for (int k = 0; k < n; ++k) a(i + 1, k) = a(i, k);
      for (int j = 0; j < columns; ++j) {
        Number fitted = 0;
        for (int k = 0; k < n; ++k) fitted += a(i, k) * x(k, j);
        b(i + 1, j) = fitted - b(i, j);
        b(i, j) += fitted;
      }
    }
  }

  Element element;
  Table a;
  Table b;
  Table x;
};

/// Expects the problem's solution if `solvable`. `shortfall` is taken from the workspace. Gives the status.
template <auto gels, auto buffer_size>
int solve(cusolverDnHandle_t handle, const Problem& p, bool solvable = true, std::size_t shortfall = 0) {
  const Array a(p.element, p.a.cells);
  const Array b(p.element, p.b.cells);
  const Array x(p.element, Values(p.x.cells.size(), nan));
  const Array info(Element::i32, {77});
  std::size_t bytes = 0;
  succeeds(buffer_size(handle, p.a.rows, p.a.columns, p.b.columns, a, p.a.ld, b, p.b.ld, x, p.x.ld, nullptr, &bytes));
  const Array workspace(real, Values(bytes / sizeof(double) + 1));
  int iterations = 77777;
  const int status = gels(handle, p.a.rows, p.a.columns, p.b.columns, a, p.a.ld, b, p.b.ld, x, p.x.ld, workspace,
                          bytes - std::min(bytes, shortfall), &iterations, info);
  if (!solvable) return status;
  expect(iterations != 77777);
  info.expect_values({0});
  x.expect_values(p.x.cells);
  b.expect_values(p.b.cells);
  return status;
}

#define SOLVE(precisions) solve<cusolverDn##precisions##gels, cusolverDn##precisions##gels_bufferSize>

}  // namespace

void least_squares() {
  cusolverDnHandle_t handle = new_handle();
  const auto problem = [](Element element) { return Problem(element, 2 * draw(60, 200), draw(1, 12), draw(1, 3)); };
  succeeds(SOLVE(SS)(handle, problem(Element::f32)));
  succeeds(SOLVE(DD)(handle, problem(Element::f64)));
  succeeds(SOLVE(DS)(handle, problem(Element::f64)));
  succeeds(SOLVE(CC)(handle, problem(Element::c32)));
  succeeds(SOLVE(ZZ)(handle, problem(Element::c64)));
  succeeds(SOLVE(ZC)(handle, problem(Element::c64)));
}

/// What the vendor makes of these is not specified, so it is only counted who ran them.
void hard_least_squares() {
  cusolverDnHandle_t handle = new_handle();
  Problem repeated(real, 100, 4, 1);
  for (int i = 0; i < repeated.a.rows; ++i) repeated.a(i, 3) = repeated.a(i, 0);
  SOLVE(DD)(handle, repeated, false);
  Problem not_finite(real, 100, 4, 1);
  not_finite.b(7, 0) = nan;
  SOLVE(DD)(handle, not_finite, false);
  SOLVE(DD)(handle, Problem(real, 100, 4, 1), false, std::size_t{1} << 40);
}

/// potrs is two calls of trsm.
void inner_calls() {
  const int n = 600;
  Values factor(n * n);
  for (int i = 0; i < n; ++i) factor[i + i * n] = 2;
  const Array a(real, factor);
  const Array b(real, Values(2 * n, 8));
  const Array info(Element::i32, {77});
  succeeds(cusolverDnDpotrs(new_handle(), CUBLAS_FILL_MODE_LOWER, n, 2, a, n, b, n, info));
  b.expect_values(Values(2 * n, 2));
}

}  // namespace scenario
