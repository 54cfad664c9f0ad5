// What the C API adds to the library: descriptors, statuses, and the staging of host arrays on a GPU.
#include <thread>

#include "bindings/support.hpp"

namespace c_test {
namespace {

INSTANTIATE_TEST_SUITE_P(On, CApi, ::testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

TEST_P(CApi, HonoursPaddingAndAdjoints) {
  const std::vector<Complex> a{{1, 1}, {2, 0}, {3, 0}, {4, -1}};
  std::vector<Complex> c(6, -1);
  plumbline_array padded = PLUMBLINE_MATRIX(c.data(), 2, 2, PLUMBLINE_ROW_MAJOR);
  padded.leading_dimension = 3;
  expect_ok(plumbline_add(device, {0, 1}, by_rows(a, 2), one, plumbline_adjoint(by_rows(a, 2)), padded));
  EXPECT_EQ(c, (std::vector<Complex>{0, {3, 2}, -1, {2, 3}, {5, 5}, -1}));
}

TEST_P(CApi, SolvesFromTheRightThroughTransposes) {
  const Doubles t{9, 2, 7, 9};
  Doubles x{1, 5};
  const plumbline_array row = plumbline_transposed(by_rows(x, 1));
  expect_ok(
      plumbline_solve(device, plumbline_transposed(by_rows(t, 2)), PLUMBLINE_LOWER, PLUMBLINE_UNIT_DIAGONAL, row, row));
  EXPECT_EQ(x, (Doubles{1, 3}));
}

TEST_P(CApi, ReportsTheFit) {
  const Doubles a{1, 1, 1, 1.000001};
  const Doubles b{1, 3};
  Doubles x(2);
  const double tolerance = 1e-3;
  plumbline_fit fit;
  expect_ok(plumbline_least_squares(device, by_rows(a, 2), vector(b), vector(x), &tolerance, &fit));
  EXPECT_EQ(fit.rank, 1);
  EXPECT_NEAR(fit.residual_norm, std::sqrt(2), 1e-5);
  EXPECT_STREQ(fit.route, "rank-revealing");
  EXPECT_NEAR(x[0], 1, 1e-5);
  EXPECT_GT(fit.uncut_condition, fit.condition / tolerance);
  EXPECT_TRUE(fit.error_bound > 0 && fit.error_bound < 1e-12) << fit.error_bound;
}

TEST_P(CApi, EveryWayToMakeASparseMatrixAgrees) {
  const Doubles dense{1, 2, 0, 3, 4, 5};
  const Doubles diagonals{3, 1, 4, 2, 5};
  const Doubles packed{-9, 2, 5, 1, 4, -9, 3, -9, -9};
  const Doubles values{1, 2, 3, 4, 5};
  const std::array<int64_t, 3> offsets{-1, 0, 1};
  const std::array<int64_t, 3> starts{1, 3, 6};
  const std::array<int64_t, 5> columns{1, 2, 1, 2, 3};
  const std::array matrices{
      made(plumbline_band_from_dense, device, by_rows(dense, 2)),
      made(plumbline_band_from_diagonals, device, 2, 3, vector(offsets), vector(diagonals)),
      made(plumbline_band_from_packed, device, 2, 1, 1, by_rows(packed, 3)),
      made(plumbline_csr_from_arrays, device, 2, 3, vector(starts), vector(columns), vector(values), 1),
      made(plumbline_csr_view, plumbline_cpu(), 2, 3, vector(starts), vector(columns), vector(values), 1)};
  for (const Sparse& a : matrices) {
    EXPECT_EQ(product(a, PLUMBLINE_AS_IS, {1, 10, 100}, 2), (Doubles{21, 543}));
    EXPECT_EQ(product(a, PLUMBLINE_TRANSPOSED, {1, 10}, 3), (Doubles{31, 42, 50}));
  }
}

TEST_P(CApi, UsesTheDevicesOwnMemoryInPlace) {
  const auto place = on_gpu ? plumbline::Device::gpu() : plumbline::Device::cpu();
  const plumbline_device queue = on_gpu ? plumbline_gpu_stream(0, place.stream()) : device;
  const Doubles host{1, 2};
  plumbline::Vector<double> own(place, {10, 20});
  expect_ok(plumbline_add(queue, one, vector(own), one, vector(host), vector(own)));
  expect_ok(plumbline_add(queue, one, vector(own), one, vector(own), vector(own)));
  expect_ok(plumbline_synchronize(queue));
  EXPECT_EQ(own.to_host(), (Doubles{22, 44}));
}

TEST_P(CApi, RefusalsNameTheCauseAndLeaveTheOutput) {
  const Doubles a{1, 2, 3, 4};
  const std::vector<float> single{1, 2, 3, 4};
  Doubles out{7, 7, 7, 7};
  const plumbline_array square = by_rows(a, 2);
  const plumbline_array result = by_rows(out, 2);
  plumbline_array cramped = square;
  cramped.leading_dimension = 1;

  expect_failure(plumbline_transpose(device, square, vector(out)), PLUMBLINE_SHAPE_MISMATCH, "result is 4 x 1");
  expect_failure(plumbline_transpose(device, by_rows(single, 2), result), PLUMBLINE_INVALID_ARGUMENT, "holds double");
  expect_failure(plumbline_transpose(device, cramped, result), PLUMBLINE_INVALID_ARGUMENT, "leading_dimension is 1");
  expect_failure(plumbline_transpose(device, vector(std::array{1}), result), PLUMBLINE_INVALID_ARGUMENT,
                 "a holds int32");
  expect_failure(plumbline_transpose(device, result, result), PLUMBLINE_OVERLAP, "result");
  expect_failure(plumbline_transpose(plumbline_gpu(99), square, result), PLUMBLINE_NO_DEVICE, "99");
  expect_failure(plumbline_add(device, {0, 1}, square, one, square, result), PLUMBLINE_INVALID_ARGUMENT, "imaginary");
  expect_failure(plumbline_solve(device, square, PLUMBLINE_FIND_TRIANGLE, PLUMBLINE_STORED_DIAGONAL, square, result),
                 PLUMBLINE_INVALID_STRUCTURE, "not triangular");
  expect_failure(plumbline_multiply(one, nullptr, PLUMBLINE_AS_IS, square, zero, result), PLUMBLINE_INVALID_ARGUMENT,
                 "not been made");
  const Sparse band = made(plumbline_band_from_dense, device, square);
  expect_failure(plumbline_multiply(one, band.get(), PLUMBLINE_AS_IS, result, zero, result), PLUMBLINE_OVERLAP, "y");
  EXPECT_EQ(out, Doubles(4, 7));

  const Doubles singular{1, 2, 0, 0};
  expect_failure(
      plumbline_solve(device, by_rows(singular, 2), PLUMBLINE_UPPER, PLUMBLINE_STORED_DIAGONAL, square, result),
      PLUMBLINE_SINGULAR, "(1, 1)");
}

TEST_P(CApi, RefusesBadSparseArrays) {
  const std::array<int32_t, 2> integers{0, 2};
  const Doubles values{1, 2};
  const Doubles padded(9);
  plumbline_sparse* a = nullptr;
  expect_failure(plumbline_csr_from_arrays(device, 1, 2, vector(integers), vector(integers), vector(values), 0, &a),
                 PLUMBLINE_INVALID_STRUCTURE, "2");
  expect_failure(plumbline_csr_view(device, 5, 3, vector(integers), vector(integers), vector(values), 0, &a),
                 PLUMBLINE_SHAPE_MISMATCH, "2 row offsets for 5 rows");
  expect_failure(plumbline_band_from_diagonals(device, 3, 3, vector(integers), vector(values), &a),
                 PLUMBLINE_SHAPE_MISMATCH, "ends inside diagonal 0");
  expect_failure(plumbline_band_from_diagonals(device, 3, 3, vector(integers), vector(padded), &a),
                 PLUMBLINE_SHAPE_MISMATCH, "padding");
  expect_failure(plumbline_band_from_packed(device, 3, 2, 1, by_rows(padded, 3), &a), PLUMBLINE_SHAPE_MISMATCH,
                 "packed has 3 rows");
  const Doubles corner_filled{1, 2, 3, 4, 5, 6};
  expect_failure(plumbline_band_from_checked(device, 3, 0, 1, by_rows(corner_filled, 2), &a),
                 PLUMBLINE_INVALID_STRUCTURE, "packed in another way");
  EXPECT_EQ(a, nullptr);
}

TEST(CApiErrors, BelongToTheirThread) {
  expect_failure(plumbline_synchronize(plumbline_gpu(99)), PLUMBLINE_NO_DEVICE, "99");
  std::thread([] { EXPECT_STREQ(plumbline_last_error(), ""); }).join();
}

}  // namespace
}  // namespace c_test
