// Operands as kernels see them: already validated, in the back end's memory, and owning nothing.
#pragma once

#include <plumbline/types.hpp>

#include <algorithm>
#include <type_traits>

namespace plumbline::backend {

/// Element (i, j) is data[i * row_stride + j * column_stride], conjugated on reading if `conjugated`.
/// Outputs and real operands are never conjugated.
template <class T> struct Strided {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 1;
  Index column_stride = 1;
  bool conjugated = false;

  [[nodiscard]] static constexpr Strided packed(T* data, Index rows, Index columns) {
    return {data, rows, columns, 1, std::max<Index>(rows, 1)};
  }

  template <std::same_as<const T> Const> constexpr operator Strided<Const>() const {
    return {data, rows, columns, row_stride, column_stride, conjugated};
  }

  /// The stored element, whatever `conjugated` says.
  constexpr T& operator()(Index i, Index j) const { return data[i * row_stride + j * column_stride]; }

  [[nodiscard]] constexpr bool empty() const { return rows == 0 || columns == 0; }
  [[nodiscard]] constexpr Strided block(Index i, Index j, Index height, Index width) const {
    return {data + i * row_stride + j * column_stride, height, width, row_stride, column_stride, conjugated};
  }
  [[nodiscard]] constexpr Strided row_range(Index first, Index count) const { return block(first, 0, count, columns); }
  [[nodiscard]] constexpr Strided column_range(Index first, Index count) const { return block(0, first, rows, count); }
  [[nodiscard]] constexpr Strided transposed() const {
    return {data, columns, rows, column_stride, row_stride, conjugated};
  }
  [[nodiscard]] constexpr Strided adjoint() const {
    return {data, columns, rows, column_stride, row_stride, !conjugated && !std::is_floating_point_v<T>};
  }

  /// BLAS can take the operand as it is, with leading_dimension().
  [[nodiscard]] constexpr bool column_major() const {
    return (row_stride == 1 || rows <= 1) && (column_stride >= rows || columns <= 1);
  }
  [[nodiscard]] constexpr bool row_major() const { return transposed().column_major(); }
  /// Column-major or row-major. A single row or column may be both.
  [[nodiscard]] constexpr bool regular() const { return column_major() || row_major(); }
  /// For a column-major operand.
  [[nodiscard]] constexpr Index leading_dimension() const {
    return columns <= 1 ? std::max<Index>(rows, 1) : std::max<Index>(column_stride, 1);
  }
};

template <class T> using In = Strided<const T>;
template <class T> using Out = Strided<T>;

}  // namespace plumbline::backend
