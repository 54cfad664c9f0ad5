// CSR matrices: values on a shared pattern. A transposed one multiplies by the transposed pattern, with its values
// in that order, which needs no atomic sums and so gives the same bits on every run.
#include "library/backend/csr.hpp"
#include "library/operations/csr_pattern.hpp"
#include "library/operations/product.hpp"

#include <plumbline/csr.hpp>

#include <limits>
#include <numeric>

namespace plumbline {
namespace detail {
namespace {

template <class I>
backend::CsrIndices csr_indices(Index rows, Index columns, Index entries, const I* offsets, const I* indices,
                                IndexBase base) {
  return {rows, columns, entries, offsets, indices, sizeof(I) == 8, static_cast<int>(base)};
}

template <class I>
std::shared_ptr<const CsrPattern> copy_pattern(Device device, Index rows, Index columns, std::span<const I> offsets,
                                               std::span<const I> indices, std::size_t values, IndexBase base) {
  constexpr Checks checks("CsrMatrix::from_arrays");
  checks.not_negative("rows", rows);
  if (std::ssize(offsets) - 1 != rows)
    checks.fail(ErrorCode::shape_mismatch, "row_offsets has {} elements, but must have one more than the {} rows",
                offsets.size(), rows);
  if (indices.size() != values)
    checks.fail(ErrorCode::shape_mismatch, "column_indices has {} elements and values {}; each entry needs one of both",
                indices.size(), values);
  return CsrPattern::copy(checks, device,
                          csr_indices(rows, columns, std::ssize(indices), offsets.data(), indices.data(), base));
}

template <class T> Dense<T> copy_values(Device device, std::span<const T> values) {
  return from_host(device, std::ssize(values), 1, values, Order::column_major);
}

constexpr Checks view_checks("CsrMatrix::view");

template <class T> Dense<T> view_values(Device device, const T* values, Index entries) {
  // A CsrMatrix never writes its values.
  Dense<T> result{device, nullptr, const_cast<T*>(values), entries, 1};
  view_checks.addressable({"values", result}, values, alignof(T));
  return result;
}

template <class T> void check_triplets(Index rows, Index columns, const std::vector<Triplet<T>>& triplets) {
  constexpr Checks checks("CsrMatrix::from_triplets");
  checks.not_negative("rows", rows);
  checks.not_negative("columns", columns);
  for (const Triplet<T>& entry : triplets)
    if (entry.row < 0 || entry.row >= rows || entry.column < 0 || entry.column >= columns)
      checks.fail(ErrorCode::invalid_structure,
                  "triplet [{}] is at ({}, {}), outside the {} x {} matrix; positions count from 0",
                  &entry - triplets.data(), entry.row, entry.column, rows, columns);
}

/// The triplets' numbers, by row, then column, then number.
std::vector<Index> sorted_order(const std::vector<std::pair<Index, Index>>& positions) {
  std::vector<Index> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(positions)) std::ranges::stable_sort(order, {}, [&](Index k) { return positions[k]; });
  return order;
}

template <class I, class T>
CsrMatrix<T> compress(Device device, Index rows, Index columns, const std::vector<Triplet<T>>& triplets) {
  std::vector<std::pair<Index, Index>> positions;
  positions.reserve(triplets.size());
  for (const Triplet<T>& entry : triplets) positions.emplace_back(entry.row, entry.column);
  // The back end's memory, so that too many rows give the library's error.
  const backend::Buffer<I> memory(backend::cpu_backend(), std::min(rows, Index{1} << 56) + 1);
  const std::span<I> offsets(memory.data(), memory.size());
  std::ranges::fill(offsets, 0);
  std::vector<I> indices;
  std::vector<T> values;
  for (const Index k : sorted_order(positions)) {
    const auto& [row, column, value] = triplets[k];
    if (offsets[row + 1] > 0 && indices.back() == column) {
      values.back() += value;
      continue;
    }
    ++offsets[row + 1];
    indices.push_back(static_cast<I>(column));
    values.push_back(value);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return CsrMatrix<T>::from_arrays(device, rows, columns, offsets, indices, values);
}

/// A matrix's values in contiguous memory, for its own pattern or for the transposed one.
template <class T> class Values : public backend::CsrValues<T> {
 public:
  Values(const CsrPattern& pattern, const Dense<T>& values, bool transposed)
      : stored_(values.device.backend(), {values.data, values.rows, 1, values.row_stride}, Layout::contiguous) {
    this->data = stored_.data;
    this->positions = transposed ? pattern.transpose().positions() : backend::AnyIndices{};
    this->conjugated = strided(values).conjugated;
  }

 private:
  Input<T> stored_;
};

}  // namespace
}  // namespace detail

template <Scalar T>
CsrMatrix<T> CsrMatrix<T>::from_triplets(Device device, Index rows, Index columns,
                                         const std::vector<Triplet<T>>& triplets) {
  detail::check_triplets(rows, columns, triplets);
  if (std::max<Index>({rows, columns, std::ssize(triplets)}) <= std::numeric_limits<std::int32_t>::max())
    return detail::compress<std::int32_t>(device, rows, columns, triplets);
  return detail::compress<std::int64_t>(device, rows, columns, triplets);
}

template <Scalar T>
CsrMatrix<T> CsrMatrix<T>::from_arrays(Device device, Index rows, Index columns,
                                       std::span<const std::int32_t> row_offsets,
                                       std::span<const std::int32_t> column_indices, std::span<const T> values,
                                       IndexBase base) {
  return {detail::copy_pattern(device, rows, columns, row_offsets, column_indices, values.size(), base),
          detail::copy_values(device, values)};
}

template <Scalar T>
CsrMatrix<T> CsrMatrix<T>::from_arrays(Device device, Index rows, Index columns,
                                       std::span<const std::int64_t> row_offsets,
                                       std::span<const std::int64_t> column_indices, std::span<const T> values,
                                       IndexBase base) {
  return {detail::copy_pattern(device, rows, columns, row_offsets, column_indices, values.size(), base),
          detail::copy_values(device, values)};
}

template <Scalar T>
CsrMatrix<T> CsrMatrix<T>::view(Device device, Index rows, Index columns, Index entries,
                                const std::int32_t* row_offsets, const std::int32_t* column_indices, const T* values,
                                IndexBase base) {
  const auto indices = detail::csr_indices(rows, columns, entries, row_offsets, column_indices, base);
  return {detail::CsrPattern::view(detail::view_checks, device, indices), detail::view_values(device, values, entries)};
}

template <Scalar T>
CsrMatrix<T> CsrMatrix<T>::view(Device device, Index rows, Index columns, Index entries,
                                const std::int64_t* row_offsets, const std::int64_t* column_indices, const T* values,
                                IndexBase base) {
  const auto indices = detail::csr_indices(rows, columns, entries, row_offsets, column_indices, base);
  return {detail::CsrPattern::view(detail::view_checks, device, indices), detail::view_values(device, values, entries)};
}

template <Scalar T> CsrMatrix<T> CsrMatrix<T>::with_values(const Operand<T, 1>& values) const {
  constexpr detail::Checks checks("with_values");
  checks.shape({"values", values.dense()}, entries(), 1, "to have a value for each entry");
  checks.same_device({"the matrix", values_}, {"values", values.dense()});
  CsrMatrix result = *this;
  result.values_ = values.dense();
  return result;
}

template <Scalar T> Index CsrMatrix<T>::rows() const {
  return transposed_ ? pattern_->indices().columns : pattern_->indices().rows;
}

template <Scalar T> Index CsrMatrix<T>::columns() const {
  return transposed_ ? pattern_->indices().rows : pattern_->indices().columns;
}

template <Scalar T> std::vector<Triplet<T>> CsrMatrix<T>::to_triplets() const {
  if (transposed_) return materialized().to_triplets();
  const std::vector<T> stored = values().to_host();
  std::vector<Triplet<T>> triplets(stored.size());
  pattern_->for_each_entry([&](Index row, Index column, Index k) { triplets[k] = {row, column, stored[k]}; });
  return triplets;
}

template <Scalar T> CsrMatrix<T> CsrMatrix<T>::flipped(bool conjugate) const {
  // Built now, so that no product has to wait.
  std::ignore = pattern_->transpose();
  CsrMatrix result = *this;
  result.transposed_ = !transposed_;
  result.values_.conjugated = values_.conjugated != conjugate;
  return result;
}

template <Scalar T> CsrMatrix<T> CsrMatrix<T>::materialized() const {
  detail::Checks("transpose").written({"values", values_});
  if (!transposed_) return {pattern_, detail::clone(values_, device())};
  const auto gathered = detail::allocate<T>(device(), entries(), 1, Order::column_major);
  if (entries() > 0)
    backend::gather<T>(device().backend(), detail::Values<T>(*pattern_, values_, true), entries(), gathered.data);
  detail::mark_written(gathered.storage.get());
  return {pattern_->transpose().pattern, gathered};
}

template <Scalar T>
void CsrMatrix<T>::multiply(const detail::Dense<T>& x, const detail::Dense<T>& y, const Scaling<T>& scaling) const {
  pattern_->check_not_lost(detail::Checks("multiply"));
  if (!detail::begin_product(rows(), columns(), {{"A", values_}, pattern_->row_offsets(), pattern_->column_indices()},
                             x, y, scaling))
    return;
  backend::Backend& backend = device().backend();
  const detail::Values<T> stored(*pattern_, values_, transposed_);
  backend::CsrValues<T> values = stored;
  // Strided values are in scratch memory by now, whose address says nothing.
  if (transposed_ && stored.data == values_.data)
    if (const T* reordered =
            pattern_->reorderings().find(backend, pattern_->transpose().positions(), entries(), stored.data))
      values = {reordered, {}, stored.conjugated};
  // Several columns share one gathering.
  const backend::Buffer<T> gathered(backend, values.positions && x.columns > 1 ? entries() : 0);
  if (gathered.size() > 0) {
    backend::gather<T>(backend, stored, entries(), gathered.data());
    values = {gathered.data(), {}, false};
  }
  const backend::CsrPlan& plan = (transposed_ ? pattern_->transpose().pattern : pattern_)->plan();
  if (x.columns > 1) {
    const backend::In<T> cells = detail::strided(x);
    const detail::Input<T> factor(backend, cells,
                                  cells.conjugated ? detail::Layout::contiguous : detail::Layout::regular);
    backend::csr_columns<T>(backend, plan, values, scaling.alpha, factor, scaling.beta, detail::strided(y));
    return detail::mark_written(y.storage.get());
  }
  detail::multiply_columns(x, y, scaling, [&](const T* factor, T* sum) {
    backend::csr_product<T>(backend, plan, values, scaling.alpha, factor, scaling.beta, sum);
  });
}

#define PLUMBLINE_INSTANTIATE(T) template class CsrMatrix<T>;
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline
