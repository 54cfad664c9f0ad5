// Sparse vectors, sparse direct solves and parts of a spectrum: calls whose data decides what they touch.
#include <cusolverSp.h>

#include "scenario.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

cusparseSpVecDescr_t sparse_vector(int size, const Ints& indices, double* values) {
  cusparseSpVecDescr_t vector = nullptr;
  cusparseCreateSpVec(&vector, size, std::ssize(indices), upload(indices), values, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, real);
  return vector;
}

/// A full 2 x 2 system with b = (10, 11), by rows.
struct SparseSystem {
  explicit SparseSystem(const Doubles& entries) : a(upload(entries)) {
    cusolverSpCreate(&handle);
    cusparseCreateMatDescr(&kind);
  }

  cusolverSpHandle_t handle = nullptr;
  cusparseMatDescr_t kind = nullptr;
  double* a;
  int* starts = upload(Ints{0, 2, 4});
  int* columns = upload(Ints{0, 1, 0, 1});
  double* b = upload(Doubles{10, 11});
  double* x = allocate(2);
  int singular = 0;
};

#define CHOLESKY(s)                                                                                         \
  cusolverSpDcsrlsvchol((s).handle, 2, 4, (s).kind, (s).a, (s).starts, (s).columns, (s).b, 1e-12, 0, (s).x, \
                        &(s).singular)

/// The same matrix, analysed for an incomplete LU factorisation.
struct Incomplete : SparseSystem {
  Incomplete(const Doubles& entries, const Ints& indices) : SparseSystem(entries) {
    int bytes = 0;
    columns = upload(indices);
    expect_near(cusparseCreateCsrilu02Info(&info), CUSPARSE_STATUS_SUCCESS);
    cusparseDcsrilu02_bufferSize(sparse, 2, 4, kind, a, starts, columns, info, &bytes);
    buffer = allocate<char>(bytes);
    cusparseDcsrilu02_analysis(sparse, 2, 4, kind, a, starts, columns, info, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer);
  }

  csrilu02Info_t info = nullptr;
  char* buffer;
};

#define ILU(s)                                                                                                         \
  cusparseDcsrilu02(sparse, 2, 4, (s).kind, (s).a, (s).starts, (s).columns, (s).info, CUSPARSE_SOLVE_POLICY_USE_LEVEL, \
                    (s).buffer)

/// One triangle of the factored matrix, analysed for a solve.
struct FactorSolve {
  FactorSolve(const Incomplete& system, cusparseFillMode_t fill, cusparseDiagType_t diagonal)
      : b(dense(2, system.b)), x(dense(2, system.x)) {
    cusparseCreateCsr(&a, 2, 2, 4, system.starts, system.columns, system.a, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, real);
    cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill);
    cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal);
    cusparseSpSV_createDescr(&plan);
    std::size_t bytes = 0;
    cusparseSpSV_bufferSize(sparse, plain, &one, a, b, x, real, CUSPARSE_SPSV_ALG_DEFAULT, plan, &bytes);
    cusparseSpSV_analysis(sparse, plain, &one, a, b, x, real, CUSPARSE_SPSV_ALG_DEFAULT, plan, allocate<char>(bytes));
  }

  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t b;
  cusparseDnVecDescr_t x;
  cusparseSpSVDescr_t plan = nullptr;
};

#define SOLVE(s) cusparseSpSV_solve(sparse, plain, &one, (s).a, (s).b, (s).x, real, CUSPARSE_SPSV_ALG_DEFAULT, (s).plan)

}  // namespace

FAULT(incomplete_lu_of_unsorted_columns, "invalid-sparse-structure", "cusparseDcsrilu02", "column 1 comes before") {
  const Incomplete system({4, 3, 3, 5}, faulty ? Ints{1, 0, 0, 1} : Ints{0, 1, 0, 1});
  ILU(system);  // <- here
}

LEGAL(incomplete_lu_tells_of_its_zero_pivot) {
  const Incomplete system({1, 2, 2, 4}, {0, 1, 0, 1});
  int position = 0;
  expect_near(cusparseXcsrilu02_zeroPivot(sparse, system.info, &position), CUSPARSE_STATUS_SUCCESS);
  ILU(system);
  expect_near(cusparseXcsrilu02_zeroPivot(sparse, system.info, &position), CUSPARSE_STATUS_ZERO_PIVOT);
  expect_near(position, 1);
}

FAULT(gather_counting_from_one, "invalid-sparse-structure", "cusparseGather", "the arrays count from 1") {
  auto* const x = sparse_vector(4, faulty ? Ints{4, 1} : Ints{3, 0}, allocate(2));
  cusparseGather(sparse, dense(4, random_array(4)), x);  // <- here
}

FAULT(axpby_with_scalars_on_the_device, "wrong-memory-space", "cusparseAxpby", "cusparseSetPointerMode") {
  const double* scalar = upload(Doubles{2});
  auto* const x = sparse_vector(4, {1, 3}, random_array(2));
  if (!faulty) cusparseSetPointerMode(sparse, CUSPARSE_POINTER_MODE_DEVICE);
  cusparseAxpby(sparse, scalar, x, scalar, dense(4, random_array(4)));  // <- here
}

LEGAL(two_streams_scatter_into_one_fresh_vector) {
  auto* const y = dense(4, allocate(4));
  const std::vector parts{sparse_vector(4, {2}, upload(Doubles{5})), sparse_vector(4, {0}, upload(Doubles{7}))};
  cudaDeviceSynchronize();
  for (auto* const part : parts) {
    cusparseSetStream(sparse, new_stream());
    cusparseScatter(sparse, part, y);
  }
  cudaDeviceSynchronize();
  double* gathered = allocate(2);
  cusparseGather(sparse, y, sparse_vector(4, {2, 0}, gathered));
  cudaDeviceSynchronize();
  expect_near(first_of(gathered), 5);
}

