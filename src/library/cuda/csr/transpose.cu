// The structure of a transpose: a stable sort of the entries by column, then a search for each offset and each row.
//
// The sort takes a few bits of the column at a time, the lowest first. A warp owns one stretch of the entries. It
// counts its digits, learns from everyone's counts where each of them goes, and moves its entries there in order.
#include "library/backend/csr.hpp"
#include "library/cuda/csr/plan.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

using namespace tuning::csr::sort;

constexpr int digits = 1 << digit_bits;

struct alignas(16) Entry {
  Index column;
  Index position;
};

struct Pass {
  const Entry* source;
  Entry* target;
  Index count;
  Index stretch;
  Index warps;
  int shift;
  /// For each digit: what each warp has of it, later what the warps before it have, and then what all have.
  Index* counts;

  [[nodiscard]] __device__ int digit(const Entry& entry) const {
    return static_cast<int>(entry.column >> shift) % digits;
  }
  [[nodiscard]] __device__ Index& tally(int digit, Index warp) const { return counts[digit * (warps + 1) + warp]; }
};

/// The sum over the lanes up to this one.
__device__ Index running_sum(Index value) {
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const Index earlier = __shfl_up_sync(whole_warp, value, distance);
    if (lane_index() >= distance) value += earlier;
  }
  return value;
}

// In these three a block is one warp.

__global__ void count_digits(Pass pass) {
  __shared__ unsigned found[digits];
  for (int digit = lane_index(); digit < digits; digit += warp_size) found[digit] = 0;
  __syncwarp();
  const Index end = std::min(pass.count, (blockIdx.x + 1) * pass.stretch);
#pragma unroll 4
  for (Index k = blockIdx.x * pass.stretch + lane_index(); k < end; k += warp_size)
    atomicAdd(&found[pass.digit(pass.source[k])], 1U);
  __syncwarp();
  for (int digit = lane_index(); digit < digits; digit += warp_size) pass.tally(digit, blockIdx.x) = found[digit];
}

/// A block a digit.
__global__ void add_counts(Pass pass) {
  const int digit = static_cast<int>(blockIdx.x);
  Index before = 0;
  for (Index first = 0; first <= pass.warps; first += warp_size) {
    const Index warp = first + lane_index();
    const Index own = warp < pass.warps ? pass.tally(digit, warp) : 0;
    const Index through = before + running_sum(own);
    if (warp <= pass.warps) pass.tally(digit, warp) = through - own;
    before = __shfl_sync(whole_warp, through, warp_size - 1);
  }
}

__global__ void move_entries(Pass pass) {
  __shared__ Index next[digits];
  Index lower = 0;
  for (int digit = lane_index(); digit < digits; digit += warp_size) {
    const Index all = pass.tally(digit, pass.warps);
    const Index through = lower + running_sum(all);
    next[digit] = through - all + pass.tally(digit, blockIdx.x);
    lower = __shfl_sync(whole_warp, through, warp_size - 1);
  }
  const Index end = std::min(pass.count, (blockIdx.x + 1) * pass.stretch);
  for (Index first = blockIdx.x * pass.stretch; first < end; first += warp_size) {
    const bool has_entry = first + lane_index() < end;
    const Entry entry = pass.source[has_entry ? first + lane_index() : first];
    const int digit = pass.digit(entry);
    const unsigned peers = __match_any_sync(whole_warp, has_entry ? digit : -1);
    const int rank = __popc(peers & ((1U << lane_index()) - 1));
    __syncwarp();
    if (has_entry) pass.target[next[digit] + rank] = entry;
    __syncwarp();
    if (has_entry && rank == 0) next[digit] += __popc(peers);
  }
}

template <class I> __global__ void list_entries(CsrIndices a, const I* columns, Entry* entries) {
  const Index k = grid_thread_index();
  if (k < a.entries) entries[k] = {columns[k] - a.base, k};
}

template <class I> __global__ void find_offsets(CsrIndices a, const Entry* sorted, I* offsets) {
  const Index j = grid_thread_index();
  if (j > a.columns) return;
  offsets[j] = static_cast<I>(last_where(a.entries + 1, [&](Index k) { return sorted[k - 1].column < j; }));
}

template <class I>
__global__ void find_rows(CsrIndices a, const I* offsets, const Entry* sorted, I* positions, I* rows) {
  const Index k = grid_thread_index();
  if (k >= a.entries) return;
  const Index position = sorted[k].position;
  positions[k] = static_cast<I>(position);
  rows[k] = static_cast<I>(last_where(a.rows, [&](Index i) { return offsets[i] - a.base <= position; }));
}

/// Returns the one of the two arrays that ends up with the result.
const Entry* sort(Context& context, Entry* entries, Entry* spare, Index count, int bits) {
  const Index most_warps = context.gpu().multiprocessors * warps_per_multiprocessor;
  const Index stretch = std::max(divide_up(count, most_warps * warp_size) * warp_size, least_stretch);
  const Index warps = divide_up(count, stretch);
  const Buffer<Index> counts(context, digits * (warps + 1));
  for (int shift = 0; shift < bits; shift += digit_bits, std::swap(entries, spare)) {
    const Pass pass{entries, spare, count, stretch, warps, shift, counts.data()};
    launch(context, count_digits, {warps, warp_size}, pass);
    launch(context, add_counts, {digits, warp_size}, pass);
    launch(context, move_entries, {warps, warp_size}, pass);
  }
  return entries;
}

}  // namespace

void transpose_csr(Context& context, const CsrIndices& indices, void* row_offsets, void* column_indices,
                   void* positions) {
  const Index entries = indices.entries;
  const Buffer<Entry> memory(context, 2 * entries);
  indices.visit([&]<class I>(const I* offsets, const I* columns) {
    const Entry* sorted = nullptr;
    if (entries > 0) {
      launch(context, list_entries<I>, thread_each(entries), indices, columns, memory.data());
      sorted = sort(context, memory.data(), memory.data() + entries, entries, ceil_log2(indices.columns));
      launch(context, find_rows<I>, thread_each(entries), indices, offsets, sorted, static_cast<I*>(positions),
             static_cast<I*>(column_indices));
    }
    launch(context, find_offsets<I>, thread_each(indices.columns + 1), indices, sorted, static_cast<I*>(row_offsets));
  });
}

}  // namespace plumbline::backend::cuda
