// The dense product, the dot product and the norm. NaN and Inf pass through them, as in BLAS.
#pragma once

#include <plumbline/matrix.hpp>

namespace plumbline {

namespace detail {
template <class T>
PLUMBLINE_API void dense_product(const Dense<T>& a, const Dense<T>& x, const Dense<T>& y, T alpha, T beta);
template <class T> PLUMBLINE_API T dot_product(const Dense<T>& x, const Dense<T>& y);
template <class T> PLUMBLINE_API double euclidean_norm(const Dense<T>& x);
}  // namespace detail

/// y = alpha A x + beta y, for vectors or matrices. y may share no element with A or x.
template <Scalar T, int Rank, Output<T, Rank> Y>
void multiply(const Operand<T, 2>& a, const Operand<T, Rank>& x, Y&& y,
              const std::type_identity_t<Scaling<T>>& scaling = {}) {
  detail::dense_product(a.dense(), x.dense(), y.dense(), scaling.alpha, scaling.beta);
}

template <Scalar T, int Rank> [[nodiscard]] Array<T, Rank> multiply(const Operand<T, 2>& a, const Operand<T, Rank>& x) {
  Array<T, Rank> y(detail::allocate<T>(a.device(), a.rows(), x.columns(), Order::column_major));
  multiply(a, x, y);
  return y;
}

/// The sum of conj(x[i]) y[i]: the first argument is conjugated. It is summed in double precision. Waits.
template <Scalar T> [[nodiscard]] T dot(const Operand<T, 1>& x, const Operand<T, 1>& y) {
  return detail::dot_product(x.dense(), y.dense());
}

/// The Euclidean norm of a vector, or the Frobenius norm of a matrix. Nothing overflows or underflows unless the norm
/// itself does. Waits.
template <Scalar T, int Rank> [[nodiscard]] auto norm(const Operand<T, Rank>& x) {
  return static_cast<decltype(std::abs(T{}))>(detail::euclidean_norm(x.dense()));
}

}  // namespace plumbline
