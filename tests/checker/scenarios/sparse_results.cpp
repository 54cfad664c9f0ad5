// Sparse results that take several steps, and the block and ELL formats.
#include "scenario.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

constexpr auto index32 = CUSPARSE_INDEX_32I;
constexpr auto from_zero = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto by_rows = CUSPARSE_DIRECTION_ROW;

cusparseMatDescr_t general() {
  cusparseMatDescr_t description = nullptr;
  cusparseCreateMatDescr(&description);
  return description;
}

/// The square of a 2 x 2 matrix.
struct Square {
  cusparseSpMatDescr_t a = csr(2, {0, 2, 3}, {0, 1, 1}, upload(Doubles{1, 2, 3}));
  cusparseSpMatDescr_t b = a;
  cusparseSpMatDescr_t c = nullptr;
  cusparseSpGEMMDescr_t plan = nullptr;
  int* offsets = allocate<int>(3);
  double* values = nullptr;
  std::size_t bytes = 0;
  char* buffer = nullptr;

  /// Leaves `buffer` ready for the step that computes.
  void estimate() {
    cusparseCreateCsr(&c, 2, 2, 0, offsets, nullptr, nullptr, index32, index32, from_zero, real);
    cusparseSpGEMM_createDescr(&plan);
    for (const bool asks : {true, false})
      cusparseSpGEMM_workEstimation(sparse, plain, plain, &one, a, b, &zero, c, real, CUSPARSE_SPGEMM_DEFAULT, plan,
                                    &bytes, asks ? nullptr : allocate<char>(bytes));
    compute();
    buffer = allocate<char>(bytes);
  }
  void compute() {
    cusparseSpGEMM_compute(sparse, plain, plain, &one, a, b, &zero, c, real, CUSPARSE_SPGEMM_DEFAULT, plan, &bytes,
                           buffer);
  }
  void allocate_result() {
    std::int64_t order = 0;
    std::int64_t entries = 0;
    cusparseSpMatGetSize(c, &order, &order, &entries);
    values = allocate(entries);
    cusparseCsrSetPointers(c, offsets, allocate<int>(entries), values);
  }
};

constexpr auto usual = CUSPARSE_SPGEMM_DEFAULT;

}  // namespace

FAULT(product_without_its_arrays, "invalid-argument", "cusparseSpGEMM_copy", "null pointer as matC.indices") {
  Square s;
  s.estimate();
  s.compute();
  if (!faulty) s.allocate_result();
  cusparseSpGEMM_copy(sparse, plain, plain, &one, s.a, s.b, &zero, s.c, real, usual, s.plan);  // <- here
  if (!faulty) expect_near(first_of(s.values + 1), 8);
}

FAULT(product_only_asked_for_its_size, "invalid-argument", "cusparseSpGEMM_copy", "call cusparseSpGEMM_compute twice") {
  Square s;
  s.estimate();
  if (!faulty) s.compute();
  s.allocate_result();
  cusparseSpGEMM_copy(sparse, plain, plain, &one, s.a, s.b, &zero, s.c, real, usual, s.plan);  // <- here
}

FAULT(product_freed_before_its_copy, "use-after-free", "cusparseSpGEMM_copy", "externalBuffer2, which was freed") {
  Square s;
  s.estimate();
  s.compute();
  s.allocate_result();
  if (faulty) cudaFree(s.buffer);
  cusparseSpGEMM_copy(sparse, plain, plain, &one, s.a, s.b, &zero, s.c, real, usual, s.plan);  // <- here
}

// Bad offsets would bring a GPU down in the estimate.
FAULT(factor_with_a_column_too_far, "invalid-sparse-structure", "cusparseSpGEMM_compute", "column index [1] is 2") {
  Square s;
  if (faulty) s.b = csr(2, {0, 1, 2}, {0, 2}, random_array(2));
  s.estimate();
  cusparseSpGEMM_compute(sparse, plain, plain, &one, s.a, s.b, &zero, s.c, real, usual, s.plan, &s.bytes,  // <- here
                         s.buffer);
}

