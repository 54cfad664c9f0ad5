// A warp's share of a solve with many right-hand sides: one block of rows of sixteen columns, held in registers.
//
// The strip is the transposed result of warp_multiply_add(). With g = lane / 4 and t = lane % 4, a lane holds columns
// g and g + 8 of rows t and t + 4 in each tile of eight rows. Solved rows are therefore already laid out as a factor
// of the next product, substitution needs exchanges among four lanes only, and memory is touched in whole sectors.
#pragma once

#include "cuda/solve/system.cuh"

namespace plumbline::backend::cuda {

constexpr int strip_width = 16;

/// A tile of L in shared memory, by rows. Rows t and t + 4 of each eight are neighbours, as the tensor cores want them.
template <class T> struct TriangleTile {
  static constexpr int side = System<T>::side;
  static constexpr int pitch = side + 4;  // Sixteen lanes that read four elements of four rows meet in no bank.
  static constexpr int size = side * pitch;

  /// The whole block starts to copy tile (block, step), without the diagonal and what lies above it.
  __device__ void start(const System<T>& system, int block, int step) const {
    const In<T> l = system.l;
    const int height = system.height(block);
    const int place = lane_index() / 4;
    const int first_column = lane_index() % 4;
    for (int tile = warp_index(); tile * 8 < height; tile += static_cast<int>(blockDim.x) / warp_size) {
      const int row = tile * 8 + place / 2 + place % 2 * 4;
      const int columns = step < block ? side : tile * 8 + 8;
      const int present = row < height ? std::min((block - step) * side + row, columns) : 0;
      const T* source = &l(Index{block} * side + row, Index{step} * side + first_column);
      T* target = data + (tile * 8 + place) * pitch;
#pragma unroll 4
      for (int j = first_column; j < columns; j += 4, source += 4 * l.column_stride)
        start_copy(target + j, source, j < present);
    }
    commit_copies();
  }

  /// Row t + 4 half of a tile of eight, for this lane's t.
  [[nodiscard]] __device__ const T* own_row(int tile, int half) const {
    return data + (tile * 8 + lane_index() % 4 * 2 + half) * pitch;
  }

  T* data;
};

/// A lane's share of eight rows: [half][column], for row t + 4 half and column g + 8 column.
template <class T> struct EightRows {
  T values[2][2];
};

/// A lane's place in a matrix of right-hand sides.
template <class E> class StripCursor {
 public:
  __device__ StripCursor(Strided<E> a, Index first_column)
      : first_(&a(lane_index() % 4, first_column + lane_index() / 4)),
        row_stride_(a.row_stride),
        column_step_(8 * a.column_stride),
        columns_(static_cast<int>(std::min<Index>(a.columns - first_column, strip_width)) - lane_index() / 4) {}

  /// Calls visit(half, column, element) for this lane's share of rows top to top + min(8, height).
  template <class Visit> __device__ void for_each(Index top, int height, const Visit& visit) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      E* row = first_ + (top + 4 * half) * row_stride_;
#pragma unroll
      for (int column = 0; column < 2; ++column)
        if (lane_index() % 4 + 4 * half < height && 8 * column < columns_)
          visit(half, column, row[column * column_step_]);
    }
  }

 private:
  E* first_;
  Index row_stride_;
  Index column_step_;
  int columns_;
};

