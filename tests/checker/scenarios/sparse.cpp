// Sparse matrices and their analyses.
#include <array>

#include "scenario.hpp"

namespace {

constexpr auto product = CUSPARSE_SPMV_ALG_DEFAULT;
constexpr auto substitution = CUSPARSE_SPSV_ALG_DEFAULT;

char* product_buffer(cusparseSpMatDescr_t a, cusparseDnVecDescr_t x, cusparseDnVecDescr_t y) {
  std::size_t bytes = 0;
  cusparseSpMV_bufferSize(sparse, plain, &one, a, x, &zero, y, real, product, &bytes);
  return allocate<char>(bytes + 16);
}

/// A triangular solve, analysed. The default matrix is a full 2 x 2 one.
struct Solve {
  double* values = upload(Doubles{2, 9, 1, 4});
  cusparseSpMatDescr_t a = csr(2, {0, 2, 4}, {0, 1, 0, 1}, values);
  double* solution = allocate(2);
  cusparseDnVecDescr_t b = dense(2, upload(Doubles{2, 5}));
  cusparseDnVecDescr_t x = dense(2, solution);
  cusparseSpSVDescr_t plan = nullptr;
  char* buffer = nullptr;

  void analyse() {
    std::size_t bytes = 0;
    cusparseSpSV_createDescr(&plan);
    cusparseSpSV_bufferSize(sparse, plain, &one, a, b, x, real, substitution, plan, &bytes);
    if (buffer == nullptr) buffer = allocate<char>(bytes);
    cusparseSpSV_analysis(sparse, plain, &one, a, b, x, real, substitution, plan, buffer);
  }
};

}  // namespace

FAULT(indices_from_one, "invalid-sparse-structure", "cusparseSpMV", "CUSPARSE_INDEX_BASE_ONE") {
  const auto base = faulty ? CUSPARSE_INDEX_BASE_ZERO : CUSPARSE_INDEX_BASE_ONE;
  auto* a = csr(2, {1, 2, 4}, {1, 1, 2}, random_array(3), base);
  auto* x = dense(2, random_array(2));
  auto* y = dense(2, allocate(2));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, product, product_buffer(a, x, y));  // <- here
}

FAULT(indices_of_64_bits, "type-mismatch", "cusparseSpMV", "CUSPARSE_INDEX_64I") {
  const auto width = faulty ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
  cusparseSpMatDescr_t a = nullptr;
  cusparseCreateCsr(&a, 2, 2, 3, upload(std::vector<long>{0, 1, 3}), upload(std::vector<long>{0, 0, 1}),
                    random_array(3), width, width, CUSPARSE_INDEX_BASE_ZERO, real);
  auto* x = dense(2, random_array(2));
  auto* y = dense(2, allocate(2));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, product, product_buffer(a, x, y));  // <- here
}

FAULT(long_columns_beside_int_offsets, "type-mismatch", "cusparseSpMV", "convert the indices to int") {
  const Ints columns{0, 1, 2, 3, 0, 1, 2, 3};
  void* indices =
      faulty ? upload(std::vector<long>(columns.begin(), columns.end())) : static_cast<void*>(upload(columns));
  cusparseSpMatDescr_t a = nullptr;
  cusparseCreateCsr(&a, 2, 4, 8, upload(Ints{0, 4, 8}), indices, random_array(8), CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, real);
  auto* x = dense(4, random_array(4));
  auto* y = dense(2, allocate(2));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, product, product_buffer(a, x, y));  // <- here
}

LEGAL(zeros_between_the_columns_of_half_an_array) {
  const Ints padded{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 1, 0, 0, 0};
  const Ints with_first_column{1, 0, 2, 0, 3, 0, 1, 0, 2, 0, 3, 0, 1, 0, 2, 0};
  for (const auto& [offsets, columns] :
       {std::pair{Ints{0, 4, 8, 8, 8}, padded}, {Ints{0, 2, 4, 6, 8}, with_first_column}}) {
    cusparseSpMatDescr_t a = nullptr;
    cusparseCreateCsr(&a, 4, 4, 8, upload(offsets), upload(columns), random_array(8), CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, real);
    auto* x = dense(4, random_array(4));
    auto* y = dense(4, allocate(4));
    cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, product, product_buffer(a, x, y));
  }
}

FAULT(unsorted_rows, "invalid-sparse-structure", "cusparseXcoo2csr", "sort the entries by row") {
  int* rows = upload(faulty ? Ints{0, 2, 1} : Ints{0, 1, 2});
  cusparseXcoo2csr(sparse, rows, 3, 3, allocate<int>(4), CUSPARSE_INDEX_BASE_ZERO);  // <- here
}

