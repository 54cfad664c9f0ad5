// Band matrices, their product and their solve.
#pragma once

#include <plumbline/matrix.hpp>
#include <plumbline/solution.hpp>

namespace plumbline {

/// How many diagonals lie below and above the main one (kl and ku in BLAS).
struct Bandwidths {
  Index lower = 0;
  Index upper = 0;

  friend bool operator==(Bandwidths, Bandwidths) = default;
};

/// The elements (i, i + offset), from the top left. Offset 0 is the main diagonal; positive ones lie above it.
template <Scalar T> struct BandDiagonal {
  Index offset;
  std::vector<T> values;
};

/// A band matrix that can only be read. Copies share their elements.
template <Scalar T> class PLUMBLINE_API BandMatrix {
 public:
  using value_type = T;

  /// Takes the narrowest band that holds every non-zero.
  static BandMatrix from_dense(const Operand<T, 2>& dense);
  /// Throws if a non-zero lies outside the band. Diagonals that the matrix does not have are left out.
  static BandMatrix from_dense(const Operand<T, 2>& dense, Bandwidths bandwidths);
  /// Diagonals that are not listed are zero. Each list has exactly its diagonal's length.
  static BandMatrix from_diagonals(Device device, Index rows, Index columns,
                                   const std::vector<BandDiagonal<T>>& diagonals);
  /// Views a whole band array that you own, after a look at its corners, the cells that stand for no element. Throws
  /// unless they hold 0 or NaN, since data there means that the array was packed in another way. Waits.
  static BandMatrix checked_view(Device device, const T* data, Index rows, Index columns, Bandwidths bandwidths,
                                 Order order, Index leading_dimension);
  /// The same on trust: the corners are never read. Element (i, j) is at
  /// data[upper + i - j + j * leading_dimension] in column-major order, as in LAPACK, and at
  /// data[lower + j - i + i * leading_dimension] in row-major order, as in CBLAS.
  static BandMatrix view(Device device, const T* data, Index rows, Index columns, Bandwidths bandwidths, Order order,
                         Index leading_dimension);

  // A move copies too, so that what it leaves behind stays valid.
  BandMatrix(const BandMatrix&) = default;
  BandMatrix& operator=(const BandMatrix&) & = default;
  ~BandMatrix() = default;

  [[nodiscard]] Device device() const { return packed_.device; }
  [[nodiscard]] Index rows() const { return transposed_ ? packed_.columns : stored_rows_; }
  [[nodiscard]] Index columns() const { return transposed_ ? stored_rows_ : packed_.columns; }
  [[nodiscard]] Bandwidths bandwidths() const {
    return transposed_ ? Bandwidths{stored_.upper, stored_.lower} : stored_;
  }
  [[nodiscard]] Matrix<T> to_dense() const;

  /// Not for users: call transposed(), adjoint(), multiply() and solve().
  [[nodiscard]] BandMatrix flipped(bool conjugate) const;
  void multiply(const detail::Dense<T>& x, const detail::Dense<T>& y, const Scaling<T>& scaling) const;
  [[nodiscard]] SolveInfo solve(const detail::Dense<T>& b, const detail::Dense<T>& x) const;

 private:
  BandMatrix(detail::Dense<T> packed, Index rows, Bandwidths bandwidths)
      : packed_(std::move(packed)), stored_rows_(rows), stored_(bandwidths) {}

  detail::Dense<T> packed_;  // LAPACK's band array, of this matrix or, if transposed_, of its transpose.
  Index stored_rows_;
  Bandwidths stored_;
  bool transposed_ = false;
};

template <Scalar T> BandMatrix<T> transposed(const BandMatrix<T>& a) { return a.flipped(false); }
template <Scalar T> BandMatrix<T> adjoint(const BandMatrix<T>& a) { return a.flipped(true); }

/// y = alpha A x + beta y, for vectors or column by column. y may share no element with A or x.
template <Scalar T, int Rank, Output<T, Rank> Y>
void multiply(const BandMatrix<T>& a, const Operand<T, Rank>& x, Y&& y,
              const std::type_identity_t<Scaling<T>>& scaling = {}) {
  a.multiply(x.dense(), y.dense(), scaling);
}

template <Scalar T, int Rank> [[nodiscard]] Array<T, Rank> multiply(const BandMatrix<T>& a, const Operand<T, Rank>& x) {
  Array<T, Rank> y(detail::allocate<T>(a.device(), a.rows(), x.columns(), Order::column_major));
  multiply(a, x, y);
  return y;
}

/// Solves A x = b for a square A, and waits for the bound. x may be exactly b. Throws `singular` if no digit is sure,
/// and `non_finite` for a NaN or Inf in A or b or a solution that overflows; x is then as it was.
template <Scalar T, int Rank, Output<T, Rank> X>
SolveInfo solve(const BandMatrix<T>& a, const Operand<T, Rank>& b, X&& x) {
  return a.solve(b.dense(), x.dense());
}

template <Scalar T, int Rank>
[[nodiscard]] SolveResult<Array<T, Rank>> solve(const BandMatrix<T>& a, const Operand<T, Rank>& b) {
  Array<T, Rank> x(detail::allocate<T>(b.device(), b.rows(), b.columns(), Order::column_major));
  return {solve(a, b, x), std::move(x)};
}

}  // namespace plumbline
