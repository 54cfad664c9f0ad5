// What conjugate gradients does once or twice in a solve: the look at the matrix and at vectors, and the true residual.
#include "library/backend/conjugate_gradient.hpp"
#include "library/backend/definite_csr.hpp"
#include "library/cuda/conjugate_gradient/tuning.hpp"
#include "library/cuda/csr/plan.hpp"
#include "library/cuda/csr/row_sums.cuh"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/precise.cuh"

namespace plumbline::backend::cuda {
namespace {

using Key = CsrFlaw::Key;

/// By a whole warp.
__device__ void keep_least(Key key, Key* least) {
  for (int distance = 1; distance < warp_size; distance *= 2)
    key = std::min(key, __shfl_xor_sync(whole_warp, key, distance));
  if (lane_index() == 0 && key != CsrFlaw::no_key) atomicMin(least, key);
}

/// A block a tile, and a thread an entry, so that a long row holds nobody up.
template <class I> __global__ void inspect_tiles(CsrInspector<I> a, const Cut* cuts, void* diagonal, Key* least) {
  const Cut cut = cuts[blockIdx.x];
  const Cut next = cuts[blockIdx.x + 1];
  Key key = CsrFlaw::no_key;
#pragma unroll 1
  for (Index row = cut.row + thread_index(); row < next.row; row += blockDim.x)
    key = std::min(key, a.take_diagonal(row, diagonal));
#pragma unroll 1
  for (Index k = cut.entry + thread_index(); k < next.entry; k += blockDim.x)
    key = std::min(key, a.check_entry(a.row_of(k, cut.row, next.row + next.splits_row()), k));
  keep_least(key, least);
}

template <class I> __global__ void explain_flaw(CsrInspector<I> a, const Key* least, CsrFlaw* flaw) {
  *flaw = a.explain(*least);
}

/// The key of a part that is not finite is its position, and that of any other is this less its exponent.
constexpr Index key_of_one = Index{1} << 62;

/// 2^shift parts make an element.
template <class R> __global__ void weigh_parts(const R* parts, const R* diagonal, Index count, int shift, Key* least) {
  Key key = CsrFlaw::no_key;
#pragma unroll 2
  for (Index k = grid_thread_index(); k < count << shift; k += Index{gridDim.x} * blockDim.x) {
    const R part = parts[k];
    const int scale = ilogb(diagonal[k >> shift]) / 2;
    if (part != 0) key = std::min<Key>(key, isfinite(part) ? key_of_one - (ilogb(part) - scale) : k >> shift);
  }
  keep_least(key, least);
}

/// 2^shift lanes share a row.
template <class T>
__global__ void find_residual(CsrIndices a, int shift, const T* values, const T* x, const T* b, T* r) {
  using W = NativeWide<T>;
  const auto index = [&](const void* array, Index k) { return AnyIndices{array, a.wide}[k] - a.base; };
  const Index row = grid_thread_index() >> shift;
  const Span<Index> span =
      row < a.rows ? Span<Index>{index(a.row_offsets, row), index(a.row_offsets, row + 1)} : Span<Index>{};
  const bool is_long = span.end - span.begin > tuning::csr::most_steps << shift;
  const auto sum = sum_with_help(is_long, span, 1 << shift, [&](Span<Index> part, int lanes) {
    Precise<T> total{};
#pragma unroll 2
    for (Index k = part.begin + (lane_index() & (lanes - 1)); k < part.end; k += lanes)
      total = add_product(total, convert<W>(-values[k]), convert<W>(x[index(a.column_indices, k)]));
    return group_sum(total, lanes);
  });
  if (row < a.rows && (lane_index() & ((1 << shift) - 1)) == 0)
    r[row] = convert<T>(rounded(sum + extended<T>(convert<W>(b[row]))));
}

}  // namespace

CsrFlaw inspect_definite(Context& context, const CsrPlan& a, AnyCsrValues values, void* diagonal) {
  const auto& plan = static_cast<const TiledCsr&>(a);
  const auto least = filled<Key>(context, 1, 0xff);
  const Buffer<CsrFlaw> flaw(context, 1, Memory::shared);
  a.indices.visit([&]<class I>(const I* offsets, const I* columns) {
    const CsrInspector<I> inspector{a.indices, offsets, columns, values};
    launch(context, inspect_tiles<I>, {plan.tiles(), tuning::csr::threads}, inspector, plan.cuts.data(), diagonal,
           least.data());
    launch(context, explain_flaw<I>, {1, 1}, inspector, least.data(), flaw.data());
  });
  context.wait();
  return *flaw.data();
}

template <class T> CgWeight cg_weigh(Context& context, const T* v, const Real<T>* diagonal, Index count) {
  const auto least = filled<Key>(context, 1, 0xff);
  Grid grid = thread_each(count);
  grid.blocks = std::min(grid.blocks, context.gpu().multiprocessors * tuning::cg::scan_blocks_per_multiprocessor);
  launch(context, weigh_parts<Real<T>>, grid, reinterpret_cast<const Real<T>*>(v), diagonal, count, is_complex<T>,
         least.data());
  const auto key = static_cast<Index>(least.to_host().front());
  if (key < 0) return {};
  return key < count ? CgWeight{.non_finite = key} : CgWeight{.exponent = static_cast<int>(key_of_one - key)};
}

template <class T>
void csr_residual(Context& context, const CsrPlan& a, const T* values, const T* x, const T* b, T* r) {
  const Index lanes = divide_up(a.indices.entries, a.indices.rows * tuning::cg::residual_entries_per_lane);
  const int shift = ceil_log2(std::clamp<Index>(lanes, 1, warp_size));
  launch(context, find_residual<Native<T>>, thread_each(a.indices.rows << shift), a.indices, shift, native(values),
         native(x), native(b), native(r));
}

PLUMBLINE_PROVIDE(cuda, cg_weigh);
PLUMBLINE_PROVIDE(cuda, csr_residual);

}  // namespace plumbline::backend::cuda
