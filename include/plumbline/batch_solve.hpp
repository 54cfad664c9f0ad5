// Batches of square systems A x = b. Every solve waits, and gives each member a bound on its error or a failure.
#pragma once

#include <plumbline/batch.hpp>
#include <plumbline/triangular.hpp>

namespace plumbline {

namespace detail {
/// What the caller says of every member.
enum class BatchStructure { general, positive_definite, lower, upper };

/// `is_users`: x is an argument of the user's, which an error must leave untouched.
template <class T>
PLUMBLINE_API BatchInfo solve_batch(const Stack<T>& a, BatchStructure structure, Diagonal diagonal, const Stack<T>& b,
                                    const Stack<T>& x, bool is_users, const BatchOptions& options);

template <Scalar T>
BatchResult<T> solved_batch(const Stack<T>& a, BatchStructure structure, Diagonal diagonal, const Stack<T>& b,
                            const BatchOptions& options) {
  Batch<T> x(allocate_stack<T>(b.first.device, b.count, b.first.rows, b.first.columns, Order::column_major));
  return {solve_batch(a, structure, diagonal, b, x.stack(), false, options), std::move(x)};
}

constexpr BatchStructure structure_of(Triangle triangle) {
  return triangle == Triangle::lower ? BatchStructure::lower : BatchStructure::upper;
}
}  // namespace detail

/// Members that are said to be Hermitian and positive definite. A solve reads both triangles, and checks the claim.
template <Scalar T> struct PositiveDefiniteBatch {
  BatchView<const T> batch;
};

template <Scalar T> PositiveDefiniteBatch<T> positive_definite(const BatchOperand<T>& a) { return {a}; }

/// One triangle of every member. The other is never read.
template <Scalar T> struct TriangularBatch {
  BatchView<const T> batch;
  Triangle triangle;
  Diagonal diagonal = Diagonal::stored;
};

template <Scalar T> TriangularBatch<T> lower(const BatchOperand<T>& a, Diagonal diagonal = Diagonal::stored) {
  return {a, Triangle::lower, diagonal};
}

template <Scalar T> TriangularBatch<T> upper(const BatchOperand<T>& a, Diagonal diagonal = Diagonal::stored) {
  return {a, Triangle::upper, diagonal};
}

template <Scalar T> TriangularBatch<T> transposed(const TriangularBatch<T>& t) {
  return {transposed(t.batch), detail::opposite(t.triangle), t.diagonal};
}

template <Scalar T> TriangularBatch<T> adjoint(const TriangularBatch<T>& t) {
  return {adjoint(t.batch), detail::opposite(t.triangle), t.diagonal};
}

/// Solves a[m] x[m] = b[m] for every member m, and for each column of b[m].
template <Scalar T>
[[nodiscard]] BatchResult<T> solve(const BatchOperand<T>& a, const BatchOperand<T>& b,
                                   const BatchOptions& options = {}) {
  return detail::solved_batch(a.stack(), detail::BatchStructure::general, Diagonal::stored, b.stack(), options);
}

template <Scalar T>
[[nodiscard]] BatchResult<T> solve(const PositiveDefiniteBatch<T>& a, const BatchOperand<T>& b,
                                   const BatchOptions& options = {}) {
  return detail::solved_batch(a.batch.stack(), detail::BatchStructure::positive_definite, Diagonal::stored, b.stack(),
                              options);
}

template <Scalar T>
[[nodiscard]] BatchResult<T> solve(const TriangularBatch<T>& t, const BatchOperand<T>& b,
                                   const BatchOptions& options = {}) {
  return detail::solved_batch(t.batch.stack(), detail::structure_of(t.triangle), t.diagonal, b.stack(), options);
}

/// The same into x, which may be exactly b. If the call throws, x is as it was.
template <Scalar T, BatchOutput<T> X>
BatchInfo solve(const BatchOperand<T>& a, const BatchOperand<T>& b, X&& x, const BatchOptions& options = {}) {
  return detail::solve_batch(a.stack(), detail::BatchStructure::general, Diagonal::stored, b.stack(), x.stack(), true,
                             options);
}

template <Scalar T, BatchOutput<T> X>
BatchInfo solve(const PositiveDefiniteBatch<T>& a, const BatchOperand<T>& b, X&& x, const BatchOptions& options = {}) {
  return detail::solve_batch(a.batch.stack(), detail::BatchStructure::positive_definite, Diagonal::stored, b.stack(),
                             x.stack(), true, options);
}

template <Scalar T, BatchOutput<T> X>
BatchInfo solve(const TriangularBatch<T>& t, const BatchOperand<T>& b, X&& x, const BatchOptions& options = {}) {
  return detail::solve_batch(t.batch.stack(), detail::structure_of(t.triangle), t.diagonal, b.stack(), x.stack(), true,
                             options);
}

}  // namespace plumbline
