// The library by example. It checks its own answers, and exits 0 on a machine with a GPU and on one without.
#include <plumbline/plumbline.hpp>

#include <cmath>
#include <iostream>
#include <vector>

namespace pl = plumbline;

namespace {
int failures = 0;

template <class T> void expect(const char* what, const std::vector<T>& got, const std::vector<T>& want) {
  bool same = got.size() == want.size();
  for (std::size_t i = 0; same && i < got.size(); ++i) same = std::abs(got[i] - want[i]) < 1e-12;
  if (!same) ++failures, std::cout << "wrong: " << what << '\n';
}

template <class Action> void expect_refusal(const char* what, Action action) {
  try {
    action();
    ++failures, std::cout << "not refused: " << what << '\n';
  } catch (const pl::Error& error) {
    std::cout << error.what() << '\n';
  }
}
}  // namespace

int main() try {
  const pl::Device device = pl::Device::automatic();  // or Device::cpu(), Device::gpu(0)

  // Least squares. Literals and printing are as on paper.
  const pl::Matrix<double> a(device, {{1, 0}, {1, 1}, {1, 2}});
  const pl::Vector<double> b(device, {1, 3, 5});
  const auto fit = pl::least_squares(a, b);
  std::cout << a << "\nrank " << fit.rank << ", condition " << fit.condition << ", residual " << fit.residual_norm
            << '\n';
  expect("least squares", fit.x.to_host(), {1, 2});
  const pl::Matrix<double> repeated(device, {{1, 1}, {3, 3}, {5, 5}});
  expect("minimum norm", pl::least_squares(repeated, b).x.to_host(), {0.5, 0.5});

  // Transpose and add. transposed() is a view, transpose() a copy. A flat copy always names its order.
  expect("transpose", pl::transpose(a).to_host(pl::Order::row_major), {1, 1, 1, 0, 1, 2});
  const pl::Matrix<double> t(device, {{2, 1}, {0, 4}});
  expect("add", pl::add(1.0, t, 2.0, pl::transposed(t)).to_host(pl::Order::row_major), {6, 1, 2, 12});
  const auto blank = pl::Matrix<double>::uninitialized(device, 2, 2);
  expect_refusal("never written", [&] { (void)pl::transpose(blank); });

  // Triangular solve. triangular() looks at the data; upper() and lower() take a side on trust.
  const pl::Vector<double> c(device, {4, 8});
  expect("solve, side found", pl::solve(pl::triangular(t), c).to_host(), {1, 2});
  expect("solve, side given", pl::solve(pl::upper(t), c).to_host(), {1, 2});
  expect_refusal("shapes differ", [&] { (void)pl::solve(pl::triangular(t), b); });

  // Band product: y = alpha A x + beta y.
  const auto band = pl::BandMatrix<double>::from_dense(pl::Matrix<double>(device, {{2, 1, 0}, {3, 2, 1}, {0, 3, 2}}));
  pl::Vector<double> y(device, {1, 1, 1});
  pl::multiply(band, b, y, {.alpha = 1, .beta = 1});
  expect("band", y.to_host(), {6, 15, 20});

  // Sparse product. The form that returns its result is right in place; the other refuses overlap.
  const auto shift = pl::CsrMatrix<double>::from_triplets(device, 3, 3, {{0, 1, 1.0}, {1, 2, 1.0}, {2, 0, 1.0}});
  y = pl::multiply(shift, y);
  expect("sparse", y.to_host(), {15, 20, 6});
  expect_refusal("x is y", [&] { pl::multiply(shift, y, y); });
  expect("untouched after a refusal", y.to_host(), {15, 20, 6});

  // Memory that you already own is viewed in place, in either order.
  double rows[] = {1, 2, 3, 4, 5, 6};
  const auto view = pl::view(pl::Device::cpu(), rows, 2, 3, pl::Order::row_major);
  expect("view", pl::transpose(view).to_host(pl::Order::row_major), {1, 4, 2, 5, 3, 6});
  return failures;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
