// Sparse matrices in compressed sparse row form, and their product.
#pragma once

#include <plumbline/matrix.hpp>

namespace plumbline {

namespace detail {
class CsrPattern;
}

/// What row offsets and column indices count from.
enum class IndexBase { zero = 0, one = 1 };

template <Scalar T> struct Triplet {
  Index row;
  Index column;
  T value;

  friend bool operator==(const Triplet&, const Triplet&) = default;
};

/// A sparse matrix that can only be read. Copies share their arrays.
///
/// The structure is validated and analysed once, at construction, which waits for the answer. Columns may be in any
/// order within a row, and entries at the same position add up.
template <Scalar T> class PLUMBLINE_API CsrMatrix {
 public:
  using value_type = T;

  /// Sorts the triplets by row, then column, and sums those at the same position.
  static CsrMatrix from_triplets(Device device, Index rows, Index columns, const std::vector<Triplet<T>>& triplets);

  /// Copies CSR arrays from the host.
  static CsrMatrix from_arrays(Device device, Index rows, Index columns, std::span<const std::int32_t> row_offsets,
                               std::span<const std::int32_t> column_indices, std::span<const T> values,
                               IndexBase base = IndexBase::zero);
  static CsrMatrix from_arrays(Device device, Index rows, Index columns, std::span<const std::int64_t> row_offsets,
                               std::span<const std::int64_t> column_indices, std::span<const T> values,
                               IndexBase base = IndexBase::zero);

  /// Views CSR arrays that you own, in the device's memory. The values may change between products; the offsets and
  /// indices may not.
  static CsrMatrix view(Device device, Index rows, Index columns, Index entries, const std::int32_t* row_offsets,
                        const std::int32_t* column_indices, const T* values, IndexBase base = IndexBase::zero);
  static CsrMatrix view(Device device, Index rows, Index columns, Index entries, const std::int64_t* row_offsets,
                        const std::int64_t* column_indices, const T* values, IndexBase base = IndexBase::zero);

  /// This pattern and its analysis with other values, in the order of values(). They are viewed, not copied, so later
  /// changes to them count.
  [[nodiscard]] CsrMatrix with_values(const Operand<T, 1>& values) const;

  // A move copies too, so that what it leaves behind stays valid.
  CsrMatrix(const CsrMatrix&) = default;
  CsrMatrix& operator=(const CsrMatrix&) & = default;
  ~CsrMatrix() = default;

  [[nodiscard]] Device device() const { return values_.device; }
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index columns() const;
  /// The number of stored entries.
  [[nodiscard]] Index entries() const { return values_.rows; }
  /// The stored values, in the order of the arrays that the matrix was made from.
  [[nodiscard]] VectorView<const T> values() const { return VectorView<const T>(values_); }
  /// The stored entries, row by row, counted from 0.
  [[nodiscard]] std::vector<Triplet<T>> to_triplets() const;

  /// Not for users: call transposed(), adjoint(), transpose() and multiply().
  [[nodiscard]] CsrMatrix flipped(bool conjugate) const;
  [[nodiscard]] CsrMatrix materialized() const;
  void multiply(const detail::Dense<T>& x, const detail::Dense<T>& y, const Scaling<T>& scaling) const;
  /// The same matrix, such that pattern() is its own and not that of its transpose.
  [[nodiscard]] CsrMatrix straightened() const { return transposed_ ? materialized() : *this; }
  [[nodiscard]] const detail::CsrPattern& pattern() const { return *pattern_; }

 private:
  CsrMatrix(std::shared_ptr<const detail::CsrPattern> pattern, detail::Dense<T> values)
      : pattern_(std::move(pattern)), values_(std::move(values)) {}

  std::shared_ptr<const detail::CsrPattern> pattern_;
  detail::Dense<T> values_;
  bool transposed_ = false;
};

/// Views that share the values of `a`. The first one of a pattern sorts it by columns, and waits.
template <Scalar T> CsrMatrix<T> transposed(const CsrMatrix<T>& a) { return a.flipped(false); }
template <Scalar T> CsrMatrix<T> adjoint(const CsrMatrix<T>& a) { return a.flipped(true); }

/// The transpose with values of its own. Its products are faster than those of transposed().
template <Scalar T> [[nodiscard]] CsrMatrix<T> transpose(const CsrMatrix<T>& a) { return transposed(a).materialized(); }

/// y = alpha A x + beta y, for vectors or column by column. y may share no element with A or x.
template <Scalar T, int Rank, Output<T, Rank> Y>
void multiply(const CsrMatrix<T>& a, const Operand<T, Rank>& x, Y&& y,
              const std::type_identity_t<Scaling<T>>& scaling = {}) {
  a.multiply(x.dense(), y.dense(), scaling);
}

template <Scalar T, int Rank> [[nodiscard]] Array<T, Rank> multiply(const CsrMatrix<T>& a, const Operand<T, Rank>& x) {
  Array<T, Rank> y(detail::allocate<T>(a.device(), a.rows(), x.columns(), Order::column_major));
  multiply(a, x, y);
  return y;
}

}  // namespace plumbline
