#include "library/operations/least_squares/residual_norms.hpp"

#include "library/operations/least_squares/range.hpp"

#include <algorithm>

namespace plumbline::detail::lstsq {
namespace {

template <class W> Temporary<W> as_returned(const Problem<W>& problem, In<W> x) {
  const Algebra<W> device = problem.a.device();
  Temporary<W> rounded = device.copy(x);
  if (problem.precision > epsilon) {
    const Temporary<Single<W>> single(device.backend(), x.rows, x.columns);
    backend::narrow<Single<W>>(device.backend(), rounded, single);
    backend::widen<Single<W>>(device.backend(), single, nullptr, nullptr, rounded);
  }
  return rounded;
}

}  // namespace

template <class W> std::vector<double> residual_norms(const Problem<W>& problem, In<W> x) {
  const Algebra<W> device = problem.a.device();
  const Temporary<W> r = device.matrix(problem.b.rows, problem.b.columns);
  problem.a.residual(as_returned(problem, x), problem.b, r);
  return square_roots(device.column_squares(r));
}

template <class W> std::vector<double> residual_norms_at_any_scale(const Problem<W>& problem, In<W> x) {
  const Algebra<W> device = problem.a.device();
  const Temporary<W> rounded = as_returned(problem, x);
  const Temporary<W> r = device.matrix(problem.b.rows, problem.b.columns);
  const Coefficients<W> residuals(device.backend(), In<W>(r));
  const auto form_residual = [&](In<W> b) {
    problem.a.residual(rounded, b, r);
    if (problem.row_weights) device.widen(r, problem.row_weights.roots, nullptr, r);
  };
  form_residual(problem.b);
  if (std::ranges::max(residuals.column_maxima()) < infinity) return UnitColumns<W>(residuals).lengths;

  // Terms of A x have overflowed. If they still do after this, so does the effect of rounding x.
  constexpr double headroom = 0x1p64;
  device.assign(rounded, rounded, 1 / headroom);
  device.assign(r, problem.b, 1 / headroom);
  form_residual(r);
  std::vector<double> norms = UnitColumns<W>(residuals).lengths;
  for (double& norm : norms) norm = std::isnan(norm) ? infinity : norm * headroom;
  return norms;
}

#define PLUMBLINE_INSTANTIATE(W)                                         \
  template std::vector<double> residual_norms(const Problem<W>&, In<W>); \
  template std::vector<double> residual_norms_at_any_scale(const Problem<W>&, In<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
