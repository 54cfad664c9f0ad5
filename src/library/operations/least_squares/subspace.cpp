#include "library/operations/least_squares/subspace.hpp"

#include "library/operations/least_squares/estimates.hpp"
#include "library/operations/least_squares/range.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace plumbline::detail::lstsq {
namespace {

/// The eigenvalues of M have relative errors of epsilon / tolerance.
constexpr double least_tolerance = 32 * epsilon;
/// A step takes an eigenvalue 1.5 times as far from 1/2, so these settle one that starts 1e-9 away.
constexpr int most_purifications = 60;

template <class W> Out<W> diagonal_of(Out<W> a) { return {a.data, a.columns, 1, a.column_stride + 1}; }

template <class W> Temporary<W> scaled_identity(Algebra<W> device, Index order, double scale) {
  const Temporary<W> values = Algebra<W>::host().matrix(order, 1);
  std::fill_n(values.data, order, scale);
  Temporary<W> result = device.zeros(order, order);
  device.assign(diagonal_of<W>(result), device.from_host(values));
  return result;
}

template <class W> Factor<W> factor_of(Algebra<W> device, In<W> a, In<W> b = {}) {
  const Workspace<W> workspace(device);
  const Coefficients<W> coefficients(device.backend(), a);
  Factor<W> factor(workspace, coefficients, b, Gram<W>(workspace, coefficients, b));
  factor.orthogonalise(Goal::backward_stable);
  return factor;
}

/// a = a R^-1.
template <class W> void divide(Algebra<W> device, Out<W> a, In<W> r) {
  device.solve(upper(r).transposed(), 1, a.transposed(), a.transposed());
}

/// M for the threshold t.
template <class W> Temporary<W> filter(Algebra<W> device, In<W> r, double threshold) {
  const Index n = r.rows;
  const Temporary<W> y = scaled_identity(device, n, threshold);
  const Temporary<W> stacked = device.matrix(2 * n, n);
  device.assign(stacked.row_range(0, n), r);
  device.assign(stacked.row_range(n, n), y);
  device.solve(upper<W>(factor_of<W>(device, stacked).r()), 1, y, y);
  return device.product(y, y.adjoint());
}

template <class W> bool purify(Algebra<W> device, Temporary<W>& m) {
  for (int step = 0; step < most_purifications; ++step) {
    // With E = M^2 - M, the step is M + E - 2 M E, and it leaves an error of 3 |E|^2.
    const Temporary<W> excess = device.copy(m);
    device.multiply(1, m, m, -1, excess);
    Temporary<W> next = device.matrix(m.rows, m.columns);
    device.add(1, m, 1, excess, next);
    device.multiply(-2, m, excess, 1, next);
    m = std::move(next);
    const std::vector<double> squares = device.column_squares(excess);
    if (3 * std::accumulate(squares.begin(), squares.end(), 0.0) < epsilon) return true;
  }
  return false;
}

/// An orthonormal basis of what a projector of rank n - `count` removes.
template <class W> Temporary<W> complement(Algebra<W> device, In<W> projector, Index count) {
  Temporary<W> basis = random_matrix(device, projector.rows, count);
  // The first division magnifies rounding errors by the condition of the random vectors; the second pass removes them.
  for (int pass = 0; pass < 2; ++pass) {
    device.multiply(-1, projector, device.copy(basis), 1, basis);
    divide<W>(device, basis, factor_of<W>(device, basis).r());
  }
  return basis;
}

/// The norm of r - image basis^H.
template <class W> double norm_outside(Algebra<W> device, In<W> r, In<W> image, In<W> basis) {
  const Temporary<W> rest = device.copy(r);
  device.multiply(-1, image, basis.adjoint(), 1, rest);
  const double longest = std::sqrt(std::ranges::max(device.column_squares(rest)));
  if (longest == 0) return 0;
  device.assign(rest, rest, 1 / longest);
  return longest * estimate_norm<W>(device, rest);
}

}  // namespace

template <class W>
std::optional<Subspace<W>> Subspace<W>::find(Algebra<W> device, In<W> r, In<W> b, double tolerance, double condition) {
  if (r.rows <= largest_host_order<W> || tolerance < least_tolerance) return std::nullopt;
  const double norm = estimate_norm(device, r);
  Temporary<W> projector = filter(device, r, tolerance * norm);
  if (!purify(device, projector)) return std::nullopt;
  const Temporary<W> diagonal = device.to_host(diagonal_of<W>(projector));
  const Index rank = r.rows - std::llround(std::real(std::accumulate(diagonal.data, diagonal.data + r.rows, W{})));
  if (rank == r.rows) return Subspace{Cut::none(rank, condition)};
  if (rank <= 0) return std::nullopt;

  Temporary<W> basis = complement<W>(device, projector, rank);
  const Temporary<W> image = device.product(r, basis);
  const Factor<W> factor = factor_of<W>(device, image, b);
  const double kept = estimate_condition<W>(device, factor.r());
  const double dropped = norm_outside<W>(device, r, image, basis) / norm;
  return Subspace{{rank, kept, std::max({condition, kept, 1 / tolerance}), dropped},
                  std::move(basis),
                  device.copy(factor.r()),
                  device.copy(factor.rotated_b())};
}

// With L the lengths and L V = B K for an orthonormal B, the shortest x with V^H L x = y is B K^-H y.
template <class W> PseudoInverse<W> Subspace<W>::invert(Algebra<W> device, const std::vector<double>& lengths) const {
  Temporary<W> right = device.matrix(basis.rows, cut.rank);
  device.widen(basis, device.from_host(lengths).data(), nullptr, right);
  const Temporary<W> k = device.copy(factor_of<W>(device, right).r());
  divide<W>(device, right, k);
  device.solve(upper<W>(k).adjoint().transposed(), 1, right.transposed(), right.transposed());

  const Temporary<W> y = device.copy(rotated_b);
  device.solve(upper<W>(triangle), 1, y, y);
  Temporary<W> x = device.product(right, y);
  divide<W>(device, right, triangle);

  Temporary<W> left = device.matrix(cut.rank, basis.rows);
  device.widen(basis.adjoint(), nullptr, device.from_host(reciprocals(lengths)).data(), left);
  device.solve(upper<W>(triangle).adjoint(), 1, left, left);
  return {std::move(x), std::move(left), std::move(right)};
}

template struct Subspace<double>;
template struct Subspace<std::complex<double>>;

}  // namespace plumbline::detail::lstsq
