#include "library/operations/least_squares/lapack.hpp"

#include "library/operations/checks.hpp"

#include <lapacke.h>

#include <algorithm>
#include <numeric>

namespace plumbline::detail::lstsq {
namespace {

constexpr Checks lapack_checks("least_squares");

lapack_int narrow(Index size) {
  if (size > std::numeric_limits<lapack_int>::max())
    lapack_checks.fail(
        ErrorCode::device_failure,
        "A is so close to singular that it needs LAPACK, whose integers cannot hold {}; raise rank_tolerance", size);
  return static_cast<lapack_int>(size);
}

/// Calls the routine for W on column-major arrays.
template <class W, class ForReal, class ForComplex, class... Arguments>
void call(const char* name, ForReal for_real, ForComplex for_complex, Arguments... arguments) {
  const int status = std::get<backend::is_complex<W>>(std::pair(for_real, for_complex))(LAPACK_COL_MAJOR, arguments...);
  if (status == LAPACK_WORK_MEMORY_ERROR)
    lapack_checks.fail(ErrorCode::out_of_memory, "the host has no memory for the workspace of LAPACK's {}", name);
  if (status != 0)
    lapack_checks.fail(ErrorCode::device_failure, "LAPACK's {} failed with info = {}; raise rank_tolerance", name,
                       status);
}

}  // namespace

Selection descending(const std::vector<double>& keys) {
  Selection order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](Index i, Index j) { return keys[i] != keys[j] ? keys[i] > keys[j] : i < j; });
  return order;
}

template <class W> Selection pivot_order(In<W> a) {
  const Temporary<W> copy = Algebra<W>::host().copy(a);
  std::vector<lapack_int> swaps(std::min(a.rows, a.columns));
  call<W>("getrf", LAPACKE_dgetrf, LAPACKE_zgetrf, narrow(a.rows), narrow(a.columns), copy.data, narrow(a.rows),
          swaps.data());
  Selection order(a.rows);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 0; i < swaps.size(); ++i) std::swap(order[i], order[swaps[i] - 1]);
  return order;
}

template <class W> Temporary<W> gather_rows(In<W> a, const Selection& selection) {
  Temporary<W> result = Algebra<W>::host().matrix(std::ssize(selection), a.columns);
  for (Index j = 0; j < result.columns; ++j) {
    for (Index i = 0; i < result.rows; ++i)
      result(i, j) = a.conjugated ? backend::conjugate(a(selection[i], j)) : a(selection[i], j);
  }
  return result;
}

template <class W> Temporary<W> scatter_rows(In<W> a, const Selection& selection) {
  Selection inverse(selection.size());
  for (Index i = 0; i < a.rows; ++i) inverse[selection[i]] = i;
  return gather_rows(a, inverse);
}

template <class W> void decompose_singular(In<W> a, double* values, Out<W> u, Out<W> v_adjoint) {
  const Temporary<W> copy = Algebra<W>::host().copy(a);
  call<W>("gesdd", LAPACKE_dgesdd, LAPACKE_zgesdd, 'S', narrow(a.rows), narrow(a.columns), copy.data, narrow(a.rows),
          values, u.data, narrow(u.rows), v_adjoint.data, narrow(v_adjoint.rows));
}

template <class W>
Householder<W>::Householder(Temporary<W> a, Pivoting pivoting)
    : factors_(std::move(a)), scalars_(std::min(factors_.rows, factors_.columns)), order_(factors_.columns) {
  const lapack_int rows = narrow(factors_.rows);
  const lapack_int columns = narrow(factors_.columns);
  // geqp3 leaves in place the columns that are marked on entry.
  std::vector<lapack_int> pivots(columns, pivoting == Pivoting::none ? 1 : 0);
  call<W>("geqp3", LAPACKE_dgeqp3, LAPACKE_zgeqp3, rows, columns, factors_.data, rows, pivots.data(), scalars_.data());
  std::ranges::transform(pivots, order_.begin(), [](lapack_int pivot) { return pivot - 1; });
}

template <class W> Temporary<W> Householder<W>::solve_adjoint(In<W> c) const {
  Temporary<W> x = Algebra<W>::host().zeros(factors_.rows, c.columns);
  Algebra<W>::host().assign(x.row_range(0, c.rows), gather_rows(c, order_));
  Algebra<W>::host().solve(upper<W>(factors_.row_range(0, c.rows)).adjoint(), 1, x.row_range(0, c.rows),
                           x.row_range(0, c.rows));
  apply('N', x);
  return x;
}

template <class W> void Householder<W>::apply(char operation, Out<W> c) const {
  call<W>("ormqr", LAPACKE_dormqr, LAPACKE_zunmqr, 'L', operation, narrow(c.rows), narrow(c.columns),
          narrow(factors_.columns), factors_.data, narrow(factors_.rows), scalars_.data(), c.data,
          narrow(c.leading_dimension()));
}

#define PLUMBLINE_INSTANTIATE(W)                                    \
  template Temporary<W> gather_rows(In<W>, const Selection&);       \
  template Temporary<W> scatter_rows(In<W>, const Selection&);      \
  template Selection pivot_order(In<W>);                            \
  template void decompose_singular(In<W>, double*, Out<W>, Out<W>); \
  template class Householder<W>;
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
