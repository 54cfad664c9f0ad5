// Chooses how the lanes of columns.cuh share a product, and cuts long rows into pieces.
#include "library/backend/elementwise.hpp"
#include "library/cuda/csr/columns.cuh"
#include "library/cuda/csr/plan.hpp"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

using namespace tuning::csr::columns;

/// Piece k is what a long row has of the entries from k 2^shift up to the next piece. The row's first piece also takes
/// the entries before it. Other pieces are empty.
template <class I> __global__ void find_pieces(CsrIndices a, const I* offsets, int shift, Index count, I* bounds) {
  const Index k = grid_thread_index();
  if (k >= count) return;
  const Index length = Index{1} << shift;
  const Index start = k * length + a.base;
  const Index row = last_where(a.rows, [&](Index i) { return offsets[i] <= start; });
  const Index begin = offsets[row];
  const Index end = offsets[row + 1];
  const bool is_long = end - begin > length;
  bounds[k] = static_cast<I>(is_long && start - begin < length ? begin : start);
  bounds[count + k] = static_cast<I>(is_long ? std::min(end, start + length) : start);
}

Index mean_row(const CsrIndices& a) { return divide_up(a.entries, a.rows); }

/// The longest row then takes about as many steps for a piece as for the sum of them.
int piece_shift(const TiledCsr& plan) {
  const Index length = std::clamp(piece_in_mean_rows * mean_row(plan.indices), shortest_piece, longest_piece);
  return std::max(ceil_log2(length), ceil_log2(plan.longest_row) / 2 - 1);
}

/// Lanes that read one column of x gain nothing from each other unless their rows are alike, as those of a stencil are.
bool prefers_rows_of_x(const TiledCsr& plan) {
  const CsrIndices& a = plan.indices;
  const bool repays_a_copy = a.entries >= std::max(2 * a.columns, least_copied_entries);
  return repays_a_copy &&
         (plan.is_scattered || mean_row(a) > longest_stencil_row || plan.longest_row > 4 * mean_row(a));
}

template <class T> constexpr int run_length = run_bytes / sizeof(T);

template <class T> bool has_runs(Strided<T> a) {
  return a.column_stride == 1 && a.columns % run_length<T> == 0 && a.row_stride % run_length<T> == 0 &&
         reinterpret_cast<std::uintptr_t>(a.data) % run_bytes == 0;
}

/// `period` is that of the plan, or 0.
template <class T, class I> void queue(Context& context, ColumnsProduct<T, I> product, Index mean, Index period) {
  const Index rows = product.y.rows;
  const bool in_runs = has_runs(product.x);
  const Index width = in_runs ? runs * run_length<T> : cells<T>;
  const Index run = in_runs ? run_bytes : sizeof(T);
  Index side = std::min(divide_up(product.y.columns, width), most_strided_side);
  if (product.x.column_stride == 1) {
    const Index bytes = product.y.columns * static_cast<Index>(sizeof(T));
    side = std::clamp(divide_up(product.y.columns, width), divide_up(std::min(bytes, sector_bytes), run), most_side);
  }
  ColumnsLayout layout{.side_shift = ceil_log2(side)};
  layout.depth_shift =
      std::min(ceil_log2(divide_up(mean, entries_per_lane)), floor_log2(warp_size) - layout.side_shift);
  const bool in_layers = period >= threads && rows >= least_layers * period;
  layout.layer = in_layers ? period : rows;
  layout.layer_shift = in_layers ? layer_shift : 0;
  layout.strip_shift = floor_log2(threads) - layout.side_shift - layout.depth_shift - layout.layer_shift;
  layout.strips = divide_up(layout.layer, Index{1} << layout.strip_shift);
  layout.slabs = divide_up(product.y.columns, width << layout.side_shift);
  product.has_runs_in_y = has_runs(product.y);
  launch(context,
         in_runs ? multiply_columns<T, I, runs, run_length<T>, batch> : multiply_columns<T, I, cells<T>, 1, batch>,
         {divide_up(rows, layout.layer << layout.layer_shift) * layout.strips * layout.slabs, threads}, product,
         layout);
}

}  // namespace

template <class T>
void csr_columns(Context& context, const CsrPlan& a, CsrValues<T> values, T alpha, In<T> x, T beta, Out<T> y) {
  using N = Native<T>;
  const auto& plan = static_cast<const TiledCsr&>(a);
  const int shift = piece_shift(plan);
  const Index piece = Index{1} << shift;
  const Index pieces = plan.longest_row > piece ? divide_up(a.indices.entries, piece) : 0;
  const bool copies = x.column_stride != 1 && prefers_rows_of_x(plan);
  const Index at_once = std::min(y.columns, copies || pieces > 0 ? most_columns_with_scratch : most_columns);
  const Buffer<T> copy(context, copies ? x.rows * at_once : 0);
  const Buffer<N> sums(context, pieces * at_once);
  a.indices.visit([&]<class I>(const I* offsets, const I* columns) {
    const Buffer<I> bounds(context, 2 * pieces);
    if (pieces > 0)
      launch(context, find_pieces<I>, thread_each(pieces), a.indices, offsets, shift, pieces, bounds.data());
    for (Index j = 0; j < y.columns; j += at_once) {
      const Index count = std::min(at_once, y.columns - j);
      In<T> factor = x.column_range(j, count);
      if (copies) {
        const Out<T> by_rows{copy.data(), x.rows, count, count, 1};
        assign<T>(context, by_rows, factor);
        factor = by_rows;
      }
      const Out<N> piece_sums{sums.data(), pieces, count, count, 1};
      ColumnsProduct<N, I> product{
          bounds.data(),     bounds.data() + pieces, columns,    native(values.data), a.indices.base,
          values.conjugated, native(factor),         piece_sums, native(T{1}),        N{}};
      if (pieces > 0) queue(context, product, piece, 0);
      product.begins = offsets;
      product.ends = offsets + 1;
      product.y = native(y.column_range(j, count));
      product.alpha = native(alpha);
      product.beta = native(beta);
      product.pieces = piece_sums;
      product.piece_shift = shift;
      queue(context, product, mean_row(a.indices), plan.period);
    }
  });
}

PLUMBLINE_PROVIDE(cuda, csr_columns);

}  // namespace plumbline::backend::cuda
