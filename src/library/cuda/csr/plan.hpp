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

/// A column in 16 bits is a window's number and a place in it. Windows without gaps cover 2^16 columns; with gaps, they
/// cover the three layers of a grid that a stencil reads.
constexpr int window_bits = 14;

/// Where a tile starts. Everything counts from 0.
struct alignas(16) Cut {
  Index row;
  Index entry;
  /// If the tile's columns fit in 16 bits, the lowest of them; otherwise -1.
  Index lowest_column;
  /// The columns between one window and the next.
  int gap;
  /// The last cut that splits the same row, or 0.
  int last_split;

  /// Earlier tiles hold some of the row's entries.
  [[nodiscard]] constexpr bool splits_row() const { return last_split > 0; }
};

class TiledCsr final : public CsrPlan {
 public:
  using CsrPlan::CsrPlan;

  [[nodiscard]] Index tiles() const { return cuts.size() - 1; }

  /// One more than there are tiles.
  Buffer<Cut> cuts;
  /// Each entry's column in 16 bits, which saves a product a sixth of its bytes or more. May be empty.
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
