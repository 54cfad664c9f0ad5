// Where a block keeps one member for the method of panels: in double precision, in a workspace that stays in the
// caches, and one panel of 16 columns at a time in shared memory. A thread has a row, so a warp has two tiles of each
// panel.
#pragma once

#include "library/cuda/batch/sizes.cuh"

namespace plumbline::backend::cuda {

/// The width of a panel, and the side of a tile on the tensor cores.
constexpr int tile = 16;
/// So many right-hand sides and probes are solved together: the width of one product on the tensor cores.
constexpr int group = 8;

/// A pivot that a warp offers. V is double or Complex<double>, here and below.
template <class V> struct Candidate {
  Slice<V, tile> row;  ///< With the reciprocal in place of the pivot.
  Key key;
  int place;
};

/// What shared memory holds for the rows of one warp.
template <class V> struct WarpRows {
  V panel[warp_size][tile + 1];  ///< Odd, so that both rows and columns spread over the banks.
  Slice<V, tile> solutions[group][2];
  Slice<double, tile> column_scales[2];
  int starts[warp_size];
  int places[warp_size];
  Candidate<V> candidates[2];  ///< For even and odd steps, so that one barrier a step is enough.
};

/// The largest parts of one right-hand side's vectors.
struct SideSizes {
  Key correction;
  Key solution;
  Key unscaled;
  Key given;
};

/// What precedes the warps' rows.
template <class V> struct BlockHeader {
  V pivots[tile];
  V over_pivots[tile];
  Key column_sizes[tile];
  SideSizes sides[group];
  Key miss;
  Key widest_scale;
};

template <class V> struct PanelMemory {
  static constexpr int header_bytes = (sizeof(BlockHeader<V>) + 15) / 16 * 16;

  V* workspace;  ///< Row-major, with one more tile in each row.
  int padded;    ///< The order, rounded up to whole tiles with the identity.

  [[nodiscard]] __device__ int pitch() const { return padded + tile; }
  [[nodiscard]] __device__ V* work(int offset) const { return kept(workspace) + offset; }
  [[nodiscard]] __device__ V* work_row(int place) const { return work(start(place)); }

  __device__ static BlockHeader<V>& header() { return *dynamic_shared<BlockHeader<V>>(); }
  __device__ static WarpRows<V>& of_warp(unsigned warp) {
    return reinterpret_cast<WarpRows<V>*>(dynamic_shared<std::byte>() + header_bytes)[warp];
  }
  __device__ static WarpRows<V>& own() { return of_warp(warp_index()); }

  __device__ static V* panel_row(unsigned place) { return of_warp(place / warp_size).panel[place % warp_size]; }
  /// No row moves in the workspace. This says where the one that pivoting has brought to `place` starts.
  __device__ static int& start(unsigned place) { return of_warp(place / warp_size).starts[place % warp_size]; }
  /// These two give the tile's worth from `first` on.
  __device__ static Slice<V, tile>& solutions(int side, unsigned first) {
    return of_warp(first / warp_size).solutions[side][first / tile % 2];
  }
  __device__ static Slice<double, tile>& column_scales(unsigned first) {
    return of_warp(first / warp_size).column_scales[first / tile % 2];
  }
  /// Of the unknown with this thread's number.
  __device__ static V& solution(int side) { return solutions(side, threadIdx.x).at[threadIdx.x % tile]; }
  __device__ static double& column_scale() { return column_scales(threadIdx.x).at[threadIdx.x % tile]; }

  /// Moves the warp's tiles of the panel, from place `top` on, to the workspace.
  __device__ void store_panel(int first, int top) const {
    const WarpRows<V>& rows = own();
    V* const column = work(first + lane_index() % tile);
#pragma unroll 1
    for (int base = 0; base < warp_size; base += tile) {
      const int place = warp_index() * warp_size + base;
      if (place < top || place >= padded) continue;
#pragma unroll
      for (int k = 0; k < tile; k += 2) {
        const int i = base + lane_index() / tile + k;
        column[rows.starts[i]] = rows.panel[i][lane_index() % tile];
      }
    }
  }
};

}  // namespace plumbline::backend::cuda
