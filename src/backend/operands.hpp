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

/// One triangle of a square, regular operand. The other triangle, and a unit diagonal, may hold anything.
template <class T> struct Triangular {
  In<T> matrix;
  bool lower = true;
  bool unit_diagonal = false;

  [[nodiscard]] constexpr Triangular transposed() const { return {matrix.transposed(), !lower, unit_diagonal}; }
  [[nodiscard]] constexpr Triangular adjoint() const { return {matrix.adjoint(), !lower, unit_diagonal}; }
};

/// LAPACK band storage: (i, j) is data[upper + i - j + j * leading_dimension]. Cells of the array that stand for no
/// element may hold anything, and those before the first element and after the last need not be allocated.
/// lower < rows and upper < columns.
template <class T> struct Band {
  const T* data;
  Index rows;
  Index columns;
  Index lower;
  Index upper;
  Index leading_dimension;
  bool transposed;  // The product is with the transpose of the stored matrix.
  bool conjugated;
};

/// CSR offsets and indices, both 32-bit or both 64-bit, counted from `base`.
struct CsrIndices {
  Index rows;
  Index columns;
  Index entries;
  const void* row_offsets;
  const void* column_indices;
  bool wide;
  int base;

  /// Calls visit(offsets, indices) with the arrays' real type.
  template <class Visit> decltype(auto) visit(Visit&& visit) const {
    if (wide) {
      return visit(static_cast<const std::int64_t*>(row_offsets), static_cast<const std::int64_t*>(column_indices));
    }
    return visit(static_cast<const std::int32_t*>(row_offsets), static_cast<const std::int32_t*>(column_indices));
  }
};

/// Entry k of a CSR matrix has the value data[k] or, if there are positions, data[positions[k]].
template <class T> struct CsrValues {
  const T* data;
  const Index* positions;
  bool conjugated;
};

/// A back end's analysis of a valid CSR structure. It serves every element type.
class CsrPlan {
 public:
  explicit CsrPlan(const CsrIndices& structure) : indices(structure) {}
  CsrPlan(const CsrPlan&) = delete;
  CsrPlan& operator=(const CsrPlan&) = delete;
  virtual ~CsrPlan() = default;

  CsrIndices indices;
};

}  // namespace plumbline::backend
