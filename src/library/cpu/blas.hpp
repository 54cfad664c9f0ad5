// CBLAS and LAPACKE over Strided operands. Every operand must pass takes(), and outputs are column-major.
#pragma once

#include "library/backend/operands.hpp"
#include "library/backend/scalar.hpp"
#include "library/backend/triangular.hpp"

#include <limits>

namespace plumbline::backend::cpu {

/// Sizes and strides fit BLAS's 32-bit integers.
template <class T> bool fits_blas(Strided<T> a) {
  const Index leading_dimension = (a.column_major() ? a : a.transposed()).leading_dimension();
  return a.regular() && std::max({a.rows, a.columns, leading_dimension}) <= std::numeric_limits<int>::max();
}

template <class T> struct Blas {
  /// BLAS conjugates only what it transposes.
  static bool takes(In<T> a) { return fits_blas(a) && (!a.conjugated || a.row_major()); }

  /// c = alpha a b + beta c.
  static void multiply(T alpha, In<T> a, In<T> b, T beta, Out<T> c);
  /// The upper triangle of c += a^H a. Here it is a^H that must pass takes().
  static void add_gram(In<T> a, Out<T> c);
  /// x = T^-1 x.
  static void solve_left(Triangular<T> t, Out<T> x);
  /// x = x T^-1.
  static void solve_right(Triangular<T> t, Out<T> x);
  /// The upper Cholesky factor in place. False if a pivot is negative or zero.
  static bool cholesky(Out<T> a);
};

}  // namespace plumbline::backend::cpu
