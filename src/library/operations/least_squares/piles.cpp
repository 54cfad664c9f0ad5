#include "library/operations/least_squares/piles.hpp"

#include "library/operations/least_squares/error_bounds.hpp"
#include "library/operations/least_squares/heavy_rows.hpp"
#include "library/operations/least_squares/range.hpp"

#include <algorithm>

namespace plumbline::detail::lstsq {
namespace {

/// A full pile shrinks by at least this factor.
constexpr Index least_reduction = 4;

template <class W> Temporary<W> factor_of_scaled(const Coefficients<W>& a, const Exponents& exponents) {
  const Algebra<W> device = a.device();
  const Temporary<W> scaled = a.copy(exponents.scales());
  Temporary<W> r = triangular_factor<W>({device.backend(), In<W>(scaled)});
  device.widen(r, nullptr, device.from_host(reciprocals(exponents.scales())).data(), r);
  const std::vector<double> maxima = Coefficients<W>(device.backend(), In<W>(r)).column_maxima();
  if (const auto found = std::ranges::find(maxima, infinity); found != maxima.end())
    Checks("StreamingLeastSquares")
        .fail(ErrorCode::non_finite, "the length of column {} of [A b] overflows; scale it down",
              found - maxima.begin());
  return r;
}

}  // namespace

template <class W> Temporary<W> triangular_factor(const Coefficients<W>& a) {
  const Workspace<W> workspace(a.device().backend(), a.columns(), 0);
  Gram<W> gram(workspace, a, {});
  if (!in_safe_range(gram.a_squares)) {
    const Exponents exponents(a.column_maxima());
    if (!exponents.are_moderate()) return factor_of_scaled(a, exponents);
  }
  Factor<W> factor(workspace, a, {}, std::move(gram));
  factor.orthogonalise(Goal::orthonormal);
  // A column of zeros holds what is left of the shifts, which later rows of any size must not meet.
  std::vector<double> kept = factor.lengths();
  for (double& length : kept) length = length > 0 ? 1 : 0;
  workspace.factors.widen(factor.r(), nullptr, workspace.factors.from_host(kept).data(), factor.r());
  return workspace.to_device(factor.r());
}

template <class W>
Pile<W>::Pile(Algebra<W> device, Index columns)
    : device_(device),
      limit_(std::max(least_reduction * columns, device.rows_per_chunk(columns))),
      memory_(device.matrix(0, columns)) {}

template <class W> Out<W> Pile<W>::next(Index count) {
  if (count_ + count > memory_.rows) {
    constexpr Index alignment = 16;  // Of the columns, in elements.
    const Index needed = std::min(limit_, 2 * count_ + count);
    Temporary<W> larger = device_.matrix((needed + alignment - 1) / alignment * alignment, memory_.columns);
    device_.assign(larger.row_range(0, count_), rows());
    memory_ = std::move(larger);
  }
  return memory_.row_range(count_, count);
}

template <class W> void Pile<W>::append(In<W> rows) {
  device_.assign(next(rows.rows), rows);
  keep(rows.rows);
}

template <class W>
Piles<W>::Piles(Algebra<W> owner, Index columns_of_a, Index sides)
    : device(owner),
      unknowns(columns_of_a),
      fresh(owner, unknowns + sides),
      heavy(owner, unknowns + sides),
      factors(owner, unknowns + sides) {}

template <class W> void Piles<W>::make_room(Index count) {
  if (!fresh.has_room(count)) compress();
}

template <class W> void Piles<W>::compress() {
  const auto sorted = find_heavy_rows(device, fresh.rows(), unknowns);
  const Temporary<W> factor = sorted ? triangular_factor<W>({device.backend(), In<W>(sorted->light)}) : fresh.factor();
  if (sorted && !heavy.has_room(sorted->heavy.rows)) {
    add_factor(heavy.factor());
    heavy.clear();
  }
  // Both piles get their memory before either counts the rows, so that a failure loses and doubles nothing.
  if (sorted) device.assign(heavy.next(sorted->heavy.rows), sorted->heavy);
  add_factor(factor);
  if (sorted) heavy.keep(sorted->heavy.rows);
  fresh.clear();
}

template <class W> void Piles<W>::add_factor(In<W> factor) {
  if (!factors.has_room(factor.rows)) {
    const Temporary<W> merged = factors.factor();
    factors.clear();
    factors.append(merged);
  }
  factors.append(factor);
}

template <class W> Piles<W> Piles<W>::clone() const {
  Piles copy(device, unknowns, fresh.rows().columns - unknowns);
  copy.fresh.append(fresh.rows());
  copy.heavy.append(heavy.rows());
  copy.factors.append(factors.rows());
  return copy;
}

template <class W> Temporary<W> Piles<W>::stacked() const {
  Temporary<W> all = device.matrix(factors.rows().rows + heavy.rows().rows + fresh.rows().rows, fresh.rows().columns);
  Index first = 0;
  for (const In<W>& part : {factors.rows(), heavy.rows(), fresh.rows()}) {
    device.assign(all.row_range(first, part.rows), part);
    first += part.rows;
  }
  return all;
}

template <class W> Doubt Piles<W>::doubt(Index rows) const {
  const In<W> doubtful = factors.rows();
  if (doubtful.empty()) return {};
  // The longest sum in a factor runs over one pile, which may have been on a GPU.
  constexpr Index most_terms = Index{1} << 24;
  const double underflow = std::sqrt(static_cast<double>(doubtful.rows)) *
                           (std::numeric_limits<double>::denorm_min() /
                            shortest(Coefficients<W>(device.backend(), doubtful).column_maxima()));
  return {.rows = doubtful.rows,
          .error = sum_error(doubtful.columns, epsilon) + 2 * underflow,
          .mixing = sum_error(std::min(rows, most_terms), epsilon)};
}

#define PLUMBLINE_INSTANTIATE(W)                                   \
  template Temporary<W> triangular_factor(const Coefficients<W>&); \
  template class Pile<W>;                                          \
  template struct Piles<W>;
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
