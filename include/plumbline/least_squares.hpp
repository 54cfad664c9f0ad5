// Least squares for any shape and rank.
#pragma once

#include <plumbline/matrix.hpp>

#include <optional>
#include <string_view>

namespace plumbline {

/// How a least-squares problem was solved, fastest first.
enum class Route {
  /// Cholesky factor of the Gram matrix, then refinement with extra-precise residuals.
  gram,
  /// Cholesky QR, repeated until Q is close to orthonormal, then the same refinement.
  qr,
  /// The rank is below min(m, n): either of the above, then pivoting and the minimum-norm solution.
  rank_revealing,
  /// The same for a wide matrix with very uneven columns: pivoted Householder QR on the host.
  householder,
  /// Exact normal equations, solved on the host with hundreds of bits: for scales or conditions beyond the others.
  multiprecision,
};

/// "gram", "qr", "rank-revealing", "householder" or "multiprecision".
PLUMBLINE_API std::string_view to_string(Route route);

struct LeastSquaresOptions {
  /// With the scale of A's rows and columns taken out, singular values of at most this times the largest count as zero.
  /// The default is 4 sqrt(min(m, n)) eps: what rounding cannot tell from zero.
  std::optional<double> rank_tolerance;
};

/// The tag is part of the symbol of every function that returns this, and tells them from those that programs built
/// for the shorter struct call.
struct [[gnu::abi_tag("bound")]] LeastSquaresInfo {
  Index rank = 0;
  /// An estimate of the largest singular value of the scaled A over the smallest that counts. It says what noise in the
  /// data would do to x.
  double condition = 1;
  /// |b - A x|; for several right-hand sides, the Frobenius norm.
  double residual_norm = 0;
  /// |b - A x| for each right-hand side.
  std::vector<double> residual_norms;
  Route route = Route::gram;
  /// max |x - x*| <= error_bound * max |x| for each right-hand side, where x* is the exact solution for the numbers as
  /// stored; if the rank was cut, the shortest at that rank. It rests on estimates with a margin, and may be infinite.
  double error_bound = 0;
  /// `condition` with no singular value cut.
  double uncut_condition = 1;
};

template <class Solution> struct [[gnu::abi_tag("bound")]] LeastSquaresResult : LeastSquaresInfo {
  Solution x;
};

namespace detail {
template <class T>
PLUMBLINE_API LeastSquaresInfo least_squares(const Dense<T>& a, const Dense<T>& b, const Dense<T>& x,
                                             const LeastSquaresOptions& options);
}

/// Writes the x of least norm among those that minimise |b - A x|. A and b are left alone; a NaN or Inf in
/// either throws, with its position. The call waits for the solution, and queues its copy to x like any other output.
template <Scalar T, int Rank, Output<T, Rank> X>
LeastSquaresInfo least_squares(const Operand<T, 2>& a, const Operand<T, Rank>& b, X&& x,
                               const LeastSquaresOptions& options = {}) {
  return detail::least_squares(a.dense(), b.dense(), x.dense(), options);
}

template <Scalar T, int Rank>
[[nodiscard]] LeastSquaresResult<Array<T, Rank>> least_squares(const Operand<T, 2>& a, const Operand<T, Rank>& b,
                                                               const LeastSquaresOptions& options = {}) {
  Array<T, Rank> x(detail::allocate<T>(a.device(), a.columns(), b.columns(), Order::column_major));
  return {least_squares(a, b, x, options), std::move(x)};
}

}  // namespace plumbline
