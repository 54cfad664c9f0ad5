// cuSOLVER's routines that depend on earlier ones: sparse factorisations in steps, and factors in a dense matrix.
#include <cusolverRf.h>
#include <cusolverSp.h>
#include <cusolverSp_LOWLEVEL_PREVIEW.h>

#include "scenario.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

/// [4 1 0; 1 5 0; 0 0 6], whose solution is all ones.
struct Small {
  Small() {
    cusolverSpCreate(&handle);
    cusparseCreateMatDescr(&kind);
  }

  cusolverSpHandle_t handle = nullptr;
  cusparseMatDescr_t kind = nullptr;
  int entries = 5;
  double* a = upload(Doubles{4, 1, 1, 5, 6});
  int* starts = upload(Ints{0, 2, 4, 5});
  int* columns = upload(Ints{0, 1, 0, 1, 2});
  double* b = upload(Doubles{5, 6, 6});
  double* x = allocate(3);
  int singular = 0;
  std::size_t internal = 0;
  std::size_t bytes = 0;
};

#define PATTERN(s) (s).entries, (s).kind, (s).starts, (s).columns
#define MATRIX(s) (s).entries, (s).kind, (s).a, (s).starts, (s).columns

struct CholeskySteps : Small {
  explicit CholeskySteps(bool asks_size = true) {
    cusolverSpCreateCsrcholInfo(&info);
    cusolverSpXcsrcholAnalysis(handle, 3, PATTERN(*this), info);
    if (asks_size) cusolverSpDcsrcholBufferInfo(handle, 3, MATRIX(*this), info, &internal, &bytes);
    buffer = allocate<char>(asks_size ? bytes : 1 << 21);
  }

  csrcholInfo_t info = nullptr;
  char* buffer;
};

struct QrSteps : Small {
  QrSteps() {
    cusolverSpCreateCsrqrInfo(&info);
    cusolverSpXcsrqrAnalysis(handle, 3, 3, PATTERN(*this), info);
    cusolverSpDcsrqrBufferInfo(handle, 3, 3, MATRIX(*this), info, &internal, &bytes);
    buffer = allocate<char>(bytes);
    cusolverSpDcsrqrSetup(handle, 3, 3, MATRIX(*this), 0, info);
    cusolverSpDcsrqrFactor(handle, 3, 3, entries, nullptr, nullptr, info, buffer);
  }

  csrqrInfo_t info = nullptr;
  char* buffer;
};

/// The same matrix, in a handle that has been set up and analysed.
struct Refactoring : Small {
  Refactoring() {
    cusolverRfCreate(&rf);
    cusolverRfSetMatrixFormat(rf, CUSOLVERRF_MATRIX_FORMAT_CSR, CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L);
    cusolverRfSetupDevice(3, 5, starts, columns, a, 1, upload(Ints{0, 0, 1, 1}), upload(Ints{0}), upload(Doubles{0.25}),
                          4, upload(Ints{0, 2, 3, 4}), upload(Ints{0, 1, 1, 2}), upload(Doubles{4, 1, 4.75, 6}), order,
                          order, rf);
    cusolverRfAnalyze(rf);
  }

  cusolverRfHandle_t rf = nullptr;
  int* order = upload(Ints{0, 1, 2});
};

}  // namespace

FAULT(cholesky_reorders_one_triangle, "wrong-triangle", "cusolverSpDcsrlsvchol", "holds only its lower triangle") {
  Small s;
  s.a = upload(Doubles{4, 0, 1, 5, 6});
  cusolverSpDcsrlsvchol(s.handle, 3, MATRIX(s), s.b, 0, faulty ? 1 : 0, s.x, &s.singular);  // <- here
}

FAULT(sparse_solve_of_a_symmetric_type, "invalid-argument", "cusolverSpDcsrlsvchol", "CUSPARSE_MATRIX_TYPE_GENERAL") {
  Small s;
  if (faulty) cusparseSetMatType(s.kind, CUSPARSE_MATRIX_TYPE_SYMMETRIC);
  cusolverSpDcsrlsvchol(s.handle, 3, MATRIX(s), s.b, 0, 0, s.x, &s.singular);  // <- here
}

FAULT(sparse_qr_of_unsorted_columns, "invalid-sparse-structure", "cusolverSpDcsrlsvqr", "column 1 comes before") {
  Small s;
  if (faulty) s.columns = upload(Ints{1, 0, 1, 0, 2});
  cusolverSpDcsrlsvqr(s.handle, 3, MATRIX(s), s.b, 0, 0, s.x, &s.singular);  // <- here
}

