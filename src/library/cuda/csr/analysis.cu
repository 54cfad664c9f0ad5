// Validates a CSR structure and cuts it into tiles, in one pass over each array.
#include "library/backend/csr.hpp"
#include "library/cuda/csr/plan.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

#include <numeric>

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::csr::threads;
constexpr Index tile_step = tile_capacity - tuning::csr::slack;

/// A tile's place is where the middle of its columns lies in x, on a scale of this many steps. A tile whose columns
/// span more than half of x is scattered, and has place 0.
constexpr int last_place = 255;

struct Findings {
  int bad_offsets;
  int bad_columns;
  int splits_rows;
  int row_bits;  // The longest row has at most 2^row_bits entries.
  unsigned narrow_tiles;
  unsigned scattered_tiles;
  Index period;
};

template <class I> __global__ void check_offsets(CsrIndices a, const I* offsets, Findings* findings) {
  const Index i = grid_thread_index();
  const Index length = i < a.rows ? Index{offsets[i + 1]} - offsets[i] : 0;
  int bits = length > 1 ? 64 - __clzll(length - 1) : 0;
  for (int distance = 1; distance < warp_size; distance *= 2)
    bits = std::max(bits, __shfl_xor_sync(whole_warp, bits, distance));
  if (lane_index() == 0 && bits > findings->row_bits) atomicMax(&findings->row_bits, bits);
  if (i > a.rows) return;
  const bool starts_well = i > 0 || offsets[0] == a.base;
  const bool goes_on_well = i < a.rows ? offsets[i] <= offsets[i + 1] : offsets[i] == a.entries + a.base;
  if (!starts_well || !goes_on_well) findings->bad_offsets = 1;
}

/// By one warp, from a sample of the rows.
template <class I>
__device__ void find_period(const CsrIndices& a, const I* offsets, const I* columns, Findings* findings) {
  // The square keeps the sample off the edges of a grid whose side divides its step.
  const Index row = (a.rows / warp_size * lane_index() + Index{lane_index()} * lane_index()) % a.rows;
  const Index reach =
      offsets[row + 1] > offsets[row] ? Index{columns[offsets[row + 1] - a.base - 1]} - a.base - row : 0;
  if (__popc(__match_any_sync(whole_warp, reach)) > warp_size / 2 && reach > 0 && reach < a.columns)
    findings->period = reach;
}

template <class I>
__global__ void place_cuts(CsrIndices a, const I* offsets, const I* columns, Index tiles, Cut* cuts,
                           Findings* findings) {
  const Index k = grid_thread_index();
  if (findings->bad_offsets) return;
  if (k < warp_size && a.entries > 0) find_period(a, offsets, columns, findings);
  if (k > tiles) return;
  const Index steps = std::min(k * tile_step, a.rows + a.entries);
  const Index row = last_where(a.rows + 1, [&](Index i) { return offsets[i] - a.base + i <= steps; });
  const Index start = offsets[row] - a.base;
  const bool splits = steps - row - start > tuning::csr::slack;
  const Index last_split = splits ? (offsets[row + 1] - a.base + row) / tile_step : 0;
  cuts[k] = {row, splits ? steps - row : start, -1, 0, static_cast<int>(last_split)};
  if (splits) findings->splits_rows = 1;
}

