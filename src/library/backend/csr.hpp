// The kernels of CSR matrices.
#pragma once

#include "library/backend/kernel.hpp"

namespace plumbline::backend {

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

/// The last position below `count` at which `holds` is true, given that it is for 0 and never again once false.
template <class Holds> constexpr Index last_where(Index count, const Holds& holds) {
  Index low = 0;
  while (count - low > 1) {
    const Index middle = low + (count - low) / 2;
    (holds(middle) ? low : count) = middle;
  }
  return low;
}

/// An array of 32-bit or 64-bit integers, for code that does not repay an instantiation for each. It may be null.
struct AnyIndices {
  const void* data = nullptr;
  bool wide = false;

  constexpr explicit operator bool() const { return data != nullptr; }
  constexpr Index operator[](Index k) const {
    return wide ? static_cast<const std::int64_t*>(data)[k] : static_cast<const std::int32_t*>(data)[k];
  }
};

/// Entry k of a CSR matrix has the value data[k] or, if there are positions, data[positions[k]].
template <class T> struct CsrValues {
  const T* data;
  AnyIndices positions;  ///< As wide as the indices.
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

/// Validates and analyses a structure, which must outlive the plan. Null if it is invalid. Waits. rows may be 0.
PLUMBLINE_UNTYPED_KERNEL(std::unique_ptr<CsrPlan>, analyse_csr, const CsrIndices& indices);

/// Writes the structure of the transpose of a valid structure, with the same width and base 0, and for each new entry
/// the position of the old one, also in that width. Entries of one column keep their order. There may be no entries.
PLUMBLINE_UNTYPED_KERNEL(void, transpose_csr, const CsrIndices& indices, void* row_offsets, void* column_indices,
                         void* positions);

/// Writes out values that have positions, in the order of their entries.
PLUMBLINE_KERNEL(void, gather, CsrValues<T> values, Index count, T* target);

/// Writes the inverse of a permutation.
PLUMBLINE_UNTYPED_KERNEL(void, invert_positions, AnyIndices positions, Index count, Index* inverse);

/// Sees to it that snapshot[k] and reordered[places[k]], which must agree, have the bits of values[k]. It writes little
/// where they do already. Several streams of a GPU may run it at once on the same arrays.
PLUMBLINE_KERNEL(void, reorder_changes, const T* values, Index count, const Index* places, T* snapshot, T* reordered);

/// y = alpha A x + beta y for contiguous x and y. alpha is not 0; with beta = 0, y is not read.
PLUMBLINE_KERNEL(void, csr_product, const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y);

/// The same for several columns with any strides. x is not conjugated, and the values have no positions.
PLUMBLINE_KERNEL(void, csr_columns, const CsrPlan& a, CsrValues<T> values, T alpha, In<T> x, T beta, Out<T> y);

}  // namespace plumbline::backend
