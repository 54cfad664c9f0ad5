// Transpose, add and copy. Give transposed() or adjoint() views to add and copy for any other combination.
#pragma once

#include <plumbline/matrix.hpp>

namespace plumbline {

namespace detail {
template <class T> PLUMBLINE_API void add(T alpha, const Dense<T>& a, T beta, const Dense<T>& b, const Dense<T>& c);
template <class T> PLUMBLINE_API void transpose(const Dense<T>& a, const Dense<T>& result);
template <class T> PLUMBLINE_API Dense<T> transpose_in_place(const Dense<T>& a);
}  // namespace detail

/// c = alpha a + beta b. An operand whose scalar is 0 is not read. c may be exactly a or exactly b.
template <Scalar T, int Rank, Output<T, Rank> C>
void add(std::type_identity_t<T> alpha, const Operand<T, Rank>& a, std::type_identity_t<T> beta,
         const Operand<T, Rank>& b, C&& c) {
  detail::add(alpha, a.dense(), beta, b.dense(), c.dense());
}

template <Scalar T, int Rank>
[[nodiscard]] Array<T, Rank> add(std::type_identity_t<T> alpha, const Operand<T, Rank>& a, std::type_identity_t<T> beta,
                                 const Operand<T, Rank>& b) {
  Array<T, Rank> c(detail::allocate<T>(a.device(), a.rows(), a.columns(), Order::column_major));
  add(alpha, a, beta, b, c);
  return c;
}

/// target = source, bit for bit. The two may be on different devices; the copy then waits for both.
template <Scalar T, int Rank, Output<T, Rank> Target> void copy(const Operand<T, Rank>& source, Target&& target) {
  detail::copy(source.dense(), target.dense());
}

/// result = the transpose of a, bit for bit.
template <Scalar T, Output<T, 2> Result> void transpose(const Operand<T, 2>& a, Result&& result) {
  detail::transpose(a.dense(), result.dense());
}

template <Scalar T> [[nodiscard]] Matrix<T> transpose(const Operand<T, 2>& a) {
  auto result = Matrix<T>::uninitialized(a.device(), a.columns(), a.rows());
  transpose(a, result);
  return result;
}

/// Transposes a in its own memory, keeping its Order. Earlier views of a keep the old shape.
template <Scalar T> void transpose_in_place(Matrix<T>& a) { a = Matrix<T>(detail::transpose_in_place(a.dense())); }

/// The same for a view, which must have no padding unless it is square. Returns the view of the result.
template <Scalar T> MatrixView<T> transpose_in_place(const MatrixView<T>& a) {
  return MatrixView<T>(detail::transpose_in_place(a.dense()));
}

}  // namespace plumbline
