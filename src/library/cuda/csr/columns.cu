// CSR times many columns: chooses a kernel, and how its lanes share the product.
#include "library/backend/elementwise.hpp"
#include "library/cuda/csr/columns_by_rows.cuh"
#include "library/cuda/csr/columns_by_tiles.cuh"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

using namespace tuning::csr::columns;

Index mean_row(const CsrIndices& a) { return divide_up(a.entries, a.rows); }

bool has_even_rows(const TiledCsr& plan) {
  return plan.longest_row <= std::clamp(even_in_mean_rows * mean_row(plan.indices), always_even_row, longest_even_row);
}

/// Lanes that read one column of x gain nothing from each other unless their rows are alike, as those of a stencil are.
bool prefers_rows_of_x(const TiledCsr& plan) {
  const CsrIndices& a = plan.indices;
  const bool repays_a_copy = a.entries >= std::max(2 * a.columns, few_entries);
  return repays_a_copy && (plan.is_scattered || mean_row(a) > longest_stencil_row || !has_even_rows(plan));
}

template <class T> constexpr int run_length = run_bytes / sizeof(T);

template <class T> bool has_runs(Strided<T> a) {
  return a.column_stride == 1 && a.columns % run_length<T> == 0 && a.row_stride % run_length<T> == 0 &&
         reinterpret_cast<std::uintptr_t>(a.data) % run_bytes == 0;
}

template <class T> Index row_bytes(In<T> x) { return x.columns * static_cast<Index>(sizeof(T)); }

/// Tiles balance uneven rows, and take a wide x in slabs that the cache holds.
template <class T> bool prefers_tiles(const TiledCsr& plan, In<T> x) {
  if (!has_even_rows(plan)) return true;
  return plan.is_scattered && x.column_stride == 1 && row_bytes(x) >= line_bytes &&
         plan.indices.entries >= few_entries &&
         (mean_row(plan.indices) <= longest_stencil_row || x.rows * row_bytes(x) > cache_bytes);
}

template <class T> void queue_by_rows(Context& context, const TiledCsr& plan, const ColumnsProduct<T>& product) {
  using namespace by_rows;
  const Index rows = product.y.rows;
  const bool in_runs = has_runs(product.x);
  const Index width = in_runs ? runs * run_length<T> : cells<T>;
  const bool is_by_rows = product.x.column_stride == 1;
  Index side = divide_up(product.y.columns, width);
  // Scattered rows of x share no cache line, so one load should take as much of one as there is.
  if (is_by_rows && plan.is_scattered)
    side = std::max(side, std::min(row_bytes(product.x), line_bytes) / (in_runs ? run_bytes : Index{sizeof(T)}));
  RowsLayout layout{.side_shift = ceil_log2(std::min(side, is_by_rows ? most_side : most_strided_side))};
  layout.slabs = divide_up(product.y.columns, width << layout.side_shift);
  const Index mean = mean_row(plan.indices);
  const Index idle = context.gpu().multiprocessors * busy_threads / (rows * layout.slabs << layout.side_shift);
  const Index depth =
      std::max({Index{1}, divide_up(mean, entries_per_lane << layout.side_shift), std::min(idle, mean / batch)});
  layout.depth_shift = std::min(ceil_log2(depth), floor_log2(warp_size) - layout.side_shift);
  const bool in_layers = plan.period >= threads && rows >= least_layers * plan.period;
  layout.layer = in_layers ? plan.period : rows;
  layout.layer_shift = in_layers ? layer_shift : 0;
  layout.strip_shift = floor_log2(threads) - layout.side_shift - layout.depth_shift - layout.layer_shift;
  layout.strips = divide_up(layout.layer, Index{1} << layout.strip_shift);
  const Index blocks = divide_up(rows, layout.layer << layout.layer_shift) * layout.strips * layout.slabs;
  plan.indices.visit([&]<class I>(const I*, const I*) {
    launch(context, in_runs ? multiply_by_rows<T, I, runs, run_length<T>> : multiply_by_rows<T, I, cells<T>, 1>,
           {blocks, threads}, product, layout);
  });
}

template <class T>
void queue_by_tiles(Context& context, const TiledCsr& plan, const ColumnsProduct<T>& product, T* carries) {
  using namespace by_tiles;
  const bool in_runs = has_runs(product.x);
  const Index lanes = product.y.columns / (in_runs ? run_length<T> : 1);
  const Index wanted = std::max(
      {Index{1}, row_bytes(product.x) / slab_bytes, least_blocks * context.gpu().multiprocessors / plan.tiles()});
  const int side = static_cast<int>(divide_up(lanes, wanted));
  const Index slabs = divide_up(lanes, side);
  launch(context, in_runs ? multiply_by_tiles<T, run_length<T>> : multiply_by_tiles<T, 1>,
         {plan.tiles() * slabs, tile_threads}, product,
         {plan.cuts.data(), static_cast<unsigned>(plan.tiles()), side, tile_threads / side},
         Out<T>::packed(carries, carry_count(plan), product.y.columns));
}

}  // namespace

template <class T>
void csr_columns(Context& context, const CsrPlan& a, CsrValues<T> values, T alpha, In<T> x, T beta, Out<T> y) {
  const auto& plan = static_cast<const TiledCsr&>(a);
  const bool copies = x.column_stride != 1 && prefers_rows_of_x(plan);
  const Index at_once = std::min(y.columns, copies ? most_copied_columns : most_columns);
  const Buffer<T> copy(context, copies ? x.rows * at_once : 0);
  for (Index j = 0; j < y.columns; j += at_once) {
    const Out<T> sums = y.column_range(j, std::min(at_once, y.columns - j));
    In<T> factors = x.column_range(j, sums.columns);
    if (copies) {
      const Out<T> by_rows{copy.data(), x.rows, sums.columns, sums.columns, 1};
      assign<T>(context, by_rows, factors);
      factors = by_rows;
    }
    const ColumnsProduct<Native<T>> product{a.indices,    native(values.data), values.conjugated, native(factors),
                                            native(sums), native(alpha),       native(beta),      has_runs(sums)};
    if (prefers_tiles(plan, factors)) {
      const Buffer<T> carries(context, carry_count(plan) * sums.columns);
      queue_by_tiles(context, plan, product, native(carries.data()));
      add_carries<T>(context, plan, alpha, carries.data(), sums);
    } else {
      queue_by_rows(context, plan, product);
    }
  }
}

PLUMBLINE_PROVIDE(cuda, csr_columns);

}  // namespace plumbline::backend::cuda
