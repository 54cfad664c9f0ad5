// The kernels of conjugate gradients. Vectors are contiguous, and `diagonal` is that of A, which is positive.
#pragma once

#include "library/backend/csr.hpp"

#include <limits>

namespace plumbline::backend {

/// The size of a vector beside the diagonal.
struct CgWeight {
  static constexpr int zero = std::numeric_limits<int>::min();

  int exponent = zero;    ///< The largest ilogb(v[i]) - ilogb(diagonal[i]) / 2, over real and imaginary parts.
  Index non_finite = -1;  ///< The first NaN or Inf. With one, the exponent means nothing.
};

/// Waits.
PLUMBLINE_KERNEL(CgWeight, cg_weigh, const T* v, const Real<T>* diagonal, Index count);

/// r = b - A x, accumulated in at least twice the precision of T and rounded once.
PLUMBLINE_KERNEL(void, csr_residual, const CsrPlan& a, const T* values, const T* x, const T* b, T* r);

/// The recurrence keeps z = r / diagonal and no r, which saves a pass over a vector in each step.
template <class T, class R> struct CgVectors {
  const R* diagonal;
  T* x;
  T* z;
  T* p;  ///< The direction.
  T* q;  ///< A p.
};

/// The scalars of the recurrence. A step is
///
///     q = A p                      take_curvature(p^H q)
///     z -= alpha q / diagonal      take_residual(r^H z, |unit r|^2), where r = diagonal z
///     x += alpha p, p = z + beta p
///
/// With x = z = p = 0 and the right-hand side in q, its last two lines also start the recurrence.
struct CgScalars {
  enum class Status { running, reached, out_of_steps, not_definite };

  constexpr void take_curvature(double value) {
    ++steps;
    curvature = value;
    alpha = rho / value;
    const bool is_positive = value > 0 && value <= std::numeric_limits<double>::max();
    if (!is_positive) status = Status::not_definite;
  }

  constexpr void take_residual(double next_rho, double squares) {
    beta = steps == 0 ? 0 : next_rho / rho;
    rho = next_rho;
    if (steps == 0) return;
    if (steps == most_steps) status = Status::out_of_steps;
    if (squares <= goal || rho <= least_rho) status = Status::reached;
  }

  double unit;
  double goal;       ///< For |unit r|^2.
  double least_rho;  ///< Keeps the vectors from underflow where the goal does not.
  Index most_steps;  ///< At least 1.
  Index steps = 0;
  double alpha = -1;
  double beta = 0;
  double rho = 0;
  double curvature = 0;
  Status status = Status::running;
};

template <class T> using CgVectorsOf = CgVectors<T, Real<T>>;

/// Starts the recurrence, and runs it until the status changes. Sums are in double precision. Waits.
PLUMBLINE_KERNEL(CgScalars, cg_iterate, const CsrPlan& a, const T* values, CgVectorsOf<T> v, CgScalars scalars);

}  // namespace plumbline::backend
