// The five problems that the programs in faulty/ get wrong, solved with the library. Exits 1 if an answer is wrong.
#include <plumbline/plumbline.hpp>

#include <cmath>
#include <iostream>
#include <numeric>
#include <vector>

namespace pl = plumbline;

namespace {

template <class T> bool agrees(const std::vector<T>& got, const std::vector<T>& wanted) {
  const bool right =
      std::ranges::equal(got, wanted, [](T a, T b) { return std::abs(a - b) <= 1e-12 * (1 + std::abs(b)); });
  std::cout << (right ? "  right\n\n" : "  WRONG\n\n");
  return right;
}

// The solution is allocated with its shape, so there is no leading dimension to get wrong.
bool least_squares(pl::Device device) {
  const pl::Index m = 1000;
  std::vector<double> a;
  std::vector<double> b;
  for (pl::Index i = 0; i < m; ++i) {
    const double t = static_cast<double>(i) / m;
    a.insert(a.end(), {1, t, t * t});
    b.insert(b.end(), {1 + 2 * t, 3 * t * t});
  }
  const auto fit = pl::least_squares(pl::Matrix<double>(device, m, 3, a, pl::Order::row_major),
                                     pl::Matrix<double>(device, m, 2, b, pl::Order::row_major));
  std::cout << "Least squares, with rank " << fit.rank << ", condition " << fit.condition << " and residual "
            << fit.residual_norm << ":\n"
            << fit.x << '\n';
  return agrees<double>(fit.x.to_host(pl::Order::row_major), {1, 0, 2, 0, 0, 3});
}

// A matrix is born with its values, so there is no upload to forget.
bool transpose(pl::Device device) {
  const pl::Matrix<double> a(device, {{1, 3, 5}, {2, 4, 6}});
  const auto result = pl::transpose(a);
  std::cout << "Transpose:\n" << result << '\n';
  return agrees<double>(result.to_host(pl::Order::row_major), {1, 2, 3, 4, 5, 6});
}

// Literals are as on paper, and triangular() finds the side that holds the data.
bool triangular_solve(pl::Device device) {
  const pl::Matrix<double> t(device, {{1, 0, 0}, {2, 1, 0}, {3, 4, 1}});
  const auto x = pl::solve(pl::triangular(t), pl::Vector<double>(device, {1, 4, 14}));
  std::cout << "Triangular solve:\n" << x << '\n';
  return agrees<double>(x.to_host(), {1, 2, 3});
}

// A band matrix takes its diagonals as they are, and packs itself.
bool band_product(pl::Device device) {
  const auto a = pl::BandMatrix<float>::from_diagonals(
      device, 6, 6, {{1, {1, 3, 5, 7, 9}}, {0, {0, 2, 4, 6, 8, 10}}, {-1, {1, 3, 5, 7, 9}}, {-2, {2, 4, 6, 8}}});
  const pl::Vector<float> x(device, {1, 2, 3, 4, 5, 6});
  pl::Vector<float> y = x;
  pl::multiply(a, x, y, {.alpha = 1, .beta = 1});
  std::cout << "Band product:\n" << y << '\n';
  return agrees<float>(y.to_host(), {3, 16, 43, 86, 145, 143});
}

// Overlap is always checked, and the form that returns its result is right in place.
bool sparse_product(pl::Device device) {
  const pl::Index n = 1 << 20;
  std::vector<pl::Triplet<double>> entries(n);
  for (pl::Index i = 0; i < n; ++i) entries[i] = {i, (i + n / 2) % n, 1};
  std::vector<double> ramp(n);
  std::iota(ramp.begin(), ramp.end(), 0);

  const auto a = pl::CsrMatrix<double>::from_triplets(device, n, n, entries);
  pl::Vector<double> x(device, ramp);
  std::cout << "Sparse product in place, rotating 1048576 elements by half:\n";
  try {
    pl::multiply(a, x, x);
  } catch (const pl::Error& refusal) {
    std::cout << "  multiply(a, x, x) throws \"" << refusal.what() << "\"\n  x = multiply(a, x) is\n";
  }
  x = pl::multiply(a, x);
  std::ranges::rotate(ramp, ramp.begin() + n / 2);
  return agrees(x.to_host(), ramp);
}

}  // namespace

int main() try {
  const pl::Device device = pl::Device::automatic();
  std::cout << "Device: " << device.name() << "\n\n";
  int wrong = 0;
  for (const auto problem : {least_squares, transpose, triangular_solve, band_product, sparse_product}) {
    wrong += problem(device) ? 0 : 1;
  }
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
