// Brings a tile of a matrix into shared memory, in the direction in which the matrix runs, without waiting for it.
#pragma once

#include "cuda/device/warp.cuh"
#include "cuda/kernels.hpp"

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
/// larger than an element. Neither height nor a.columns is 0 or above the block's threads.
template <class T, class Slot> __device__ void start_rows_copy(SharedTile<Slot> tile, In<T> a, Index top, int height) {
  const bool down = runs_down(a);
  const int width = static_cast<int>(a.columns);
  const int present = static_cast<int>(std::min<Index>(height, a.rows - top));
  const int length = down ? height : width;
  const int at_once = static_cast<int>(blockDim.x) / length;
  const int lane = thread_index() % length;
  int line = thread_index() / length;
  if (line >= at_once) return;
  Slot* target = down ? &tile(lane, line) : &tile(line, lane);
  const T* source = down ? &a(top + lane, line) : &a(top + line, lane);
  const int target_step = at_once * (down ? tile.column_stride : tile.row_stride);
  const Index source_step = at_once * (down ? a.column_stride : a.row_stride);
  const int lines = down ? width : height;
  const int present_lines = down ? static_cast<int>(lane < present) * width : present;
#pragma unroll 4
  for (; line < lines; line += at_once, target += target_step, source += source_step)
    start_copy(reinterpret_cast<T*>(target), source, line < present_lines);
}

/// Calls use(k) for k = 0 to count - 1, each once the copies that start(k) began have arrived, with the copies for
/// Stages - 1 later ones in flight. Stage k may have the memory of stage k - Stages.
template <int Stages, class Start, class Use> __device__ void pipeline(int count, const Start& start, const Use& use) {
  for (int k = 1 - Stages; k < count; ++k) {
    if (k >= 0) {
      await_copies<Stages - 2>();
      __syncthreads();
    }
    if (k + Stages - 1 < count) start(k + Stages - 1);
    commit_copies();
    if (k >= 0) use(k);
  }
  __syncthreads();
}

}  // namespace plumbline::backend::cuda