FAULT(factor_with_a_spare_entry, "invalid-sparse-structure", "cusparseSpGEMM_compute", "offsets describe 2 entries") {
  Square s;
  s.b = csr(2, {0, 1, 2}, faulty ? Ints{0, 1, 0} : Ints{0, 1}, upload(Doubles{5, 7, 9}));
  s.estimate();
  cusparseSpGEMM_compute(sparse, plain, plain, &one, s.a, s.b, &zero, s.c, real, usual, s.plan, &s.bytes,  // <- here
                         s.buffer);
  s.allocate_result();
  cusparseSpGEMM_copy(sparse, plain, plain, &one, s.a, s.b, &zero, s.c, real, usual, s.plan);
  expect_near(first_of(s.values + 1), 14);
}

FAULT(sum_with_another_pattern, "stale-analysis", "cusparseDcsrgeam2",
      "counted to have 2 entries, and this call makes 3") {
  auto* d = general();
  int* rows = upload(Ints{0, 1, 2});
  int* a = upload(Ints{0, 1});
  int* b = upload(Ints{1, 1});
  double* x = random_array(2);
  int* c = allocate<int>(3);
  char* buffer = allocate<char>(4096);
  int count = 0;
  cusparseXcsrgeam2Nnz(sparse, 2, 2, d, 2, rows, a, d, 2, rows, faulty ? a : b, d, c, &count, buffer);
  double* sum = allocate(3);
  int* j = allocate<int>(3);
  cusparseDcsrgeam2(sparse, 2, 2, &one, d, 2, x, rows, a, &one, d, 2, x, rows, b, d, sum, c, j, buffer);  // <- here
}

FAULT(sum_of_unsorted_rows, "invalid-sparse-structure", "cusparseDcsrgeam2", "column 1 comes before column 0") {
  auto* d = general();
  int* rows = upload(Ints{0, 2});
  int* a = upload(faulty ? Ints{1, 0} : Ints{0, 1});
  double* x = random_array(2);
  int* c = allocate<int>(2);
  char* buffer = allocate<char>(4096);
  int count = 0;
  cusparseXcsrgeam2Nnz(sparse, 1, 2, d, 2, rows, a, d, 2, rows, a, d, c, &count, buffer);
  double* sum = allocate(4);
  int* j = allocate<int>(4);
  cusparseDcsrgeam2(sparse, 1, 2, &one, d, 2, x, rows, a, &one, d, 2, x, rows, a, d, sum, c, j, buffer);  // <- here
}

// Whether this is a known bug depends on the library's version, so rules_test.py has a test of its own for it.
LEGAL(negative_entry_to_compress) {
  constexpr double tolerance = 0.5;
  double* a = upload(Doubles{-0.25, faulty ? -2.0 : 2.0});
  int* rows = upload(Ints{0, 2});
  int* counts = allocate<int>(1);
  int total = 0;
  cusparseDnnz_compress(sparse, 1, general(), a, rows, counts, &total, tolerance);
  double* c = allocate(total);
  cusparseDcsr2csr_compress(sparse, 1, 2, general(), a, upload(Ints{0, 1}), rows, 2, counts, c, allocate<int>(total),
                            allocate<int>(2), tolerance);
  if (!faulty) expect_near(first_of(c), 2);
}

FAULT(one_value_for_each_block, "out-of-bounds", "cusparseDcsr2bsr", "past the end of bsrValC") {
  auto* d = general();
  int* rows = upload(Ints{0, 1, 2});
  int* columns = upload(Ints{0, 3});
  int* c = allocate<int>(2);
  int blocks = 0;
  cusparseXcsr2bsrNnz(sparse, by_rows, 2, 4, d, rows, columns, 2, d, c, &blocks);
  double* values = allocate(faulty ? 2 : 8);
  int* block_columns = allocate<int>(2);
  double* a = random_array(2);
  cusparseDcsr2bsr(sparse, by_rows, 2, 4, d, a, rows, columns, 2, d, values, c, block_columns);  // <- here
  expect_near(blocks, 2);
}

