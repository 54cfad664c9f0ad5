// Where the vendor's libraries differ from BLAS and LAPACK, or from what their manuals let one expect.
#include <array>
#include <numeric>

#include "scenario.hpp"

namespace {

/// Its rows must be exchanged.
double* needs_pivots() { return upload(Doubles{1, 4, 2, 3}); }

cusparseDnMatDescr_t two_columns(int n, double* values) {
  cusparseDnMatDescr_t matrix = nullptr;
  cusparseCreateDnMat(&matrix, n, 2, n, values, real, CUSPARSE_ORDER_COL);
  return matrix;
}

struct Product {
  cusparseSpMatDescr_t a = csr(3, {0, 1, 3, 5}, {0, 0, 1, 1, 2}, random_array(5));
  cusparseDnMatDescr_t b = two_columns(3, random_array(6));
  cusparseDnMatDescr_t c = two_columns(3, allocate(6));
  char* buffer = allocate<char>(1 << 16);

  void preprocess(cusparseSpMMAlg_t algorithm) const {
    cusparseSpMM_preprocess(sparse, plain, plain, &one, a, b, &zero, c, real, algorithm, buffer);
  }
};

}  // namespace

FAULT(zero_does_not_clear, "uninitialized-input", "cublasDscal", "clear x with cudaMemset") {
  double* x = faulty ? allocate(3) : random_array(3);
  cublasDscal(blas, 3, &zero, x, 1);  // <- here
}

FAULT(zero_on_the_device, "non-finite", "cublasDgemm", "in device pointer mode") {
  double* a = upload(Doubles(25, NAN));
  double* c = random_array(25);
  const double* none = faulty ? upload(Doubles{0}) : &zero;
  if (faulty) cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasDgemm(blas, N, N, 5, 5, 5, none, a, 5, a, 5, none, c, 5);  // <- here
  if (!faulty) expect_near(first_of(c), 0);
}

FAULT(corner_of_a_tridiagonal, "uninitialized-input", "cusparseDgtsv2", "set the first element of dl") {
  double* dl = allocate(4);
  cudaMemset(dl + (faulty ? 1 : 0), 0, (faulty ? 3 : 4) * sizeof(double));
  double* d = upload(Doubles(4, 2));
  double* b = upload(Doubles(4, 2));
  cusparseDgtsv2(sparse, 4, 1, dl, d, upload(Doubles(4)), b, 4, allocate(1 << 16));  // <- here
  expect_near(std::isnan(first_of(b)) ? 0 : first_of(b), faulty ? 0 : 1);
}

FAULT(zeros_beside_a_batched_factor, "wrong-triangle", "cublasDgemv", "which cusolverDnDpotrfBatched overwrote") {
  double* a = upload(faulty ? Doubles{4, 0, 2, 5} : Doubles{4, 2, 0, 5});
  cusolverDnDpotrfBatched(solver, faulty ? upper : lower, 2, upload(std::vector{a}), 2, allocate<int>(1), 1);
  cublasDgemv(blas, N, 2, 2, &one, a, 2, random_array(2), 1, &zero, allocate(2), 1);  // <- here
  expect_near(first_of(a + 1) + first_of(a + 2), faulty ? 2 : 1);
}

FAULT(copy_kept_beside_jacobi, "wrong-triangle", "cublasDtrmv", "give cusolverDnDsyevj a copy") {
  constexpr auto job = CUSOLVER_EIG_MODE_NOVECTOR;
  const Doubles values = symmetric(4, 3);
  double* a = upload(values);
  double* w = allocate(4);
  syevjInfo_t settings = nullptr;
  cusolverDnCreateSyevjInfo(&settings);
  int lwork = 0;
  cusolverDnDsyevj_bufferSize(solver, job, lower, 4, a, 4, w, &lwork, settings);
  cusolverDnDsyevj(solver, job, lower, 4, a, 4, w, allocate(lwork), lwork, allocate<int>(1), settings);
  cublasDtrmv(blas, upper, N, CUBLAS_DIAG_UNIT, 4, faulty ? a : upload(values), 4, w, 1);  // <- here
  expect_near(first_of(a + 4) == values[4] ? 0 : 1, 1);
}

