// Batches of least-squares problems of any shape and rank.
#pragma once

#include <plumbline/batch.hpp>

#include <optional>

namespace plumbline {

struct BatchLeastSquaresOptions {
  /// A member fails only if it holds a NaN or Inf, or if its solution overflows.
  OnFailure on_failure = OnFailure::raise;
  /// As for one problem.
  std::optional<double> rank_tolerance{};
};

/// A fit is returned however large its bound. If a member's rank was cut, x* is the shortest solution at that rank.
struct BatchLeastSquaresInfo : BatchInfo {
  /// For each member, on the device, as whole numbers. That of a member that failed is 0.
  Vector<double> ranks;
  /// The lowest of them.
  Index rank = 0;
  /// On the device. Element (j, m) is |b - A x| for right-hand side j of member m, or NaN if the member failed.
  Matrix<double> residual_norms;
};

template <Scalar T> struct BatchLeastSquaresResult : BatchLeastSquaresInfo {
  Batch<T> x;
};

namespace detail {
/// `is_users`: x is an argument of the user's, which an error must leave untouched.
template <class T>
PLUMBLINE_API BatchLeastSquaresInfo fit_batch(const Stack<T>& a, const Stack<T>& b, const Stack<T>& x, bool is_users,
                                              const BatchLeastSquaresOptions& options);
}  // namespace detail

/// For every member m, and for each column of b[m]: the x of least norm among those that minimise |b[m] - a[m] x|. The
/// call waits.
template <Scalar T>
[[nodiscard]] BatchLeastSquaresResult<T> least_squares(const BatchOperand<T>& a, const BatchOperand<T>& b,
                                                       const BatchLeastSquaresOptions& options = {}) {
  Batch<T> x = Batch<T>::uninitialized(a.device(), a.count(), a.columns(), b.columns());
  return {detail::fit_batch(a.stack(), b.stack(), x.stack(), false, options), std::move(x)};
}

/// The same into x. If the call throws, x is as it was.
template <Scalar T, BatchOutput<T> X>
BatchLeastSquaresInfo least_squares(const BatchOperand<T>& a, const BatchOperand<T>& b, X&& x,
                                    const BatchLeastSquaresOptions& options = {}) {
  return detail::fit_batch(a.stack(), b.stack(), x.stack(), true, options);
}

}  // namespace plumbline
