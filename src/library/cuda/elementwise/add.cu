// Copy, transpose and add. A block owns one tile of the result. An operand that runs across the result's direction is
// read in its own direction and turned round in shared memory, so every read and write is of whole runs.
#include "library/backend/elementwise.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/tiling.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class T> struct Term {
  T factor;
  In<T> matrix;
};

/// The first `crossed` of the `count` terms run across.
template <class T> struct Terms {
  Term<T> first;
  Term<T> second;
  int count;
  int crossed;
};

template <class T> __device__ T value_of(const Term<T>& term, T stored) {
  return scaled(term.factor, conjugate_if(term.matrix.conjugated, stored));
}

template <class T, int Count> __device__ void load(Cells<Count> cells, Term<T> term, Tile tile, T (&values)[Count]) {
  cells.load(tile.of(term.matrix), values);
  if (is_one(term.factor)) return;
#pragma unroll
  for (T& value : values) value = term.factor * value;
}

template <class T, int Count> __device__ void add_to(Cells<Count> cells, Term<T> term, Tile tile, T (&sums)[Count]) {
  T values[Count];
  load(cells, term, tile, values);
#pragma unroll
  for (int k = 0; k < Count; ++k) sums[k] = sums[k] + values[k];
}

/// An odd pitch spreads both directions over the banks.
constexpr int pitch(int width) { return width | 1; }

/// With one term, the kernel needs half the registers.
template <class T, bool TwoTerms>
__global__ void __launch_bounds__(Tiling<T>::threads, TwoTerms ? 2 : 4)
    add_tiles(Tiling<T> tiling, Terms<T> terms, Out<T> c) {
  constexpr int count = Tiling<T>::cells;
  const Tile tile = tiling.tile();
  T sums[count] = {};
  if (terms.crossed > 0) {
    const Cells<count> across(tiling.across, tile.height, tile.width);
    load(across, terms.first, tile, sums);
    if (TwoTerms && terms.crossed == 2) add_to(across, terms.second, tile, sums);
    T* turned = dynamic_shared<T>();
#pragma unroll
    for (int k = 0; k < count; ++k)
      if (across.has(k)) turned[across.row(k) * pitch(tiling.width) + across.column(k)] = sums[k];
    __syncthreads();
  }
  const Cells<count> down(tiling.down, tile.height, tile.width);
  if (terms.crossed > 0) {
    const T* turned = dynamic_shared<T>();
#pragma unroll
    for (int k = 0; k < count; ++k)
      if (down.has(k)) sums[k] = turned[down.row(k) * pitch(tiling.width) + down.column(k)];
  } else if (terms.count > 0) {
    load(down, terms.first, tile, sums);
  }
  if (TwoTerms && terms.crossed < 2) add_to(down, terms.second, tile, sums);
  down.store(sums, tile.of(c));
}

/// For a matrix in the cache, with as few instructions as can be: 32-bit offsets, and neighbours that are adjacent.
/// Only the first term may run across.
template <class T>
__global__ void __launch_bounds__(tuning::tiles::square_threads<T>)
    add_squares(Terms<T> terms, Out<T> c, unsigned row_tiles) {
  constexpr int lines = tuning::tiles::square_threads<T> / warp_size;
  constexpr int count = warp_size / lines;
  __shared__ T turned[warp_size][pitch(warp_size)];
  const int top = static_cast<int>(blockIdx.x % row_tiles * warp_size);
  const int left = static_cast<int>(blockIdx.x / row_tiles * warp_size);
  const int height = static_cast<int>(c.rows) - top;
  const int width = static_cast<int>(c.columns) - left;
  // The cells of one lane and of every `lines`th line, of which it has `room`.
  const auto visit = [](auto* data, Index stride, int lane, int line, int room, const auto& work) {
    const int step = static_cast<int>(stride);
    data = kept(data + (lane + lane_index() + (line + warp_index()) * step));
#pragma unroll
    for (int k = 0; k < count; ++k)
      if (k * lines < room) work(k, data[k * lines * step]);
  };
  const int rows = lane_index() < width ? height - warp_index() : 0;
  const int columns = lane_index() < height ? width - warp_index() : 0;
  T first[count] = {};
  T second[count] = {};
  const In<T> a = terms.first.matrix;
  const In<T> b = terms.second.matrix;
  const bool crossed = terms.crossed > 0;
  visit(a.data, crossed ? a.row_stride : a.column_stride, crossed ? left : top, crossed ? top : left,
        crossed ? rows : columns, [&](int k, const T& cell) { first[k] = cell; });
  if (terms.count == 2)
    visit(b.data, b.column_stride, top, left, columns, [&](int k, const T& cell) { second[k] = cell; });
  if (crossed) {
#pragma unroll
    for (int k = 0; k < count; ++k) turned[warp_index() + k * lines][lane_index()] = first[k];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < count; ++k) first[k] = turned[lane_index()][warp_index() + k * lines];
  }
