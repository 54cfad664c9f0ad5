#include "library/operations/least_squares/factor.hpp"

#include "library/operations/least_squares/error_bounds.hpp"
#include "library/operations/least_squares/estimates.hpp"

#include <plumbline/error.hpp>

#include <cmath>
#include <utility>

namespace plumbline::detail::lstsq {
namespace {

/// A Cholesky factor is taken without a shift while its relative error is surely below this.
constexpr double largest_factor_error = 0.05;
/// With a Q this well conditioned, Cholesky QR is as accurate as Householder's.
constexpr double orthonormal_enough = 2;
/// Singular values below this are lost in the rounding of A.
constexpr double finest_resolution = epsilon / 16;
/// A column whose squared length is below this counts as zero, since the square of a solution could overflow. Scaling
/// leaves such columns only in the adjoint of a wide matrix.
constexpr double smallest_square = 0x1p-600;

/// The error of a Gram matrix with a unit diagonal and of its Cholesky factor. It is a whole number of epsilons, so
/// that 1 - error is exact. Rounding errors in a sum grow like the root of its length.
double gram_error(Index rows, Index columns) { return 4 * (std::ceil(std::sqrt(rows)) + columns) * epsilon; }

}  // namespace

template <class W>
Gram<W>::Gram(const Workspace<W>& workspace, const Coefficients<W>& a, In<W> b)
    : products(workspace.common(a.columns(), a.columns() + b.columns)),
      a_squares(a.columns()),
      b_squares(workspace.device.collect(b.columns, [&](double* squares) { a.gram(b, products, squares); })) {
  const Index n = a.columns();
  const Temporary<W> diagonal = workspace.factors.to_host({products.data, n, 1, n + 1});
  for (Index j = 0; j < n; ++j) a_squares[j] = std::real(diagonal(j, 0));
}

template <class W>
Factor<W>::Factor(const Workspace<W>& workspace, const Coefficients<W>& a, In<W> b, Gram<W> gram)
    : workspace_(workspace), a_(a), b_(b), gram_error_(gram_error(a.rows(), a.columns())), lengths_(a.columns()) {
  const Algebra<W> algebra = workspace.factors;
  const Index n = a.columns();
  std::vector<double> scales(gram.products.columns, 1);
  std::vector<double> inverse_scales(n, 1);
  for (Index j = 0; j < n; ++j) {
    if (gram.a_squares[j] < smallest_square) continue;
    inverse_scales[j] = lengths_[j] = std::sqrt(gram.a_squares[j]);
    scales[j] = 1 / lengths_[j];
  }
  scales_ = algebra.from_host(scales);
  algebra.widen(gram.products, scales_.data(), scales_.data(), gram.products);
  r_ = factor_pass(gram.products);
  algebra.widen(r_, nullptr, algebra.from_host(inverse_scales).data(), r_);
}

template <class W> Factor<W> Factor<W>::usable(const Workspace<W>& workspace, const Coefficients<W>& a) {
  Factor factor(workspace, a, {}, Gram<W>(workspace, a, {}));
  if (!factor.is_usable()) factor.orthogonalise(Goal::backward_stable);
  return factor;
}

template <class W> double Factor<W>::safe_contraction() const {
  const double condition = estimate_margin * condition_;
  return condition * perturbation(condition);
}

template <class W> double Factor<W>::perturbation(double condition) const {
  return orthogonalised_ ? sum_error(a_.columns(), epsilon) : condition * gram_error_;
}

template <class W> Temporary<W> Factor<W>::factor_pass(In<W> products) {
  const Algebra<W> algebra = workspace_.factors;
  const Index n = a_.columns();
  const In<W> square = products.column_range(0, n);
  Temporary<W> r = algebra.copy(square);
  condition_ = algebra.cholesky(r, 0) ? estimate_condition<W>(algebra, r) : infinity;
  double shift = gram_error_;
  if (contraction() > largest_factor_error) {
    condition_ = infinity;
    // (1 - shift) G + shift I leaves alone the directions in which Q is orthonormal already.
    while (true) {
      algebra.assign(r, square, 1 - shift);
      if (algebra.cholesky(r, shift)) break;
      shift *= 32;
      if (shift > largest_factor_error)
        throw Error(ErrorCode::device_failure, "least_squares: no shift makes the Gram matrix positive definite");
    }
  }
  resolution_ *= std::sqrt(shift);
  rotated_b_ = algebra.matrix(n, b_.columns);
  if (b_.columns > 0) algebra.solve(upper<W>(r).adjoint(), 1, products.column_range(n, b_.columns), rotated_b_);
  return r;
}

template <class W> Temporary<W> Factor<W>::gram_of_q() const {
  const Algebra<W> device = workspace_.device;
  const Index n = a_.columns();
  const Temporary<W> r = workspace_.to_device(r_);
  const Temporary<W> sum = device.zeros(n, n + b_.columns);
  const Temporary<W> term = device.matrix(n, n + b_.columns);
  const Buffer<double> unused_squares(device.backend(), b_.columns);
  a_.for_each_chunk([&](Index first, In<W> rows, Out<W> q) {
    device.solve(upper<W>(r).transposed(), 1, rows.transposed(), q.transposed());
    device.gram(q, b_.columns > 0 ? b_.row_range(first, q.rows) : b_, term, unused_squares.data());
    device.add(1, sum, 1, term, sum);
  });
  Temporary<W> products = workspace_.common(sum.rows, sum.columns);
  device.assign(products, sum);
  workspace_.hand_over();
  return products;
}

template <class W> void Factor<W>::orthogonalise(Goal goal) {
  if (orthogonalised_) return;
  orthogonalised_ = true;
  double of_q = condition_;
  while (of_q > orthonormal_enough && resolution_ > finest_resolution) {
    r_ = workspace_.factors.product(factor_pass(gram_of_q()), r_);
    of_q = std::exchange(condition_, estimate_condition<W>(workspace_.factors, unit_r()));
    // The pass has changed the smallest singular values by of_q^2 epsilon of their own size.
    if (goal == Goal::backward_stable && of_q * of_q < condition_) return;
  }
}

template <class W> Temporary<W> Factor<W>::unit_r() const {
  Temporary<W> result = workspace_.factors.matrix(r_.rows, r_.columns);
  workspace_.factors.widen(r_, nullptr, scales_.data(), result);
  return result;
}

template <class W> Temporary<W> Factor<W>::inverse(double error) {
  if (contraction() > error) orthogonalise(Goal::orthonormal);
  const Temporary<W> result = workspace_.factors.identity(r_.rows);
  workspace_.factors.solve(upper<W>(r_), 1, result, result);
  return workspace_.factors.to_host(result);
}

#define PLUMBLINE_INSTANTIATE(W) \
  template struct Gram<W>;       \
  template class Factor<W>;
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
