// The kernel of the triangular solve.
#pragma once

#include "library/backend/faults.hpp"
#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// One triangle of a square, regular operand. The other triangle, and a unit diagonal, may hold anything.
template <class T> struct Triangular {
  In<T> matrix;
  bool lower = true;
  bool unit_diagonal = false;

  [[nodiscard]] constexpr Triangular transposed() const { return {matrix.transposed(), !lower, unit_diagonal}; }
  [[nodiscard]] constexpr Triangular adjoint() const { return {matrix.adjoint(), !lower, unit_diagonal}; }
};

/// Solves T x = alpha b, backward stably. All three are regular, alpha is not 0, and x may be exactly b. A zero on the
/// diagonal, or overflow, leaves Inf or NaN in x.
///
/// A watch records both. A column of x has overflowed if its first unknown that is not finite comes from a finite
/// alpha, row of T and column of b. An Inf or NaN of b that lies beyond that unknown may go unnoticed.
PLUMBLINE_KERNEL(void, solve_triangular, Triangular<T> t, T alpha, In<T> b, Out<T> x, Watch watch);

}  // namespace plumbline::backend
