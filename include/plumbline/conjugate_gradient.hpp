// Conjugate gradients for a sparse, symmetric (or Hermitian) and positive definite matrix.
#pragma once

#include <plumbline/csr.hpp>

#include <optional>

namespace plumbline {

template <Scalar T> struct ConjugateGradientOptions {
  /// The solve ends when norm(b - A x) <= tolerance * norm(b).
  double tolerance = std::is_same_v<decltype(std::abs(T{})), float> ? 1e-4 : 1e-8;
  /// Without it, ten times the order of A, and at least 1000.
  std::optional<Index> max_iterations{};
  /// Where the iteration starts. Without it, at 0.
  std::optional<VectorView<const T>> initial_guess{};
};

struct ConjugateGradientInfo {
  Index iterations = 0;
  /// norm(b - A x) / norm(b) for the x returned, computed from A in twice the precision of its elements; 0 if b is 0.
  /// The relative error of x may be larger by the condition number of A.
  double relative_residual = 0;
};

template <Scalar T> struct ConjugateGradientResult : ConjugateGradientInfo {
  Vector<T> x;
};

namespace detail {
template <class T>
PLUMBLINE_API ConjugateGradientInfo conjugate_gradient(const CsrMatrix<T>& a, const Dense<T>& b, const Dense<T>& x,
                                                       const ConjugateGradientOptions<T>& options);
}

/// Solves A x = b with the diagonal of A as the preconditioner, and waits. Both triangles of A must be stored.
///
/// Throws non_finite for a NaN or Inf, invalid_structure if A is not symmetric (Hermitian), not_positive_definite, or
/// not_converged. x may be the initial guess or b, and is written only on success.
template <Scalar T, Output<T, 1> X>
ConjugateGradientInfo conjugate_gradient(const CsrMatrix<T>& a, const Operand<T, 1>& b, X&& x,
                                         const std::type_identity_t<ConjugateGradientOptions<T>>& options = {}) {
  return detail::conjugate_gradient(a, b.dense(), x.dense(), options);
}

template <Scalar T>
[[nodiscard]] ConjugateGradientResult<T> conjugate_gradient(
    const CsrMatrix<T>& a, const Operand<T, 1>& b,
    const std::type_identity_t<ConjugateGradientOptions<T>>& options = {}) {
  Vector<T> x = Vector<T>::uninitialized(a.device(), a.columns());
  return {conjugate_gradient(a, b, x, options), std::move(x)};
}

}  // namespace plumbline
