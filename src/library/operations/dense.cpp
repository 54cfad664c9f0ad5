// Making matrices, vectors and views.
#include "library/backend/elementwise.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/layout.hpp"
#include "library/operations/storage.hpp"

#include <plumbline/transpose.hpp>

namespace plumbline::detail {
namespace {

/// No machine has this much memory, and byte counts below it cannot overflow.
constexpr Index most_bytes = Index{1} << 60;

void check_size(const Checks& checks, Index rows, Index columns, Index element_bytes, ErrorCode too_large) {
  checks.not_negative("the number of rows", rows);
  checks.not_negative("the number of columns", columns);
  if (columns > 0 && rows > most_bytes / element_bytes / columns)
    checks.fail(too_large, "{} x {} elements of {} bytes are more than any memory holds; check the sizes", rows,
                columns, element_bytes);
}

}  // namespace

void mark_written(Storage* storage) {
  if (storage != nullptr) storage->mark_written();
}

template <class T> Dense<T> allocate(Device device, Index rows, Index columns, Order order) {
  check_size(Checks("allocate"), rows, columns, sizeof(T), ErrorCode::out_of_memory);
  Dense<T> result{.device = device, .storage = nullptr, .rows = rows, .columns = columns};
  if (order == Order::row_major) {
    result.row_stride = std::max<Index>(columns, 1);
  } else {
    result.column_stride = std::max<Index>(rows, 1);
  }
  if (rows == 0 || columns == 0) return result;
  result.storage = std::make_shared<Storage>(device.backend(), rows * columns * sizeof(T));
  result.data = static_cast<T*>(result.storage->data());
  return result;
}

template <class T> Dense<T> zeros(Device device, Index rows, Index columns, Order order) {
  Dense<T> result = allocate<T>(device, rows, columns, order);
  const auto flat = Out<T>::packed(result.data, rows * columns, 1);
  assign<T>(device.backend(), flat, flat, 0);
  mark_written(result.storage.get());
  return result;
}

template <class T>
Dense<T> from_host(Device device, Index rows, Index columns, std::span<const T> values, Order order) {
  constexpr Checks checks("Matrix");
  check_size(checks, rows, columns, sizeof(T), ErrorCode::out_of_memory);
  if (std::ssize(values) != rows * columns)
    checks.fail(ErrorCode::shape_mismatch, "values has {} elements, but a {} x {} matrix needs {}", values.size(), rows,
                columns, rows * columns);
  Dense<T> result = allocate<T>(device, rows, columns, order);
  if (!values.empty()) device.backend().upload(result.data, values.data(), values.size_bytes());
  mark_written(result.storage.get());
  return result;
}

template <class T> Dense<T> from_rows(Device device, std::initializer_list<std::initializer_list<T>> rows) {
  const Index height = std::ssize(rows);
  const Index width = height == 0 ? 0 : std::ssize(*rows.begin());
  std::vector<T> values(height * width);
  for (Index i = 0; i < height; ++i) {
    const auto& row = std::data(rows)[i];
    if (std::ssize(row) != width)
      Checks("Matrix").fail(ErrorCode::shape_mismatch,
                            "row {} has {} elements, but row 0 has {}; give every row the same length", i, row.size(),
                            width);
    for (Index j = 0; j < width; ++j) values[i + j * height] = std::data(row)[j];
  }
  return from_host<T>(device, height, width, values, Order::column_major);
}

template <class T> Dense<T> clone(const Dense<T>& source, Device device) {
  const bool row_major = source.column_stride == 1 && source.row_stride > 1;
  Dense<T> result =
      allocate<T>(device, source.rows, source.columns, row_major ? Order::row_major : Order::column_major);
  copy(source, result);
  return result;
}

template <class T> std::vector<T> to_host(const Dense<T>& source, Order order) {
  Checks("to_host").written({"the source", source});
  std::vector<T> values(source.rows * source.columns);
  const Index line = order == Order::row_major ? source.columns : source.rows;
  wait_for_values(source.device, source.storage.get());
  copy(source, borrow(Device::cpu(), values.data(), source.rows, source.columns, order, std::max<Index>(line, 1)));
  return values;
}

template <class T>
Dense<T> borrow(Device device, const T* data, Index rows, Index columns, Index row_stride, Index column_stride) {
  constexpr Checks checks("view");
  check_size(checks, rows, columns, sizeof(T), ErrorCode::invalid_argument);
  // The public view keeps track of const.
  Dense<T> result{device, nullptr, const_cast<T*>(data), rows, columns, row_stride, column_stride};
  checks.addressable({"data", result}, data, alignof(T));
  return result;
}

template <class T>
Dense<T> borrow(Device device, const T* data, Index rows, Index columns, Order order, Index leading_dimension) {
  const bool by_rows = order == Order::row_major;
  const Index least = std::max<Index>(1, by_rows ? columns : rows);
  if (leading_dimension < least)
    Checks("view").fail(ErrorCode::invalid_argument,
                        "leading_dimension is {}, but must be at least {} for a {} x {} matrix stored by {}",
                        leading_dimension, least, rows, columns, by_rows ? "rows" : "columns");
  return borrow(device, data, rows, columns, by_rows ? leading_dimension : 1, by_rows ? 1 : leading_dimension);
}

template <class T> Dense<T> block(const Dense<T>& whole, Index row, Index column, Index rows, Index columns) {
  constexpr Checks checks("block");
  checks.not_negative("the number of rows", rows);
  checks.not_negative("the number of columns", columns);
  if (row < 0 || column < 0 || row > whole.rows - rows || column > whole.columns - columns)
    checks.fail(ErrorCode::out_of_bounds,
                "a {} x {} block at ({}, {}) reaches outside the {} x {} whole; positions count from 0", rows, columns,
                row, column, whole.rows, whole.columns);
  Dense<T> part = whole;
  part.rows = rows;
  part.columns = columns;
  if (rows > 0 && columns > 0) part.data += row * whole.row_stride + column * whole.column_stride;
  return part;
}

template <class T> Dense<T> rebind(const Dense<T>& source, Device device) {
  if (device.index() != source.device.index())
    Checks("on").fail(ErrorCode::device_mismatch,
                      "the elements are on {}, but device is {}; on() only changes the stream, so copy them with "
                      "Matrix(device, source) or Vector(device, source)",
                      source.device.name(), device.name());
  if (source.storage && device != source.device) source.storage->share_with_other_streams();
  Dense<T> result = source;
  result.device = device;
  return result;
}

#define PLUMBLINE_INSTANTIATE(T)                                                        \
  template Dense<T> allocate(Device, Index, Index, Order);                              \
  template Dense<T> zeros(Device, Index, Index, Order);                                 \
  template Dense<T> from_host(Device, Index, Index, std::span<const T>, Order);         \
  template Dense<T> from_rows(Device, std::initializer_list<std::initializer_list<T>>); \
  template Dense<T> clone(const Dense<T>&, Device);                                     \
  template std::vector<T> to_host(const Dense<T>&, Order);                              \
  template Dense<T> borrow(Device, const T*, Index, Index, Index, Index);               \
  template Dense<T> borrow(Device, const T*, Index, Index, Order, Index);               \
  template Dense<T> block(const Dense<T>&, Index, Index, Index, Index);                 \
  template Dense<T> rebind(const Dense<T>&, Device);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
