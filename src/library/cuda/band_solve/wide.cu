// The merges of tree.hpp for large blocks. A thread block takes a chain, with a thread for each of a merge's 2 k rows.
// The merge lies by columns in global memory, and rows never move. A panel of columns is eliminated in registers, and
// then updates the rest in one pass.
#include "library/cuda/band_solve/merge.cuh"

namespace plumbline::backend::cuda::band_solve {
namespace {

constexpr int panel = tuning::band_solve::panel;
template <class N> constexpr int most_threads = tuning::band_solve::most_wide_threads<N>;
/// Columns whose loads are in flight together.
constexpr int batch = 4;
static_assert(panel % batch == 0 && warp_size % panel == 0);

int threads_for(int k) { return static_cast<int>(divide_up(Index{2} * k, warp_size)) * warp_size; }

/// The pivots' rows are brought up to date for this many columns at a time.
__host__ __device__ int stretch_for(int k) { return std::min(2 * k, 256); }

template <class N> struct Pivots {
  unsigned keys[warp_size];
  int rows[panel];
  N entries[panel][panel];  // Of their rows, within the panel.
};

/// A thread's row of the merge: its columns are the middle separator's, the left one's, and the right one's.
template <class N> struct Row {
  N* cells;
  int k;
  int place;  // -1 until it is a pivot's.

  __device__ N& operator[](int column) const { return cells[column * 2 * k]; }
};

template <class N> __device__ void eliminate_panel(Row<N>& row, N (&values)[panel], int first, Pivots<N>& pivots) {
#pragma unroll
  for (int t = 0; t < panel; ++t) {
    const unsigned own = row.place < 0 ? pivot_key(values[t], thread_index(), most_threads<N>) : 0;
    pivots.keys[warp_index()] = group_maximum<warp_size>(own);
    __syncthreads();
    if (own == group_maximum<warp_size>(lane_index() < blockDim.x / warp_size ? pivots.keys[lane_index()] : 0)) {
      row.place = first + t;
      values[t] = reciprocal_of_pivot(values[t]);
      pivots.rows[t] = thread_index();
#pragma unroll
      for (int j = 0; j < panel; ++j) pivots.entries[t][j] = values[j];
    }
    __syncthreads();
    if (row.place >= 0) continue;
    values[t] = values[t] * pivots.entries[t][t];
#pragma unroll
    for (int j = t + 1; j < panel; ++j) values[j] = multiply_add(-values[t], pivots.entries[t][j], values[j]);
  }
}

/// Updates `count` columns from `first` on. `upper` has room for the pivots' entries in them.
template <class N>
__device__ void update(const Row<N>& row, const N (&multipliers)[panel], int first, int count, const Pivots<N>& pivots,
                       N* upper) {
  if (thread_index() < count) {
    N* column = &row[first + thread_index()] - thread_index();
    N* entries = upper + thread_index() * panel;
#pragma unroll
    for (int t = 0; t < panel; ++t) entries[t] = column[pivots.rows[t]];
#pragma unroll 1
    for (int t = 1; t < panel; ++t) {
      N value = entries[t];
      for (int s = 0; s < t; ++s) value = multiply_add(-pivots.entries[t][s], entries[s], value);
      column[pivots.rows[t]] = entries[t] = value;
    }
  }
  __syncthreads();
#pragma unroll 1
  for (int j = 0; j < count && row.place < 0; j += batch) {
    N values[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) values[b] = row[first + j + b];
#pragma unroll
    for (int b = 0; b < batch; ++b) {
#pragma unroll
      for (int t = 0; t < panel; ++t) values[b] = multiply_add(-multipliers[t], upper[(j + b) * panel + t], values[b]);
      row[first + j + b] = values[b];
    }
  }
  __syncthreads();
}

/// The rank of this thread among those that survive.
__device__ int rank_among(bool survives, unsigned (&counts)[warp_size]) {
  const unsigned survivors = __ballot_sync(whole_warp, survives);
  counts[warp_index()] = __popc(survivors);
  __syncthreads();
  int rank = __popc(survivors & ((1U << lane_index()) - 1));
  for (int warp = 0; warp < warp_index(); ++warp) rank += static_cast<int>(counts[warp]);
  return rank;
}

/// Merge q of this thread block's chain; the one after its last is the closing merge, if the stage has it.
struct Merge {
  template <class N>
  __device__ Merge(const Tree<N>& tree, const Stage& stage, Index thread_block, int q)
      : closes(q == stage.length),
        start(thread_block * stage.span * stage.length),
        separator(closes ? 0 : start + q * stage.span),
        exists(closes ? stage.thread_blocks == 1 : separator < tree.blocks) {}

