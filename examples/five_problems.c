// The five operations from C, on host arrays. They run on the GPU if there is one. Exits 1 if an answer is wrong.
#include <plumbline/plumbline.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(plumbline_status status) {
  if (status == PLUMBLINE_OK) return;
  fprintf(stderr, "%s\n", plumbline_last_error());
  exit(1);
}

static void expect(const char* problem, const double* got, const double* wanted, int size) {
  int right = 1;
  for (int i = 0; i < size; ++i) right = right && fabs(got[i] - wanted[i]) < 1e-12;
  printf("%s: %s\n", problem, right ? "right" : "WRONG");
  if (!right) exit(1);
}

static void least_squares(plumbline_device device) {
  const double a[3][2] = {{1, 0}, {1, 1}, {1, 2}};
  const double b[3][2] = {{1, 0}, {3, -1}, {5, -2}};
  double x[2][2];
  plumbline_fit fit;
  check(plumbline_least_squares(device, PLUMBLINE_MATRIX(*a, 3, 2, PLUMBLINE_ROW_MAJOR),
                                PLUMBLINE_MATRIX(*b, 3, 2, PLUMBLINE_ROW_MAJOR),
                                PLUMBLINE_MATRIX(*x, 2, 2, PLUMBLINE_ROW_MAJOR), NULL, &fit));
  printf("rank %d, condition %.3g, route %s\n", (int)fit.rank, fit.condition, fit.route);
  expect("least squares", (const double*)x, (const double[]){1, 0, 2, -1}, 4);
}

static void transpose(plumbline_device device) {
  const double a[] = {1, 2, 3, 4, 5, 6};
  double result[6];
  check(plumbline_transpose(device, PLUMBLINE_MATRIX(a, 2, 3, PLUMBLINE_ROW_MAJOR),
                            PLUMBLINE_MATRIX(result, 3, 2, PLUMBLINE_ROW_MAJOR)));
  expect("transpose", result, (const double[]){1, 4, 2, 5, 3, 6}, 6);
}

static void triangular_solve(plumbline_device device) {
  const double t[] = {1, 2, 3, 0, 1, 4, 0, 0, 1};
  double x[] = {14, 14, 3};
  check(plumbline_solve(device, PLUMBLINE_MATRIX(t, 3, 3, PLUMBLINE_ROW_MAJOR), PLUMBLINE_FIND_TRIANGLE,
                        PLUMBLINE_STORED_DIAGONAL, PLUMBLINE_VECTOR(x, 3), PLUMBLINE_VECTOR(x, 3)));
  expect("triangular solve", x, (const double[]){1, 2, 3}, 3);
}

static void band_product(plumbline_device device) {
  const int32_t offsets[] = {1, 0, -1, -2};
  const double diagonals[] = {1, 3, 5, 7, 9, /**/ 0, 2, 4, 6, 8, 10, /**/ 1, 3, 5, 7, 9, /**/ 2, 4, 6, 8};
  const double x[] = {1, 2, 3, 4, 5, 6};
  double y[] = {1, 2, 3, 4, 5, 6};
  plumbline_sparse* a = NULL;
  check(plumbline_band_from_diagonals(device, 6, 6, PLUMBLINE_VECTOR(offsets, 4), PLUMBLINE_VECTOR(diagonals, 20), &a));
  check(plumbline_multiply(plumbline_real(1), a, PLUMBLINE_AS_IS, PLUMBLINE_VECTOR(x, 6), plumbline_real(1),
                           PLUMBLINE_VECTOR(y, 6)));
  plumbline_sparse_destroy(a);
  expect("band product", y, (const double[]){3, 16, 43, 86, 145, 143}, 6);
}

static void sparse_product(plumbline_device device) {
  const int32_t row_offsets[] = {0, 2, 3, 4};
  const int32_t columns[] = {1, 2, 2, 0};
  const double values[] = {1, 2, 3, 4};
  double x[] = {1, 2, 3};
  double y[3];
  plumbline_sparse* a = NULL;
  check(plumbline_csr_from_arrays(device, 3, 3, PLUMBLINE_VECTOR(row_offsets, 4), PLUMBLINE_VECTOR(columns, 4),
                                  PLUMBLINE_VECTOR(values, 4), 0, &a));
  const plumbline_scalar one = plumbline_real(1);
  const plumbline_scalar zero = plumbline_real(0);
  if (plumbline_multiply(one, a, PLUMBLINE_AS_IS, PLUMBLINE_VECTOR(x, 3), zero, PLUMBLINE_VECTOR(x, 3)) ==
      PLUMBLINE_OVERLAP) {
    printf("refused: %s\n", plumbline_last_error());
  }
  check(plumbline_multiply(one, a, PLUMBLINE_AS_IS, PLUMBLINE_VECTOR(x, 3), zero, PLUMBLINE_VECTOR(y, 3)));
  plumbline_sparse_destroy(a);
  expect("sparse product", y, (const double[]){8, 9, 4}, 3);
}

int main(void) {
  const plumbline_device device = plumbline_automatic();
  least_squares(device);
  transpose(device);
  triangular_solve(device);
  band_product(device);
  sparse_product(device);
  return 0;
}
