// Whole solves by example. It checks its own answers, and exits 0 on a machine with a GPU and on one without.
#include <plumbline/plumbline.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <vector>

namespace pl = plumbline;
using Matrix = pl::Matrix<double>;
using Vector = pl::Vector<double>;
using Values = std::vector<double>;

namespace {
const pl::Device device = pl::Device::automatic();  // NOLINT(bugprone-throwing-static-initialization)
int failures = 0;

void expect(const char* what, bool holds) {
  if (!holds) ++failures, std::cout << "wrong: " << what << '\n';
}

bool within(double bound, const Values& got, const Values& exact) {
  double size = 0;
  for (const double value : got) size = std::max(size, std::abs(value));
  return std::ranges::equal(got, exact, [&](double g, double e) { return std::abs(g - e) <= bound * size; });
}

template <class Result> void expect_solved(const char* what, const Result& result, const Values& exact) {
  expect(what, result.error_bound < 1e-12 && within(result.error_bound, result.x.to_host(), exact));
}

template <class Action> void expect_refusal(const char* what, pl::ErrorCode code, Action action) {
  try {
    (void)action();
    expect(what, false);
  } catch (const pl::Error& error) {
    std::cout << error.what() << '\n';
    expect(what, error.code() == code);
  }
}

template <class Entry> Matrix square(int n, Entry entry) {
  Values values;
  for (int i = 0; i < n * n; ++i) values.push_back(entry(i / n, i % n));
  return {device, n, n, values, pl::Order::row_major};
}

void dense() {
  const Matrix a(device, {{0, 2, 1}, {1, 1, 0}, {3, 0, 1}});
  const Vector b(device, {7, 3, 6});
  const auto result = pl::solve(a, b);
  std::cout << result.x << "\nerror at most " << result.error_bound << ", condition " << result.condition << '\n';
  expect_solved("general", result, {1, 2, 3});

  // Factors own what they need, so the matrix may change or go.
  const auto factors = pl::lu(Matrix(a));
  expect_solved("factors", pl::solve(factors, b), {1, 2, 3});
  expect_solved("factors again", pl::solve(factors, Vector(device, {3, 2, 4})), {1, 1, 1});

  // A Hilbert matrix in whole numbers, condition 1.5e10: refinement recovers every digit.
  const Matrix hilbert = square(8, [](int i, int j) { return 360360 / (i + j + 1); });
  const Values counting{1, 2, 3, 4, 5, 6, 7, 8};
  const Vector c = pl::multiply(hilbert, Vector(device, counting));
  expect_solved("positive definite", pl::solve(pl::positive_definite(hilbert), c), counting);
  expect_solved("Cholesky factors", pl::solve(pl::cholesky(hilbert), c), counting);

  // Well conditioned, yet partial pivoting alone gets no digit right.
  const Matrix growth = square(80, [](int i, int j) { return i == j || j == 79 ? 1 : -static_cast<int>(i > j); });
  Values wanted;
  for (int i = 0; i < 80; ++i) wanted.push_back(i % 7 - 3);
  expect_solved("pivot growth", pl::solve(growth, pl::multiply(growth, Vector(device, wanted))), wanted);

  const Matrix singular(device, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  expect_refusal("singular", pl::ErrorCode::singular, [&] { return pl::solve(singular, b); });
  expect_refusal("not symmetric", pl::ErrorCode::invalid_structure, [&] { return pl::cholesky(a); });
  expect_refusal("not definite", pl::ErrorCode::not_positive_definite,
                 [&] { return pl::cholesky(Matrix(device, {{1, 2}, {2, 1}})); });
}

void band_and_sparse() {
  const auto band = pl::BandMatrix<double>::from_diagonals(device, 4, 4, {{-1, {1, 1, 1}}, {1, {2, 2, 2}}});
  expect_solved("tridiagonal with a zero diagonal", pl::solve(band, Vector(device, {4, 7, 10, 3})), {1, 2, 3, 4});

  const auto a = pl::CsrMatrix<double>::from_triplets(
      device, 3, 3, {{0, 0, 2}, {0, 1, -1}, {1, 0, -1}, {1, 1, 2}, {1, 2, -1}, {2, 1, -1}, {2, 2, 2}});
  const Vector b(device, {0, 0, 4});
  const auto result = pl::conjugate_gradient(a, b, {.tolerance = 1e-13});
  expect("CG",
         result.iterations <= 4 && result.relative_residual <= 1e-13 && within(1e-11, result.x.to_host(), {1, 2, 3}));
  expect_refusal("CG cut short", pl::ErrorCode::not_converged,
                 [&] { return pl::conjugate_gradient(a, b, {.max_iterations = 1}); });
}

// A batch is `count` matrices of one shape. Its bounds stay on the device, as a Vector<double>.
void batches() {
  const pl::Batch<double> a(device, 3, 2, 2, Values{2, 0, 0, 4, 1, 1, 1, 1, 0, 1, 1, 0}, pl::Order::row_major);
  const pl::Batch<double> b(device, 3, 2, 1, Values{2, 8, 1, 2, 5, 6}, pl::Order::row_major);
  expect_refusal("member 1 is singular", pl::ErrorCode::singular, [&] { return pl::solve(a, b); });

  const auto result = pl::solve(a, b, {.on_failure = pl::OnFailure::mark});
  const Values bounds = result.error_bounds.to_host();
  expect("good members", bounds[0] < 1e-12 && within(bounds[0], result.x[0].column(0).to_host(), {1, 2}) &&
                             bounds[2] < 1e-12 && within(bounds[2], result.x[2].column(0).to_host(), {6, 5}));
  expect("bad member", std::isinf(bounds[1]) && std::isnan(result.x[1].column(0).to_host()[0]));
  expect("its cause", result.failures.size() == 1 && result.failures[0].index == 1 &&
                          result.failures[0].code == pl::ErrorCode::singular);
  expect("batched fits", within(1e-12, pl::least_squares(a, b).x[1].column(0).to_host(), {0.75, 0.75}));
}

// regress() minimises the sum of weight times squared residual, plus ridge times the squared norm of x.
void regression() {
  const Matrix ones(device, {{1}, {1}, {1}, {1}});
  const Vector y(device, {1, 1, 5, 5});
  const Vector weights(device, {3, 3, 1, 1});
  const auto mean = pl::regress(ones, y);
  expect_solved("mean", mean, {3});
  expect("its standard error", within(1e-12, mean.standard_errors.to_host(), {std::sqrt(4.0 / 3)}));
  expect_solved("weights", pl::regress(ones, y, {.weights = weights}), {2});
  expect_solved("ridge", pl::regress(ones, y, {.ridge = 8}), {1});
  expect("dot and norm",
         pl::dot(y, weights) == 16 && within(1e-15, {pl::norm(Vector(device, {3e200, 4e200}))}, {5e200}));
}

void files() {
  const auto path = std::filesystem::temp_directory_path() / "plumbline-solve-tour.mtx";
  pl::write_matrix(path, Matrix(device, {{0.1, 2}, {3, 4}}));
  expect("dense file", pl::read_matrix<double>(device, path).to_host(pl::Order::row_major) == Values{0.1, 2, 3, 4});
  expect("as sparse", pl::read_csr<double>(device, path).entries() == 4);
  std::filesystem::remove(path);
}
}  // namespace

int main() try {
  dense();
  band_and_sparse();
  batches();
  regression();
  files();
  return failures;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
