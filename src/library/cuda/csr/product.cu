// CSR product. A block owns one tile of plan.hpp. Its threads take the entries in the order of memory, whatever the
// rows, and leave their products in shared memory; then a few lanes add up each row. The part of a row that goes on in
// the next tile is set aside for a second kernel. No sum is atomic, so every run gives the same bits.
#include "library/backend/csr.hpp"
#include "library/cuda/csr/plan.hpp"
#include "library/cuda/csr/row_sums.cuh"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::csr::threads;
constexpr int per_thread = tuning::csr::entries_per_thread;

template <class T, class I> struct TiledMatrix {
  const Cut* cuts;
  const int* order;
  const I* offsets;
  const I* columns;
  const std::uint16_t* narrow_columns;
  const T* values;
  const Index* positions;
  int base;
  bool conjugated;
};

/// Keeps rows whose length is a power of two out of each other's banks.
constexpr unsigned spread(unsigned entry) { return entry + entry / warp_size; }

/// Permuted is no run-time branch, because the two ways would meet only once the values have arrived, and the loads of
/// the columns would wait for that.
template <bool Permuted, class T, class I>
__device__ void multiply_entries(const TiledMatrix<T, I>& a, const Cut& cut, int count, const T* x, T* products) {
  const auto has = [&](int k) { return k * threads < count - thread_index(); };
  const auto load = [&]<class From, class To>(const From* array, To(&loaded)[per_thread]) {
    array = kept(array + cut.entry + thread_index());
#pragma unroll
    for (int k = 0; k < per_thread; ++k) loaded[k] = has(k) ? load_once(array + k * threads) : From{};
  };
  const bool narrow = a.narrow_columns && cut.lowest_column >= 0;
  I columns[per_thread];
  T values[per_thread];
  if constexpr (Permuted) {
    Index positions[per_thread];
    load(a.positions, positions);
#pragma unroll
    for (int k = 0; k < per_thread; ++k) values[k] = has(k) ? a.values[positions[k]] : T{};
  } else {
    load(a.values, values);
  }
  if (narrow) {
    load(a.narrow_columns, columns);
  } else {
    load(a.columns, columns);
  }
  x = kept(x + (narrow ? cut.lowest_column : -a.base));
  T factors[per_thread];
#pragma unroll
  for (int k = 0; k < per_thread; ++k) factors[k] = has(k) ? x[columns[k]] : T{};
  products += spread(threadIdx.x);
#pragma unroll
  for (int k = 0; k < per_thread; ++k)
    products[spread(k * threads)] = conjugate_if(a.conjugated, values[k]) * factors[k];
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

template <class T, class I, bool Permuted>
__global__ void __launch_bounds__(threads)
    multiply_tiles(TiledMatrix<T, I> a, const T* x, Update<T> update, T* carries) {
  __shared__ T products[spread(tile_capacity)];
  const unsigned tile = a.order ? a.order[blockIdx.x] : blockIdx.x;
  const Cut cut = a.cuts[tile];
  const Cut next = a.cuts[tile + 1];
  const int count = static_cast<int>(next.entry - cut.entry);
  const int finished_rows = static_cast<int>(next.row - cut.row);
  const int rows = finished_rows + next.splits_row;
  const int shift = std::clamp(__clz(rows - 1) - __clz(threads - 1), 0, floor_log2(warp_size));
  const I origin = static_cast<I>(cut.entry + a.base);
  const I* offsets = kept(a.offsets + cut.row);
  const auto offset = [&](int row, int side) { return row < rows ? load_once(offsets + row + side) : origin; };

  int row = thread_index() >> shift;
  I begin = offset(row, 0);  // Asked for now, so that they arrive with the entries.
  I end = offset(row, 1);
  multiply_entries<Permuted>(a, cut, count, x, products);
  __syncthreads();

  while (__any_sync(whole_warp, row < rows)) {
    const Span<int> span{static_cast<int>(std::max<I>(begin - origin, 0)),
                         static_cast<int>(std::min<I>(end - origin, count))};
    const int next_row = row + (threads >> shift);
    begin = offset(next_row, 0);
    end = offset(next_row, 1);
    const T sum = balanced_sum(products, span, 1 << shift);
    if (thread_index() >> shift << shift == thread_index()) {
      if (row < finished_rows) {
        update(cut.row + row, sum);
      } else if (row < rows) {
        carries[spread(tile)] = sum;
      }
    }
    row = next_row;
  }
}

/// A thread a tile. The first tile that sets part of a row aside adds all such parts.
template <class T> __global__ void add_carries(const Cut* cuts, Index tiles, const T* carries, Update<T> update) {
  const int tile = static_cast<int>(std::min(grid_thread_index(), tiles - 1));  // The last sets nothing aside.
  const Cut cut = cuts[tile];
  const Cut next = cuts[tile + 1];
  const bool is_first = next.splits_row && (!cut.splits_row || cut.row != next.row);
  const T sum = balanced_sum(carries, is_first ? Span<int>{tile, next.last_split} : Span<int>{}, 1);
  if (is_first) update(next.row, sum);
}

}  // namespace

template <class T>
void csr_product(Context& context, const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y) {
  using N = Native<T>;
  const auto& plan = static_cast<const TiledCsr&>(a);
  const Buffer<N> carries(context, plan.splits_rows ? spread(plan.tiles()) : 0);
  plan.indices.visit([&]<class I>(const I* offsets, const I* columns) {
    launch(context, values.positions ? multiply_tiles<N, I, true> : multiply_tiles<N, I, false>,
           {plan.tiles(), threads},
           {plan.cuts.data(), plan.order.data(), offsets, columns, plan.narrow_columns.data(), native(values.data),
            values.positions, plan.indices.base, values.conjugated},
           native(x), {native(alpha), native(beta), native(y)}, carries.data());
  });
  if (!plan.splits_rows) return;
  launch(context, add_carries<N>, thread_each(plan.tiles()), plan.cuts.data(), plan.tiles(), carries.data(),
         {native(alpha), native(T{1}), native(y)});
}

PLUMBLINE_PROVIDE(cuda, csr_product);

}  // namespace plumbline::backend::cuda