FAULT(sparse_cholesky_of_repeated_entries, "invalid-sparse-structure", "cusolverSpDcsrlsvchol", "column 1 twice") {
  Small s;
  s.a = upload(faulty ? Doubles{4, 0, 2, 3, 6} : Doubles{4, 1, 5, 1, 6});
  s.columns = upload(Ints{0, 1, 1, faulty ? 1 : 0, 2});
  cusolverSpDcsrlsvchol(s.handle, 3, MATRIX(s), s.b, 0, 0, s.x, &s.singular);  // <- here
}

FAULT(eigenvalue_wanted_on_the_host, "wrong-memory-space", "cusolverSpDcsreigvsi", "needs mu on the device") {
  const Small s;
  double value = 0;
  cusolverSpDcsreigvsi(s.handle, 3, MATRIX(s), 3, s.b, 50, 1e-9, faulty ? &value : allocate(1), s.x);  // <- here
}

FAULT(sparse_factor_without_its_size_query, "invalid-argument", "cusolverSpDcsrcholFactor", "its BufferInfo routine") {
  const CholeskySteps s(!faulty);
  cusolverSpDcsrcholFactor(s.handle, 3, MATRIX(s), s.info, s.buffer);  // <- here
}

FAULT(sparse_factor_in_a_short_buffer, "short-workspace", "cusolverSpDcsrcholFactor", "cusolverSpDcsrcholBufferInfo") {
  const CholeskySteps s;
  cusolverSpDcsrcholFactor(s.handle, 3, MATRIX(s), s.info, allocate<char>(faulty ? s.bytes - 8 : s.bytes));  // <- here
}

FAULT(sparse_factor_of_another_pattern, "stale-analysis", "cusolverSpDcsrcholFactor", "indices have changed") {
  CholeskySteps s;
  s.a = upload(faulty ? Doubles{4, 5, 1, 1, 6} : Doubles{8, 2, 2, 9, 3});
  s.starts = upload(faulty ? Ints{0, 1, 3, 5} : Ints{0, 2, 4, 5});
  s.columns = upload(faulty ? Ints{0, 1, 2, 1, 2} : Ints{0, 1, 0, 1, 2});
  cusolverSpDcsrcholFactor(s.handle, 3, MATRIX(s), s.info, s.buffer);  // <- here
}

LEGAL(a_sparse_factor_outlives_its_matrix_and_its_buffer) {
  const CholeskySteps s;
  cusolverSpDcsrcholFactor(s.handle, 3, MATRIX(s), s.info, s.buffer);
  for (void* array : std::initializer_list<void*>{s.a, s.buffer}) cudaFree(array);
  cusolverSpDcsrcholSolve(s.handle, 3, s.b, s.b, s.info, allocate<char>(s.bytes));
  expect_near(first_of(s.b), 1);
}

FAULT(sparse_qr_factored_twice, "invalid-argument", "cusolverSpDcsrqrFactor", "or last factored") {
  const QrSteps s;
  if (!faulty) cusolverSpDcsrqrSetup(s.handle, 3, 3, MATRIX(s), 0, s.info);
  cusolverSpDcsrqrFactor(s.handle, 3, 3, s.entries, s.b, s.x, s.info, s.buffer);  // <- here
}

FAULT(solve_without_refactoring, "invalid-argument", "cusolverRfSolve", "has not been through Refactor") {
  const Refactoring s;
  if (!faulty) cusolverRfRefactor(s.rf);
  cusolverRfSolve(s.rf, s.order, s.order, 1, s.x, 3, s.b, 3);  // <- here
  if (!faulty) expect_near(first_of(s.b), 1);
}

FAULT(permutation_with_a_repeated_row, "invalid-argument", "cusolverRfSolve", "which is no permutation") {
  const Refactoring s;
  cusolverRfRefactor(s.rf);
  cusolverRfSolve(s.rf, upload(Ints{0, 1, faulty ? 1 : 2}), s.order, 1, s.x, 3, s.b, 3);  // <- here
}

LEGAL(refactoring_tells_of_a_zero_pivot) {
  const Refactoring s;
  cusolverRfResetValues(3, 5, s.starts, s.columns, upload(Doubles{1, 1, 1, 1, 6}), s.order, s.order, s.rf);
  expect_near(cusolverRfRefactor(s.rf), CUSOLVER_STATUS_ZERO_PIVOT);
}

