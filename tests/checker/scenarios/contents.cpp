// Faults that show in the values.
#include <array>

#include "scenario.hpp"

namespace {

/// A tridiagonal matrix, with element (i, j) at the position that `index` gives.
double* tridiagonal(int n, int size, int (*index)(int n, int i, int j), bool constant = false) {
  const Doubles values = random_values(3 * n);
  Doubles array(size);
  for (int j = 0; j < n; ++j)
    for (int i = std::max(0, j - 1); i <= std::min(n - 1, j + 1); ++i)
      array[index(n, i, j)] = constant ? 2 - 3 * std::abs(i - j) : values[1 + i - j + 3 * j];
  return upload(array);
}

int lapack_order(int /*n*/, int i, int j) { return 1 + i - j + 3 * j; }
int by_diagonals(int n, int i, int j) { return (1 + i - j) * n + j; }
int aligned_by_rows(int /*n*/, int i, int j) { return 1 + i - j + 3 * i; }
int dense_order(int n, int i, int j) { return i + j * n; }

}  // namespace

FAULT(sum_into_new_memory, "uninitialized-input", "cublasDgemv", "pass beta = 0") {
  double* y = allocate(4);
  const double* beta = faulty ? &one : &zero;
  cublasDgemv(blas, N, 4, 4, &one, random_array(16), 4, random_array(4), 1, beta, y, 1);  // <- here
}

FAULT(copy_without_sizeof, "uninitialized-input", "cublasDasum", "lacks its sizeof(double)") {
  double* x = allocate(64);
  cudaMemcpy(x, random_values(64).data(), faulty ? 64 : 512, cudaMemcpyHostToDevice);
  double sum = 0;
  cublasDasum(blas, 64, x, 1, &sum);  // <- here
}

FAULT(unwritten_through_the_host, "uninitialized-input", "cublasDcopy", "They were copied from there") {
  double* source = faulty ? allocate(8) : random_array(8);
  Doubles host(8);
  cudaMemcpy(host.data(), source, 64, cudaMemcpyDeviceToHost);
  double* y = allocate(8);
  cublasDcopy(blas, 8, upload(host), 1, y, 1);  // <- here
  cublasDscal(blas, 8, &one, y, 1);
}

FAULT(half_of_a_symmetric_result, "uninitialized-input", "cublasDgemv", "only the lower triangle was written") {
  double* c = faulty ? allocate(16) : random_array(16);
  cublasDsyrk(blas, lower, N, 4, 2, &one, random_array(8), 4, &zero, c, 4);
  cublasDgemv(blas, N, 4, 4, &one, c, 4, random_array(4), 1, &zero, allocate(4), 1);  // <- here
}

FAULT(pitch_ignored, "uninitialized-input", "cublasDgemv", "pass lda = 64") {
  double* a = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&a, &pitch, 10 * sizeof(double), 6);
  cudaMemset2D(a, pitch, 0, 10 * sizeof(double), 6);
  const int lda = faulty ? 10 : static_cast<int>(pitch / sizeof(double));
  cublasDgemv(blas, N, 10, 6, &one, a, lda, random_array(6), 1, &zero, allocate(10), 1);  // <- here
}

FAULT(unwritten_pointers, "uninitialized-input", "cublasDgetrfBatched", "A[1] still holds") {
  const std::vector matrices{upload(symmetric(2, 3)), upload(symmetric(2, 3))};
  auto* array = allocate<double*>(2);
  cudaMemcpy(static_cast<void*>(array), static_cast<const void*>(matrices.data()), faulty ? 8 : 16,
             cudaMemcpyHostToDevice);
  cublasDgetrfBatched(blas, 2, array, 2, nullptr, allocate<int>(2), 2);  // <- here
}

LEGAL(imaginary_parts_of_a_hermitian_diagonal) {
  const cuDoubleComplex unit{1, 0};
  const cuDoubleComplex none{0, 0};
  auto* a = upload(std::vector<cuDoubleComplex>{{2, NAN}, {1, 1}, {NAN, NAN}, {2, NAN}});
  cublasZhemv(blas, lower, 2, &unit, a, 2, upload(std::vector(2, unit)), 1, &none, allocate<cuDoubleComplex>(2), 1);
}

FAULT(triangle_filled_by_rows, "wrong-triangle", "cublasDtrsv", "uplo = CUBLAS_FILL_MODE_UPPER") {
  double* a = upload(Doubles{1, 0, 0,  //
                             2, 1, 0,  //
                             3, 4, 1});
  double* x = random_array(3);
  cublasDtrsv(blas, faulty ? lower : upper, faulty ? N : T, non_unit, 3, a, 3, x, 1);  // <- here
}

