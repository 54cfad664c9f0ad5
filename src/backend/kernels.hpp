// The work that a back end does for one element type. src/linalg validates and normalises before it calls these.
//
// Unless a comment says otherwise: no operand is empty, outputs overlap nothing, work is queued without waiting, sizes
// may pass 2^31, and the same inputs give the same bits.
#pragma once

#include "backend/faults.hpp"
#include "backend/operands.hpp"
#include "backend/scalar.hpp"

namespace plumbline::backend {

/// The farthest non-zeros (NaN counts as one) from the main diagonal.
struct Reach {
  Index below = 0;
  Index above = 0;
};

template <class T> class Kernels {
 public:
  using W = Wide<T>;

  Kernels() = default;
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  virtual ~Kernels() = default;

  /// c = alpha a + beta b, with any strides. An operand whose scalar is 0 is not read, and one whose scalar is 1 is
  /// not multiplied, so copies are exact. c may be exactly a or exactly b.
  virtual void add(T alpha, In<T> a, T beta, In<T> b, Out<T> c) = 0;

  /// a is column-major, and either square or without padding. Afterwards its memory holds the column-major transpose.
  /// Extra memory is O(max(rows, columns)) plus a constant.
  virtual void transpose_in_place(Out<T> a) = 0;

  /// Solves T x = alpha b, backward stably. All three are regular, alpha is not 0, and x may be exactly b.
  /// A zero on the diagonal, or overflow, leaves Inf or NaN in x, and is no fault.
  void solve(Triangular<T> t, T alpha, In<T> b, Out<T> x) { watched_solve(t, alpha, b, x, {}); }

  /// The same, but it records both. A column of x has overflowed if its first unknown that is not finite comes from a
  /// finite alpha, row of T and column of b. An Inf or NaN of b that lies beyond that unknown may go unnoticed.
  virtual void watched_solve(Triangular<T> t, T alpha, In<T> b, Out<T> x, Watch watch) = 0;

  /// y = alpha A x + beta y for contiguous x and y. alpha is not 0; with beta = 0, y is not read.
  /// A NaN or Inf in x reaches only the rows whose band covers it.
  virtual void band_product(Band<T> a, T alpha, const T* x, T beta, T* y) = 0;

  /// The same for a CSR matrix.
  virtual void csr_product(const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y) = 0;

  /// Writes out values that have positions, in the order of their entries.
  virtual void gather(CsrValues<T> values, Index count, T* target) = 0;

  /// Any strides. Waits.
  virtual Reach reach(In<T> a) = 0;

  // The building blocks of least squares. `a` is regular; operands of type W are column-major and not conjugated.

  /// out(i, j) = row_scale[i] a(i, j) column_scale[j]. A null scale counts as ones. Here `a` has any strides, and out
  /// is regular and may be exactly `a`.
  virtual void widen(In<T> a, const double* row_scale, const double* column_scale, Out<W> out) = 0;

  /// out = a, rounded. Any strides.
  virtual void narrow(In<W> a, Out<T> out) = 0;

  /// maxima[j] = the largest |real part| or |imaginary part| in column j; infinity if it holds a NaN or Inf.
  virtual void column_maxima(In<T> a, double* maxima) = 0;

  /// squares[j] = |a_j|^2. Only asked of T = W and a column-major `a`.
  virtual void column_squares(In<T> a, double* squares) = 0;

  /// gram = a^H [a b] in double precision, and squares[j] = |b_j|^2. b may have no columns. Below its diagonal, gram
  /// is left with any values.
  virtual void gram(In<T> a, In<W> b, Out<W> gram, double* squares) = 0;

  /// r = b - a x, accumulated in at least twice the precision of T and rounded once. r may be exactly b.
  virtual void residual(In<T> a, In<W> x, In<W> b, Out<W> r) = 0;

  /// g = a^H (b - a x) and squares[j] = |b_j - a x_j|^2. The residual is never rounded: it and both products keep at
  /// least twice the precision of T, and g is rounded once.
  virtual void normal_residual(In<T> a, In<W> x, In<W> b, Out<W> g, double* squares) = 0;

  /// c = alpha a b + beta c. All are regular, and c is not read if beta = 0.
  virtual void multiply(T alpha, In<T> a, In<T> b, T beta, Out<T> c) = 0;

  /// Replaces a column-major Hermitian matrix, given by its upper triangle, with the upper R of R^H R = a + shift I,
  /// zeros below. Waits, and returns false, leaving any values, if a pivot is not positive. Only asked of T = W.
  virtual bool cholesky(Out<T> a, double shift) = 0;
};

}  // namespace plumbline::backend
