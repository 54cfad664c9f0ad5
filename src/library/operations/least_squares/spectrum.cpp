#include "library/operations/least_squares/spectrum.hpp"

#include "library/operations/least_squares/error_bounds.hpp"
#include "library/operations/least_squares/estimates.hpp"
#include "library/operations/least_squares/lapack.hpp"
#include "library/operations/least_squares/subspace.hpp"

#include <algorithm>

namespace plumbline::detail::lstsq {
namespace {

template <class W> Index non_zero_columns(In<W> a) {
  Index count = 0;
  for (Index j = 0; j < a.columns; ++j) {
    Index i = 0;
    while (i < a.rows && a(i, j) == W{}) ++i;
    count += i < a.rows;
  }
  return count;
}

}  // namespace

template <class W>
Spectrum<W>::Spectrum(In<W> a, double tolerance)
    : values(std::min(a.rows, a.columns)),
      u(Algebra<W>::host().matrix(a.rows, std::ssize(values))),
      v_adjoint(Algebra<W>::host().matrix(std::ssize(values), a.columns)) {
  decompose_singular<W>(a, values.data(), u, v_adjoint);
  // LAPACK leaves noise in place of an exact zero, which a tolerance of 0 would count.
  const Index most = std::min(non_zero_columns(a), non_zero_columns(a.transposed()));
  std::fill(values.begin() + most, values.end(), 0);
  rank = std::ranges::count_if(values, [&](double value) { return value > tolerance * values.front(); });
}

template <class W> Cut Spectrum<W>::cut() const {
  const double largest = values.front();
  return {.rank = rank,
          .condition = largest / values[rank - 1],
          .uncut_condition = largest / values.back(),
          .dropped = rank < std::ssize(values) ? values[rank] / largest : 0};
}

template <class W> double Spectrum<W>::null_length(const std::vector<double>& lengths) const {
  const double least = shortest(lengths);
  std::vector<double> scales(lengths.size());
  std::ranges::transform(lengths, scales.begin(), [&](double length) { return least / std::max(length, least); });
  const Temporary<W> unscaled = Algebra<W>::host().matrix(v_adjoint.rows - rank, v_adjoint.columns);
  Algebra<W>::host().widen(v_adjoint.row_range(rank, unscaled.rows), nullptr, scales.data(), unscaled);
  return least / Spectrum(unscaled, 0).values.back();
}

template <class W> Cut find_cut(const Coefficients<W>& a, double tolerance) {
  const Workspace<W> workspace(a.device().backend(), a.columns(), 0);
  const Factor<W> factor = Factor<W>::usable(workspace, a);
  if (clears_tolerance(factor.condition(), tolerance)) return Cut::none(a.columns(), factor.condition());
  const Temporary<W> r = factor.unit_r();
  if (const auto subspace = Subspace<W>::find(workspace.factors, r, {}, tolerance, factor.condition()))
    return subspace->cut;
  return Spectrum<W>(workspace.factors.to_host(r), tolerance).cut();
}

#define PLUMBLINE_INSTANTIATE(W) \
  template struct Spectrum<W>;   \
  template Cut find_cut(const Coefficients<W>&, double);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
