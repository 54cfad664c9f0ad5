// Least squares on Armadillo's matrices, on the GPU if there is one. Exits 1 if the answer is wrong.
#include <plumbline/armadillo.hpp>

#include <iostream>

namespace pl = plumbline;

int main() try {
  const arma::mat a(1000, 10, arma::fill::randu);
  const arma::mat wanted(10, 2, arma::fill::randu);
  const arma::mat b = a * wanted;
  arma::mat x(10, 2);

  // On the CPU, pl::least_squares(pl::view(a), pl::view(b), pl::view(x)) does this without a copy.
  const pl::Device device = pl::Device::automatic();
  const auto fit = pl::least_squares(pl::Matrix<double>(device, pl::view(a)), pl::Matrix<double>(device, pl::view(b)));
  pl::copy(fit.x, pl::view(x));

  const double error = arma::abs(x - wanted).max();
  std::cout << device.name() << ": rank " << fit.rank << ", largest error " << error << '\n';
  return x.is_finite() && error < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
