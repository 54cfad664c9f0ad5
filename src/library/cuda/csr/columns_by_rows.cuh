// CSR times many columns, for rows of about equal length. A few lanes share a row: some side by side, each with several
// columns of sums in its registers, and some one behind the other along the entries. A block takes few rows and ends
// soon, so the rows in progress lie close together and the rows of x that they share are still in the cache. If the
// matrix is a stencil, the block takes them from several layers of its grid, which read each other's rows of x.
#pragma once

#include "library/cuda/csr/columns.cuh"
#include "library/cuda/csr/tuning.hpp"

namespace plumbline::backend::cuda {

/// Which thread has which cells of the product.
struct RowsLayout {
  int side_shift;   ///< 2^side_shift lanes are side by side,
  int depth_shift;  ///< and 2^depth_shift one behind the other.
  int layer_shift;  ///< A block has rows from 2^layer_shift layers,
  int strip_shift;  ///< and from each a strip of 2^strip_shift.
  Index layer;      ///< Rows in a layer.
  unsigned strips;  ///< In a layer.
  unsigned slabs;   ///< How many blocks it takes to cover the columns.

  /// Past the matrix for a thread that has none.
  [[nodiscard]] __device__ Index row() const {
    const unsigned block = blockIdx.x / slabs;
    const int slot = thread_index() >> (side_shift + depth_shift);
    const Index place = (Index{block % strips} << strip_shift) + (slot & ((1 << strip_shift) - 1));
    if (place >= layer) return std::numeric_limits<Index>::max();
    return ((Index{block / strips} << layer_shift) + (slot >> strip_shift)) * layer + place;
  }
};

/// A lane has `Runs` runs of `Length` columns. With a Length above 1, the
/// rows of x must consist of whole, aligned runs.
template <class T, class I, int Runs, int Length>
__global__ void multiply_by_rows(const __grid_constant__ ColumnsProduct<T> p, RowsLayout layout) {
  using Run = CellRun<T, Length>;
  constexpr int batch = tuning::csr::columns::by_rows::batch;
  const int side = 1 << layout.side_shift;
  const int depth = 1 << layout.depth_shift;
  const int behind = (thread_index() >> layout.side_shift) & (depth - 1);
  const int first =
      (static_cast<int>(blockIdx.x % layout.slabs) * side * Runs + (thread_index() & (side - 1))) * Length;
  const Index row = layout.row();
  const I* offsets = static_cast<const I*>(p.a.row_offsets);
  const I begin = row < p.y.rows ? offsets[row] - p.a.base : 0;
  const I end = row < p.y.rows ? offsets[row + 1] - p.a.base : 0;

  const T* const x = kept(&p.x(-p.a.base, first));
  const Index across = Length > 1 ? side * Length : side * p.x.column_stride;
  const I* columns = kept(static_cast<const I*>(p.a.column_indices) + begin + behind);
  const T* values = kept(p.values + begin + behind);
  Run sums[Runs]{};
#pragma unroll 1
  for (int left = static_cast<int>(end - begin) - behind; left > 0; left -= batch * depth) {
    T elements[batch];
    Run factors[batch][Runs];
#pragma unroll
    for (int k = 0; k < batch; ++k, columns += depth, values += depth) {
      const bool is_entry = k * depth < left;
      const T* factor = kept(x + (is_entry ? *columns : 0) * p.x.row_stride);
      elements[k] = is_entry ? conjugate_if(p.conjugated, *values) : T{};
#pragma unroll
      for (int j = 0; j < Runs; ++j, factor += across)
        factors[k][j] =
            is_entry && p.has_column(first + j * side * Length) ? *reinterpret_cast<const Run*>(factor) : Run{};
    }
#pragma unroll
    for (int k = 0; k < batch * Runs; ++k) sums[k % Runs].add(elements[k / Runs], factors[k / Runs][k % Runs]);
  }

#pragma unroll 1
  for (int distance = side; distance < side * depth; distance *= 2) {
#pragma unroll
    for (int k = 0; k < Runs * Length; ++k) {
      T& sum = sums[k / Length].cells[k % Length];
      sum = sum + broadcast(sum, lane_index() ^ distance);
    }
  }
  if (row < p.y.rows && behind == 0 && p.has_column(first)) p.finish(row, first, side * Length, sums);
}

}  // namespace plumbline::backend::cuda
