// CSR times many columns, for rows of any lengths. A block takes a tile of plan.hpp and a slab of the columns. It puts
// the tile's entries in shared memory, and marks the last of each row. Groups of lanes, which lie side by side along a
// row of x, then walk equal stretches of the entries. A row that began in earlier stretches gets their sums at the end,
// in order, and one that goes on in the next tile is set aside as in tile.cuh. So every run gives the same bits.
#pragma once

#include "library/cuda/csr/columns.cuh"
#include "library/cuda/csr/tile.cuh"

namespace plumbline::backend::cuda {

struct TilesLayout {
  const Cut* cuts;
  unsigned tiles;
  int side;    ///< Lanes in a group.
  int groups;  ///< In a block.
};

/// A tile's entries in shared memory. Its rows count from the tile's first.
template <class T> struct StagedTile {
  static constexpr short no_row = -1;

  T values[tile_capacity];
  Index places[tile_capacity];  ///< Of the entry's row of x.
  short ended_rows[tile_capacity];

  /// By the block. Returns whether a row has no entry here.
  template <class RowSpan>
  __device__ bool load(const ColumnsProduct<T>& p, Index first, int count, int rows, const RowSpan& row_span) {
#pragma unroll
    for (int k = 0; k < tile_depth; ++k) ended_rows[k * tile_threads + thread_index()] = no_row;
    __syncthreads();
    const AnyIndices columns{p.a.column_indices, p.a.wide};
#pragma unroll
    for (int k = 0; k < tile_depth; ++k) {
      const int entry = k * tile_threads + thread_index();
      values[entry] = entry < count ? conjugate_if(p.conjugated, load_once(p.values + first + entry)) : T{};
      places[entry] = ((entry < count ? columns[first + entry] : 0) - p.a.base) * p.x.row_stride;
    }
    bool has_empty_row = false;
#pragma unroll 1
    for (int row = thread_index(); row < rows; row += tile_threads) {
      const auto [begin, end] = row_span(row);
      if (begin < end) ended_rows[end - 1] = static_cast<short>(row);
      has_empty_row = has_empty_row || begin == end;
    }
    return __syncthreads_or(has_empty_row);
  }
};

/// With a Length above 1, the rows of x must consist of whole, aligned runs.
template <class T, int Length>
__global__ void __launch_bounds__(tile_threads)
    multiply_by_tiles(const __grid_constant__ ColumnsProduct<T> p, TilesLayout layout, Out<T> carries) {
  using Run = CellRun<T, Length>;
  constexpr int batch = tuning::csr::columns::by_tiles::batch;
  __shared__ StagedTile<T> staged;
  __shared__ Run tails[tile_threads];  // What each stretch has after its last mark.
  // Blocks that run together have the same slab, which is then all that the cache must hold of x.
  const unsigned tile = blockIdx.x % layout.tiles;
  const int slab = static_cast<int>(blockIdx.x / layout.tiles);
  const Cut cut = layout.cuts[tile];
  const Cut next = layout.cuts[tile + 1];
  const int count = static_cast<int>(next.entry - cut.entry);
  const int rows = static_cast<int>(next.row - cut.row);
  const auto begin_of = [&](int row) {
    return static_cast<int>(
        std::max<Index>(AnyIndices{p.a.row_offsets, p.a.wide}[cut.row + row] - p.a.base - cut.entry, 0));
  };
  const bool has_empty_row =
      staged.load(p, cut.entry, count, rows, [&](int row) { return Span<int>{begin_of(row), begin_of(row + 1)}; });

  const int group = thread_index() / layout.side;
  const int lane = thread_index() - group * layout.side;
  const int column = (slab * layout.side + lane) * Length;
  const bool is_active = group < layout.groups && p.has_column(column);
  // An odd length keeps the groups out of each other's banks.
  const int stretch = (count + layout.groups - 1) / layout.groups | 1;
  const int end = is_active ? std::min(count, (group + 1) * stretch) : 0;
  const T* const x = kept(&p.x(0, column));
  Run sum[1]{};
  Run head[1]{};
  int head_row = staged.no_row;
#pragma unroll 1
  for (int entry = group * stretch; entry < end; entry += batch) {
    Run factors[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k)
      factors[k] = *reinterpret_cast<const Run*>(x + staged.places[std::min(entry + k, end - 1)]);
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (entry + k >= end) continue;
      sum[0].add(staged.values[entry + k], factors[k]);
      const int row = staged.ended_rows[entry + k];
      if (row == staged.no_row) continue;
      if (head_row == staged.no_row) {
        head_row = row;
        head[0] = sum[0];
      } else {
        p.finish(cut.row + row, column, 0, sum);
      }
      sum[0] = {};
    }
  }
  tails[thread_index()] = sum[0];
  __syncthreads();
  if (!is_active) return;

  const auto add_tails = [&](Run& total, int row, int end_group) {
#pragma unroll 4
    for (int earlier = begin_of(row) / stretch; earlier < end_group; ++earlier) {
      const Run tail = tails[earlier * layout.side + lane];
#pragma unroll
      for (int c = 0; c < Length; ++c) total.cells[c] = total.cells[c] + tail.cells[c];
    }
  };
  if (head_row != staged.no_row) {
    add_tails(head[0], head_row, group);
    p.finish(cut.row + head_row, column, 0, head);
  }
  if (group == 0 && next.splits_row()) {
    Run total{};
    add_tails(total, rows, layout.groups);
#pragma unroll
    for (int c = 0; c < Length; ++c) carries(spread(tile), column + c) = total.cells[c];
  }
#pragma unroll 1
  for (int row = group; has_empty_row && row < rows; row += layout.groups) {
    Run nothing[1]{};
    if (begin_of(row) == begin_of(row + 1)) p.finish(cut.row + row, column, 0, nothing);
  }
}

}  // namespace plumbline::backend::cuda
