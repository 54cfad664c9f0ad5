// Views: a shape and strides over elements that lie elsewhere. A view of a Matrix or Vector keeps its elements alive.
//
// A view that is itself const cannot be assigned to, even as a temporary. That keeps std::ranges from sorting the rows
// of a matrix through their views, which would lose rows.
#pragma once

#include <plumbline/detail/dense.hpp>

#include <algorithm>

namespace plumbline {

/// Anything dense that can be read: a vector or its view (Rank 1), a matrix or its view (Rank 2).
template <Scalar T, int Rank> class Operand {
 public:
  using value_type = T;

  [[nodiscard]] Device device() const { return dense_.device; }
  [[nodiscard]] Index rows() const { return dense_.rows; }
  [[nodiscard]] Index columns() const { return dense_.columns; }
  [[nodiscard]] Index size() const { return dense_.rows * dense_.columns; }
  /// Elements from one row to the next.
  [[nodiscard]] Index row_stride() const { return dense_.row_stride; }
  /// Elements from one column to the next.
  [[nodiscard]] Index column_stride() const { return dense_.column_stride; }

  /// Waits for queued work and copies the elements out.
  [[nodiscard]] std::vector<T> to_host() const
    requires(Rank == 1)
  {
    return detail::to_host(dense_, Order::column_major);
  }
  [[nodiscard]] std::vector<T> to_host(Order order) const { return detail::to_host(dense_, order); }

  /// Prints as on paper, a row a line. Large operands are cut to their corners.
  friend std::ostream& operator<<(std::ostream& out, const Operand& operand) {
    detail::print(out, operand.dense_);
    return out;
  }

  /// Not for users.
  [[nodiscard]] const detail::Dense<T>& dense() const { return dense_; }

 protected:
  explicit Operand(detail::Dense<T> dense) : dense_(std::move(dense)) {}
  Operand(const Operand&) = default;
  Operand& operator=(const Operand&) = default;
  ~Operand() = default;

  // What is left behind is empty, never dangling.
  Operand(Operand&& other) noexcept : dense_(other.take()) {}
  Operand& operator=(Operand&& other) noexcept {
    dense_ = other.take();
    return *this;
  }

  /// Whoever holds a mutable pointer may write through it.
  template <class Element> [[nodiscard]] Element* pointer() const {
    if constexpr (!std::is_const_v<Element>) detail::mark_written(dense_.storage.get());
    return dense_.data;
  }

 private:
  detail::Dense<T> take() noexcept {
    return std::exchange(dense_, {.device = dense_.device, .storage = nullptr, .columns = Rank == 1 ? 1 : 0});
  }

  detail::Dense<T> dense_;
};

/// A strided vector. With a const Element it can only be read.
template <class Element> class VectorView : public Operand<std::remove_const_t<Element>, 1> {
  using T = std::remove_const_t<Element>;

 public:
  using element_type = Element;

  /// Not for users: call view().
  explicit VectorView(detail::Dense<T> dense) : Operand<T, 1>(std::move(dense)) {}
  VectorView(const Operand<T, 1>& other)
    requires std::is_const_v<Element>
      : Operand<T, 1>(other.dense()) {}

  VectorView(const VectorView&) = default;
  VectorView(VectorView&&) noexcept = default;
  ~VectorView() = default;

  /// A view that has a name turns to other elements, as a pointer does.
  VectorView& operator=(const VectorView&) & = default;
  VectorView& operator=(VectorView&&) & noexcept = default;
  /// A temporary view takes the source's elements, as in copy().
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): what it returns must not be assigned to in turn.
  const VectorView& operator=(const Operand<T, 1>& source) &&
    requires(!std::is_const_v<Element>)
  {
    detail::copy(source.dense(), this->dense());
    return *this;
  }

  [[nodiscard]] Element* data() const { return this->template pointer<Element>(); }
  [[nodiscard]] VectorView view() const { return *this; }
  [[nodiscard]] VectorView segment(Index first, Index size) const {
    return VectorView(detail::block(this->dense(), first, 0, size, 1));
  }
  /// The same elements on another stream of the same GPU. Ordering the two streams is up to you.
  [[nodiscard]] VectorView on(Device device) const { return VectorView(detail::rebind(this->dense(), device)); }
};

