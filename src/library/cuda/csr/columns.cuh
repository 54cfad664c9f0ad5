// CSR times many columns, with one read of the matrix. A few lanes share a row: some side by side, each with several
// columns of sums in its registers, and some one behind the other along the entries. A block takes few rows and ends
// soon, so the rows in progress lie close together and the rows of x that they share are still in the cache. If the
// matrix is a stencil, the block takes them from several layers of its grid, which read each other's rows of x.
//
// A row longer than a piece would hold the GPU up. The same kernel first sums such rows piece by piece, as if the
// pieces were rows, and the row then adds those sums in order. No sum is atomic, so every run gives the same bits.
#pragma once

#include "library/cuda/device/warp.cuh"
#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

/// Which thread has which cells of the product.
struct ColumnsLayout {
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

template <class T, class I> struct ColumnsProduct {
  const I* begins;  ///< Of each row, counted from `base`.
  const I* ends;
  const I* columns;
  const T* values;
  int base;
  bool conjugated;
  In<T> x;
  Out<T> y;
  T alpha;
  T beta;
  /// Row k holds the sums of the piece in which entry k 2^piece_shift lies. Without data, no row is in pieces.
  In<T> pieces{};
  int piece_shift = 0;
  bool has_runs_in_y = false;
};

/// Neighbours in a row, which one instruction moves.
template <class T, int Length> struct alignas(sizeof(T) * Length) CellRun {
  T cells[Length];
};

/// For data that is not read again soon.
template <class T> __device__ void store_once(T* address, T value) {
  using Bits = std::conditional_t<sizeof(T) == 4, float, std::conditional_t<sizeof(T) == 8, float2, float4>>;
  __stcs(reinterpret_cast<Bits*>(address), std::bit_cast<Bits>(value));
}

/// A lane has `Runs` runs of `Length` columns, and the loads of `Batch` entries in flight.
template <class T, class I, int Runs, int Length, int Batch> class RowSums {
  using Cells = CellRun<T, Length>;

 public:
  __device__ RowSums(const ColumnsProduct<T, I>& a, const ColumnsLayout& layout)
      : a_(a),
        side_(1 << layout.side_shift),
        depth_(1 << layout.depth_shift),
        behind_((thread_index() >> layout.side_shift) & (depth_ - 1)),
        first_((static_cast<int>(blockIdx.x % layout.slabs) * side_ * Runs + (thread_index() & (side_ - 1))) * Length) {
  }

  __device__ void add_entries(I begin, int count) {
    const T* const x = kept(&a_.x(-a_.base, first_));
    const Index across = Length > 1 ? side_ * Length : side_ * a_.x.column_stride;
    const I* columns = kept(a_.columns + begin + behind_);
    const T* values = kept(a_.values + begin + behind_);
#pragma unroll 1
    for (int left = count - behind_; left > 0; left -= Batch * depth_) {
      T elements[Batch];
      Cells factors[Batch][Runs];
#pragma unroll
      for (int k = 0; k < Batch; ++k, columns += depth_, values += depth_) {
        const bool is_entry = k * depth_ < left;
        const T* factor = kept(x + (is_entry ? *columns : 0) * a_.x.row_stride);
        elements[k] = is_entry ? conjugate_if(a_.conjugated, *values) : T{};
#pragma unroll
        for (int j = 0; j < Runs; ++j, factor += across)
          factors[k][j] = is_entry && has(j) ? *reinterpret_cast<const Cells*>(factor) : Cells{};
      }
#pragma unroll
      for (int k = 0; k < Batch; ++k)
        each([&](T& sum, int j, int c) { sum = multiply_add(elements[k], factors[k][j].cells[c], sum); });
    }
  }

  __device__ void add_pieces(Index first, Index last) {
#pragma unroll 2
    for (Index piece = first + behind_; piece <= last; piece += depth_)
      each([&](T& sum, int j, int c) { sum = sum + (has(j) ? a_.pieces(piece, column(j) + c) : T{}); });
  }

  /// By the whole warp.
  __device__ void finish(Index row) {
#pragma unroll 1
    for (int distance = side_; distance < side_ * depth_; distance *= 2)
      each([&](T& sum, int, int) { sum = sum + broadcast(sum, lane_index() ^ distance); });
    if (row >= a_.y.rows || behind_ > 0) return;
    T* const y = kept(&a_.y(row, 0));
    const auto cell = [&](int j, int c) { return y + (column(j) + c) * a_.y.column_stride; };
    if (!is_one(a_.alpha)) each([&](T& sum, int, int) { sum = a_.alpha * sum; });
    if (!is_zero(a_.beta))
      each([&](T& sum, int j, int c) { sum = sum + (has(j) ? scaled(a_.beta, *cell(j, c)) : T{}); });
    if (Length > 1 && a_.has_runs_in_y) {
#pragma unroll
      for (int j = 0; j < Runs; ++j)
        if (has(j)) store_once(reinterpret_cast<Cells*>(y + column(j)), sums_[j]);
    } else {
      each([&](T& sum, int j, int c) {
        if (has(j)) store_once(cell(j, c), sum);
      });
    }
  }

 private:
  [[nodiscard]] __device__ int column(int run) const { return first_ + run * side_ * Length; }
  [[nodiscard]] __device__ bool has(int run) const { return column(run) < static_cast<int>(a_.y.columns); }

  template <class Visit> __device__ void each(const Visit& visit) {
#pragma unroll
    for (int k = 0; k < Runs * Length; ++k) visit(sums_[k / Length].cells[k % Length], k / Length, k % Length);
  }

  const ColumnsProduct<T, I>& a_;
  int side_;
  int depth_;
  int behind_;
  int first_;
  Cells sums_[Runs]{};
};

/// With a Length above 1, the rows of x must consist of whole, aligned runs.
template <class T, class I, int Runs, int Length, int Batch>
__global__ void multiply_columns(const __grid_constant__ ColumnsProduct<T, I> a, ColumnsLayout layout) {
  const Index row = layout.row();
  const I begin = row < a.y.rows ? a.begins[row] - a.base : 0;
  const I end = row < a.y.rows ? a.ends[row] - a.base : 0;
  RowSums<T, I, Runs, Length, Batch> sums(a, layout);
  if (a.pieces.data && end - begin > I{1} << a.piece_shift) {
    sums.add_pieces(((begin - 1) >> a.piece_shift) + 1, (end - 1) >> a.piece_shift);
  } else {
    sums.add_entries(begin, static_cast<int>(end - begin));
  }
  sums.finish(row);
}

}  // namespace plumbline::backend::cuda