FAULT(factor_in_the_other_triangle, "wrong-triangle", "cusolverDnDpotrs", "cusolverDnDpotrf left its result") {
  double* a = upload(symmetric(5, 9));
  int* info = allocate<int>(1);
  potrf(lower, 5, a, info);
  cusolverDnDpotrs(solver, faulty ? upper : lower, 5, 1, a, 5, random_array(5), 5, info);  // <- here
}

FAULT(packed_the_other_way, "wrong-triangle", "cublasDtpsv", "looks like the upper one") {
  Doubles packed = random_values(21);
  for (int j = 0; j < 6; ++j) packed[j + j * (j + 1) / 2] += 4;
  cublasDtpsv(blas, faulty ? lower : upper, N, non_unit, 6, upload(packed), random_array(6), 1);  // <- here
}

LEGAL(data_in_both_triangles) {
  double* x = random_array(3);
  double* triangular = upload(Doubles{1, 0, 0, 2, 1, 0, 3, 4, 1});
  getrf(3, triangular, allocate<int>(3), allocate<int>(1));  // Its L is the identity.
  cublasDtrsv(blas, lower, N, CUBLAS_DIAG_UNIT, 3, triangular, 3, x, 1);
  cublasDtrsv(blas, lower, N, non_unit, 3, random_array(9), 3, x, 1);
  cublasDtrsv(blas, lower, N, non_unit, 3, upload(Doubles{1, 0, 0, NAN, 1, 0, 1e30, 1e30, 1}), 3, x, 1);
}

FAULT(band_stored_by_diagonals, "band-layout", "cublasDgbmv", "packed by diagonals") {
  const Doubles diagonals{0, 1, 2, 3, 4, /**/ 5, 6, 7, 8, 9, /**/ 1, 2, 3, 4, 0, /**/ 5, 6, 7, 0, 0};
  const Doubles columns{0, 5, 1, 5, /**/ 1, 6, 2, 6, /**/ 2, 7, 3, 7, /**/ 3, 8, 4, 0, /**/ 4, 9, 0, 0};
  double* a = upload(faulty ? diagonals : columns);
  cublasDgbmv(blas, N, 5, 5, 2, 1, &one, a, 4, random_array(5), 1, &zero, allocate(5), 1);  // <- here
}

FAULT(same_corners_as_by_columns, "band-layout", "cublasDgbmv", "would be constant along each diagonal") {
  double* a = tridiagonal(12, 36, faulty ? by_diagonals : lapack_order, true);
  cublasDgbmv(blas, N, 12, 12, 1, 1, &one, a, 3, random_array(12), 1, &zero, allocate(12), 1);  // <- here
}

FAULT(diagonals_at_the_wrong_end, "band-layout", "cublasDgbmv", "aligned to the wrong end") {
  double* a = tridiagonal(9, 27, faulty ? aligned_by_rows : lapack_order);
  cublasDgbmv(blas, N, 9, 9, 1, 1, &one, a, 3, random_array(9), 1, &zero, allocate(9), 1);  // <- here
}

FAULT(dense_for_band, "band-layout", "cublasDsbmv", "like a dense matrix") {
  double* a = faulty ? tridiagonal(9, 81, dense_order) : tridiagonal(9, 27, lapack_order);
  cublasDsbmv(blas, upper, 9, 1, &one, a, faulty ? 9 : 3, random_array(9), 1, &zero, allocate(9), 1);  // <- here
}

FAULT(band_of_the_other_triangle, "band-layout", "cublasDtbsv", "uplo = CUBLAS_FILL_MODE_LOWER") {
  double* a = upload(Doubles{4, 1, 5, 2, 6, 1, 7, 0});
  cublasDtbsv(blas, faulty ? upper : lower, N, non_unit, 4, 1, a, 2, random_array(4), 1);  // <- here
}

LEGAL(data_in_the_corners_of_a_band) {
  Doubles whole_rows;
  for (int j = 0; j < 12; ++j) whole_rows.insert(whole_rows.end(), {-1, 2, -1});
  Doubles with_boundaries = whole_rows;
  for (const int cell : {2, 3, 32, 33}) with_boundaries[cell] = 0;
  Doubles ramp(36);
  for (int k = 1; k < 35; ++k) ramp[k] = k;
  for (const Doubles& a : {whole_rows, with_boundaries, ramp, random_values(36)})
    cublasDgbmv(blas, N, 12, 12, 1, 1, &one, upload(a), 3, random_array(12), 1, &zero, allocate(12), 1);
}