FAULT(null_info, "invalid-argument", "cublasDgetrfBatched", "give info an int for each problem") {
  double** a = upload(std::vector{upload(symmetric(2, 3))});
  cublasDgetrfBatched(blas, 2, a, 2, nullptr, faulty ? nullptr : allocate<int>(1), 1);  // <- here
}

FAULT(null_info_that_works, "invalid-argument", "cusolverDnDpotrs", "warning[") {
  double* a = upload(Doubles{2, 1, 0, 2});
  cusolverDnDpotrs(solver, lower, 2, 1, a, 2, random_array(2), 2, faulty ? nullptr : allocate<int>(1));  // <- here
}

FAULT(solve_without_pivots, "invalid-argument", "cusolverDnDgetrs", "chose row 2 as pivot 1") {
  double* a = needs_pivots();
  int* pivots = allocate<int>(2);
  int* info = allocate<int>(1);
  getrf(2, a, pivots, info);
  cusolverDnDgetrs(solver, N, 2, 1, a, 2, faulty ? nullptr : pivots, random_array(2), 2, info);  // <- here
}

FAULT(pivots_of_another_matrix, "invalid-argument", "cusolverDnDgetrs", "an array of its own") {
  double* a = needs_pivots();
  int* pivots = allocate<int>(2);
  int* info = allocate<int>(1);
  getrf(2, a, pivots, info);
  getrf(2, upload(symmetric(2, 3)), faulty ? pivots : allocate<int>(2), info);
  cusolverDnDgetrs(solver, N, 2, 1, a, 2, pivots, random_array(2), 2, info);  // <- here
}

FAULT(batch_inverted_without_pivots, "invalid-argument", "cublasDgetriBatched", "P is null") {
  double** a = upload(std::vector{upload(symmetric(2, 3)), needs_pivots()});
  int* pivots = allocate<int>(4);
  int* info = allocate<int>(2);
  cublasDgetrfBatched(blas, 2, a, 2, pivots, info, 2);
  double** inverses = upload(std::vector{allocate(4), allocate(4)});
  cublasDgetriBatched(blas, 2, a, 2, faulty ? nullptr : pivots, inverses, 2, info, 2);  // <- here
}

LEGAL(pivots_applied_by_the_program) {
  double* a = needs_pivots();
  int* pivots = allocate<int>(2);
  int* info = allocate<int>(1);
  getrf(2, a, pivots, info);
  Doubles b{5, 10};
  std::swap(b[0], b[first_of(pivots) - 1]);
  double* x = upload(b);
  cusolverDnDgetrs(solver, N, 2, 1, a, 2, nullptr, x, 2, info);
  expect_near(first_of(x), 1);
}

FAULT(right_sides_by_rows, "invalid-argument", "cusolverDnDpotrs", "transpose every input first") {
  double* a = upload(symmetric(5, 9));
  cusolverDnDpotrs(solver, lower, 5, 2, a, 5, random_array(10), faulty ? 2 : 5, allocate<int>(1));  // <- here
}

FAULT(result_alone_by_rows, "out-of-bounds", "cublasDgemm", "CUBLAS_OP_N, 4, 2, 3, alpha, B, 4, A, 3, beta, C, 4)") {
  double* a = random_array(2 * 3);
  double* b = random_array(3 * 4);
  cublasDgemm(blas, T, T, 2, 4, 3, &one, a, 3, b, 4, &zero, allocate(2 * 4), faulty ? 4 : 2);  // <- here
}

FAULT(another_algorithm, "stale-analysis", "cusparseSpMM", "alg was CUSPARSE_SPMM_CSR_ALG2") {
  const Product p;
  constexpr auto used = CUSPARSE_SPMM_CSR_ALG3;
  p.preprocess(faulty ? CUSPARSE_SPMM_CSR_ALG2 : used);
  cusparseSpMM(sparse, plain, plain, &one, p.a, p.b, &zero, p.c, real, used, p.buffer);  // <- here
}

