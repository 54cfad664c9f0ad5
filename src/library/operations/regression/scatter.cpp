#include "library/operations/regression/scatter.hpp"

#include "library/operations/least_squares/range.hpp"

namespace plumbline::detail::regression {
namespace {

/// The pseudoinverse of the weighted A is a root itself, and a small one if A is wide.
template <class W> lstsq::InverseRoot<W> root_of_wide(const lstsq::Problem<W>& problem) {
  const lstsq::Algebra<W> device = problem.a.device();
  const backend::Temporary<W> sides = device.identity(problem.a.rows());
  if (problem.row_weights) {
    std::vector<double> roots(sides.rows);
    device.backend().download(roots.data(), problem.row_weights.roots, roots.size() * sizeof(double));
    device.widen(sides, device.from_host(lstsq::reciprocals(roots)).data(), nullptr, sides);
  }
  // Sides as large as A keep the solution in range.
  const int exponent = lstsq::Exponents({std::ranges::max(problem.a.column_maxima())}).values.front() / 2;
  device.assign(sides, sides, std::ldexp(1.0, exponent));
  const lstsq::Solution<W> inverse = lstsq::solve(problem.with(problem.a, sides));
  lstsq::InverseRoot<W> root(inverse.owner.to_host(inverse.x));
  std::ranges::fill(root.exponents, -exponent);
  return root;
}

}  // namespace

template <class W>
Scatter<W>::Scatter(const lstsq::Problem<W>& problem, lstsq::Solution<W>& solution) : Scatter(problem.a.columns()) {
  if (solution.cut.rank == 0) return;
  const lstsq::InverseRoot<W> root = problem.is_wide() ? root_of_wide(problem) : std::move(solution.root);
  lstsq::UnitColumns<W> unit({backend::cpu_backend(), In<W>(root.matrix).adjoint()});
  directions_ = std::move(unit.matrix);
  for (Index j = 0; j < directions_.columns; ++j)
    deviations_[j] = std::ldexp(static_cast<long double>(unit.lengths[j]), root.exponents[j]);
}

template <class W> long double Scatter<W>::trace() const {
  long double sum = 0;
  for (const long double deviation : deviations_) sum += deviation * deviation;
  return sum;
}

template <class W> std::vector<long double> Scatter<W>::standard_errors(long double noise) const {
  std::vector<long double> errors = deviations_;
  for (long double& error : errors) error *= noise;
  return errors;
}

template <class W> backend::Temporary<W> Scatter<W>::covariance(long double noise) const {
  const auto host = lstsq::Algebra<W>::host();
  const Index order = std::ssize(deviations_);
  backend::Temporary<W> result =
      directions_.empty() ? host.zeros(order, order) : host.product(In<W>(directions_).adjoint(), directions_);
  const std::vector<long double> errors = standard_errors(noise);
  for (Index j = 0; j < order; ++j) {
    for (Index i = 0; i < j; ++i) {
      auto* parts = reinterpret_cast<double*>(&result(i, j));
      for (int part = 0; part < (backend::is_complex<W> ? 2 : 1); ++part)
        parts[part] = static_cast<double>(errors[i] * errors[j] * parts[part]);
      result(j, i) = backend::conjugate(result(i, j));
    }
    result(j, j) = static_cast<double>(errors[j] * errors[j]);
  }
  return result;
}

template class Scatter<double>;
template class Scatter<std::complex<double>>;

}  // namespace plumbline::detail::regression
