// Triangular solve.
#pragma once

#include <plumbline/matrix.hpp>

namespace plumbline {

enum class Triangle { lower, upper };
/// With `unit`, the diagonal counts as ones and is not read.
enum class Diagonal { stored, unit };
/// `left` solves T X = alpha B; `right` solves X T = alpha B, taking a vector as a row.
enum class Side { left, right };

/// One triangle of a square matrix. The other is never read.
template <Scalar T> struct TriangularView {
  MatrixView<const T> matrix;
  Triangle triangle;
  Diagonal diagonal = Diagonal::stored;
};

template <Scalar T> struct SolveOptions {
  Side side = Side::left;
  /// With 0, neither T nor B is read.
  T alpha = 1;
};

namespace detail {
template <class T> PLUMBLINE_API Triangle find_triangle(const Dense<T>& a);
template <class T>
PLUMBLINE_API void solve(const TriangularView<T>& t, const Dense<T>& b, const Dense<T>& x, int rank,
                         const SolveOptions<T>& options);

constexpr Triangle opposite(Triangle triangle) {
  return triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
}
}  // namespace detail

template <Scalar T> TriangularView<T> lower(const Operand<T, 2>& a, Diagonal diagonal = Diagonal::stored) {
  return {a, Triangle::lower, diagonal};
}

template <Scalar T> TriangularView<T> upper(const Operand<T, 2>& a, Diagonal diagonal = Diagonal::stored) {
  return {a, Triangle::upper, diagonal};
}

/// Looks at the data, and waits for the answer. Throws if there are non-zeros on both sides of the diagonal.
template <Scalar T> TriangularView<T> triangular(const Operand<T, 2>& a, Diagonal diagonal = Diagonal::stored) {
  return {a, detail::find_triangle(a.dense()), diagonal};
}

template <Scalar T> TriangularView<T> transposed(const TriangularView<T>& t) {
  return {transposed(t.matrix), detail::opposite(t.triangle), t.diagonal};
}

template <Scalar T> TriangularView<T> adjoint(const TriangularView<T>& t) {
  return {adjoint(t.matrix), detail::opposite(t.triangle), t.diagonal};
}

/// Queues the solve. x may be exactly b. A zero on the diagonal throws at the next synchronize() or to_host().
template <Scalar T, int Rank, Output<T, Rank> X>
void solve(const TriangularView<T>& t, const Operand<T, Rank>& b, X&& x,
           const std::type_identity_t<SolveOptions<T>>& options = {}) {
  detail::solve(t, b.dense(), x.dense(), Rank, options);
}

/// Solves and waits. A zero on the diagonal throws.
template <Scalar T, int Rank>
[[nodiscard]] Array<T, Rank> solve(const TriangularView<T>& t, const Operand<T, Rank>& b,
                                   const std::type_identity_t<SolveOptions<T>>& options = {}) {
  Array<T, Rank> x(detail::allocate<T>(b.device(), b.rows(), b.columns(), Order::column_major));
  solve(t, b, x, options);
  x.device().synchronize();
  return x;
}

}  // namespace plumbline