FAULT(double_for_a_float_scalar, "type-mismatch", "cublasScalEx", "looks like double") {
  const double wide = 0.1;
  const float narrow = 0.1F;
  const void* alpha = faulty ? static_cast<const void*>(&wide) : &narrow;
  float* x = upload(std::vector<float>(4, 1));
  cublasScalEx(blas, 4, alpha, CUDA_R_32F, x, CUDA_R_32F, 1, CUDA_R_32F);  // <- here
}

FAULT(float_for_a_double_scalar, "type-mismatch", "cublasScalEx", "looks like float") {
  alignas(8) const float narrow[2]{1, 0};
  const void* alpha = faulty ? static_cast<const void*>(narrow) : &one;
  cublasScalEx(blas, 4, alpha, CUDA_R_64F, random_array(4), CUDA_R_64F, 1, CUDA_R_64F);  // <- here
}

FAULT(misread_beta_reads_new_memory, "type-mismatch", "cublasGemmEx", "make alpha point to a double") {
  alignas(double) const std::array<float, 4> floats{1, 0, 0, 2};
  const void* alpha = faulty ? static_cast<const void*>(floats.data()) : &one;
  const void* beta = faulty ? static_cast<const void*>(&floats[2]) : &zero;
  double* a = random_array(16);
  const auto t = CUDA_R_64F;
  cublasGemmEx(blas, N, N, 4, 4, 4, alpha, a, t, 4, a, t, 4, beta, allocate(16), t, 4,  // <- here
               CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT);
}

FAULT(doubles_read_as_floats, "type-mismatch", "cublasIamaxEx", "xType = CUDA_R_64F") {
  int position = 0;
  cublasIamaxEx(blas, 40, random_array(40), faulty ? CUDA_R_32F : CUDA_R_64F, 1, &position);  // <- here
}

FAULT(integers_read_as_floats, "type-mismatch", "cublasSasum", "looks like ints") {
  void* x = faulty ? static_cast<void*>(upload(Ints(20, 7))) : upload(std::vector<float>(20, 7));
  float sum = 0;
  cublasSasum(blas, 20, static_cast<float*>(x), 1, &sum);  // <- here
}

LEGAL(half_of_an_allocation) {
  std::vector<float> values(64);
  for (int k = 1; k < 64; k += 2) values[k] = static_cast<float>(2 + k % 3);
  alignas(8) const float scalars[2]{0, 2};
  cublasSaxpy(blas, 32, scalars, upload(values), 1, upload(values), 1);
  cublasSscal(blas, 32, scalars + 1, upload(values), 1);
}

FAULT(overflow, "non-finite", "cublasDscal", "makes an infinity in x") {
  double* x = upload(Doubles{1, 1e200, 1});
  const double alpha = faulty ? 1e200 : 1e-200;
  cublasDscal(blas, 3, &alpha, x, 1);  // <- here
  cublasDcopy(blas, 3, x, 1, allocate(3), 1);
}

FAULT(overflow_after_many_calls, "non-finite", "cublasDscal", "makes") {
  double* x = upload(Doubles(3, 1));
  const double alpha = faulty ? 8 : 1;
  for (int i = 0; i < 400; ++i) cublasDscal(blas, 3, &alpha, x, 1);  // <- here
}

FAULT(nan_for_a_scalar, "non-finite", "cublasDaxpy", "reads a NaN in alpha") {
  const double alpha = faulty ? NAN : 1;
  cublasDaxpy(blas, 3, &alpha, random_array(3), 1, random_array(3), 1);  // <- here
}

FAULT(zero_on_the_diagonal, "singular-matrix", "cublasDtrsv", "A(1, 1) is 0") {
  double* a = upload(Doubles{1, 2, 0, faulty ? 0.0 : 3.0});
  cublasDtrsv(blas, lower, N, non_unit, 2, a, 2, random_array(2), 1);  // <- here
}

FAULT(unit_diagonal_not_stored, "singular-matrix", "cublasDtrsv", "diag = CUBLAS_DIAG_UNIT") {
  double* a = upload(Doubles{0, 2, 0, 0});
  cublasDtrsv(blas, lower, N, faulty ? non_unit : CUBLAS_DIAG_UNIT, 2, a, 2, random_array(2), 1);  // <- here
}

FAULT(solve_after_a_known_failure, "singular-matrix", "cusolverDnDgetrs", "A(1, 1) is 0") {
  double* a = upload(Doubles{1, 2, 2, 4});
  int* pivots = allocate<int>(2);
  int* info = allocate<int>(1);
  getrf(2, a, pivots, info);
  if (first_of(info) == 0 || faulty)
    cusolverDnDgetrs(solver, N, 2, 1, a, 2, pivots, random_array(2), 2, info);  // <- here
}