/// A block a tile.
template <class I>
__global__ void __launch_bounds__(threads)
    survey_columns(CsrIndices a, const I* indices, Cut* cuts, std::uint16_t* narrow, std::uint8_t* places,
                   Findings* findings) {
  __shared__ I extremes[threads / warp_size][2];
  if (findings->bad_offsets) return;
  const Index first = cuts[blockIdx.x].entry;
  const int count = static_cast<int>(cuts[blockIdx.x + 1].entry - first);
  if (count == 0) return;
  I columns[tuning::csr::entries_per_thread];
  I low = std::numeric_limits<I>::max();
  I high = std::numeric_limits<I>::min();
  const auto cover = [&](I lowest, I highest) {
    low = std::min(low, lowest);
    high = std::max(high, highest);
  };
#pragma unroll
  for (int k = 0; k < tuning::csr::entries_per_thread; ++k) {
    columns[k] = indices[first + std::min(thread_index() + k * threads, count - 1)];
    cover(columns[k], columns[k]);
  }
  for (int distance = 1; distance < warp_size; distance *= 2)
    cover(__shfl_xor_sync(whole_warp, low, distance), __shfl_xor_sync(whole_warp, high, distance));
  if (lane_index() < 2) extremes[warp_index()][lane_index()] = lane_index() == 0 ? low : high;
  __syncthreads();
  for (const auto& pair : extremes) cover(pair[0], pair[1]);

  if (low < a.base || high - a.base >= a.columns) {
    findings->bad_columns = 1;
    return;
  }
  if (thread_index() == 0) {
    if (high - low > a.columns / 2) {
      atomicAdd(&findings->scattered_tiles, 1U);
    } else if (places) {
      places[blockIdx.x] = 1 + (low + (high - low) / 2 - a.base) / divide_up(a.columns, last_place);
    }
  }
  if (high - low > std::numeric_limits<int>::max()) return;
  // With gaps there are three windows: at both ends of the span, and in its middle.
  constexpr int window = 1 << window_bits;
  const int span = static_cast<int>(high - low);
  const int gap = std::in_range<std::uint16_t>(span) ? 0 : (span - window) / 2 + 1 - window;
  bool fits = true;
#pragma unroll
  for (I& column : columns) {
    column -= low;
    const int number = (column >= window + gap) + (column >= 2 * (window + gap));
    column -= number * gap;
    fits = fits && (gap == 0 || column >> window_bits == number);
  }
  if (!__syncthreads_and(fits)) return;
#pragma unroll
  for (int k = 0; k < tuning::csr::entries_per_thread; ++k)
    if (const int entry = thread_index() + k * threads; entry < count) narrow[first + entry] = columns[k];
  if (thread_index() > 0) return;
  cuts[blockIdx.x].lowest_column = low - a.base;
  cuts[blockIdx.x].gap = gap;
  atomicAdd(&findings->narrow_tiles, 1U);
}

/// The scattered tiles as they come, and then the others by their places.
std::vector<int> order_by(const std::vector<std::uint8_t>& places) {
  std::vector<int> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int tile) { return places[tile]; });
  return order;
}

}  // namespace

std::unique_ptr<CsrPlan> analyse_csr(Context& context, const CsrIndices& indices) {
  auto plan = std::make_unique<TiledCsr>(indices);
  const Index tiles = divide_up(indices.rows + indices.entries, tile_step);
  plan->cuts = Buffer<Cut>(context, tiles + 1, Memory::lasting);
  plan->narrow_columns = Buffer<std::uint16_t>(context, indices.entries, Memory::lasting);
  const auto findings = filled<Findings>(context, 1);
  const auto places = indices.columns >= tuning::csr::least_ordered_columns ? filled<std::uint8_t>(context, tiles)
                                                                            : Buffer<std::uint8_t>{};
  indices.visit([&]<class I>(const I* offsets, const I* columns) {
    launch(context, check_offsets<I>, thread_each(indices.rows + 1), indices, offsets, findings.data());
    launch(context, place_cuts<I>, thread_each(tiles + 1), indices, offsets, columns, tiles, plan->cuts.data(),
           findings.data());
    if (indices.entries == 0) return;
    launch(context, survey_columns<I>, {tiles, threads}, indices, columns, plan->cuts.data(),
           plan->narrow_columns.data(), places.data(), findings.data());
  });
  const Findings found = findings.to_host().front();
  if (found.bad_offsets || found.bad_columns) return nullptr;
  plan->splits_rows = found.splits_rows;
  plan->is_scattered = found.scattered_tiles > tiles / 2;
  plan->period = found.period;
  plan->longest_row = Index{1} << found.row_bits;
  if (found.narrow_tiles * tuning::csr::narrow_fraction < tiles) plan->narrow_columns = {};
  // Where few tiles are scattered, the order of the rows serves the cache as well.
  if (places.size() > 0 && plan->is_scattered && found.scattered_tiles < tiles - tiles / tuning::csr::ordered_fraction)
    plan->order = Buffer<int>(context, order_by(places.to_host()), Memory::lasting);
  return plan;
}

}  // namespace plumbline::backend::cuda