FAULT(fault_before_the_analysis, "invalid-sparse-structure", "cusparseSpSV_solve", "column index [1] is 2") {
  Solve s;
  s.a = csr(2, {0, 2, 4}, {0, faulty ? 2 : 1, 0, 1}, s.values);
  s.analyse();
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);  // <- here
}

FAULT(vector_of_another_length, "invalid-argument", "cusparseSpMV", "vecX.size = 3 does not match matA.cols = 2") {
  auto* a = csr(2, {0, 1, 2}, {0, 1}, random_array(2));
  auto* x = dense(faulty ? 3 : 2, random_array(3));
  auto* y = dense(2, allocate(2));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, product, allocate<char>(4096));  // <- here
}

FAULT(compute_type_of_floats, "invalid-argument", "cusparseSpMV", "computeType = CUDA_R_32F does not go with") {
  auto* a = csr(2, {0, 1, 2}, {0, 1}, random_array(2));
  auto* x = dense(2, random_array(2));
  auto* y = dense(2, allocate(2));
  const auto type = faulty ? CUDA_R_32F : real;
  char* buffer = allocate<char>(4096);
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, type, product, buffer);  // <- here
}

FAULT(descriptor_that_was_refused, "invalid-argument", "cusparseSpMV", "cusparseCreateDnVec at") {
  auto* a = csr(2, {0, 1, 2}, {0, 1}, random_array(2));
  auto* x = dense(faulty ? -2 : 2, random_array(2));
  auto* y = dense(2, allocate(2));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, product, allocate<char>(4096));  // <- here
}

// Whether this is a known bug depends on the library's version, so rules_test.py has a test of its own for it.
LEGAL(a_million_columns) {
  const std::size_t columns = faulty ? 1048561 : 1048560;
  auto* const a = csr(1, {0, 1}, {0}, random_array(1));
  cusparseDnMatDescr_t b = nullptr;
  cusparseDnMatDescr_t c = nullptr;
  cusparseCreateDnMat(&b, 1, columns, 1, upload(Doubles(columns)), real, CUSPARSE_ORDER_COL);
  cusparseCreateDnMat(&c, 1, columns, 1, upload(Doubles(columns)), real, CUSPARSE_ORDER_COL);
  cusparseSpMM(sparse, plain, plain, &one, a, b, &zero, c, real, CUSPARSE_SPMM_ALG_DEFAULT, allocate<char>(1 << 20));
}

LEGAL(entries_of_x_that_no_column_selects) {
  auto* a = csr(3, {0, 2, 2, 3}, {2, 0, 0}, random_array(3));
  auto* x = dense(3, upload(Doubles{1, NAN, 1}));
  auto* y = dense(3, allocate(3));
  char* buffer = product_buffer(a, x, y);
  for (int i = 0; i < 8; ++i) cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, product, buffer);
}

FAULT(new_values_after_the_analysis, "stale-analysis", "cusparseSpSV_solve", "cusparseSpSV_updateMatrix") {
  Solve s;
  s.analyse();
  cublasDscal(blas, 4, Doubles{2}.data(), s.values, 1);
  if (!faulty) cusparseSpSV_updateMatrix(sparse, s.plan, s.values, CUSPARSE_SPSV_UPDATE_GENERAL);
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);  // <- here
  expect_near(first_of(s.solution), faulty ? 1 : 0.5);
}

FAULT(update_before_the_upload, "stale-analysis", "cusparseSpSV_solve", "values have changed") {
  Solve s;
  s.analyse();
  const Doubles values{4, 9, 1, 4};
  double* given = faulty ? s.values : upload(values);
  cusparseSpSV_updateMatrix(sparse, s.plan, given, CUSPARSE_SPSV_UPDATE_GENERAL);
  cudaMemcpy(s.values, values.data(), 32, cudaMemcpyHostToDevice);
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);  // <- here
}

FAULT(one_buffer_for_two_analyses, "stale-analysis", "cusparseSpSV_solve", "buffer was overwritten") {
  Solve s;
  Solve other;
  s.analyse();
  if (faulty) other.buffer = s.buffer;
  other.analyse();
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);  // <- here
}

FAULT(buffer_freed_after_the_analysis, "use-after-free", "cusparseSpSV_solve", "buffer was freed") {
  Solve s;
  s.analyse();
  if (faulty) cudaFree(s.buffer);
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);  // <- here
}

