// Matrix and Vector own their elements, and are born with values. A copy copies the elements.
#pragma once

#include <plumbline/view.hpp>

namespace plumbline {

template <Scalar T> class Vector : public Operand<T, 1> {
 public:
  /// Zeros.
  Vector(Device device, Index size) : Vector(detail::zeros<T>(device, size, 1, Order::column_major)) {}
  Vector(Device device, std::span<const T> values)
      : Vector(detail::from_host(device, std::ssize(values), 1, values, Order::column_major)) {}
  Vector(Device device, std::initializer_list<T> values) : Vector(device, std::span(values.begin(), values.size())) {}
  /// A copy of a vector or view, which may be on another device.
  Vector(Device device, const Operand<T, 1>& source) : Vector(detail::clone(source.dense(), device)) {}
  /// Not for users.
  explicit Vector(detail::Dense<T> dense) : Operand<T, 1>(std::move(dense)) {}

  /// Skips the fill. Reading it throws until it has been an output or data() has been called.
  static Vector uninitialized(Device device, Index size) {
    return Vector(detail::allocate<T>(device, size, 1, Order::column_major));
  }

  Vector(const Vector& other) : Vector(other.device(), other) {}
  Vector(Vector&&) noexcept = default;
  Vector& operator=(const Vector& other) & {
    if (this != &other) *this = Vector(other);
    return *this;
  }
  Vector& operator=(Vector&&) & noexcept = default;
  ~Vector() = default;

  /// The elements, in the device's memory.
  [[nodiscard]] T* data() { return this->template pointer<T>(); }
  [[nodiscard]] const T* data() const { return this->dense().data; }

  [[nodiscard]] VectorView<T> view() { return VectorView<T>(this->dense()); }
  [[nodiscard]] VectorView<const T> view() const { return VectorView<const T>(this->dense()); }
  [[nodiscard]] VectorView<T> segment(Index first, Index size) { return view().segment(first, size); }
  [[nodiscard]] VectorView<const T> segment(Index first, Index size) const { return view().segment(first, size); }
};

/// Stored without padding, by columns unless an Order says otherwise. Operations return column-major matrices.
template <Scalar T> class Matrix : public Operand<T, 2> {
 public:
  /// Zeros.
  Matrix(Device device, Index rows, Index columns, Order order = Order::column_major)
      : Matrix(detail::zeros<T>(device, rows, columns, order)) {}
  /// From a flat array on the host, whose order the matrix keeps.
  Matrix(Device device, Index rows, Index columns, std::span<const T> values, Order order)
      : Matrix(detail::from_host(device, rows, columns, values, order)) {}
  /// As on paper: one inner list a row.
  Matrix(Device device, std::initializer_list<std::initializer_list<T>> rows)
      : Matrix(detail::from_rows(device, rows)) {}
  /// A copy of a matrix or view, which may be on another device. It is row-major if the source is.
  Matrix(Device device, const Operand<T, 2>& source) : Matrix(detail::clone(source.dense(), device)) {}
  /// Not for users.
  explicit Matrix(detail::Dense<T> dense) : Operand<T, 2>(std::move(dense)) {}

  /// Skips the fill. Reading it throws until it has been an output or data() has been called.
  static Matrix uninitialized(Device device, Index rows, Index columns, Order order = Order::column_major) {
    return Matrix(detail::allocate<T>(device, rows, columns, order));
  }

  Matrix(const Matrix& other) : Matrix(other.device(), other) {}
  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(const Matrix& other) & {
    if (this != &other) *this = Matrix(other);
    return *this;
  }
  Matrix& operator=(Matrix&&) & noexcept = default;
  ~Matrix() = default;

  /// The elements, in the device's memory.
  [[nodiscard]] T* data() { return this->template pointer<T>(); }
  [[nodiscard]] const T* data() const { return this->dense().data; }

  [[nodiscard]] MatrixView<T> view() { return MatrixView<T>(this->dense()); }
  [[nodiscard]] MatrixView<const T> view() const { return MatrixView<const T>(this->dense()); }
  [[nodiscard]] MatrixView<T> block(Index row, Index column, Index rows, Index columns) {
    return view().block(row, column, rows, columns);
  }
  [[nodiscard]] MatrixView<const T> block(Index row, Index column, Index rows, Index columns) const {
    return view().block(row, column, rows, columns);
  }
  [[nodiscard]] VectorView<T> row(Index index) { return view().row(index); }
  [[nodiscard]] VectorView<const T> row(Index index) const { return view().row(index); }
  [[nodiscard]] VectorView<T> column(Index index) { return view().column(index); }
  [[nodiscard]] VectorView<const T> column(Index index) const { return view().column(index); }
};

/// What an operation returns for an Operand<T, Rank>.
template <Scalar T, int Rank> using Array = std::conditional_t<Rank == 1, Vector<T>, Matrix<T>>;

}  // namespace plumbline