LEGAL(search_for_an_algorithm) {
  const Product p;
  for (const auto algorithm :
       {CUSPARSE_SPMM_COO_ALG1, CUSPARSE_SPMM_CSR_ALG3, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_COO_ALG2}) {
    p.preprocess(algorithm);
    cusparseSpMM(sparse, plain, plain, &one, p.a, p.b, &zero, p.c, real, algorithm, p.buffer);
  }
  double* a = random_array(16);
  double* c = allocate(16);
  for (int algorithm = CUBLAS_GEMM_ALGO23 + 2; algorithm >= CUBLAS_GEMM_ALGO23; --algorithm)
    cublasGemmEx(blas, N, N, 4, 4, 4, &one, a, real, 4, a, real, 4, &zero, c, real, 4, CUBLAS_COMPUTE_64F,
                 static_cast<cublasGemmAlgo_t>(algorithm));
}

LEGAL(analysis_without_vectors) {
  auto* a = csr(2, {0, 1, 2}, {0, 1}, upload(Doubles{2, 2}));
  cusparseSpSVDescr_t plan = nullptr;
  cusparseSpSV_createDescr(&plan);
  constexpr auto algorithm = CUSPARSE_SPSV_ALG_DEFAULT;
  std::size_t bytes = 0;
  cusparseSpSV_bufferSize(sparse, plain, &one, a, nullptr, nullptr, real, algorithm, plan, &bytes);
  cusparseSpSV_analysis(sparse, plain, &one, a, nullptr, nullptr, real, algorithm, plan, allocate<char>(bytes));
  double* x = allocate(2);
  cusparseSpSV_solve(sparse, plain, &one, a, dense(2, upload(Doubles{6, 6})), dense(2, x), real, algorithm, plan);
  expect_near(first_of(x), 3);
}

FAULT(complex_scalar_of_two_doubles, "misaligned", "cublasZscal", "error[") {
  alignas(cuDoubleComplex) const std::array<double, 4> parts{1, 1, 1, 1};
  const auto* alpha = reinterpret_cast<const cuDoubleComplex*>(&parts[faulty ? 1 : 2]);
  cublasZscal(blas, 2, alpha, upload(std::vector<cuDoubleComplex>(2)), 1);  // <- here
}

FAULT(coo_rows_inside_an_array, "misaligned", "cusparseSpMV", "matA.rowIndices aligned to 16 bytes") {
  constexpr int n = 3000;
  Ints indices(n + 1);
  std::iota(indices.begin(), indices.end(), faulty ? -1 : 0);
  int* diagonal = upload(indices) + (faulty ? 1 : 0);
  cusparseSpMatDescr_t a = nullptr;
  cusparseCreateCoo(&a, n, n, n, diagonal, diagonal, random_array(n), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                    real);
  auto* x = dense(n, random_array(n));
  auto* y = dense(n, allocate(n));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, CUSPARSE_SPMV_ALG_DEFAULT, allocate(n));  // <- here
}

FAULT(tf32_batch_off_by_one, "misaligned", "cublasSgemmBatched", "cannot see the pointers of a batch") {
  constexpr int n = 32;
  constexpr float unit = 1;
  float** a = upload(std::vector(2, upload(std::vector<float>(n * n + 1)) + 1));
  float** c = upload(std::vector{upload(std::vector<float>(n * n)), upload(std::vector<float>(n * n))});
  cublasSetMathMode(blas, faulty ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH);
  cublasSgemmBatched(blas, N, N, n, n, n, &unit, a, n, a, n, &unit, c, n, 2);  // <- here
}

LEGAL(interleaved_batch) {
  constexpr int count = 30000;
  constexpr int leading = 2 * count;
  double* a = random_array(2 * leading);
  double* c = allocate(2 * leading);
  std::vector<double*> inputs;
  std::vector<double*> outputs;
  for (int k = 0; k < count; ++k) {
    inputs.push_back(a + 2 * k);
    outputs.push_back(c + 2 * k);
  }
  double** blocks = upload(inputs);
  cublasDgemmBatched(blas, N, N, 2, 2, 2, &one, blocks, leading, blocks, leading, &zero, upload(outputs), leading,
                     count);
}