FAULT(cholesky_of_an_unsymmetric_matrix, "wrong-triangle", "cusolverSpDcsrlsvchol", "which is not symmetric") {
  SparseSystem system({4, faulty ? 3 : 1 + 1e-14, 1, 5});
  CHOLESKY(system);  // <- here
}

LEGAL(cholesky_of_a_lower_triangle) {
  SparseSystem system({4, 0, 3, 4});
  CHOLESKY(system);
  expect_near(first_of(system.x), 1);
}

LEGAL(cholesky_as_a_test_of_definiteness) {
  SparseSystem system({1, 2, 2, 1});
  CHOLESKY(system);
  expect_near(system.singular, 2);  // On the device, a pivot that is not positive is counted from 1.
}

FAULT(eigenvalues_counted_from_zero, "invalid-argument", "cusolverDnDsyevdx", "count the eigenvalues from 1") {
  constexpr auto job = CUSOLVER_EIG_MODE_VECTOR;
  constexpr auto range = CUSOLVER_EIG_RANGE_I;
  double* a = upload(symmetric(4, 5));
  double* w = allocate(4);
  int* info = allocate<int>(1);
  const int il = faulty ? 0 : 1;
  int found = 0;
  int size = 0;
  cusolverDnDsyevdx_bufferSize(solver, job, range, lower, 4, a, 4, 0, 0, 1, 2, &found, w, &size);
  double* work = allocate(size);
  cusolverDnDsyevdx(solver, job, range, lower, 4, a, 4, 0, 0, il, 2, &found, w, work, size, info);  // <- here
}

FAULT(solve_after_a_zero_pivot, "singular-matrix", "cusparseSpSV_solve", "cusparseDcsrilu02 that broke down") {
  const Incomplete system({faulty ? 0.0 : 4.0, 3, 3, 5}, {0, 1, 0, 1});
  ILU(system);
  const FactorSolve l(system, CUSPARSE_FILL_MODE_LOWER, CUSPARSE_DIAG_TYPE_UNIT);
  SOLVE(l);  // <- here
}

FAULT(lower_factor_with_the_upper_diagonal, "wrong-triangle", "cusparseSpSV_solve", "CUSPARSE_DIAG_TYPE_UNIT") {
  const Incomplete system({4, 3, 3, 5}, {0, 1, 0, 1});
  ILU(system);
  const FactorSolve l(system, CUSPARSE_FILL_MODE_LOWER, faulty ? CUSPARSE_DIAG_TYPE_NON_UNIT : CUSPARSE_DIAG_TYPE_UNIT);
  SOLVE(l);  // <- here
  const FactorSolve u(system, CUSPARSE_FILL_MODE_UPPER, CUSPARSE_DIAG_TYPE_NON_UNIT);
  SOLVE(u);
}

FAULT(permutation_in_place, "aliased-operands", "cusparseGather", "vecX.values over vecY") {
  double* values = random_array(3);
  cusparseGather(sparse, dense(3, values), sparse_vector(3, {2, 0, 1}, faulty ? values : allocate(3)));  // <- here
}

LEGAL(sparse_dot_in_host_mode) {
  auto* const x = sparse_vector(2, {1}, upload(Doubles{3}));
  auto* const y = dense(2, upload(Doubles{5, 7}));
  double result = 0;
  std::size_t bytes = 0;
  cusparseSpVV_bufferSize(sparse, plain, x, y, &result, real, &bytes);
  char* buffer = allocate<char>(bytes);
  double* on_device = allocate(1);
  cusparseSpVV(sparse, plain, x, y, on_device, real, buffer);
  expect_near(first_of(on_device), 21);
  cudaStream_t stream = new_stream(cudaStreamDefault);
  cusparseSetStream(sparse, stream);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launchable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cusparseSpVV(sparse, plain, x, y, &result, real, buffer);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&launchable, graph);
  cudaGraphLaunch(launchable, stream);
  cudaStreamSynchronize(stream);
  expect_near(result, 21);
}

LEGAL(sample_of_a_product) {
  cusparseDnMatDescr_t a = nullptr;
  cusparseDnMatDescr_t b = nullptr;
  cusparseCreateDnMat(&a, 2, 3, 2, upload(Doubles{1, 2, 3, 5, 7, 11}), real, CUSPARSE_ORDER_COL);
  cusparseCreateDnMat(&b, 3, 2, 3, upload(Doubles{13, 17, 19, 23, 29, 31}), real, CUSPARSE_ORDER_COL);
  cusparseSDDMM(sparse, plain, plain, &one, a, b, &zero, csr(2, {0, 2, 3}, {0, 1, 0}, allocate(3)), real,
                CUSPARSE_SDDMM_ALG_DEFAULT, allocate<char>(4096));
}

FAULT(long_indices_of_a_vector, "type-mismatch", "cusparseGather", "create vecX with CUSPARSE_INDEX_64I") {
  cusparseSpVecDescr_t x = nullptr;
  cusparseCreateSpVec(&x, 20, 8, upload(std::vector<long>{1, 3, 4, 7, 9, 12, 15, 19}), allocate(8),
                      faulty ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I, CUSPARSE_INDEX_BASE_ZERO, real);
  cusparseGather(sparse, dense(20, random_array(20)), x);  // <- here
}