/// A strided matrix. With a const Element it can only be read.
template <class Element> class MatrixView : public Operand<std::remove_const_t<Element>, 2> {
  using T = std::remove_const_t<Element>;

 public:
  using element_type = Element;

  /// Not for users: call view().
  explicit MatrixView(detail::Dense<T> dense) : Operand<T, 2>(std::move(dense)) {}
  MatrixView(const Operand<T, 2>& other)
    requires std::is_const_v<Element>
      : Operand<T, 2>(other.dense()) {}

  MatrixView(const MatrixView&) = default;
  MatrixView(MatrixView&&) noexcept = default;
  ~MatrixView() = default;

  /// A view that has a name turns to other elements, as a pointer does.
  MatrixView& operator=(const MatrixView&) & = default;
  MatrixView& operator=(MatrixView&&) & noexcept = default;
  /// A temporary view takes the source's elements, as in copy().
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): what it returns must not be assigned to in turn.
  const MatrixView& operator=(const Operand<T, 2>& source) &&
    requires(!std::is_const_v<Element>)
  {
    detail::copy(source.dense(), this->dense());
    return *this;
  }

  [[nodiscard]] Element* data() const { return this->template pointer<Element>(); }
  [[nodiscard]] MatrixView view() const { return *this; }
  /// The rows x columns block whose first element is (row, column).
  [[nodiscard]] MatrixView block(Index row, Index column, Index rows, Index columns) const {
    return MatrixView(detail::block(this->dense(), row, column, rows, columns));
  }
  [[nodiscard]] VectorView<Element> row(Index index) const {
    return VectorView<Element>(detail::block(this->dense(), index, 0, 1, this->columns()).transposed());
  }
  [[nodiscard]] VectorView<Element> column(Index index) const {
    return VectorView<Element>(detail::block(this->dense(), 0, index, this->rows(), 1));
  }
  /// The same elements on another stream of the same GPU. Ordering the two streams is up to you.
  [[nodiscard]] MatrixView on(Device device) const { return MatrixView(detail::rebind(this->dense(), device)); }
};

/// Anything dense that can be written: a Matrix or Vector that is not const, or a view of mutable elements.
template <class Out, class T, int Rank>
concept Output = std::derived_from<std::remove_cvref_t<Out>, Operand<T, Rank>> &&
                 std::same_as<typename decltype(std::declval<Out&>().view())::element_type, T>;

/// Views memory that you own as a vector. Element i is data[i * stride]; the stride may be negative.
template <class Element> VectorView<Element> view(Device device, Element* data, Index size, Index stride = 1) {
  return VectorView<Element>(detail::borrow<std::remove_const_t<Element>>(device, data, size, 1, stride, 1));
}

/// Views memory that you own as a matrix whose rows or columns start leading_dimension elements apart.
template <class Element>
MatrixView<Element> view(Device device, Element* data, Index rows, Index columns, Order order,
                         Index leading_dimension) {
  return MatrixView<Element>(
      detail::borrow<std::remove_const_t<Element>>(device, data, rows, columns, order, leading_dimension));
}

/// Views memory that you own as a matrix without padding.
template <class Element>
MatrixView<Element> view(Device device, Element* data, Index rows, Index columns, Order order) {
  return view(device, data, rows, columns, order, std::max<Index>(1, order == Order::row_major ? columns : rows));
}

/// Element (i, j) is data[i * row + j * column]. Either stride may be negative, or 0 in an input.
struct Strides {
  Index row;
  Index column;
};

/// Views memory that you own as a matrix with any strides.
template <class Element>
MatrixView<Element> view(Device device, Element* data, Index rows, Index columns, Strides strides) {
  return MatrixView<Element>(
      detail::borrow<std::remove_const_t<Element>>(device, data, rows, columns, strides.row, strides.column));
}

/// The transpose, as a view. It can be written if `a` can.
template <class A>
  requires std::derived_from<std::remove_cvref_t<A>, Operand<typename std::remove_cvref_t<A>::value_type, 2>>
auto transposed(A&& a) {
  return decltype(a.view())(a.dense().transposed());
}

/// The conjugate transpose, as a view that can only be read.
template <Scalar T> MatrixView<const T> adjoint(const Operand<T, 2>& a) {
  return MatrixView<const T>(a.dense().adjoint());
}

}  // namespace plumbline
