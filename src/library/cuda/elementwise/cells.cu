// Conversions, scans and the gather: one pass over the operand, a tile a block.
#include "library/backend/csr.hpp"
#include "library/backend/elementwise.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/tiling.cuh"
#include "library/cuda/elementwise/cells.hpp"

#include <utility>

namespace plumbline::backend::cuda {
namespace {

template <class From, class To>
__global__ void __launch_bounds__(Tiling<NativeWide<To>>::threads)
    convert_tiles(Tiling<NativeWide<To>> tiling, In<From> a, const double* row_scale, const double* column_scale,
                  Out<To> out) {
  constexpr int count = Tiling<NativeWide<To>>::cells;
  const Tile tile = tiling.tile();
  const Cells<count> cells(tiling.down, tile.height, tile.width);
  From values[count];
  cells.load(tile.of(a), values);
  To results[count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    auto value = convert<NativeWide<To>>(values[k]);
    if (row_scale && cells.has(k)) value = value * row_scale[tile.top + cells.row(k)];
    if (column_scale && cells.has(k)) value = value * column_scale[tile.left + cells.column(k)];
    results[k] = convert<To>(value);
  }
  cells.store(results, tile.of(out));
}

/// Follows the result's direction. If `a` runs the other way, square tiles let the first-level cache turn it round.
template <class From, class To>
void convert_all(Context& context, In<From> a, const double* row_scale, const double* column_scale, Out<To> out) {
  if (!runs_down(out)) return convert_all(context, a.transposed(), column_scale, row_scale, out.transposed());
  const Tiling<NativeWide<To>> tiling(out.rows, out.columns, !runs_down(a));
  launch(context, convert_tiles<From, To>, tiling.grid(), tiling, a, row_scale, column_scale, out);
}

/// Scans keep maxima of non-negative numbers, whose bits have the same order as their values.
using Maximum = unsigned long long;

__device__ void raise(Maximum* maximum, Maximum value) {
  if (value > *maximum) atomicMax(maximum, value);  // A stale read only costs an atomic.
}

/// Calls visit(row, column, value) for this thread's cells. The tiling is of `a`, or of its transpose if that runs
/// down.
template <class T, class Visit> __device__ void scan(const Tiling<T>& tiling, In<T> a, const Visit& visit) {
  constexpr int count = Tiling<T>::cells;
  const bool down = runs_down(a);
  const Tile tile = tiling.tile();
  const Cells<count> cells(tiling.down, tile.height, tile.width);
  T values[count];
  cells.load(tile.of(down ? a : a.transposed()), values);
#pragma unroll
  for (int k = 0; k < count; ++k) {
    const Index along = tile.top + cells.row(k);
    const Index line = tile.left + cells.column(k);
    if (cells.has(k)) visit(down ? along : line, down ? line : along, values[k]);
  }
}

template <class T> Tiling<Native<T>> scan_tiling(In<T> a) {
  return runs_down(a) ? Tiling<Native<T>>(a.rows, a.columns, false) : Tiling<Native<T>>(a.columns, a.rows, false);
}

template <class T>
__global__ void __launch_bounds__(Tiling<T>::threads) find_reach(Tiling<T> tiling, In<T> a, Maximum* below_and_above) {
  Index below = 0;
  Index above = 0;
  scan(tiling, a, [&](Index i, Index j, T value) {
    if (is_zero(value)) return;
    below = std::max(below, i - j);
    above = std::max(above, j - i);
  });
  for (int distance = 1; distance < warp_size; distance *= 2) {
    below = std::max(below, __shfl_xor_sync(whole_warp, below, distance));
    above = std::max(above, __shfl_xor_sync(whole_warp, above, distance));
  }
  if (lane_index() < 2) raise(below_and_above + lane_index(), lane_index() == 0 ? below : above);
}

template <class T>
__global__ void __launch_bounds__(Tiling<T>::threads) find_maxima(Tiling<T> tiling, In<T> a, Maximum* maxima) {
  // Often all of a thread's cells lie in one column.
  Index column = 0;
  double largest = 0;
  scan(tiling, a, [&](Index, Index j, T value) {
    if (j != column && largest > 0) raise(maxima + column, __double_as_longlong(std::exchange(largest, 0)));
    column = j;
    largest = fmax(largest, static_cast<double>(magnitude(value)));
  });
  raise(maxima + column, __double_as_longlong(largest));
}

template <class T>
__global__ void __launch_bounds__(Tiling<T>::threads) mark_columns(Tiling<T> tiling, In<T> a, bool* marks) {
  scan(tiling, a, [&](Index, Index j, T value) {
    if (!is_finite(value)) marks[j] = true;
  });
}

template <class T>
__global__ void gather_values(const T* source, bool conjugated, AnyIndices positions, Index count, T* target) {
  const Index k = grid_thread_index();
  if (k < count) target[k] = conjugate_if(conjugated, source[positions[k]]);
}

}  // namespace

template <class T>
void widen(Context& context, In<T> a, const double* row_scale, const double* column_scale, Out<Wide<T>> out) {
  convert_all(context, native(a), row_scale, column_scale, native(out));
}

template <class T> void narrow(Context& context, In<Wide<T>> a, Out<T> out) {
  convert_all(context, native(a), nullptr, nullptr, native(out));
}

template <class T> Reach reach(Context& context, In<T> a) {
  const auto found = filled<Maximum>(context, 2);
  const auto tiling = scan_tiling(a);
  launch(context, find_reach<Native<T>>, tiling.grid(), tiling, native(a), found.data());
  const std::vector<Maximum> values = found.to_host();
  return {static_cast<Index>(values[0]), static_cast<Index>(values[1])};
}

template <class T> void column_maxima(Context& context, In<T> a, double* maxima) {
  // Atomics need the GPU's own memory, which `maxima` may not be.
  const auto found = filled<Maximum>(context, a.columns);
  const auto tiling = scan_tiling(a);
  launch(context, find_maxima<Native<T>>, tiling.grid(), tiling, native(a), found.data());
  context.copy(maxima, found.data(), a.columns * sizeof(double));
}

template <class T> Buffer<bool> non_finite_columns(Context& context, In<T> a) {
  auto marks = filled<bool>(context, a.columns);
  const auto tiling = scan_tiling(a);
  launch(context, mark_columns<Native<T>>, tiling.grid(), tiling, native(a), marks.data());
  return marks;
}

template <class T> void gather(Context& context, CsrValues<T> values, Index count, T* target) {
  launch(context, gather_values<Native<T>>, thread_each(count), native(values.data), values.conjugated,
         values.positions, count, native(target));
}

PLUMBLINE_PROVIDE(cuda, widen);
PLUMBLINE_PROVIDE(cuda, narrow);
PLUMBLINE_PROVIDE(cuda, reach);
PLUMBLINE_PROVIDE(cuda, column_maxima);
PLUMBLINE_PROVIDE(cuda, gather);
#define PLUMBLINE_INSTANTIATE(T) template Buffer<bool> non_finite_columns(Context&, In<T>);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