#pragma unroll
  for (T& value : first) value = value_of(terms.first, value);
  if (terms.count == 2) {
#pragma unroll
    for (int k = 0; k < count; ++k) first[k] = first[k] + value_of(terms.second, second[k]);
  }
  visit(c.data, c.column_stride, top, left, columns, [&](int k, T& cell) { cell = first[k]; });
}

template <class T> bool suits_squares(const Terms<T>& terms, Out<T> c) {
  namespace tiles = tuning::tiles;
  const auto has_short_offsets = [](In<T> a) {
    return a.row_stride == 1 &&
           std::abs(a.column_stride) < std::numeric_limits<int>::max() / (a.columns + 2 * warp_size) / 2;
  };
  const Index cells = c.rows * c.columns;
  return terms.count > 0 && terms.crossed < 2 && cells >= tiles::least_square_cells &&
         cells <= tiles::most_cached_bytes / Index{sizeof(T)} &&
         std::min(c.rows, c.columns) >= tiles::least_square_side<T> && has_short_offsets(c) &&
         has_short_offsets(terms.crossed > 0 ? terms.first.matrix.transposed() : terms.first.matrix) &&
         (terms.count == 1 || has_short_offsets(terms.second.matrix));
}

/// For a small matrix, whose time is that of fetching the kernel's instructions. It lies in the cache whichever way.
template <class T> __global__ void add_cells(Terms<T> terms, Out<T> c) {
  const unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned i = cell % static_cast<unsigned>(c.rows);
  const unsigned j = cell / static_cast<unsigned>(c.rows);
  if (j >= c.columns) return;
  const T first = terms.count > 0 ? terms.first.matrix(i, j) : T{};
  const T second = terms.count > 1 ? terms.second.matrix(i, j) : T{};
  const T sum = terms.count > 0 ? value_of(terms.first, first) : T{};
  c(i, j) = terms.count > 1 ? sum + value_of(terms.second, second) : sum;
}

/// Whether each column goes on where the last one ended.
template <class T> bool is_one_run(Strided<T> a) { return a.column_stride == a.rows * a.row_stride; }

template <class T> Strided<T> as_column(Strided<T> a) { return a.block(0, 0, a.rows * a.columns, 1); }

}  // namespace

template <class T> void add(Context& context, T alpha, In<T> a, T beta, In<T> b, Out<T> c) {
  if (!runs_down(c)) return add<T>(context, alpha, a.transposed(), beta, b.transposed(), c.transposed());
  const int count = (alpha != T{}) + (beta != T{});
  if (alpha == T{} || (count == 2 && runs_down(a))) {
    std::swap(alpha, beta);
    std::swap(a, b);
  }
  if (count < 2) b = a;
  if (count == 0) a = b = c;
  using N = Native<T>;
  Terms<N> terms{
      {native(alpha), native(a)}, {native(beta), native(b)}, count, std::min(count, !runs_down(a) + !runs_down(b))};
  if (suits_squares(terms, native(c))) {
    const Index row_tiles = divide_up(c.rows, warp_size);
    return launch(context, add_squares<N>,
                  {row_tiles * divide_up(c.columns, warp_size), tuning::tiles::square_threads<T>}, terms, native(c),
                  static_cast<unsigned>(row_tiles));
  }
  if (is_one_run(a) && is_one_run(b) && is_one_run(c)) {
    terms.first.matrix = native(as_column(a));
    terms.second.matrix = native(as_column(b));
    terms.crossed = 0;
    c = as_column(c);
  }
  if (c.rows * c.columns <= tuning::tiles::most_untiled_cells)
    return launch(context, add_cells<N>, thread_each(c.rows * c.columns), terms, native(c));
  const Tiling<N> tiling(c.rows, c.columns, terms.crossed > 0);
  const std::size_t shared_bytes = terms.crossed > 0 ? sizeof(T) * tiling.height * pitch(tiling.width) : 0;
  launch(context, count == 2 ? add_tiles<N, true> : add_tiles<N, false>, tiling.grid(shared_bytes), tiling, terms,
         native(c));
}

PLUMBLINE_PROVIDE(cuda, add);

}  // namespace plumbline::backend::cuda
