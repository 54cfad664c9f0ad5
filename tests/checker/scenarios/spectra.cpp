// Decompositions of matrices that are not finite or not definite, and their arguments.
#include "scenario.hpp"

namespace {

constexpr auto with_vectors = CUSOLVER_EIG_MODE_VECTOR;

Doubles three_by_three(bool infinite) { return {infinite ? INFINITY : 1, 2, 3, 4, 5, 6, 7, 8, 10}; }

/// The values and the vectors of a pencil whose B is not positive definite.
std::pair<double*, double*> indefinite_pencil(int* info) {
  double* a = upload(Doubles{2, 1, 1, 3});
  double* b = upload(Doubles{1, 2, 2, 1});
  double* values = allocate(2);
  int size = 0;
  cusolverDnDsygvd_bufferSize(solver, CUSOLVER_EIG_TYPE_1, with_vectors, lower, 2, a, 2, b, 2, values, &size);
  cusolverDnDsygvd(solver, CUSOLVER_EIG_TYPE_1, with_vectors, lower, 2, a, 2, b, 2, values, allocate(size), size, info);
  return {values, a};
}

/// The values of a pencil, by Jacobi's method.
double* jacobi_pencil(int n, const Doubles& a_values, const Doubles& b_values, int sweeps, int* info) {
  syevjInfo_t options = nullptr;
  cusolverDnCreateSyevjInfo(&options);
  cusolverDnXsyevjSetMaxSweeps(options, sweeps);
  double* a = upload(a_values);
  double* b = upload(b_values);
  double* values = allocate(n);
  int size = 0;
  cusolverDnDsygvj_bufferSize(solver, CUSOLVER_EIG_TYPE_1, with_vectors, lower, n, a, n, b, n, values, &size, options);
  cusolverDnDsygvj(solver, CUSOLVER_EIG_TYPE_1, with_vectors, lower, n, a, n, b, n, values, allocate(size), size, info,
                   options);
  return values;
}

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

FAULT(vectors_of_an_indefinite_pencil, "ignored-failure", "cublasDscal", "B's leading minor of order 2") {
  int* info = allocate<int>(1);
  const auto [values, vectors] = indefinite_pencil(info);
  if (!faulty && first_of(info) != 0) return;
  cublasDscal(blas, 4, &one, vectors, 1);  // <- here
  cublasDscal(blas, 2, &one, values, 1);
}

FAULT(values_of_an_indefinite_pencil, "ignored-failure", "cublasDaxpy", "B's leading minor of order 2") {
  int* info = allocate<int>(1);
  const auto [values, vectors] = indefinite_pencil(info);
  cudaMemset(vectors, 0, 4 * sizeof(double));
  // On a GPU, the scans of a repeated call are judged later.
  for (int round = 0; round < 40; ++round) cublasDaxpy(blas, 2, &one, values, 1, vectors, 1);  // <- here
  if (!faulty) first_of(info);
}

FAULT(values_used_after_the_info_is_gone, "ignored-failure", "cublasDscal", "B's leading minor of order 2") {
  int* info = allocate<int>(1);
  const auto [values, vectors] = indefinite_pencil(info);
  if (!faulty && first_of(info) != 0) return;
  cublasDscal(blas, 4, &one, vectors, 1);  // <- here
  cudaFree(info);
  cublasDscal(blas, 2, &one, values, 1);
}

LEGAL(pencil_whose_info_the_host_can_read) {
  int* info = nullptr;
  cudaMallocManaged(&info, sizeof(int));
  const auto [values, vectors] = indefinite_pencil(info);
  cublasDscal(blas, 4, &one, vectors, 1);
  cublasDscal(blas, 2, &one, values, 1);
  cudaDeviceSynchronize();
  expect_near(*info, 4);
}

FAULT(values_used_though_the_info_was_read, "uninitialized-input", "cublasDscal", "never written") {
  int* info = allocate<int>(1);
  double* values = indefinite_pencil(info).first;
  if (first_of(info) != 0 && !faulty) return;
  cublasDscal(blas, 2, &one, values, 1);  // <- here
}

FAULT(indefinite_pencil_for_jacobi, "ignored-failure", "cublasDscal", "info = 3: B's leading minor of order 3") {
  Doubles b = symmetric(5, 10);
  b[2 * 5 + 2] = -1;
  int* info = allocate<int>(1);
  cublasDscal(blas, 5, &one, jacobi_pencil(5, symmetric(5, 2), b, 100, info), 1);  // <- here
  if (!faulty) expect_near(first_of(info), 3);
}

LEGAL(pencil_that_runs_out_of_sweeps) {
  cublasDscal(blas, 80, &one, jacobi_pencil(80, symmetric(80, 2), symmetric(80, 100), 1, allocate<int>(1)), 1);
}

LEGAL(batches_with_one_sweep) {
  constexpr int n = 32;
  constexpr int cells = n * n;
  double* values = allocate(n);
  int* info = allocate<int>(1);
  int size = 0;

  syevjInfo_t of_eigen = nullptr;
  cusolverDnCreateSyevjInfo(&of_eigen);
  cusolverDnXsyevjSetMaxSweeps(of_eigen, 1);
  double* a = upload(symmetric(n, 2));
  cusolverDnDsyevjBatched_bufferSize(solver, with_vectors, lower, n, a, n, values, &size, of_eigen, 1);
  cusolverDnDsyevjBatched(solver, with_vectors, lower, n, a, n, values, allocate(size), size, info, of_eigen, 1);

  gesvdjInfo_t of_svd = nullptr;
  cusolverDnCreateGesvdjInfo(&of_svd);
  cusolverDnXgesvdjSetMaxSweeps(of_svd, 1);
  a = random_array(cells);
  double* u = allocate(cells);
  double* v = allocate(cells);
  cusolverDnDgesvdjBatched_bufferSize(solver, with_vectors, n, n, a, n, values, u, n, v, n, &size, of_svd, 1);
  cusolverDnDgesvdjBatched(solver, with_vectors, n, n, a, n, values, u, n, v, n, allocate(size), size, info, of_svd, 1);
}

FAULT(right_side_of_another_precision, "invalid-argument", "cusolverDnXpotrs", "has another precision than dataTypeA") {
  double* a = upload(Doubles{2, 1, 0, 3});
  void* b = faulty ? upload(std::vector<float>{1, 2}) : static_cast<void*>(random_array(2));
  int* info = allocate<int>(1);
  cusolverDnXpotrs(solver, nullptr, lower, 2, 1, real, a, 2, faulty ? CUDA_R_32F : real, b, 2, info);  // <- here
}

FAULT(no_room_for_unwanted_vectors, "invalid-argument", "cusolverDnDgesvdaStridedBatched",
      "even if no vectors are wanted") {
  constexpr auto job = CUSOLVER_EIG_MODE_NOVECTOR;
  double* a = upload(three_by_three(false));
  double* s = allocate(3);
  double* u = faulty ? nullptr : allocate(9);
  double* v = allocate(9);
  int size = 0;
  cusolverDnDgesvdaStridedBatched_bufferSize(solver, job, 3, 3, 3, a, 3, 9, s, 3, u, 3, 9, v, 3, 9, &size, 1);
  cusolverDnDgesvdaStridedBatched(solver, job, 3, 3, 3, a, 3, 9, s, 3, u, 3, 9, v, 3, 9, allocate(size),  // <- here
                                  size, allocate<int>(1), nullptr, 1);
}
