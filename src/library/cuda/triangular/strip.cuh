// A warp's share of a solve with many right-hand sides: one block of rows of sixteen columns, held in registers.
//
// The strip is the transposed result of warp_multiply_add(). With g = lane / 4 and t = lane % 4, a lane holds columns
// g and g + 8 of rows t and t + 4 in each tile of eight rows. Solved rows are therefore already laid out as a factor
// of the next product, substitution needs exchanges among four lanes only, and memory is touched in whole sectors.
#pragma once

#include "library/cuda/triangular/system.cuh"

namespace plumbline::backend::cuda {

constexpr int strip_width = 16;

/// A tile of L in shared memory, by rows. Rows t and t + 4 of each eight are neighbours, as the tensor cores want them.
template <class T> struct TriangleTile {
  static constexpr int side = PanelSystem<T>::side;
  static constexpr int pitch = side + 4;  // Sixteen lanes that read four elements of four rows meet in no bank.
  static constexpr int size = side * pitch;

  /// The whole block starts to copy tile (block, step), without the diagonal and what lies above it.
  __device__ void start(const PanelSystem<T>& system, int block, int step) const {
    const In<T> l = system.l;
    const int height = system.height(block);
    const int place = lane_index() / 4;
    const int first_column = lane_index() % 4;
#pragma unroll 1
    for (int tile = warp_index(); tile * 8 < height; tile += static_cast<int>(blockDim.x) / warp_size) {
      const int row = tile * 8 + place / 2 + place % 2 * 4;
      const int present = row < height ? (step < block ? side : row) - first_column : 0;
      const T* source = kept(&l(Index{block} * side + row, Index{step} * side + first_column));
      T* target = data + (tile * 8 + place) * pitch + first_column;
#pragma unroll
      for (int j = 0; j < side; j += 4, source += 4 * l.column_stride) start_copy(target + j, source, j < present);
    }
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

/// A lane's place in a matrix of right-hand sides. It moves down eight rows at a time.
template <class E> class StripCursor {
 public:
  /// Only `height` rows from `top` are touched.
  __device__ StripCursor(Strided<E> a, Index top, int height, Index first_column) : step_(4 * a.row_stride) {
#pragma unroll
    for (int column = 0; column < 2; ++column) {
      const Index j = first_column + lane_index() / 4 + 8 * column;
      cells_[column] = kept(&a(top + lane_index() % 4, j));
      rows_[column] = j < a.columns ? height - lane_index() % 4 : 0;
    }
  }

  /// Calls visit(half, column, element) for this lane's share of the next eight rows.
  template <class Visit> __device__ void next(const Visit& visit) {
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (rows_[k % 2] > 0) visit(k / 2, k % 2, *cells_[k % 2]);
      cells_[k % 2] += step_;
      rows_[k % 2] -= 4;
    }
  }

 private:
  E* cells_[2];
  int rows_[2];
  Index step_;
};

template <class T> class Strip {
 public:
  static constexpr int tiles = PanelSystem<T>::side / 8;
  static constexpr int size = tiles * 4 * warp_size;

  /// Zeros. Rows from `height` on hold anything later, and reach no others.
  __device__ explicit Strip(int height) : height_(height) {}

  __device__ void load(const PanelSystem<T>& system, Index top, Index first_column) {
    StripCursor<const T> b(system.b, top, height_, first_column);
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
      if (8 * tile >= height_) break;
      b.next([&](int half, int column, const T& element) { at(tile, half, column) = element; });
    }
  }

  /// Turns what load() read into right-hand sides.
  __device__ void scale(const PanelSystem<T>& system) {
    if (!system.takes_b_as_stored()) for_each([&](int, T& value) { value = system.right_side(value); });
  }

  /// Bit `column` is set if this lane's share of that column holds an Inf or NaN in the first Count tiles.
  template <int Count> [[nodiscard]] __device__ unsigned non_finite_columns() const {
    Part<T> probes[4] = {};  // 0 times a finite number is 0, and times any other is NaN.
#pragma unroll
    for (int k = 0; k < Count * 4; ++k) {
      probes[k % 4] = fma(real_part(values_[k / 4][k % 4]), Part<T>{}, probes[k % 4]);
      if constexpr (is_complex<T>) probes[k % 4] = fma(values_[k / 4][k % 4].im, Part<T>{}, probes[k % 4]);
    }
    return (isnan(probes[0] + probes[1]) ? 1 : 0) | (isnan(probes[2] + probes[3]) ? 2 : 0);
  }

  /// Calls visit(place, value), with places below `size` that differ between lanes.
  template <class Visit> __device__ void for_each(const Visit& visit) {
#pragma unroll
    for (int k = 0; k < tiles * 4; ++k) visit(k * warp_size + lane_index(), values_[k / 4][k % 4]);
  }

  /// Takes away columns first_column to first_column + 8 of `l` times `known`.
  __device__ void subtract(TriangleTile<T> l, int first_column, const EightRows<T>& known) {
    subtract_from<0>(l, first_column, known);
  }

  /// Solves with the diagonal block, and stores the solution. The rows that remain move up after each eight, so that
  /// this can be a loop: unrolled, it would wait mostly for its own instructions. The last eight stay in the first
  /// tile.
  __device__ void substitute(TriangleTile<T> l, const Pivot<T>* pivots, StripCursor<T> x, bool conjugated, bool unit) {
#pragma unroll 1
    for (; height_ > 0; height_ -= 8, pivots += 8, l.data += 8 * l.pitch + 8) {
      // Only a complex product with 1 is long enough to be worth the second copy.
      if (is_complex<T> && unit) {
        substitute_four<true>(l, pivots, 0);
        substitute_four<true>(l, pivots, 1);
      } else {
        substitute_four<false>(l, pivots, 0);
        substitute_four<false>(l, pivots, 1);
      }
      const EightRows<T> solved{{{at(0, 0, 0), at(0, 0, 1)}, {at(0, 1, 0), at(0, 1, 1)}}};
      x.next(
          [&](int half, int column, T& element) { element = conjugate_if(conjugated, solved.values[half][column]); });
      subtract_from<1>(l, 0, solved);
    }
  }

 private:
  struct alignas(16) Four {
    T values[4];
  };

  __device__ T& at(int tile, int half, int column) { return values_[tile][2 * column + half]; }

  /// Subtracts from the tiles from First on, and moves them up by First.
  template <int First> __device__ void subtract_from(TriangleTile<T> l, int first_column, const EightRows<T>& known) {
    const T negated[] = {-known.values[0][0], -known.values[0][1], -known.values[1][0], -known.values[1][1]};
    if constexpr (sizeof(Part<T>) == sizeof(double)) {
      const T* own = l.data + lane_index() / 4 * l.pitch + first_column + lane_index() % 4;
      for_each_tile<First>([&](int tile, T(&values)[4]) {
        warp_multiply_add(negated, {own[8 * tile * l.pitch], own[8 * tile * l.pitch + 4]}, values);
      });
    } else {
      // Single precision has no tensor instruction that rounds as it should.
      T factors[8][2];
#pragma unroll
      for (int k = 0; k < 16; ++k) factors[k / 2][k % 2] = broadcast(negated[k / 8 * 2 + k % 2], k / 2 % 4, 4);
      for_each_tile<First>([&](int tile, T(&values)[4]) {
#pragma unroll
        for (int quarter = 0; quarter < 4; ++quarter) {
          const Four row =
              *reinterpret_cast<const Four*>(l.own_row(tile, quarter % 2) + first_column + quarter / 2 * 4);
#pragma unroll
          for (int k = 0; k < 8; ++k) {
            T& value = values[k % 2 * 2 + quarter % 2];
            value = multiply_add(row.values[k / 2], factors[quarter / 2 * 4 + k / 2][k % 2], value);
          }
        }
      });
    }
  }

  template <int First, class Visit> __device__ void for_each_tile(const Visit& visit) {
#pragma unroll
    for (int tile = First; tile < tiles; ++tile) {
      if (8 * tile >= height_) break;
#pragma unroll
      for (int k = 0; k < 4; ++k) values_[tile - First][k] = values_[tile][k];
      visit(tile, values_[tile - First]);
    }
  }

  /// Solves rows 4 half to 4 half + 4, and takes them from the rest of the first tile.
  template <bool Unit> __device__ void substitute_four(TriangleTile<T> l, const Pivot<T>* pivots, int half) {
    const int t = lane_index() % 4;
    const Pivot<T> pivot = Unit ? Pivot<T>{{}, 1} : pivots[4 * half + t];
    const auto divided = [&](T value) { return Unit ? value : value * pivot.reciprocal; };
    const Four same = *reinterpret_cast<const Four*>(l.own_row(0, half) + 4 * half);
    const Four lower = *reinterpret_cast<const Four*>(l.own_row(0, 1));
    T values[] = {at(0, half, 0) * pivot.scale, at(0, half, 1) * pivot.scale};
#pragma unroll
    for (int k = 0; k < 4 - half; ++k) {
      const T factor = -same.values[k] * pivot.scale;
#pragma unroll
      for (int column = 0; column < 2; ++column) {
        const T solved = broadcast(divided(values[column]), k, 4);
        // In rows that are done the factor is 0, which must not meet an infinity.
        if (k < 3) values[column] = multiply_add(factor, t > k ? solved : T{}, values[column]);
        if (half == 0) at(0, 1, column) = multiply_add(-lower.values[k], solved, at(0, 1, column));
      }
    }
    at(0, half, 0) = divided(values[0]);
    at(0, half, 1) = divided(values[1]);
  }

  T values_[tiles][4] = {};
  int height_;
};

}  // namespace plumbline::backend::cuda