FAULT(reflectors_from_the_other_triangle, "wrong-triangle", "cusolverDnDorgtr", "left its result in the lower one") {
  constexpr int size = 1 << 17;
  double* a = upload(symmetric(4, 5));
  double* tau = allocate(3);
  double* work = allocate(size);
  int* info = allocate<int>(1);
  cusolverDnDsytrd(solver, lower, 4, a, 4, allocate(4), allocate(3), tau, work, size, info);
  cusolverDnDorgtr(solver, faulty ? upper : lower, 4, a, 4, tau, work, size, info);  // <- here
}

FAULT(row_exchange_past_the_matrix, "out-of-bounds", "cusolverDnDlaswp", "past the end of A") {
  cusolverDnDlaswp(solver, 2, random_array(7), 4, 1, 1, upload(Ints{faulty ? 4 : 3}), 1);  // <- here
}

LEGAL(a_batch_solves_with_one_factor) {
  double* factor = upload(Doubles{2, 1, 0, 1});
  double* b = upload(Doubles{6, 4, 6, 4});
  cusolverDnDpotrsBatched(solver, lower, 2, 1, upload(std::vector{factor, factor}), 2, upload(std::vector{b, b + 2}), 2,
                          allocate<int>(1), 2);
  expect_near(first_of(b + 2), 1);
  expect_near(first_of(factor + 2), 1);
}

FAULT(matrix_after_its_svd, "uninitialized-input", "cublasDgemv", "which cusolverDnDgesvd has destroyed") {
  const Doubles values = random_values(9);
  double* a = upload(values);
  double* s = allocate(3);
  int size = 0;
  cusolverDnDgesvd_bufferSize(solver, 3, 3, &size);
  double* work = allocate(size);
  int* info = allocate<int>(1);
  // Repeating the call as it stands, to time it, is no fault.
  for (int round = 0; round < 2; ++round)
    cusolverDnDgesvd(solver, 'N', 'N', 3, 3, a, 3, s, nullptr, 3, nullptr, 3, work, size, nullptr, info);
  if (!faulty) cudaMemcpy(a, values.data(), 9 * sizeof(double), cudaMemcpyHostToDevice);
  cublasDgemv(blas, N, 3, 3, &one, a, 3, s, 1, &zero, allocate(3), 1);  // <- here
}

LEGAL(settings_come_back) {
  auto mode = CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS;
  cusolverDnGetDeterministicMode(solver, &mode);
  expect_near(mode, CUSOLVER_DETERMINISTIC_RESULTS);
  int processors = 0;
  cublasSetSmCountTarget(blas, 2);
  cublasGetSmCountTarget(blas, &processors);
  expect_near(processors, 2);
  cublasDscal(blas, 1, &one, random_array(1), 1);
}

// [2I I; I 0] needs no pivots in this order, and does in most others.
LEGAL(saddle_point_without_pivoting) {
  constexpr int k = 300;
  constexpr int n = 2 * k;
  Ints starts{0};
  Ints columns;
  Doubles a;
  Doubles b;
  for (int i = 0; i < n; ++i) {
    columns.insert(columns.end(), {i % k, i % k + k});
    a.insert(a.end(), {i < k ? 2.0 : 1.0, i < k ? 1.0 : 0.0});
    b.push_back(i < k ? 3 : 1);
    starts.push_back(2 * i + 2);
  }
  Small s;
  csrluInfoHost_t info = nullptr;
  cusolverSpCreateCsrluInfoHost(&info);
  cusolverSpXcsrluAnalysisHost(s.handle, n, 2 * n, s.kind, starts.data(), columns.data(), info);
  cusolverSpDcsrluBufferInfoHost(s.handle, n, 2 * n, s.kind, a.data(), starts.data(), columns.data(), info, &s.internal,
                                 &s.bytes);
  std::vector<char> buffer(s.bytes);
  cusolverSpDcsrluFactorHost(s.handle, n, 2 * n, s.kind, a.data(), starts.data(), columns.data(), info, 0,
                             buffer.data());
  Doubles x(n);
  cusolverSpDcsrluSolveHost(s.handle, n, b.data(), x.data(), info, buffer.data());
  for (const double value : x) expect_near(value, 1);
}
