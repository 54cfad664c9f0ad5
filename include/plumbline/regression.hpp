// Linear regression: least squares with weights, a ridge and standard errors.
#pragma once

#include <plumbline/least_squares.hpp>

namespace plumbline {

namespace detail {
/// float for float and complex float, and double for the other two.
template <class T> using RealOf = decltype(std::abs(T{}));
}  // namespace detail

template <class T> struct RegressionOptions {
  /// One for each row, finite and at least 0: the reciprocal of its variance, up to a common factor. A row of weight 0
  /// is dropped, and may hold NaN. The default is all ones.
  std::optional<VectorView<const detail::RealOf<T>>> weights{};
  /// Finite and at least 0. It weighs on every element of x, an intercept too.
  double ridge = 0;
  /// As for least_squares.
  std::optional<double> rank_tolerance{};
  /// Whether to return the covariance of x.
  bool covariance = false;
};

/// `rank` and `condition` are those of the weighted rows together with the ridge. `residual_norm` is the root of the
/// weighted sum of squared residuals, without the ridge. x* of `error_bound` is exact for the stored weights and ridge.
struct RegressionInfo : LeastSquaresInfo {
  /// The rows that have weight, less the rank. Under a ridge, less the trace of the hat matrix.
  double degrees_of_freedom = 0;
  /// s = residual_norm / sqrt(degrees_of_freedom): the noise in a row of weight 1. NaN without degrees of freedom.
  double residual_standard_deviation = 0;
};

template <class T> struct RegressionResult : RegressionInfo {
  Vector<T> x;
  /// The roots of the covariance's diagonal.
  Vector<detail::RealOf<T>> standard_errors;
  /// s^2 (A^H W A + ridge I)^-1, with the pseudoinverse if the rank was cut. It is 0 x 0 unless it was asked for.
  Matrix<T> covariance;
};

namespace detail {
template <class T>
PLUMBLINE_API RegressionResult<T> regress(const Dense<T>& a, const Dense<T>& y, const RegressionOptions<T>& options);
}

/// The shortest x that minimises the sum of weight[i] |y[i] - (A x)[i]|^2, plus ridge |x|^2. A and y are left alone. A
/// NaN or Inf in a row that has weight throws, with its position. The call waits.
template <Scalar T>
[[nodiscard]] RegressionResult<T> regress(const Operand<T, 2>& a, const Operand<T, 1>& y,
                                          const std::type_identity_t<RegressionOptions<T>>& options = {}) {
  return detail::regress(a.dense(), y.dense(), options);
}

}  // namespace plumbline
