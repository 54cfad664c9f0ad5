// The call's sparse matrix, read into host memory.
#pragma once

#include "checker/contracts/sparse_entries.hpp"
#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

struct SparseView {
  contracts::Sparse matrix;
  model::SparseStructure structure;
  Snapshot major;
  std::optional<Snapshot> minor;

  /// Nothing if the call reads no sparse matrix, or its indices cannot be had.
  static std::optional<SparseView> of(const Inspection& inspection, Index batch = 0);
  /// The same, but nothing for an invalid structure.
  static std::optional<SparseView> valid(const Inspection& inspection);

  [[nodiscard]] std::optional<model::StructureFault> fault() const;
  template <class Visit> void for_each_entry(Visit visit) const {
    contracts::for_each_entry(matrix.format, structure, visit);
  }
};

/// Those of the first problem, if the call reads them.
std::optional<Snapshot> sparse_values(const Inspection& inspection);

}  // namespace plumbline::rules
