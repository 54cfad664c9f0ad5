// Cuts a matrix of any shape into tiles, one a block, and deals a tile's cells out to the block's threads. A skinny
// matrix gets skinny tiles, so that no thread idles and every access is to a long run of memory.
#pragma once

#include "library/cuda/device/warp.cuh"
#include "library/cuda/elementwise/tuning.hpp"
#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

/// One way to deal: `lanes` neighbouring threads lie along each of `lines` lines, and all move by one step at a time.
struct Sweep {
  bool down;  // Lines are columns.
  int lanes;
  int lines;
  int row_step;
  int column_step;
};

/// A thread's cells in a tile, which may be cut short by the edge of the matrix.
template <int Count> class Cells {
 public:
  __device__ Cells(Sweep sweep, int height, int width) : row_step_(sweep.row_step), column_step_(sweep.column_step) {
    const int lane = thread_index() % sweep.lanes;
    const int line = thread_index() / sweep.lanes;
    row_ = sweep.down ? lane : line;
    column_ = sweep.down ? line : lane;
    if (line < sweep.lines && row_ < height && column_ < width) room_ = row_step_ > 0 ? height - row_ : width - column_;
  }

  [[nodiscard]] __device__ bool has(int k) const { return k * (row_step_ + column_step_) < room_; }
  [[nodiscard]] __device__ int row(int k) const { return row_ + k * row_step_; }
  [[nodiscard]] __device__ int column(int k) const { return column_ + k * column_step_; }

  /// All loads are issued before the first is needed. Cells that the thread lacks give zeros.
  template <class E, class T> __device__ void load(Strided<E> tile, T (&values)[Count]) const {
    const T* cell = kept(&tile(row_, column_));
    const Index step = row_step_ * tile.row_stride + column_step_ * tile.column_stride;
#pragma unroll
    for (int k = 0; k < Count; ++k, cell += step) values[k] = has(k) ? *cell : T{};
    if (!tile.conjugated) return;
#pragma unroll
    for (T& value : values) value = conjugate_if(true, value);
  }

  template <class T> __device__ void store(const T (&values)[Count], Out<T> tile) const {
    T* cell = kept(&tile(row_, column_));
    const Index step = row_step_ * tile.row_stride + column_step_ * tile.column_stride;
#pragma unroll
    for (int k = 0; k < Count; ++k, cell += step)
      if (has(k)) *cell = values[k];
  }

 private:
  int row_;
  int column_;
  int row_step_;
  int column_step_;
  int room_ = 0;
};

/// The part of a matrix that one block works on.
struct Tile {
  Index top;
  Index left;
  int height;
  int width;

  template <class T> [[nodiscard]] __device__ Strided<T> of(Strided<T> a) const {
    return a.block(top, left, height, width);
  }
};

template <class T> struct Tiling {
  static constexpr int threads = tuning::tiles::threads;
  static constexpr int cells = tuning::tiles::cells<T>;

  /// With `both_ways`, tiles are as square as can be, so that both sweeps see long runs; otherwise only `down` does.
  Tiling(Index matrix_rows, Index matrix_columns, bool both_ways)
      : rows(matrix_rows),
        columns(matrix_columns),
        height(both_ways ? tuning::tiles::side<T> : threads),
        width(threads * cells / height) {
    if (rows < height) {
      height = static_cast<int>(rows);
      width = long_side(height);
    } else if (columns < width) {
      width = static_cast<int>(columns);
      height = long_side(width);
    }
    row_tiles = static_cast<unsigned>(divide_up(rows, height));
    down = sweep(true, height, width);
    across = sweep(false, width, height);
  }

  [[nodiscard]] Grid grid(std::size_t shared_bytes = 0) const {
    return {row_tiles * divide_up(columns, width), threads, shared_bytes};
  }

  /// This block's tile.
  [[nodiscard]] __device__ Tile tile() const {
    const Index top = static_cast<Index>(blockIdx.x % row_tiles) * height;
    const Index left = static_cast<Index>(blockIdx.x / row_tiles) * width;
    return {top, left, static_cast<int>(std::min<Index>(height, rows - top)),
            static_cast<int>(std::min<Index>(width, columns - left))};
  }

  Index rows;
  Index columns;
  int height;
  int width;
  unsigned row_tiles;
  Sweep down;
  Sweep across;

 private:
  static int long_side(int short_side) {
    const int lanes = threads / short_side;
    return cells * (lanes < warp_size ? lanes : lanes / 8 * 8);  // Runs of whole sectors, where that idles few threads.
  }

  static Sweep sweep(bool is_down, int length, int lines) {
    const int at_once = threads / length;
    if (at_once * cells >= lines) return {is_down, length, at_once, is_down ? 0 : at_once, is_down ? at_once : 0};
    const int lanes = length / cells;
    return {is_down, lanes, lines, is_down ? lanes : 0, is_down ? 0 : lanes};
  }
};

}  // namespace plumbline::backend::cuda
