// Decompositions of matrices that are not finite.
#include "scenario.hpp"

namespace {

constexpr auto with_vectors = CUSOLVER_EIG_MODE_VECTOR;

Doubles three_by_three(bool infinite) { return {infinite ? INFINITY : 1, 2, 3, 4, 5, 6, 7, 8, 10}; }

}  // namespace

FAULT(singular_vectors_of_an_infinity, "non-finite", "cusolverDnDgesvd", "an infinity") {
  int size = 0;
  cusolverDnDgesvd_bufferSize(solver, 3, 3, &size);
  double* a = upload(three_by_three(faulty));
  double* values = allocate(3);
  double* u = allocate(9);
  int* info = allocate<int>(1);
  cusolverDnDgesvd(solver, 'A', 'N', 3, 3, a, 3, values, u, 3, nullptr, 3, allocate(size), size, nullptr,  // <- here
                   info);
  first_of(info);
  expect_near(std::isnan(first_of(values)) ? 1 : 0, faulty ? 1 : 0);
}

FAULT(cholesky_of_a_nan, "non-finite", "cusolverDnDpotrf", "NaN") {
  int size = 0;
  double* a = upload(Doubles{4, 1, 1, faulty ? NAN : 3});
  cusolverDnDpotrf_bufferSize(solver, lower, 2, a, 2, &size);
  int* info = allocate<int>(1);
  cusolverDnDpotrf(solver, lower, 2, a, 2, allocate(size), size, info);  // <- here
  expect_near(first_of(info), faulty ? 2 : 0);
}

FAULT(eigenvalues_of_an_infinity, "non-finite", "cusolverDnDsyevd", "an infinity") {
  double* a = upload(three_by_three(faulty));
  double* values = allocate(3);
  int size = 0;
  cusolverDnDsyevd_bufferSize(solver, with_vectors, lower, 3, a, 3, values, &size);
  int* info = allocate<int>(1);
  cusolverDnDsyevd(solver, with_vectors, lower, 3, a, 3, values, allocate(size), size, info);  // <- here
  first_of(info);
  expect_near(std::isnan(first_of(a + 8)) ? 1 : 0, faulty ? 1 : 0);
}
