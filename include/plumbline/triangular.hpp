// Triangular solve.
#pragma once

#include <plumbline/matrix.hpp>

namespace plumbline {

enum class Triangle { lower, upper };
/// With `unit`, the diagonal counts as ones and is not read.
enum class Diagonal { stored, unit };
/// `left` solves T X = alpha B; `right` solves X T = alpha B, taking a vector as a row.
enum class Side { left, right };

// An aggregate cannot declare the copy constructor that Clang would like beside an assignment.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-copy"
/// One triangle of a square matrix. The other is never read.
template <Scalar T> struct TriangularView {
  /// Not for a temporary, where it would look like a copy of elements.
  TriangularView& operator=(const TriangularView&) & = default;

  MatrixView<const T> matrix;
  Triangle triangle;
  Diagonal diagonal = Diagonal::stored;
};
#pragma GCC diagnostic pop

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
template <class T>
PLUMBLINE_API void solve_and_wait(const TriangularView<T>& t, const Dense<T>& b, const Dense<T>& x, int rank,
                                  const SolveOptions<T>& options);

constexpr Triangle opposite(Triangle triangle) {
  return triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
}
}  // namespace detail

/// This and upper() take the side on trust, for a matrix whose other side holds something else. Prefer triangular().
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

/// Queues the solve. x may be exactly b. A zero on the diagonal, or overflow from finite input, throws at this thread's
/// next synchronize() or to_host(), or at once if x is your own memory on the CPU.
template <Scalar T, int Rank, Output<T, Rank> X>
void solve(const TriangularView<T>& t, const Operand<T, Rank>& b, X&& x,
           const std::type_identity_t<SolveOptions<T>>& options = {}) {
  detail::solve(t, b.dense(), x.dense(), Rank, options);
}

/// Solves and waits. A zero on the diagonal, or overflow from finite input, throws.
template <Scalar T, int Rank>
[[nodiscard]] Array<T, Rank> solve(const TriangularView<T>& t, const Operand<T, Rank>& b,
                                   const std::type_identity_t<SolveOptions<T>>& options = {}) {
  Array<T, Rank> x(detail::allocate<T>(b.device(), b.rows(), b.columns(), Order::column_major));
  detail::solve_and_wait(t, b.dense(), x.dense(), Rank, options);
  return x;
}

}  // namespace plumbline
