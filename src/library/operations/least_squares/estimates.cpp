// The iterates are not normalised, so that one wait serves them all.
#include "library/operations/least_squares/estimates.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// Fills the columns with r start, r^H r start, r r^H r start and so on.
template <class W> void multiply_repeatedly(Algebra<W> algebra, In<W> r, In<W> start, Out<W> iterates) {
  for (Index step = 0; step < iterates.columns; ++step) {
    algebra.multiply(1, step % 2 == 0 ? r : r.adjoint(), start, 0, iterates.column_range(step, 1));
    start = iterates.column_range(step, 1);
  }
}

/// The same with the inverse of r^H.
template <class W> void solve_repeatedly(Algebra<W> algebra, In<W> r, In<W> start, Out<W> iterates) {
  for (Index step = 0; step < iterates.columns; ++step) {
    algebra.solve(step % 2 == 0 ? upper(r).adjoint() : upper(r), 1, start, iterates.column_range(step, 1));
    start = iterates.column_range(step, 1);
  }
}

double growth(const std::vector<double>& squares, Index end) { return std::sqrt(squares[end - 1] / squares[end - 2]); }

}  // namespace

template <class W> Temporary<W> random_matrix(Algebra<W> algebra, Index rows, Index columns) {
  const Temporary<W> values = Algebra<W>::host().matrix(rows, columns);
  std::generate_n(values.data, rows * columns, RandomReals());
  return algebra.from_host(values);
}

template <class W> double estimate_norm(Algebra<W> algebra, In<W> r) {
  constexpr Index steps = 40;
  const Temporary<W> iterates = algebra.matrix(r.rows, steps);
  multiply_repeatedly<W>(algebra, r, random_matrix(algebra, r.rows, 1), iterates);
  return growth(algebra.column_squares(iterates), steps);
}

template <class W> double estimate_condition(Algebra<W> algebra, In<W> r) {
  constexpr Index steps = 6;  // The squares overflow only past a condition of 1e25.
  const Temporary<W> start = random_matrix(algebra, r.rows, 1);
  const Temporary<W> iterates = algebra.matrix(r.rows, 2 * steps);
  multiply_repeatedly<W>(algebra, r, start, iterates.column_range(0, steps));
  solve_repeatedly<W>(algebra, r, start, iterates.column_range(steps, steps));
  const std::vector<double> squares = algebra.column_squares(iterates);
  const double condition = growth(squares, steps) * growth(squares, 2 * steps);
  return std::isnan(condition) ? infinity : std::max(condition, 1.0);
}

#define PLUMBLINE_INSTANTIATE(W)                                 \
  template Temporary<W> random_matrix(Algebra<W>, Index, Index); \
  template double estimate_norm(Algebra<W>, In<W>);              \
  template double estimate_condition(Algebra<W>, In<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
