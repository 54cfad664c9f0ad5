// Brings a tile of a matrix into shared memory, in the direction in which the matrix runs.
//
// Kernels hold one tile at a time, and overlap loading with arithmetic by running several blocks on a multiprocessor.
// A deeper pipeline within one block is slower: copies in flight occupy the first-level cache, which is what shared
// memory leaves over, and a warp that finds it full stalls.
#pragma once

#include "library/cuda/device/warp.cuh"
#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

/// A matrix in shared memory.
template <class T> struct SharedTile {
  T* data;
  int row_stride;
  int column_stride;

  __device__ T& operator()(int i, int j) const { return data[i * row_stride + j * column_stride]; }
  [[nodiscard]] __device__ SharedTile from_column(int j) const { return {&(*this)(0, j), row_stride, column_stride}; }
};

/// The whole block starts to copy rows top to top + height of `a`, with zeros for those past its end. A slot may be
/// larger than an element. Neither height nor a.columns is 0.
template <class T, class Slot> __device__ void start_rows_copy(SharedTile<Slot> tile, In<T> a, Index top, int height) {
  const bool down = runs_down(a);
  const int width = static_cast<int>(a.columns);
  const int present = static_cast<int>(std::min<Index>(height, a.rows - top));
  const int length = down ? height : width;
  const int lines = down ? width : height;
  const unsigned lanes = std::min<unsigned>(length, blockDim.x);
  const int at_once = static_cast<int>(blockDim.x / lanes);
  const int first_line = static_cast<int>(threadIdx.x / lanes);
  if (first_line >= at_once) return;
  const int target_step = at_once * (down ? tile.column_stride : tile.row_stride);
  const Index source_step = at_once * (down ? a.column_stride : a.row_stride);
#pragma unroll 1
  for (int place = static_cast<int>(threadIdx.x % lanes); place < length; place += static_cast<int>(lanes)) {
    const int i = down ? place : first_line;
    const int j = down ? first_line : place;
    Slot* target = &tile(i, j);
    const T* source = kept(&a(top + i, j));
    const int present_lines = down ? static_cast<int>(place < present) * width : present;
    int line = first_line;
#pragma unroll 1
    for (; line + 3 * at_once < present_lines; line += 4 * at_once) {
#pragma unroll
      for (int k = 0; k < 4; ++k, target += target_step, source += source_step)
        start_copy(reinterpret_cast<T*>(target), source, true);
    }
#pragma unroll 1
    for (; line < lines; line += at_once, target += target_step, source += source_step)
      start_copy(reinterpret_cast<T*>(target), source, line < present_lines);
  }
}

}  // namespace plumbline::backend::cuda
