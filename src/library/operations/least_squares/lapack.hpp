// The factorisations that run on the host. All operands are column-major and in the host's memory.
#pragma once

#include "library/operations/least_squares/workspace.hpp"

namespace plumbline::detail::lstsq {

/// Positions in a matrix.
using Selection = std::vector<Index>;

/// The positions of `keys` from the largest key to the smallest.
Selection descending(const std::vector<double>& keys);

/// The order in which elimination with partial pivoting takes the rows.
template <class W> Selection pivot_order(In<W> a);

/// Row i of the result is a's row selection[i]. Any strides.
template <class W> Temporary<W> gather_rows(In<W> a, const Selection& selection);
/// The inverse, for a permutation.
template <class W> Temporary<W> scatter_rows(In<W> a, const Selection& selection);

/// a = u diag(values) v^H, with min(rows, columns) values in falling order.
template <class W> void decompose_singular(In<W> a, double* values, Out<W> u, Out<W> v_adjoint);

enum class Pivoting { none, columns };

/// a P = Q R.
template <class W> class Householder {
 public:
  Householder(Temporary<W> a, Pivoting pivoting);

  /// Column j of a P is a's column order()[j].
  [[nodiscard]] const Selection& order() const { return order_; }

  // The rest is for an `a` with no more columns than rows.

  /// c = Q^H c.
  void rotate(Out<W> c) const { apply(backend::is_complex<W> ? 'C' : 'T', c); }
  /// The x of least norm with a^H x = c.
  [[nodiscard]] Temporary<W> solve_adjoint(In<W> c) const;

 private:
  void apply(char operation, Out<W> c) const;

  Temporary<W> factors_;
  std::vector<W> scalars_;
  Selection order_;
};

}  // namespace plumbline::detail::lstsq
