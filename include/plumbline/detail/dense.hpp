// What matrices, vectors and their views have in common. Not part of the API.
#pragma once

#include <plumbline/device.hpp>
#include <plumbline/types.hpp>

#include <iosfwd>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace plumbline::detail {

/// An allocation of the library's, with its never-written flag.
class Storage;

/// Element (i, j) is data[i * row_stride + j * column_stride]. A vector has one column.
template <Scalar T> struct Dense {
  Device device;
  std::shared_ptr<Storage> storage;  // Null for the user's own memory.
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 1;
  Index column_stride = 1;
  bool conjugated = false;

  [[nodiscard]] Dense transposed() const {
    return {device, storage, data, columns, rows, column_stride, row_stride, conjugated};
  }
  [[nodiscard]] Dense adjoint() const {
    return {device, storage, data, columns, rows, column_stride, row_stride, !conjugated};
  }
};

// Exported templates say `class T`: compilers disagree on how a constraint enters a symbol's name.

PLUMBLINE_API void mark_written(Storage* storage);

template <class T> PLUMBLINE_API Dense<T> allocate(Device device, Index rows, Index columns, Order order);
template <class T> PLUMBLINE_API Dense<T> zeros(Device device, Index rows, Index columns, Order order);
template <class T>
PLUMBLINE_API Dense<T> from_host(Device device, Index rows, Index columns, std::span<const T> values, Order order);
template <class T>
PLUMBLINE_API Dense<T> from_rows(Device device, std::initializer_list<std::initializer_list<T>> rows);
template <class T> PLUMBLINE_API Dense<T> clone(const Dense<T>& source, Device device);
template <class T> PLUMBLINE_API void copy(const Dense<T>& source, const Dense<T>& target);
template <class T> PLUMBLINE_API std::vector<T> to_host(const Dense<T>& source, Order order);
template <class T> PLUMBLINE_API void print(std::ostream& out, const Dense<T>& source);

template <class T>
PLUMBLINE_API Dense<T> borrow(Device device, const T* data, Index rows, Index columns, Index row_stride,
                              Index column_stride);
template <class T>
PLUMBLINE_API Dense<T> borrow(Device device, const T* data, Index rows, Index columns, Order order,
                              Index leading_dimension);
template <class T>
PLUMBLINE_API Dense<T> block(const Dense<T>& whole, Index row, Index column, Index rows, Index columns);
template <class T> PLUMBLINE_API Dense<T> rebind(const Dense<T>& source, Device device);

}  // namespace plumbline::detail
