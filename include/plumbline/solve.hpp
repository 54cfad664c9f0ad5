// Square systems A x = b with a dense A. Every solve waits, and returns a bound on its error or throws.
#pragma once

#include <plumbline/matrix.hpp>
#include <plumbline/solution.hpp>

namespace plumbline {

namespace detail {
/// The factors of a matrix with a copy of it, whatever its element type. Nothing changes them once they are made.
class Factorization;

enum class Structure { general, positive_definite };

/// Factors, and the matrix that they stand for: A, or A transposed, conjugated or both.
struct Factored {
  std::shared_ptr<const Factorization> factorization;
  Device device;
  Index order = 0;
  double condition = 1;
  bool transposed = false;
  bool conjugated = false;
};

template <class T> PLUMBLINE_API Factored factor(const Dense<T>& a, Structure structure);
template <class T>
PLUMBLINE_API SolveInfo solve_square(const Dense<T>& a, Structure structure, const Dense<T>& b, const Dense<T>& x);
template <class T> PLUMBLINE_API SolveInfo solve_factored(const Factored& a, const Dense<T>& b, const Dense<T>& x);

/// Lets `solve` fill a new array of b's shape.
template <Scalar T, int Rank, class Solve>
SolveResult<Array<T, Rank>> solved(const Operand<T, Rank>& b, const Solve& solve) {
  Array<T, Rank> x(allocate<T>(b.device(), b.rows(), b.columns(), Order::column_major));
  const SolveInfo info = solve(x);
  return {info, std::move(x)};
}
}  // namespace detail

/// A matrix that is said to be Hermitian and positive definite. A solve reads both triangles, and checks the claim.
template <Scalar T> struct PositiveDefiniteView {
  MatrixView<const T> matrix;
};

template <Scalar T> PositiveDefiniteView<T> positive_definite(const Operand<T, 2>& a) { return {a}; }

/// What lu() and cholesky() return. Factors own what they need, so the matrix may change or go. Copies share one set of
/// factors, with which several threads may solve at once.
template <Scalar T> class Factors {
 public:
  using value_type = T;

  /// Not for users.
  explicit Factors(detail::Factored factored) : factored_(std::move(factored)) {}

  [[nodiscard]] Device device() const { return factored_.device; }
  [[nodiscard]] Index rows() const { return factored_.order; }
  [[nodiscard]] Index columns() const { return factored_.order; }
  /// As in SolveInfo, for the matrix that was factored.
  [[nodiscard]] double condition() const { return factored_.condition; }

  /// Not for users.
  [[nodiscard]] const detail::Factored& factored() const { return factored_; }

 private:
  detail::Factored factored_;
};

/// Factors any square matrix, and waits. Throws `singular` if no solve with it could vouch for a digit.
template <Scalar T> [[nodiscard]] Factors<T> lu(const Operand<T, 2>& a) {
  return Factors<T>(detail::factor(a.dense(), detail::Structure::general));
}

/// The same in half the work, for a Hermitian positive definite matrix with both of its triangles stored.
template <Scalar T> [[nodiscard]] Factors<T> cholesky(const Operand<T, 2>& a) {
  return Factors<T>(detail::factor(a.dense(), detail::Structure::positive_definite));
}

/// The same factors, standing for the transpose of their matrix.
template <Scalar T> Factors<T> transposed(const Factors<T>& factors) {
  detail::Factored turned = factors.factored();
  turned.transposed = !turned.transposed;
  return Factors<T>(std::move(turned));
}

/// The same factors, standing for the conjugate transpose of their matrix.
template <Scalar T> Factors<T> adjoint(const Factors<T>& factors) {
  detail::Factored turned = transposed(factors).factored();
  turned.conjugated = !turned.conjugated;
  return Factors<T>(std::move(turned));
}

/// Solves A x = b into x, which may be exactly b. If it throws, x is as it was.
template <Scalar T, int Rank, Output<T, Rank> X>
SolveInfo solve(const Operand<T, 2>& a, const Operand<T, Rank>& b, X&& x) {
  return detail::solve_square(a.dense(), detail::Structure::general, b.dense(), x.dense());
}

template <Scalar T, int Rank, Output<T, Rank> X>
SolveInfo solve(const PositiveDefiniteView<T>& a, const Operand<T, Rank>& b, X&& x) {
  return detail::solve_square(a.matrix.dense(), detail::Structure::positive_definite, b.dense(), x.dense());
}

template <Scalar T, int Rank, Output<T, Rank> X>
SolveInfo solve(const Factors<T>& a, const Operand<T, Rank>& b, X&& x) {
  return detail::solve_factored(a.factored(), b.dense(), x.dense());
}

/// Solves A x = b for a vector b, or for each column of a matrix.
template <Scalar T, int Rank>
[[nodiscard]] SolveResult<Array<T, Rank>> solve(const Operand<T, 2>& a, const Operand<T, Rank>& b) {
  return detail::solved(b, [&](auto& x) { return solve(a, b, x); });
}

template <Scalar T, int Rank>
[[nodiscard]] SolveResult<Array<T, Rank>> solve(const PositiveDefiniteView<T>& a, const Operand<T, Rank>& b) {
  return detail::solved(b, [&](auto& x) { return solve(a, b, x); });
}

template <Scalar T, int Rank>
[[nodiscard]] SolveResult<Array<T, Rank>> solve(const Factors<T>& a, const Operand<T, Rank>& b) {
  return detail::solved(b, [&](auto& x) { return solve(a, b, x); });
}

}  // namespace plumbline