template <class T> class Strip {
 public:
  static constexpr int tiles = System<T>::side / 8;
  static constexpr int size = tiles * 4 * warp_size;

  /// Zeros. Rows from `height` on hold anything later, and reach no others.
  __device__ explicit Strip(int height) : height_(height) {}

  __device__ void load(const System<T>& system, Index top, Index first_column) {
    const StripCursor<const T> b(system.b, first_column);
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
      b.for_each(top + 8 * tile, height_ - 8 * tile,
                 [&](int half, int column, const T& element) { at(tile, half, column) = element; });
    }
    for_each([&](int, T& value) { value = system.right_side(value); });
  }

  __device__ void store(const StripCursor<T>& x, Index top, bool conjugated) {
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
      x.for_each(top + 8 * tile, height_ - 8 * tile,
                 [&](int half, int column, T& element) { element = conjugate_if(conjugated, at(tile, half, column)); });
    }
  }

  /// Calls visit(place, value), with places below `size` that differ between lanes.
  template <class Visit> __device__ void for_each(const Visit& visit) {
#pragma unroll
    for (int k = 0; k < tiles * 4; ++k) visit(k * warp_size + lane_index(), values_[k / 4][k % 4]);
  }

  /// From first_tile on, takes away columns first_column to first_column + 8 of `l` times `known`.
  __device__ void subtract(TriangleTile<T> l, int first_column, const EightRows<T>& known, int first_tile = 0) {
    if constexpr (sizeof(Part<T>) == sizeof(double)) {
      const T negated[] = {-known.values[0][0], -known.values[0][1], -known.values[1][0], -known.values[1][1]};
      const T* own = l.data + lane_index() / 4 * l.pitch + first_column + lane_index() % 4;
#pragma unroll
      for (int tile = first_tile; tile < tiles; ++tile) {
        if (8 * tile < height_)
          warp_multiply_add(negated, {own[8 * tile * l.pitch], own[8 * tile * l.pitch + 4]}, values_[tile]);
      }
    } else {
      subtract_four(l, first_column, known.values[0], first_tile);
      subtract_four(l, first_column + 4, known.values[1], first_tile);
    }
  }

  /// Solves with the diagonal block.
  __device__ void substitute(TriangleTile<T> l, const Pivot<T>* pivots) {
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
      if (8 * tile >= height_) break;
      substitute_four(l, pivots, tile, 0);
      substitute_four(l, pivots, tile, 1);
      if (tile + 1 < tiles)
        subtract(l, 8 * tile, {{{at(tile, 0, 0), at(tile, 0, 1)}, {at(tile, 1, 0), at(tile, 1, 1)}}}, tile + 1);
    }
  }

 private:
  struct alignas(16) Four {
    T values[4];
  };

  __device__ T& at(int tile, int half, int column) { return values_[tile][2 * column + half]; }

  /// Single precision has no tensor instruction that rounds as it should.
  __device__ void subtract_four(TriangleTile<T> l, int first_column, const T (&known)[2], int first_tile) {
    T negated[4][2];
#pragma unroll
    for (int k = 0; k < 8; ++k) negated[k / 2][k % 2] = broadcast(-known[k % 2], k / 2, 4);
#pragma unroll
    for (int row = 2 * first_tile; row < 2 * tiles; ++row) {
      if (row / 2 * 8 >= height_) break;
      const Four factors = *reinterpret_cast<const Four*>(l.own_row(row / 2, row % 2) + first_column);
#pragma unroll
      for (int k = 0; k < 8; ++k) {
        T& value = at(row / 2, row % 2, k % 2);
        value = multiply_add(factors.values[k / 2], negated[k / 2][k % 2], value);
      }
    }
  }

  /// Solves rows 4 half to 4 half + 4 of a tile, and takes them from the rest of that tile.
  __device__ void substitute_four(TriangleTile<T> l, const Pivot<T>* pivots, int tile, int half) {
    const int t = lane_index() % 4;
    const int first = 8 * tile + 4 * half;
    const Pivot<T> pivot = pivots[first + t];
    const Four same = *reinterpret_cast<const Four*>(l.own_row(tile, half) + first);
    const Four lower = *reinterpret_cast<const Four*>(l.own_row(tile, 1) + first);
#pragma unroll
    for (int column = 0; column < 2; ++column) {
      T value = at(tile, half, column) * pivot.scale;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const T solved = broadcast(value * pivot.reciprocal, k, 4);
        if (t > k) value = multiply_add(-same.values[k] * pivot.scale, solved, value);
        if (half == 0) at(tile, 1, column) = multiply_add(-lower.values[k], solved, at(tile, 1, column));
      }
      at(tile, half, column) = value * pivot.reciprocal;
    }
  }

  T values_[tiles][4] = {};
  int height_;
};

}  // namespace plumbline::backend::cuda