LEGAL(changes_that_the_analysis_does_not_see) {
  Solve s;
  s.analyse();
  cudaMemcpy(s.values, Doubles{2, NAN, 1, 4}.data(), 32, cudaMemcpyHostToDevice);
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);
  expect_near(first_of(s.solution + 1), 1);
}

FAULT(default_fill_mode, "wrong-triangle", "cusparseSpSV_solve", "CUSPARSE_FILL_MODE_UPPER") {
  Solve s;
  s.a = csr(2, {0, 2, 3}, {0, 1, 1}, random_array(3));
  auto fill = CUSPARSE_FILL_MODE_UPPER;
  if (!faulty) cusparseSpMatSetAttribute(s.a, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill);
  s.analyse();
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);  // <- here
}

FAULT(diagonal_entry_not_stored, "singular-matrix", "cusparseSpSV_solve", "row 1 is 0 or is not stored") {
  Solve s;
  if (faulty) s.a = csr(2, {0, 1, 2}, {0, 0}, random_array(2));
  s.analyse();
  cusparseSpSV_solve(sparse, plain, &one, s.a, s.b, s.x, real, substitution, s.plan);  // <- here
}

FAULT(subdiagonal_as_in_lapack, "band-layout", "cusparseDgtsv2", "dl aligned to the wrong end") {
  double* dl = upload(faulty ? Doubles{1, 1, 1, 0} : Doubles{0, 1, 1, 1});
  double* d = upload(Doubles(4, 4));
  double* du = upload(Doubles{1, 1, 1, 0});
  double* b = random_array(4);
  std::size_t bytes = 0;
  cusparseDgtsv2_bufferSizeExt(sparse, 4, 1, dl, d, du, b, 4, &bytes);
  cusparseDgtsv2(sparse, 4, 1, dl, d, du, b, 4, allocate<char>(bytes));  // <- here
}

FAULT(solve_in_place_into_another_order, "aliased-operands", "cusparseSpSM_solve", "would write matC over matB") {
  cusparseSpMatDescr_t a = csr(3, {0, 1, 3, 5}, {0, 0, 1, 1, 2}, upload(Doubles{2, 1, 2, 1, 2}));
  double* cells = upload(Doubles{2, 4, 3, 6, 3, 6, 0, 0});
  cusparseDnMatDescr_t b = nullptr;
  cusparseDnMatDescr_t x = nullptr;
  cusparseCreateDnMat(&b, 3, 2, 2, cells, real, CUSPARSE_ORDER_ROW);
  cusparseCreateDnMat(&x, 3, 2, 3, cells + (faulty ? 2 : 0), real, CUSPARSE_ORDER_COL);
  cusparseSpSMDescr_t plan = nullptr;
  cusparseSpSM_createDescr(&plan);
  constexpr auto usual = CUSPARSE_SPSM_ALG_DEFAULT;
  std::size_t bytes = 0;
  cusparseSpSM_bufferSize(sparse, plain, plain, &one, a, b, x, real, usual, plan, &bytes);
  cusparseSpSM_analysis(sparse, plain, plain, &one, a, b, x, real, usual, plan, allocate<char>(bytes));
  cusparseSpSM_solve(sparse, plain, plain, &one, a, b, x, real, usual, plan);  // <- here
  if (!faulty) expect_near(first_of(cells + 3), 2);
}

LEGAL(integers_are_transposed_as_floats) {
  constexpr int n = 16;
  Ints offsets{0};
  Ints columns;
  Ints values;
  for (int i = 0; i < n; ++i) {
    offsets.push_back(i + 1);
    columns.push_back(n - 1 - i);
    values.push_back(i);
  }
  const std::array<int*, 6> p{upload(values),   upload(offsets),      upload(columns),
                              allocate<int>(n), allocate<int>(n + 1), allocate<int>(n)};
  std::size_t bytes = 0;
  cusparseCsr2cscEx2_bufferSize(sparse, n, n, n, p[0], p[1], p[2], p[3], p[4], p[5], CUDA_R_32F,
                                CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, &bytes);
  const auto transpose = [&] {
    cusparseCsr2cscEx2(sparse, n, n, n, p[0], p[1], p[2], p[3], p[4], p[5], CUDA_R_32F, CUSPARSE_ACTION_NUMERIC,
                       CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, allocate<char>(bytes));
  };
  transpose();
  expect_near(first_of(p[3]), n - 1);
  const float negative_zero = -0.0F;
  cudaMemcpy(p[0] + n - 1, &negative_zero, sizeof negative_zero, cudaMemcpyHostToDevice);
  transpose();
  expect_near(first_of(p[3]) < 0 ? 1 : 0, 1);
}
