// A batch is `count` matrices of one shape, its members. Batch owns its elements; BatchView does not.
#pragma once

#include <plumbline/error.hpp>
#include <plumbline/matrix.hpp>

namespace plumbline {

/// Element (i, j) of member m is data[m * member + i * row + j * column]. A stride may be negative, or 0 in an input.
struct BatchStrides {
  Index member;
  Index row;
  Index column;
};

namespace detail {

/// Member m is `first`, moved by m * stride elements.
template <Scalar T> struct Stack {
  Dense<T> first;
  Index count = 0;
  Index stride = 0;
};

template <class T>
PLUMBLINE_API Stack<T> allocate_stack(Device device, Index count, Index rows, Index columns, Order order);
template <class T>
PLUMBLINE_API Stack<T> zero_stack(Device device, Index count, Index rows, Index columns, Order order);
template <class T>
PLUMBLINE_API Stack<T> stack_from_host(Device device, Index count, Index rows, Index columns, std::span<const T> values,
                                       Order order);
template <class T>
PLUMBLINE_API Stack<T> borrow_stack(Device device, const T* data, Index count, Index rows, Index columns,
                                    BatchStrides strides);
PLUMBLINE_API BatchStrides packed_strides(Index rows, Index columns, Order order);
template <class T> PLUMBLINE_API Stack<T> repeat(const Dense<T>& matrix, Index count);
template <class T> PLUMBLINE_API Stack<T> segment(const Stack<T>& whole, Index first, Index count);
template <class T> PLUMBLINE_API Stack<T> clone(const Stack<T>& source, Device device);
template <class T> PLUMBLINE_API void copy(const Stack<T>& source, const Stack<T>& target);
template <class T> PLUMBLINE_API std::vector<T> to_host(const Stack<T>& source, Order order);

}  // namespace detail

/// Any batch that can be read: a Batch or a view.
template <Scalar T> class BatchOperand {
 public:
  using value_type = T;

  [[nodiscard]] Device device() const { return stack_.first.device; }
  [[nodiscard]] Index count() const { return stack_.count; }
  /// Of each member.
  [[nodiscard]] Index rows() const { return stack_.first.rows; }
  [[nodiscard]] Index columns() const { return stack_.first.columns; }
  [[nodiscard]] BatchStrides strides() const {
    return {stack_.stride, stack_.first.row_stride, stack_.first.column_stride};
  }

  /// Waits for queued work and copies the members out, one after another, each in this order.
  [[nodiscard]] std::vector<T> to_host(Order order) const { return detail::to_host(stack_, order); }

  /// Not for users.
  [[nodiscard]] const detail::Stack<T>& stack() const { return stack_; }

 protected:
  explicit BatchOperand(detail::Stack<T> stack) : stack_(std::move(stack)) {}
  BatchOperand(const BatchOperand&) = default;
  BatchOperand& operator=(const BatchOperand&) = default;
  ~BatchOperand() = default;

  // What is left behind is empty, never dangling.
  BatchOperand(BatchOperand&& other) noexcept : stack_(other.take()) {}
  BatchOperand& operator=(BatchOperand&& other) noexcept {
    stack_ = other.take();
    return *this;
  }

 private:
  detail::Stack<T> take() noexcept { return std::exchange(stack_, {{.device = device(), .storage = nullptr}}); }

  detail::Stack<T> stack_;
};

/// A strided batch. With a const Element it can only be read.
template <class Element> class BatchView : public BatchOperand<std::remove_const_t<Element>> {
  using T = std::remove_const_t<Element>;

 public:
  using element_type = Element;

  /// Not for users: call view().
  explicit BatchView(detail::Stack<T> stack) : BatchOperand<T>(std::move(stack)) {}
  BatchView(const BatchOperand<T>& other)
    requires std::is_const_v<Element>
      : BatchOperand<T>(other.stack()) {}

  BatchView(const BatchView&) = default;
  BatchView(BatchView&&) noexcept = default;
  ~BatchView() = default;

  /// A view that has a name turns to other elements, as a pointer does. copy() copies elements.
  BatchView& operator=(const BatchView&) & = default;
  BatchView& operator=(BatchView&&) & noexcept = default;

  [[nodiscard]] Element* data() const { return MatrixView<Element>(this->stack().first).data(); }
  [[nodiscard]] BatchView view() const { return *this; }
  [[nodiscard]] MatrixView<Element> operator[](Index index) const {
    return MatrixView<Element>(detail::segment(this->stack(), index, 1).first);
  }
  /// `count` members, from member `first` on.
  [[nodiscard]] BatchView segment(Index first, Index count) const {
    return BatchView(detail::segment(this->stack(), first, count));
  }
  /// The same block of every member.
  [[nodiscard]] BatchView block(Index row, Index column, Index rows, Index columns) const {
    return with(detail::block(this->stack().first, row, column, rows, columns));
  }
  /// The same elements on another stream of the same GPU. Ordering the two streams is up to you.
  [[nodiscard]] BatchView on(Device device) const { return with(detail::rebind(this->stack().first, device)); }

 private:
  [[nodiscard]] BatchView with(detail::Dense<T> first) const {
    return BatchView({std::move(first), this->count(), this->stack().stride});
  }
};

/// Members lie one after another without padding, by columns unless an Order says otherwise.
template <Scalar T> class Batch : public BatchOperand<T> {
 public:
  /// Zeros.
  Batch(Device device, Index count, Index rows, Index columns, Order order = Order::column_major)
      : Batch(detail::zero_stack<T>(device, count, rows, columns, order)) {}
  /// From a flat array on the host, whose order the batch keeps.
  Batch(Device device, Index count, Index rows, Index columns, std::span<const T> values, Order order)
      : Batch(detail::stack_from_host(device, count, rows, columns, values, order)) {}
  /// A copy of a batch or view, which may be on another device. It is row-major if the source is.
  Batch(Device device, const BatchOperand<T>& source) : Batch(detail::clone(source.stack(), device)) {}
  /// Not for users.
  explicit Batch(detail::Stack<T> stack) : BatchOperand<T>(std::move(stack)) {}

  /// Skips the fill. Reading it throws until it has been an output or data() has been called.
  static Batch uninitialized(Device device, Index count, Index rows, Index columns, Order order = Order::column_major) {
    return Batch(detail::allocate_stack<T>(device, count, rows, columns, order));
  }

  Batch(const Batch& other) : Batch(other.device(), other) {}
  Batch(Batch&&) noexcept = default;
  Batch& operator=(const Batch& other) & {
    if (this != &other) *this = Batch(other);
    return *this;
  }
  Batch& operator=(Batch&&) & noexcept = default;
  ~Batch() = default;

  /// The elements, in the device's memory.
  [[nodiscard]] T* data() { return view().data(); }
  [[nodiscard]] const T* data() const { return view().data(); }

  [[nodiscard]] BatchView<T> view() { return BatchView<T>(this->stack()); }
  [[nodiscard]] BatchView<const T> view() const { return BatchView<const T>(this->stack()); }
  [[nodiscard]] MatrixView<T> operator[](Index index) { return view()[index]; }
  [[nodiscard]] MatrixView<const T> operator[](Index index) const { return view()[index]; }
};

/// A batch that can be written: a Batch that is not const, or a view of mutable elements.
template <class Out, class T>
concept BatchOutput = std::derived_from<std::remove_cvref_t<Out>, BatchOperand<T>> &&
                      std::same_as<typename decltype(std::declval<Out&>().view())::element_type, T>;

/// Views memory that you own as a batch with any strides.
template <class Element>
BatchView<Element> view(Device device, Element* data, Index count, Index rows, Index columns, BatchStrides strides) {
  return BatchView<Element>(
      detail::borrow_stack<std::remove_const_t<Element>>(device, data, count, rows, columns, strides));
}

/// Views memory that you own as a batch without padding.
template <class Element>
BatchView<Element> view(Device device, Element* data, Index count, Index rows, Index columns, Order order) {
  return view(device, data, count, rows, columns, detail::packed_strides(rows, columns, order));
}

/// One matrix, or one vector as a column, as every member of a batch. Nothing is copied.
template <Scalar T, int Rank> BatchView<const T> repeated(const Operand<T, Rank>& a, Index count) {
  return BatchView<const T>(detail::repeat(a.dense(), count));
}

/// The transpose of every member, as a view. It can be written if `a` can.
template <class A>
  requires std::derived_from<std::remove_cvref_t<A>, BatchOperand<typename std::remove_cvref_t<A>::value_type>>
auto transposed(A&& a) {
  return decltype(a.view())({a.stack().first.transposed(), a.count(), a.stack().stride});
}

/// The conjugate transpose of every member, as a view that can only be read.
template <Scalar T> BatchView<const T> adjoint(const BatchOperand<T>& a) {
  return BatchView<const T>({a.stack().first.adjoint(), a.count(), a.stack().stride});
}

/// The two may be on different devices, and then the call waits.
template <Scalar T, BatchOutput<T> Target> void copy(const BatchOperand<T>& source, Target&& target) {
  detail::copy(source.stack(), target.stack());
}

/// What a member that cannot be solved does to the call.
enum class OnFailure {
  raise,  ///< The call throws for the first such member.
  mark,   ///< Its x is NaN and its bound infinite, and `failures` lists it.
};

struct BatchOptions {
  OnFailure on_failure = OnFailure::raise;
};

struct BatchFailure {
  Index index = 0;  ///< Of the member.
  ErrorCode code = ErrorCode::singular;
  /// The entry at fault, or -1 if the cause has no position.
  Index row = -1;
  Index column = -1;
  bool in_b = false;  ///< The entry is one of b, not of A.
};

struct BatchInfo {
  /// For each member, on the device: max |x - x*| <= bound * max |x| for each right-hand side, where x* is the exact
  /// solution for the numbers as stored. A bound rests on estimates with a margin.
  Vector<double> error_bounds;
  /// The largest of them.
  double error_bound = 0;
  /// In order of their index.
  std::vector<BatchFailure> failures;
};

template <Scalar T> struct BatchResult : BatchInfo {
  Batch<T> x;
};

}  // namespace plumbline
