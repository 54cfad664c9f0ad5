// The structure of a CSR matrix, validated and analysed. Matrices of any values and element type share it.
#pragma once

#include "library/backend/buffer.hpp"
#include "library/backend/csr.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/csr_reordering.hpp"

#include <functional>
#include <mutex>

namespace plumbline::detail {

class CsrPattern {
 public:
  /// The pattern of the transpose, and for each of its entries the position of the same entry here.
  struct Transpose {
    std::shared_ptr<const CsrPattern> pattern;
    backend::Buffer<std::byte> memory;

    [[nodiscard]] backend::AnyIndices positions() const { return {memory.data(), pattern->indices().wide}; }
  };

  /// Both throw if the structure is invalid. copy() takes arrays on the host; view() the caller's, on the device.
  static std::shared_ptr<const CsrPattern> copy(const Checks& checks, Device device, backend::CsrIndices host);
  static std::shared_ptr<const CsrPattern> view(const Checks& checks, Device device, backend::CsrIndices indices);

  /// Not yet analysed: call copy() or view().
  CsrPattern(Device device, const backend::CsrIndices& indices)
      : device_(device), generation_(device.backend().generation()), indices_(indices) {}

  [[nodiscard]] const backend::CsrIndices& indices() const { return indices_; }
  [[nodiscard]] const backend::CsrPlan& plan() const { return *plan_; }
  /// Throws if a reset of the device has taken the arrays and their analysis.
  void check_not_lost(const Checks& checks) const;
  [[nodiscard]] Argument row_offsets() const;
  [[nodiscard]] Argument column_indices() const;

  /// The first call builds it, and waits.
  [[nodiscard]] const Transpose& transpose() const;

  /// For the values of matrices with this pattern, in the order of transpose().
  [[nodiscard]] Reorderings& reorderings() const { return reorderings_; }

  /// Calls visit(row, column, position) for every entry, counting from 0. Waits.
  void for_each_entry(const std::function<void(Index, Index, Index)>& visit) const;

 private:
  [[nodiscard]] Index width() const { return indices_.wide ? 8 : 4; }
  [[nodiscard]] std::vector<std::byte> download(const Argument& array) const;
  void allocate_arrays();
  void analyse(const Checks& checks);

  Device device_;
  std::uint64_t generation_;
  backend::CsrIndices indices_;
  backend::Buffer<std::byte> own_offsets_;
  backend::Buffer<std::byte> own_columns_;
  std::unique_ptr<backend::CsrPlan> plan_;
  mutable std::mutex transposing_;
  mutable Transpose transpose_;
  mutable Reorderings reorderings_;
};

}  // namespace plumbline::detail