FAULT(columns_of_elements_for_blocks, "invalid-sparse-structure", "cusparseDbsrmv", "the number of a block") {
  int* rows = upload(Ints{0, 2});
  int* columns = upload(Ints{0, faulty ? 2 : 1});
  double* a = random_array(8);
  double* x = random_array(4);
  double* y = allocate(2);
  cusparseDbsrmv(sparse, by_rows, plain, 1, 2, 2, &one, general(), a, rows, columns, 2, x, &zero, y);  // <- here
}

FAULT(slice_without_padding, "invalid-sparse-structure", "cusparseSpMV", "the column index -1") {
  cusparseSpMatDescr_t a = nullptr;
  cusparseCreateSlicedEll(&a, 2, 2, 3, 4, 2, upload(Ints{0, faulty ? 3 : 4}), upload(Ints{0, 1, 1, -1}),
                          upload(Doubles{1, 2, 3, 0}), index32, index32, from_zero, real);
  auto* x = dense(2, random_array(2));
  auto* y = dense(2, allocate(2));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, CUSPARSE_SPMV_ALG_DEFAULT, allocate<char>(4096));  // <- here
}

FAULT(slices_counted_without_padding, "invalid-sparse-structure", "cusparseSpMV", "sellValuesSize counts the padding") {
  cusparseSpMatDescr_t a = nullptr;
  cusparseCreateSlicedEll(&a, 2, 2, 3, faulty ? 3 : 4, 2, upload(Ints{0, 4}), upload(Ints{0, 1, 1, -1}),
                          upload(Doubles{1, 2, 3, 0}), index32, index32, from_zero, real);
  auto* x = dense(2, random_array(2));
  auto* y = dense(2, allocate(2));
  cusparseSpMV(sparse, plain, &one, a, x, &zero, y, real, CUSPARSE_SPMV_ALG_DEFAULT, allocate<char>(4096));  // <- here
}

FAULT(samples_of_a_preprocessed_product, "invalid-argument", "cusparseSDDMM",
      "pass opB = CUSPARSE_OPERATION_TRANSPOSE") {
  constexpr auto algorithm = CUSPARSE_SDDMM_ALG_DEFAULT;
  const auto op = faulty ? plain : CUSPARSE_OPERATION_TRANSPOSE;
  auto* c = csr(3, {0, 1, 2, 3}, {0, 1, 2}, random_array(3));
  cusparseDnMatDescr_t a = nullptr;
  cusparseCreateDnMat(&a, 3, 2, 3, random_array(6), real, CUSPARSE_ORDER_COL);
  char* buffer = allocate<char>(4096);
  cusparseSDDMM_preprocess(sparse, plain, op, &one, a, a, &zero, c, real, algorithm, buffer);
  cusparseSDDMM(sparse, plain, op, &one, a, a, &zero, c, real, algorithm, buffer);  // <- here
}

FAULT(factorisation_without_analysis, "stale-analysis", "cusparseDcsrilu02", "call cusparseDcsrilu02_analysis first") {
  auto* d = general();
  int* rows = upload(Ints{0, 1});
  double* a = random_array(1);
  char* buffer = allocate<char>(4096);
  csrilu02Info_t info = nullptr;
  cusparseCreateCsrilu02Info(&info);
  constexpr auto levels = CUSPARSE_SOLVE_POLICY_USE_LEVEL;
  if (!faulty) cusparseDcsrilu02_analysis(sparse, 1, 1, d, a, rows, rows, info, levels, buffer);
  cusparseDcsrilu02(sparse, 1, 1, d, a, rows, rows, info, levels, buffer);  // <- here
}

LEGAL(rows_and_columns_that_no_entry_samples) {
  double* values = allocate(1);
  auto* c = csr(2, {0, 0, 1}, {0}, values);
  cusparseDnMatDescr_t a = nullptr;
  cusparseDnMatDescr_t b = nullptr;
  cusparseCreateDnMat(&a, 2, 1, 2, upload(Doubles{NAN, 2}), real, CUSPARSE_ORDER_COL);
  cusparseCreateDnMat(&b, 1, 2, 1, upload(Doubles{3, NAN}), real, CUSPARSE_ORDER_COL);
  cusparseSDDMM(sparse, plain, plain, &one, a, b, &zero, c, real, CUSPARSE_SDDMM_ALG_DEFAULT, allocate<char>(4096));
  expect_near(first_of(values), 6);
}

