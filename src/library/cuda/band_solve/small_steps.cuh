// Partial pivoting on a few rows that one thread holds in registers, where a row can only move by a conditional swap.
#pragma once

#include "library/cuda/band_solve/merge.cuh"

namespace plumbline::backend::cuda::band_solve {

template <class N> __device__ void swap_if(bool swaps, N& a, N& b) {
  const N first = swaps ? b : a;
  b = swaps ? a : b;
  a = first;
}

/// The elimination of the first of `Width` columns from `Rows` rows.
template <class N, int Rows, int Width> struct Step {
  static constexpr int size = Width + Rows - 1;

  /// The pivot's reciprocal, the rest of its row, and the multipliers.
  N numbers[size];

  /// Leaves what remains at the top left of `rows`. Returns a bit for each row that changed places with the first.
  template <int Height, int Length> __device__ unsigned eliminate(N (&rows)[Height][Length]) {
    unsigned swaps = 0;
#pragma unroll
    for (int i = 1; i < Rows; ++i) {
      const bool is_larger = size_bits(rows[i][0]) > size_bits(rows[0][0]);
      swaps |= is_larger ? 1U << (i - 1) : 0;
#pragma unroll
      for (int j = 0; j < Width; ++j) swap_if(is_larger, rows[0][j], rows[i][j]);
    }
    numbers[0] = reciprocal_of_pivot(rows[0][0]);
#pragma unroll
    for (int j = 1; j < Width; ++j) numbers[j] = rows[0][j];
#pragma unroll
    for (int i = 1; i < Rows; ++i) {
      const N multiplier = numbers[Width + i - 1] = rows[i][0] * numbers[0];
#pragma unroll
      for (int j = 1; j < Width; ++j) rows[i - 1][j - 1] = multiply_add(-multiplier, numbers[j], rows[i][j]);
    }
    return swaps;
  }

  /// The same for the right-hand sides of the rows, which stay in their places.
  __device__ void apply(unsigned swaps, N* sides) const {
#pragma unroll
    for (int i = 1; i < Rows; ++i) swap_if((swaps >> (i - 1) & 1) != 0, sides[0], sides[i]);
#pragma unroll
    for (int i = 1; i < Rows; ++i) sides[i] = multiply_add(-numbers[Width + i - 1], sides[0], sides[i]);
  }

  /// The unknown of the first column. That of the second was the last to be found, so it is used last.
  [[nodiscard]] __device__ N solve(N side, const N (&others)[Width - 1]) const {
#pragma unroll
    for (int j = Width - 1; j > 0; --j) side = multiply_add(-numbers[j], others[j - 1], side);
    return side * numbers[0];
  }
};

/// The merges of tree.hpp for `Leaves` nodes with k = 2, in a thread block's shared memory. It has as many threads.
template <class N, int Leaves> class SharedTree {
 public:
  /// Entry (row, column) of the node that starts at p.
  __device__ N& node(int p, int row, int column) { return records_[row * 4 + column][padded(p)]; }
  /// Entry `row` of slot p, in one of the columns.
  __device__ N& slot(int p, int column, int row) { return slots_[column * 2 + row][padded(p)]; }

  // Each of these begins and ends with a barrier. The merges stop at nodes of `top` leaves, a power of two, and the
  // columns before `first` are left alone.

  __device__ void factor(int top) {
#pragma unroll 1
    for (int span = 1; span < top; span *= 2) {
      for_each_merge(span, together - 1, [&](int p, int) {
        N rows[4][6] = {};
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          rows[i / 2][i % 2] = node(p - span, i / 2, 2 + i % 2);
          rows[i / 2][2 + i % 2] = node(p - span, i / 2, i % 2);
          rows[2 + i / 2][i % 2] = node(p, i / 2, i % 2);
          rows[2 + i / 2][4 + i % 2] = node(p, i / 2, 2 + i % 2);
        }
        Record record;
        const unsigned swaps = record.first.eliminate(rows);
        swaps_[p] = swaps | record.second.eliminate(rows) << second_swaps;
#pragma unroll
        for (int i = 0; i < 8; ++i) node(p - span, i / 4, i % 4) = rows[i / 4][i % 4];
#pragma unroll
        for (int i = 0; i < Record::size; ++i) records_[i][padded(p)] = record[i];
      });
    }
    __syncthreads();
  }

  __device__ void go_up(int top, int first) {
#pragma unroll 1
    for (int span = 1; span < top; span *= 2) {
      for_each_merge(span, first, [&](int p, int c) {
        const Record record = load(p);
        const unsigned swaps = swaps_[p];
        N sides[] = {slot(p - span, c, 0), slot(p - span, c, 1), slot(p, c, 0), slot(p, c, 1)};
        record.first.apply(swaps, sides);
        record.second.apply(swaps >> second_swaps, sides + 1);
#pragma unroll
        for (int i = 0; i < 4; ++i) slot(i < 2 ? p : p - span, c, i % 2) = sides[i];
      });
    }
    __syncthreads();
  }

  /// The slots at the multiples of `top` hold their unknowns.
  __device__ void go_down(int top, int first) {
#pragma unroll 1
    for (int span = top / 2; span > 0; span /= 2) {
      for_each_merge(span, first, [&](int p, int c) {
        const Record record = load(p);
        const N x[] = {slot(p - span, c, 0), slot(p - span, c, 1), slot(p + span, c, 0), slot(p + span, c, 1)};
        const N side = slot(p, c, 0);
        const N second = slot(p, c, 1) = record.second.solve(slot(p, c, 1), x);
        slot(p, c, 0) = record.first.solve(side, {second, x[0], x[1], x[2], x[3]});
      });
    }
    __syncthreads();
  }

 private:
  /// Its columns are the middle separator's, the left one's, and the right one's.
  struct Record {
    static constexpr int split = Step<N, 4, 6>::size;
    static constexpr int size = split + Step<N, 3, 5>::size;

    __device__ N& operator[](int i) { return i < split ? first.numbers[i] : second.numbers[i - split]; }

    Step<N, 4, 6> first;
    Step<N, 3, 5> second;
  };

  static constexpr int second_swaps = 3;

  /// Keeps strides that are powers of two apart in the banks.
  static constexpr int padded(int p) { return p + (p >> 4); }

  /// After a barrier, shares out merge(p, column) for the separators p between nodes of `span` leaves.
  template <class Merge> __device__ void for_each_merge(int span, int first, const Merge& merge) {
    __syncthreads();
#pragma unroll 1
    for (unsigned k = first * Leaves + (2 * thread_index() + 1) * span; k < together * Leaves; k += 2 * Leaves * span)
      merge(k % Leaves, k / Leaves);
  }

  [[nodiscard]] __device__ Record load(int p) const {
    Record record;
#pragma unroll
    for (int i = 0; i < Record::size; ++i) record[i] = records_[i][padded(p)];
    return record;
  }

  N records_[Record::size][Leaves + Leaves / 16];  // A merge's takes the place of its right node.
  N slots_[2 * together][Leaves + Leaves / 16 + 1];
  std::uint8_t swaps_[Leaves];
};

}  // namespace plumbline::backend::cuda::band_solve
