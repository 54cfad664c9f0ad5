#include "library/operations/csr_pattern.hpp"
#include "library/backend/csr.hpp"

#include "model/sparse_structure.hpp"

#include <limits>

namespace plumbline::detail {
namespace {

void check_sizes(const Checks& checks, const backend::CsrIndices& indices) {
  checks.not_negative("rows", indices.rows);
  checks.not_negative("columns", indices.columns);
  checks.not_negative("entries", indices.entries);
  if (indices.base != 0 && indices.base != 1)
    checks.fail(ErrorCode::invalid_argument, "base is {}, but must be 0 or 1", indices.base);
  // The 64-bit limit keeps byte counts from overflowing.
  const Index limit = indices.wide ? Index{1} << 56 : std::numeric_limits<std::int32_t>::max();
  if (std::max({indices.rows, indices.columns, indices.entries}) > limit)
    checks.fail(ErrorCode::invalid_argument, "a {} x {} matrix with {} entries passes the limit of {}; {}",
                indices.rows, indices.columns, indices.entries, limit,
                indices.wide ? "check the sizes" : "use 64-bit indices");
}

}  // namespace

std::shared_ptr<const CsrPattern> CsrPattern::copy(const Checks& checks, Device device, backend::CsrIndices host) {
  check_sizes(checks, host);
  const auto pattern = std::make_shared<CsrPattern>(device, host);
  pattern->allocate_arrays();
  device.backend().upload(pattern->own_offsets_.data(), host.row_offsets, pattern->own_offsets_.size());
  if (host.entries > 0)
    device.backend().upload(pattern->own_columns_.data(), host.column_indices, pattern->own_columns_.size());
  pattern->analyse(checks);
  return pattern;
}

std::shared_ptr<const CsrPattern> CsrPattern::view(const Checks& checks, Device device, backend::CsrIndices indices) {
  check_sizes(checks, indices);
  const auto pattern = std::make_shared<CsrPattern>(device, indices);
  checks.addressable(pattern->row_offsets(), indices.row_offsets, pattern->width());
  checks.addressable(pattern->column_indices(), indices.column_indices, pattern->width());
  pattern->analyse(checks);
  return pattern;
}

void CsrPattern::check_not_lost(const Checks& checks) const {
  checks.not_lost("the sparse matrix", device_.backend().generation() != generation_);
}

Argument CsrPattern::row_offsets() const {
  return {"row_offsets", device_, model::dense(indices_.row_offsets, width(), indices_.rows + 1, 1, 1, 0)};
}

Argument CsrPattern::column_indices() const {
  return {"column_indices", device_, model::dense(indices_.column_indices, width(), indices_.entries, 1, 1, 0)};
}

const CsrPattern::Transpose& CsrPattern::transpose() const {
  check_not_lost(Checks("transposed"));
  const std::scoped_lock lock(transposing_);
  if (transpose_.pattern) return transpose_;
  const auto pattern = std::make_shared<CsrPattern>(
      device_,
      backend::CsrIndices{indices_.columns, indices_.rows, indices_.entries, nullptr, nullptr, indices_.wide, 0});
  pattern->allocate_arrays();
  backend::Buffer<std::byte> positions(device_.backend(), indices_.entries * width(), backend::Memory::lasting);
  backend::transpose_csr(device_.backend(), indices_, pattern->own_offsets_.data(), pattern->own_columns_.data(),
                         positions.data());
  pattern->analyse(Checks("transposed"));
  transpose_ = {pattern, std::move(positions)};
  return transpose_;
}

void CsrPattern::for_each_entry(const std::function<void(Index, Index, Index)>& visit) const {
  check_not_lost(Checks("to_triplets"));
  const std::vector<std::byte> offset_bytes = download(row_offsets());
  const std::vector<std::byte> column_bytes = download(column_indices());
  const model::IndexArray offsets{offset_bytes.data(), width()};
  const model::IndexArray columns{column_bytes.data(), width()};
  const Index base = indices_.base;
  for (Index row = 0; row < indices_.rows; ++row)
    for (Index k = offsets[row] - base; k < offsets[row + 1] - base; ++k) visit(row, columns[k] - base, k);
}

std::vector<std::byte> CsrPattern::download(const Argument& array) const {
  std::vector<std::byte> bytes(array.footprint.rows * width());
  if (!bytes.empty())
    device_.backend().download(bytes.data(), reinterpret_cast<const void*>(array.footprint.address), bytes.size());
  return bytes;
}

void CsrPattern::allocate_arrays() {
  own_offsets_ = {device_.backend(), (indices_.rows + 1) * width(), backend::Memory::lasting};
  own_columns_ = {device_.backend(), indices_.entries * width(), backend::Memory::lasting};
  indices_.row_offsets = own_offsets_.data();
  indices_.column_indices = own_columns_.data();
}

void CsrPattern::analyse(const Checks& checks) {
  plan_ = backend::analyse_csr(device_.backend(), indices_);
  if (plan_) return;
  const std::vector<std::byte> offsets = download(row_offsets());
  const std::vector<std::byte> columns = download(column_indices());
  const auto fault = model::check_csr({indices_.rows,
                                       indices_.columns,
                                       indices_.entries,
                                       indices_.base,
                                       {offsets.data(), width()},
                                       {columns.data(), width()}});
  checks.fail(ErrorCode::invalid_structure, "{}",
              fault ? fault->message : "the arrays changed while they were read; finish writing them first");
}

}  // namespace plumbline::detail
