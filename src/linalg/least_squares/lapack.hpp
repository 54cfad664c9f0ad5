// The factorisations that run on the host. All operands are column-major and in the host's memory.
#pragma once

#include "linalg/least_squares/workspace.hpp"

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

/// a = u diag(values) v^H with min(rows, columns) values, and the rank that a tolerance gives it.
template <class W> struct Spectrum {
  Spectrum(In<W> a, double tolerance);

  /// Of the values that count, as are the vectors below.
  [[nodiscard]] double condition() const { return values.front() / values[rank - 1]; }
  [[nodiscard]] In<W> left() const { return u.column_range(0, rank); }
  [[nodiscard]] In<W> right_adjoint() const { return v_adjoint.row_range(0, rank); }

  std::vector<double> values;
  Temporary<W> u;
  Temporary<W> v_adjoint;
  Index rank = 0;
};

enum class Pivoting { none, columns };

/// a P = Q R.
template <class W> class Householder {
 public:
  Householder(Temporary<W> a, Pivoting pivoting);

  /// Column j of a P is a's column order()[j].
  [[nodiscard]] const Selection& order() const { return order_; }

  // The rest is for an `a` with no more columns than rows.

  /// R P^T, which is square.
  [[nodiscard]] Temporary<W> r() const;
  /// c = Q^H c.
  void rotate(Out<W> c) const { apply(backend::is_complex<W> ? 'C' : 'T', c); }
  /// The x of R P^T x = c.
  [[nodiscard]] Temporary<W> back_substitute(In<W> c) const;
  /// The x of least norm with a^H x = c.
  [[nodiscard]] Temporary<W> solve_adjoint(In<W> c) const;

 private:
  void apply(char operation, Out<W> c) const;
  void substitute(char operation, Out<W> c) const;

  Temporary<W> factors_;
  std::vector<W> scalars_;
  Selection order_;
};

}  // namespace plumbline::detail::lstsq