  bool closes;
  Index start;
  Index separator;
  bool exists;
};

template <class N>
__device__ void load(const Row<N>& row, const ScaledBand<N>& a, const Tree<N>& tree, const Merge& merge,
                     bool reads_band) {
  const int k = tree.k;
  const bool is_right = thread_index() < k;
  const Index start = is_right ? merge.separator : merge.start;
  const int i = thread_index() % k;
  const NodeRow<N> entries = reads_band ? NodeRow<N>(a, k, start, i) : NodeRow<N>(tree, start, i);
#pragma unroll 4
  for (int j = 0; j < k; ++j) {
    const N left = entries[j];
    const N right = entries[k + j];
    if (merge.closes) {
      row[j] = is_right ? left + right : N{};
    } else {
      row[j] = is_right ? left : right;
    }
    row[k + j] = is_right || merge.closes ? N{} : left;
    row[2 * k + j] = is_right && !merge.closes ? right : N{};
  }
}

template <class N> __device__ void store(const Row<N>& row, const Tree<N>& tree, const Merge& merge) {
  const int k = tree.k;
  tree.sources[merge.separator * 2 * k + row.place] = thread_index();
  const Index cell = merge.separator * tree.record_size() + row.place;
  const bool is_pivot = row.place < k;
  N* left = is_pivot ? tree.spikes + cell + k : tree.node(merge.start) + row.place - k;
  N* right = is_pivot ? left - k : left + k * k;
  const int stride = is_pivot ? 2 * k : k;
#pragma unroll 4
  for (int j = 0; j < k; ++j) {
    const N values[] = {row[j], row[k + j], row[2 * k + j]};
    tree.factors[cell + j * 2 * k] = values[0];
    left[j * stride] = values[1];
    right[j * stride] = values[2];
  }
}

template <class N>
__global__ void __launch_bounds__(most_threads<N>)
    factor_chain(ScaledBand<N> a, Tree<N> tree, Stage stage, N* scratch) {
  __shared__ Pivots<N> pivots;
  const int k = tree.k;
  const bool has_row = thread_index() < 2 * k;
  for (int q = 1; q <= stage.length; ++q) {
    const Merge merge(tree, stage, blockIdx.x, q);
    if (!merge.exists) continue;
    Row<N> row{scratch + 3 * tree.record_size() * blockIdx.x + thread_index(), k, has_row ? -1 : 2 * k};
    if (has_row) load(row, a, tree, merge, stage.span == 1 && !merge.closes && (thread_index() < k || q == 1));
    for (int first = 0; first < k; first += panel) {
      const bool takes_part = row.place < 0;
      N values[panel];
#pragma unroll
      for (int t = 0; t < panel; ++t) values[t] = takes_part ? row[first + t] : N{};
      eliminate_panel(row, values, first, pivots);
#pragma unroll
      for (int t = 0; t < panel; ++t) {
        if (takes_part) row[first + t] = values[t];
      }
      const int end = merge.closes ? k : 3 * k;
      for (int j = first + panel; j < end; j += stretch_for(k))
        update(row, values, j, min(stretch_for(k), end - j), pivots, dynamic_shared<N>());
    }
    const int rank = rank_among(row.place < 0, pivots.keys);
    if (row.place < 0) row.place = k + rank;
    if (has_row) store(row, tree, merge);
    __syncthreads();
  }
}

/// values -= the row of a panel times the vectors in shared memory.
template <class N> __device__ void subtract(N (&values)[together], const N (&entries)[panel], const N* vectors) {
#pragma unroll
  for (int t = 0; t < panel; ++t) {
#pragma unroll
    for (int c = 0; c < together; ++c) values[c] = multiply_add(-entries[t], vectors[t * together + c], values[c]);
  }
}

template <class N> __device__ void publish(const N (&values)[together], N* shared) {
#pragma unroll
  for (int c = 0; c < together; ++c) shared[thread_index() * together + c] = values[c];
}

/// Solves with L, or with U from the bottom up. The warp that holds a panel's rows solves its triangle by shuffles.
template <bool IsUpper, class N> __device__ void substitute(N (&values)[together], const N* record, int k, N* shared) {
  const int row = thread_index();
  for (int step = 0; step < k; step += panel) {
    const int first = IsUpper ? k - panel - step : step;
    N entries[panel];
#pragma unroll
    for (int t = 0; t < panel; ++t) {
      const bool is_used = IsUpper ? row <= first + t : row > first + t && row < 2 * k;
      entries[t] = is_used ? record[(first + t) * 2 * k + row] : N{};
    }
    const bool holds_panel = warp_index() == first / warp_size;
    if (holds_panel) {
#pragma unroll
      for (int s = 0; s < panel; ++s) {
        const int t = IsUpper ? panel - 1 - s : s;
#pragma unroll
        for (N& value : values) {
          const N unknown = broadcast(IsUpper ? value * entries[t] : value, first + t);
          value = row == first + t ? unknown : multiply_add(-entries[t], unknown, value);
        }
      }
      if (row / panel == first / panel) publish(values, shared);
    }
    __syncthreads();
    if (!holds_panel) subtract(values, entries, shared + first * together);
  }
  __syncthreads();
}

template <class N>
__global__ void __launch_bounds__(most_threads<N>) sweep_chain(Tree<N> tree, Stage stage, Sweep<N> sweep) {
  const Columns<N> columns(sweep);
  N* shared = dynamic_shared<N>();
  const int k = tree.k;
  const int row = thread_index();
  const bool has_row = row < 2 * k;
  for (int q = 1; sweep.goes_up && q <= stage.length; ++q) {
    const Merge merge(tree, stage, columns.thread_block(), q);
    if (!merge.exists) continue;
    const auto slot = [&](int i) { return i < k ? merge.separator * k + i : merge.start * k + i - k; };
    N values[together] = {};
    const int source = has_row ? tree.sources[merge.separator * 2 * k + row] : k;
    if (source < k || !merge.closes)
      columns.load(values, slot(source), stage.span == 1 && !merge.closes && (source < k || q == 1));
    substitute<false>(values, tree.factors + merge.separator * tree.record_size(), k, shared);
    if (row < (merge.closes ? k : 2 * k)) columns.store(values, slot(row));
    __syncthreads();
  }
  for (int q = stage.length; sweep.goes_down && q > 0; --q) {
    const Merge merge(tree, stage, columns.thread_block(), q);
    if (!merge.exists) continue;
    const Index record = merge.separator * tree.record_size();
    N values[together] = {};
    if (has_row && !merge.closes) {
      columns.load(values, (row < k ? std::min(merge.separator + stage.span, tree.blocks) : merge.start) * k + row % k);
    }
    if (has_row) publish(values, shared);
    __syncthreads();
    if (row < k) columns.load(values, merge.separator * k + row);
    for (int first = 0; first < 2 * k && row < k; first += panel) {
      N entries[panel];
#pragma unroll
      for (int t = 0; t < panel; ++t) entries[t] = tree.spikes[record + (first % k + t) * 2 * k + first / k * k + row];
      subtract(values, entries, shared + first * together);
    }
    __syncthreads();
    substitute<true>(values, tree.factors + record, k, shared);
    if (row < k) columns.store(values, merge.separator * k + row);
    if (row < k && merge.closes) columns.store(values, tree.blocks * k + row);
    __syncthreads();
  }
}

}  // namespace

template <class W> void factor_wide(Context& context, ScaledBand<W> a, Tree<W> tree, Stage stage) {
  const Buffer<W> scratch(context, 3 * tree.record_size() * stage.thread_blocks);
  launch(context, factor_chain<Native<W>>,
         {stage.thread_blocks, threads_for(tree.k), sizeof(W) * panel * stretch_for(tree.k)}, native_form(a),
         native_form(tree), stage, native(scratch.data()));
}

template <class W> void sweep_wide(Context& context, Tree<W> tree, Stage stage, Sweep<W> sweep) {
  launch(context, sweep_chain<Native<W>>,
         {sweep_blocks(stage, sweep), threads_for(tree.k), sizeof(W) * together * 2 * tree.k}, native_form(tree), stage,
         native_form(sweep));
}

#define PLUMBLINE_INSTANTIATE(W)                                      \
  template void factor_wide(Context&, ScaledBand<W>, Tree<W>, Stage); \
  template void sweep_wide(Context&, Tree<W>, Stage, Sweep<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda::band_solve
