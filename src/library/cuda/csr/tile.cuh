// The product of one tile of plan.hpp, by a block. Its threads take the entries in the order of memory, whatever the
// rows, and leave their products in shared memory; then a few lanes add up each row. The part of a row that goes on in
// the next tile is set aside, to be added once all tiles are done. No sum is atomic, so every run gives the same bits.
#pragma once

#include "library/cuda/csr/plan.hpp"
#include "library/cuda/csr/row_sums.cuh"

namespace plumbline::backend::cuda {

constexpr int tile_threads = tuning::csr::threads;
constexpr int tile_depth = tuning::csr::entries_per_thread;

template <class T, class I> struct TiledMatrix {
  const Cut* cuts;
  const int* order;
  const I* offsets;
  const I* columns;
  const std::uint16_t* narrow_columns;
  const T* values;
  const I* positions;
  int base;
  bool conjugated;
};

template <class T, class I>
TiledMatrix<Native<T>, I> tiled(const TiledCsr& plan, const I* offsets, const I* columns, CsrValues<T> values) {
  return {plan.cuts.data(),
          plan.order.data(),
          offsets,
          columns,
          plan.narrow_columns.data(),
          native(values.data),
          static_cast<const I*>(values.positions.data),
          plan.indices.base,
          values.conjugated};
}

/// Keeps rows whose length is a power of two out of each other's banks.
constexpr unsigned spread(unsigned entry) { return entry + entry / warp_size; }

/// Permuted is no run-time branch, because the two ways would meet only once the values have arrived, and the loads of
/// the columns would wait for that.
template <bool Permuted, bool Repeated, class T, class I>
__device__ void multiply_entries(const TiledMatrix<T, I>& a, const Cut& cut, int count, const T* x, T* products) {
  const auto has = [&](int k) { return k * tile_threads < count - thread_index(); };
  const auto load = [&]<class From, class To>(const From* array, To(&loaded)[tile_depth]) {
    array = kept(array + cut.entry + thread_index());
#pragma unroll
    for (int k = 0; k < tile_depth; ++k) loaded[k] = has(k) ? load_once(array + k * tile_threads) : From{};
  };
  const bool narrow = a.narrow_columns && cut.lowest_column >= 0;
  I columns[tile_depth];
  T values[tile_depth];
  if constexpr (Permuted) {
    I positions[tile_depth];
    load(a.positions, positions);
#pragma unroll
    for (int k = 0; k < tile_depth; ++k) values[k] = has(k) ? a.values[positions[k]] : T{};
  } else {
    load(a.values, values);
  }
  if (narrow) {
    load(a.narrow_columns, columns);
  } else {
    load(a.columns, columns);
  }
  x = kept(x + (narrow ? cut.lowest_column : -a.base));
  const int gap = narrow ? cut.gap : 0;
  T factors[tile_depth];
#pragma unroll
  for (int k = 0; k < tile_depth; ++k)
    factors[k] = has(k) ? x[columns[k] + (static_cast<int>(columns[k]) >> window_bits) * gap] : T{};
  if constexpr (Repeated) __syncthreads();  // Only now, so that the sums of the last tile overlap these loads.
  products += spread(threadIdx.x);
#pragma unroll
  for (int k = 0; k < tile_depth; ++k)
    products[spread(k * tile_threads)] = conjugate_if(a.conjugated, values[k]) * factors[k];
}

/// In each of the `lanes` lanes that share the span.
template <class T> __device__ T span_sum(const T* products, Span<int> span, int lanes) {
  T sum{};
#pragma unroll 1
  for (int entry = span.begin + (lane_index() & (lanes - 1)); entry < span.end; entry += 2 * lanes)
    sum = sum + (products[spread(entry)] + (entry + lanes < span.end ? products[spread(entry + lanes)] : T{}));
  return group_sum(sum, lanes);
}

/// The same, in the first lane at least, but a span that is long for its lanes gets the whole warp.
template <class T> __device__ T balanced_sum(const T* products, Span<int> span, int lanes) {
  const bool is_long = span.end - span.begin > tuning::csr::most_steps * lanes;
  return sum_with_help(is_long, span, lanes,
                       [&](Span<int> part, int width) { return span_sum(products, part, width); });
}

/// How many sums the tiles set aside for one column.
inline Index carry_count(const TiledCsr& plan) { return plan.splits_rows ? spread(plan.tiles()) : 0; }

/// Calls finish(row, sum) for each row that ends in the tile whose turn this is. Repeated: the block takes several.
template <bool Permuted, bool Repeated, class T, class I, class Finish>
__device__ void multiply_tile(const TiledMatrix<T, I>& a, unsigned turn, const T* x, const Finish& finish, T* carries) {
  __shared__ T products[spread(tile_capacity)];
  const unsigned tile = a.order ? a.order[turn] : turn;
  const Cut cut = a.cuts[tile];
  const Cut next = a.cuts[tile + 1];
  const int count = static_cast<int>(next.entry - cut.entry);
  const int finished_rows = static_cast<int>(next.row - cut.row);
  const int rows = finished_rows + next.splits_row();
  const int shift = std::clamp(__clz(rows - 1) - __clz(tile_threads - 1), 0, floor_log2(warp_size));
  const I origin = static_cast<I>(cut.entry + a.base);
  const I* offsets = kept(a.offsets + cut.row);
  const auto offset = [&](int row, int side) { return row < rows ? load_once(offsets + row + side) : origin; };

  int row = thread_index() >> shift;
  I begin = offset(row, 0);  // Asked for now, so that they arrive with the entries.
  I end = offset(row, 1);
  multiply_entries<Permuted, Repeated>(a, cut, count, x, products);
  __syncthreads();

  while (__any_sync(whole_warp, row < rows)) {
    const Span<int> span{static_cast<int>(std::max<I>(begin - origin, 0)),
                         static_cast<int>(std::min<I>(end - origin, count))};
    const int next_row = row + (tile_threads >> shift);
    begin = offset(next_row, 0);
    end = offset(next_row, 1);
    const T sum = balanced_sum(products, span, 1 << shift);
    if (thread_index() >> shift << shift == thread_index()) {
      if (row < finished_rows) {
        finish(cut.row + row, sum);
      } else if (row < rows) {
        carries[spread(tile)] = sum;
      }
    }
    row = next_row;
  }
}

/// y += alpha times the sums that were set aside, which have a column of carry_count() for each of y.
template <class T> void add_carries(Context& context, const TiledCsr& plan, T alpha, const T* carries, Out<T> y);

/// By a whole warp, a thread a tile. The first tile that sets part of a row aside calls add(row, all such parts).
template <class T, class Add>
__device__ void add_carry(const Cut* cuts, Index tiles, Index turn, const T* carries, const Add& add) {
  const int tile = static_cast<int>(std::min(turn, tiles - 1));  // The last sets nothing aside.
  const Cut cut = cuts[tile];
  const Cut next = cuts[tile + 1];
  const bool is_first = next.splits_row() && (!cut.splits_row() || cut.row != next.row);
  const T sum = balanced_sum(carries, is_first ? Span<int>{tile, next.last_split} : Span<int>{}, 1);
  if (is_first) add(next.row, sum);
}

}  // namespace plumbline::backend::cuda