// The library then asks for no second buffer, so that the step that computes looks like its size query.
LEGAL(factors_with_nothing_to_multiply) {
  Square s;
  s.a = s.b = csr(2, {0, 1, 1}, {1}, random_array(1));
  s.estimate();
  s.compute();
  s.allocate_result();
  cusparseSpGEMM_copy(sparse, plain, plain, &one, s.a, s.b, &zero, s.c, real, usual, s.plan);
  expect_near(first_of(s.offsets + 2), 0);
}

FAULT(conversion_with_a_new_buffer, "stale-analysis", "cusparseDenseToSparse_convert",
      "a buffer that holds no analysis") {
  constexpr auto algorithm = CUSPARSE_DENSETOSPARSE_ALG_DEFAULT;
  cusparseDnMatDescr_t a = nullptr;
  cusparseSpMatDescr_t b = nullptr;
  int* offsets = allocate<int>(3);
  cusparseCreateDnMat(&a, 2, 2, 2, upload(Doubles{1, 0, 2, 3}), real, CUSPARSE_ORDER_COL);
  cusparseCreateCsr(&b, 2, 2, 0, offsets, nullptr, nullptr, index32, index32, from_zero, real);
  char* buffer = allocate<char>(4096);
  cusparseDenseToSparse_analysis(sparse, a, b, algorithm, buffer);
  // Another descriptor will do, as it does in CuPy.
  cusparseCreateCsr(&b, 2, 2, 3, offsets, allocate<int>(3), allocate(3), index32, index32, from_zero, real);
  cusparseDenseToSparse_convert(sparse, a, b, algorithm, faulty ? allocate<char>(4096) : buffer);  // <- here
}

LEGAL(a_batch_of_samples_with_one_array_of_offsets) {
  double* values = allocate(2);
  cusparseSpMatDescr_t c = nullptr;
  cusparseDnMatDescr_t a = nullptr;
  cusparseCreateCsr(&c, 2, 2, 1, upload(Ints{0, 1, 1}), upload(Ints{0, 1}), values, index32, index32, from_zero, real);
  cusparseCreateDnMat(&a, 2, 2, 2, upload(Doubles{1, 2, 3, 4, 5, 6, 7, 8}), real, CUSPARSE_ORDER_ROW);
  cusparseCsrSetStridedBatch(c, 2, 0, 1);
  cusparseDnMatSetStridedBatch(a, 2, 4);
  cusparseSDDMM(sparse, plain, plain, &one, a, a, &zero, c, real, CUSPARSE_SDDMM_ALG_DEFAULT, allocate<char>(4096));
  expect_near(first_of(values + 1), 5 * 6 + 6 * 8);
}

LEGAL(a_zero_pivot_and_its_boost) {
  auto* d = general();
  int* rows = upload(Ints{1, 2});
  cusparseSetMatIndexBase(d, CUSPARSE_INDEX_BASE_ONE);
  for (const bool boosts : {false, true}) {
    double* a = upload(Doubles{1, 2, 2, 4});
    char* buffer = allocate<char>(4096);
    bsrilu02Info_t info = nullptr;
    double tolerance = 1e-9;
    double boost = 7;
    int position = 0;
    cusparseCreateBsrilu02Info(&info);
    cusparseDbsrilu02_numericBoost(sparse, info, boosts ? 1 : 0, &tolerance, &boost);
    cusparseDbsrilu02_analysis(sparse, by_rows, 1, 1, d, a, rows, rows, 2, info, CUSPARSE_SOLVE_POLICY_USE_LEVEL,
                               buffer);
    cusparseDbsrilu02(sparse, by_rows, 1, 1, d, a, rows, rows, 2, info, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer);
    cusparseXbsrilu02_zeroPivot(sparse, info, &position);
    expect_near(position, boosts ? -1 : 1);
    expect_near(first_of(a + 3), boosts ? 7 : 0);
  }
}
