// The analysis of a CSR structure: its entries cut into tiles of equal work, one for each block of a product.
//
// Cuts lie at equal steps along the merged list of entries and row ends (Merrill and Garland, "Merge-based parallel
// sparse matrix-vector multiplication", 2016), so neither huge nor empty rows upset the balance. A cut near the start
// of a row moves back to it, so only long rows are ever split.
#pragma once

#include "library/backend/csr.hpp"
#include "library/cuda/csr/tuning.hpp"
#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

constexpr int tile_capacity = tuning::csr::threads * tuning::csr::entries_per_thread;

/// Where a tile starts. Everything counts from 0.
struct alignas(16) Cut {
  Index row;
  Index entry;
  /// If the tile's columns span at most 16 bits, the lowest of them; otherwise -1.
  Index lowest_column;
  /// Earlier tiles hold some of the row's entries.
  bool splits_row;
  /// If so, the last cut that splits the same row.
  int last_split;
};

class TiledCsr final : public CsrPlan {
 public:
  using CsrPlan::CsrPlan;

  [[nodiscard]] Index tiles() const { return cuts.size() - 1; }

  /// One more than there are tiles.
  Buffer<Cut> cuts;
  /// Each entry's column less its tile's lowest, which saves a product a sixth of its bytes or more. May be empty.
  Buffer<std::uint16_t> narrow_columns;
  /// The tile of each block, if that is not its own number. Tiles that read the same part of x then run together.
  Buffer<int> order;
  bool splits_rows = false;
  /// Most tiles read from all over x.
  bool is_scattered = false;
  /// The longest row, rounded up to a power of two.
  Index longest_row = 1;
  /// How far right of the diagonal most rows end, as in a stencil, for which it is a layer of the grid. Otherwise 0.
  Index period = 0;
};

}  // namespace plumbline::backend::cuda
