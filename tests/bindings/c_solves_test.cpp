// The solves, fits and products of the C API: that each reaches the right operation, and what it reports.
#include <cmath>

#include "bindings/support.hpp"

namespace c_test {
namespace {

void expect_near(const Doubles& got, const Doubles& wanted) {
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) EXPECT_NEAR(got[i], wanted[i], 1e-12) << i;
}

plumbline_batch batch(const Doubles& values, int64_t count, int64_t rows, int64_t columns) {
  return plumbline_batch_of(PLUMBLINE_MATRIX(values.data(), rows, columns, PLUMBLINE_ROW_MAJOR), count);
}

TEST_P(CApi, SolvesSquareSystemsInPlace) {
  const Doubles a{0, 2, 1, 1};
  Doubles x{4, 3};
  plumbline_accuracy accuracy{};
  expect_ok(plumbline_solve_general(device, by_rows(a, 2), vector(x), vector(x), &accuracy));
  expect_near(x, {1, 2});
  EXPECT_TRUE(accuracy.error_bound < 1e-14 && accuracy.condition >= 1);
  expect_ok(plumbline_solve_positive_definite(device, by_rows(Doubles{2, 1, 1, 2}, 2), vector(x), vector(x), nullptr));
  expect_near(x, {0, 1});

  const auto refuse = [&](auto solve, const Doubles& matrix, plumbline_status status, const char* phrase) {
    expect_failure(solve(device, by_rows(matrix, 2), vector(Doubles{1, 1}), vector(x), &accuracy), status, phrase);
  };
  refuse(plumbline_solve_general, {1, 2, 2, 4}, PLUMBLINE_SINGULAR, "singular");
  refuse(plumbline_solve_positive_definite, a, PLUMBLINE_INVALID_STRUCTURE, "symmetric");
  refuse(plumbline_solve_positive_definite, {1, 2, 2, 1}, PLUMBLINE_NOT_POSITIVE_DEFINITE, "definite");
  expect_near(x, {0, 1});
  expect_failure(plumbline_solve_general(device, by_rows(a, 2), by_rows(a, 2), by_rows(a, 2), nullptr),
                 PLUMBLINE_OVERLAP, "A");
}

TEST_P(CApi, FactorsAndBandsSolveInEveryForm) {
  std::vector<Complex> a{0, {0, 2}, 1, 0};
  plumbline_factors* factors = nullptr;
  expect_ok(plumbline_lu(device, by_rows(a, 2), &factors));
  const Sparse band = made(plumbline_band_from_dense, device, by_rows(a, 2));
  a = {4, 0, 0, 4};
  const std::vector<Complex> b{4, 2};
  const std::array<std::vector<Complex>, 3> wanted{{{2, {0, -2}}, {{0, -1}, 4}, {{0, 1}, 4}}};
  for (const plumbline_form form : {PLUMBLINE_AS_IS, PLUMBLINE_TRANSPOSED, PLUMBLINE_ADJOINT}) {
    std::vector<Complex> x(2);
    std::vector<Complex> y(2);
    expect_ok(plumbline_solve_factored(factors, form, vector(b), vector(x), nullptr));
    expect_ok(plumbline_solve_band(band.get(), form, vector(b), vector(y), nullptr));
    EXPECT_EQ(x, wanted[form - PLUMBLINE_AS_IS]);
    EXPECT_EQ(y, x);
  }
  Doubles real(2);
  expect_failure(plumbline_solve_factored(factors, PLUMBLINE_AS_IS, vector(real), vector(real), nullptr),
                 PLUMBLINE_INVALID_ARGUMENT, "b holds double");
  plumbline_factors_destroy(factors);
  expect_failure(plumbline_cholesky(device, by_rows(Doubles{-1}, 1), &factors), PLUMBLINE_NOT_POSITIVE_DEFINITE,
                 "definite");
  expect_failure(plumbline_solve_factored(factors, PLUMBLINE_AS_IS, vector(real), vector(real), nullptr),
                 PLUMBLINE_INVALID_ARGUMENT, "not been made");
  expect_failure(plumbline_conjugate_gradient(band.get(), vector(b), vector(a), nullptr, nullptr),
                 PLUMBLINE_INVALID_ARGUMENT, "plumbline_solve_band");
}

TEST_P(CApi, ConjugateGradientsTakeTheirOptions) {
  const Sparse a = made(plumbline_csr_from_arrays, device, 2, 2, vector(std::array{0, 2, 4}),
                        vector(std::array{0, 1, 0, 1}), vector(Doubles{2, -1, -1, 2}), 0);
  const Doubles b{0, 3};
  Doubles x{7, 7};
  plumbline_iteration iteration{};
  plumbline_iteration_options options{0, 1, 0};
  expect_failure(plumbline_conjugate_gradient(a.get(), vector(b), vector(x), &options, nullptr),
                 PLUMBLINE_NOT_CONVERGED, "1");
  EXPECT_EQ(x, (Doubles{7, 7}));
  expect_ok(plumbline_conjugate_gradient(a.get(), vector(b), vector(x), nullptr, &iteration));
  expect_near(x, {1, 2});
  EXPECT_EQ(iteration.iterations, 2);
  options.starts_from_x = 1;
  expect_ok(plumbline_conjugate_gradient(a.get(), vector(b), vector(x), &options, &iteration));
  EXPECT_EQ(iteration.iterations, 0);
  expect_failure(plumbline_conjugate_gradient(a.get(), by_rows(Doubles(4), 2), vector(x), nullptr, nullptr),
                 PLUMBLINE_SHAPE_MISMATCH, "b is 2 x 2");
  expect_failure(plumbline_solve_band(a.get(), PLUMBLINE_AS_IS, vector(b), vector(x), nullptr),
                 PLUMBLINE_INVALID_ARGUMENT, "CSR");
}

TEST_P(CApi, RegressionFillsEveryOutputOrNone) {
  const Doubles ones(4, 1);
  const Doubles y{2, 2, 10, 10};
  const Doubles weights{3, 3, 1, 1};
  Doubles out{7, 7, 7};
  const auto cell = [&](int i) { return PLUMBLINE_VECTOR(&out[i], 1); };
  std::array arrays{vector(weights), cell(1), cell(1)};
  const plumbline_regression_options options{arrays.data(), 0, nullptr, &arrays[1], &arrays[2]};
  plumbline_regression found{};
  const auto regress = [&] { return plumbline_regress(device, vector(ones), vector(y), cell(0), &options, &found); };
  expect_failure(regress(), PLUMBLINE_OVERLAP, "covariance");
  arrays[2] = PLUMBLINE_VECTOR(&out[2], 0);
  expect_failure(regress(), PLUMBLINE_SHAPE_MISMATCH, "covariance is 0 x 1");
  EXPECT_EQ(out, Doubles(3, 7));
  arrays[2] = cell(2);
  expect_ok(regress());
  expect_near(out, {4, 2, 4});
  expect_near({found.degrees_of_freedom, found.residual_standard_deviation}, {3, std::sqrt(32)});
  EXPECT_EQ(found.fit.rank, 1);
  expect_ok(plumbline_regress(device, vector(ones), vector(y), cell(0), nullptr, nullptr));
  expect_near(out, {6, 2, 4});
}

TEST_P(CApi, ABadMemberFailsTheBatchOrIsMarked) {
  const Doubles a{2, 1, 1, 3, 1, 1, 1, 1};
  const Doubles b{4, 7, 2, 2};
  Doubles x(4, 7);
  Doubles bounds(2);
  std::array<plumbline_status, 2> statuses{PLUMBLINE_OVERLAP, PLUMBLINE_OVERLAP};
  const plumbline_batch squares = batch(a, 2, 2, 2);
  const plumbline_batch sides = batch(b, 2, 2, 1);
  const plumbline_batch out = batch(x, 2, 2, 1);
  expect_failure(plumbline_batch_solve_general(device, squares, sides, out, nullptr, nullptr), PLUMBLINE_SINGULAR,
                 "member 1");
  EXPECT_EQ(x, Doubles(4, 7));
  expect_ok(plumbline_batch_solve_general(device, squares, sides, out, bounds.data(), statuses.data()));
  EXPECT_EQ(statuses, (std::array{PLUMBLINE_OK, PLUMBLINE_SINGULAR}));
  EXPECT_TRUE(bounds[0] < 1e-13 && std::isinf(bounds[1]) && std::isnan(x[2]));
  expect_near({x[0], x[1]}, {1, 2});

  expect_ok(plumbline_batch_least_squares(device, squares, sides, out, bounds.data(), nullptr));
  expect_near(x, {1, 2, 1, 1});
  expect_ok(plumbline_batch_solve_triangular(device, squares, PLUMBLINE_UPPER, PLUMBLINE_UNIT_DIAGONAL, out, out,
                                             nullptr, nullptr));
  expect_near(x, {-1, 2, 0, 1});
  const plumbline_batch shared{squares.first, 2, 0};
  expect_ok(plumbline_batch_solve_positive_definite(device, shared, sides, out, nullptr, nullptr));
  expect_near(x, {1, 2, 0.8, 0.4});

  expect_failure(plumbline_batch_solve_general(device, squares, squares, squares, nullptr, nullptr), PLUMBLINE_OVERLAP,
                 "x");
  expect_failure(plumbline_batch_solve_general(device, shared, sides, {out.first, 2, 0}, nullptr, nullptr),
                 PLUMBLINE_OVERLAP, "x");
  expect_failure(plumbline_batch_solve_general(device, squares, sides, batch(x, 1, 2, 1), nullptr, nullptr),
                 PLUMBLINE_SHAPE_MISMATCH, "x");
  expect_ok(plumbline_batch_solve_general(device, batch({}, 0, 2, 2), batch({}, 0, 2, 1), batch({}, 0, 2, 1), nullptr,
                                          nullptr));
}

TEST_P(CApi, DenseProductDotAndNorm) {
  const std::vector<Complex> a{{0, 1}, 2};
  const std::vector<Complex> x{3, {0, 4}};
  std::vector<Complex> y{1};
  expect_ok(plumbline_multiply_dense(device, one, plumbline_adjoint(vector(a)), vector(x), {0, 1}, vector(y)));
  EXPECT_EQ(y[0], Complex(0, 6));
  plumbline_scalar dot{};
  double norm = 0;
  expect_ok(plumbline_dot(device, vector(a), vector(x), &dot));
  expect_ok(plumbline_norm(device, by_rows(x, 1), &norm));
  expect_near({dot.real, dot.imaginary, norm}, {0, 5, 5});
  expect_failure(plumbline_dot(device, vector(a), vector(y), &dot), PLUMBLINE_SHAPE_MISMATCH, "y");
  expect_failure(plumbline_norm(device, vector(a), nullptr), PLUMBLINE_INVALID_ARGUMENT, "result is null");
}

}  // namespace
}  // namespace c_test
