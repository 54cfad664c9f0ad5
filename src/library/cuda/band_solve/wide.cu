// The merges of tree.hpp for large blocks. A thread block takes a chain, with a thread for each of a merge's 2 k rows,
// and rows never move. A panel of columns is eliminated in registers, and then updates the rest in one pass.
//
// Near the top of the tree there are fewer merges than multiprocessors. Several thread blocks then share a merge: each
// eliminates the middle separator for itself, which is a fifth of the work, and applies that to a slice of the outer
// columns. Within a thread block, teams share the columns in the same way. What a block holds of a merge lies by
// columns, in shared memory if it fits.
#include "library/cuda/band_solve/merge.cuh"

namespace plumbline::backend::cuda::band_solve {
namespace {

namespace tuned = tuning::band_solve;

constexpr int panel = tuned::panel;
template <class N> constexpr int most_threads = tuned::most_wide_threads<N>;
static_assert(warp_size % panel == 0);

constexpr int threads_for(int k) { return static_cast<int>(divide_up(Index{2} * k, warp_size)) * warp_size; }

/// The pivots' rows are brought up to date for this many columns at a time.
constexpr int stretch_for(int k) { return std::min(2 * k, 256); }

/// Merge q of a chain; the one after its last is the closing merge, if the stage has it.
struct Merge {
  template <class N>
  __device__ Merge(const Tree<N>& tree, const Stage& stage, Index chain, int q)
      : closes(q == stage.length),
        start(chain * stage.span * stage.length),
        separator(closes ? 0 : start + q * stage.span),
        exists(closes ? stage.thread_blocks == 1 : separator < tree.blocks),
        is_right_own(stage.span == 1 && !closes),
        is_left_own(is_right_own && q == 1) {}

  bool closes;
  Index start;
  Index separator;
  bool exists;
  // Whether a node is a block of the band.
  bool is_right_own;
  bool is_left_own;
};

/// The node of up to `span` blocks from `start` on. Each pairing has a place of its own for its result, since some of
/// its thread blocks may write before others have read.
template <class N> __device__ N* node_at(const Tree<N>& tree, Index start, Index span) {
  Index half = span / 2;
  while (half >= tree.node_spacing && start + half >= tree.blocks) half /= 2;
  return tree.node(half < tree.node_spacing ? 2 * start : 2 * (start + half) - tree.node_spacing);
}

/// How one launch shares out merges `first` to `last` of each chain.
template <class N> struct Slicing {
  int first;
  int last;
  int slices;
  int width;   // The outer columns of a slice.
  int height;  // From one column to the next.
  N* scratch;  // Null if the columns fit in shared memory.
};

template <class N> struct alignas(16) Pivots {
  unsigned keys[warp_size];
  int rows[panel];
  N entries[panel][panel];  // Of their rows, within the panel.
};

/// A thread's row of a merge: the middle separator's columns, then a slice of the left one's and the right one's.
template <class N> class Row {
 public:
  __device__ Row(int k, const Slicing<N>& slicing)
      : k_(k),
        row_(thread_index() % threads_for(k)),
        team_(thread_index() / threads_for(k)),
        teams_(static_cast<int>(blockDim.x) / threads_for(k)),
        first_outer_(static_cast<int>(blockIdx.x % slicing.slices) * slicing.width),
        end_(k + min(slicing.width, 2 * k - first_outer_)),
        height_(slicing.height),
        cells_(slicing.scratch == nullptr ? upper() + panel * stretch_for(k)
                                          : slicing.scratch + Index{blockIdx.x} * height_ * (k + slicing.width)) {}

  /// A barrier follows.
  __device__ void load(const ScaledBand<N>& a, const Tree<N>& tree, const Stage& stage, const Merge& merge) {
    place_ = row_ < 2 * k_ ? -1 : 2 * k_;
    const bool is_right = row_ < k_;
    const Index start = is_right ? merge.separator : merge.start;
    const Index span = merge.closes ? stage.span * stage.length : stage.span;
    const bool is_own = is_right ? merge.is_right_own : merge.is_left_own;
    const NodeRow<N> entries =
        is_own ? NodeRow<N>(a, k_, start, row_ % k_) : NodeRow<N>(node_at(tree, start, span), k_, row_ % k_);
    for (int first = team_ * panel; first < end_ && place_ < 0; first += teams_ * panel) {
      const bool is_middle = first < k_;
      int source = is_middle ? first : first - k_ + first_outer_;
      const bool is_filled = is_middle ? is_right || !merge.closes : is_right == (source >= k_);
      if (is_middle && !is_right) source += k_;
      N values[panel] = {};
#pragma unroll
      for (int t = 0; t < panel && is_filled; ++t)
        values[t] = entries[source + t] + (merge.closes ? entries[k_ + source + t] : N{});
      write(values, first);
    }
    __syncthreads();
  }

  __device__ void eliminate() {
    for (int first = 0; first < k_; first += panel) {
      const bool takes_part = place_ < 0;
      N values[panel] = {};
      if (takes_part) read(values, first);
      eliminate_panel(values, first);
      if (takes_part && team_ == 0) write(values, first);
      for (int j = first + panel; j < end_; j += stretch_for(k_)) update(values, j, min(stretch_for(k_), end_ - j));
    }
    // The survivors keep their order.
    const unsigned survivors = __ballot_sync(whole_warp, place_ < 0);
    pivots().keys[warp_index()] = __popc(survivors);
    __syncthreads();
    if (place_ >= 0) return;
    place_ = k_ + __popc(survivors & ((1U << lane_index()) - 1));
    for (int warp = 0; warp < row_ / warp_size; ++warp) place_ += static_cast<int>(pivots().keys[warp]);
  }

  __device__ void store(const Tree<N>& tree, const Stage& stage, const Merge& merge) const {
    if (row_ >= 2 * k_) return;
    if (first_outer_ == 0 && team_ == 0) tree.sources[merge.separator * 2 * k_ + place_] = row_;
    const Index cell = merge.separator * tree.record_size() + place_;
    N* node = node_at(tree, merge.start, stage.span * stage.length);
    for (int first = (first_outer_ == 0 ? 0 : k_) + team_ * panel; first < end_; first += teams_ * panel) {
      const int outer = first - k_ + first_outer_;
      N* target = tree.factors + cell + first * 2 * k_;
      if (first >= k_) target = tree.spikes + cell + (outer < k_ ? outer * 2 * k_ + k_ : (outer - k_) * 2 * k_);
      const bool is_node = first >= k_ && place_ >= k_;
      if (is_node) target = node + place_ - k_ + outer * k_;
      N values[panel];
      read(values, first);
#pragma unroll
      for (int t = 0; t < panel; ++t) target[t * (is_node ? k_ : 2 * k_)] = values[t];
    }
  }

 private:
  static __device__ Pivots<N>& pivots() { return *dynamic_shared<Pivots<N>>(); }
  /// The pivots' entries in a stretch of columns.
  static __device__ N* upper() { return reinterpret_cast<N*>(&pivots() + 1); }

  __device__ void read(N (&values)[panel], int first) const {
#pragma unroll
    for (int t = 0; t < panel; ++t) values[t] = cells_[(first + t) * height_ + row_];
  }
  __device__ void write(const N (&values)[panel], int first) const {
#pragma unroll
    for (int t = 0; t < panel; ++t) cells_[(first + t) * height_ + row_] = values[t];
  }

  __device__ void eliminate_panel(N (&values)[panel], int first) {
    Pivots<N>& shared = pivots();
#pragma unroll
    for (int t = 0; t < panel; ++t) {
      const unsigned own = place_ < 0 ? pivot_key(values[t], row_, most_threads<N>) : 0;
      shared.keys[warp_index()] = group_maximum<warp_size>(own);
      __syncthreads();
      const unsigned best =
          group_maximum<warp_size>(lane_index() < blockDim.x / warp_size ? shared.keys[lane_index()] : 0);
      if (own == best) place_ = first + t;
      if (own == best && team_ == 0) {
        values[t] = reciprocal_of_pivot(values[t]);
        shared.rows[t] = row_;
#pragma unroll
        for (int j = 0; j < panel; ++j) shared.entries[t][j] = values[j];
      }
      __syncthreads();
      if (place_ >= 0) continue;
      values[t] = values[t] * shared.entries[t][t];
#pragma unroll
      for (int j = t + 1; j < panel; ++j) values[j] = multiply_add(-values[t], shared.entries[t][j], values[j]);
    }
  }

  /// Updates `count` columns from `first` on.
  __device__ void update(const N (&multipliers)[panel], int first, int count) const {
    N values[panel];
    if (thread_index() < count) {
      N* column = cells_ + (first + thread_index()) * height_;
#pragma unroll
      for (int t = 0; t < panel; ++t) values[t] = column[pivots().rows[t]];
#pragma unroll
      for (int t = 0; t < panel; ++t) {
#pragma unroll
        for (int s = 0; s < t; ++s) values[t] = multiply_add(-pivots().entries[t][s], values[s], values[t]);
        column[pivots().rows[t]] = upper()[thread_index() * panel + t] = values[t];
      }
    }
    __syncthreads();
#pragma unroll 1
    for (int j = team_ * panel; j < count && place_ < 0; j += teams_ * panel) {
      read(values, first + j);
#pragma unroll
      for (int cell = 0; cell < panel * panel; ++cell)
        values[cell / panel] =
            multiply_add(-multipliers[cell % panel], upper()[j * panel + cell], values[cell / panel]);
      write(values, first + j);
    }
    __syncthreads();
  }

  int k_;
  int row_;
  int team_;
  int teams_;
  int first_outer_;
  int end_;
  int height_;
  N* cells_;
  int place_ = -1;  // Until it is a pivot's.
};

template <class N>
__global__ void __launch_bounds__(most_threads<N>)
    factor_chain(ScaledBand<N> a, Tree<N> tree, Stage stage, Slicing<N> slicing) {
  Row<N> row(tree.k, slicing);
  for (int q = slicing.first; q <= slicing.last; ++q) {
    const Merge merge(tree, stage, blockIdx.x / slicing.slices, q);
    if (!merge.exists) break;
    row.load(a, tree, stage, merge);
    row.eliminate();
    row.store(tree, stage, merge);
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

/// For the warp that holds the rows of the panel.
template <bool IsUpper, class N>
__device__ void solve_triangle(N (&values)[together], const N (&entries)[panel], int first) {
#pragma unroll
  for (int s = 0; s < panel; ++s) {
    const int t = IsUpper ? panel - 1 - s : s;
#pragma unroll
    for (N& value : values) {
      const N unknown = broadcast(IsUpper ? value * entries[t] : value, first + t);
      value = thread_index() == first + t ? unknown : multiply_add(-entries[t], unknown, value);
    }
  }
}

/// Solves with L, or with U from the bottom up.
template <bool IsUpper, class N> __device__ void substitute(N (&values)[together], const N* record, int k) {
  N* shared = dynamic_shared<N>();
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
    if (holds_panel) solve_triangle<IsUpper>(values, entries, first);
    if (row / panel == first / panel) publish(values, shared);
    __syncthreads();
    if (!holds_panel) subtract(values, entries, shared + first * together);
  }
  __syncthreads();
}

template <class N> __device__ void go_up(const Tree<N>& tree, const Merge& merge, const Columns<N>& columns) {
  const int k = tree.k;
  const int row = thread_index();
  const auto slot = [&](int i) { return i < k ? merge.separator * k + i : merge.start * k + i - k; };
  N values[together] = {};
  const int source = row < 2 * k ? tree.sources[merge.separator * 2 * k + row] : k;
  if (source < k || !merge.closes)
    columns.load(values, slot(source), source < k ? merge.is_right_own : merge.is_left_own);
  substitute<false>(values, tree.factors + merge.separator * tree.record_size(), k);
  if (row < (merge.closes ? k : 2 * k)) columns.store(values, slot(row));
  __syncthreads();
}

template <class N>
__device__ void go_down(const Tree<N>& tree, const Merge& merge, Index span, const Columns<N>& columns) {
  const int k = tree.k;
  const int row = thread_index();
  const Index record = merge.separator * tree.record_size();
  N values[together] = {};
  if (row < 2 * k && !merge.closes) {
    columns.load(values, (row < k ? std::min(merge.separator + span, tree.blocks) : merge.start) * k + row % k);
    publish(values, dynamic_shared<N>());
  }
  __syncthreads();
  if (row < k) columns.load(values, merge.separator * k + row);
  for (int first = 0; first < 2 * k && row < k && !merge.closes; first += panel) {
    N entries[panel];
#pragma unroll
    for (int t = 0; t < panel; ++t) entries[t] = tree.spikes[record + (first % k + t) * 2 * k + first / k * k + row];
    subtract(values, entries, dynamic_shared<N>() + first * together);
  }
  __syncthreads();
  substitute<true>(values, tree.factors + record, k);
  if (row < k) columns.store(values, merge.separator * k + row);
  if (row < k && merge.closes) columns.store(values, tree.blocks * k + row);
  __syncthreads();
}

template <class N>
__global__ void __launch_bounds__(most_threads<N>) sweep_chain(Tree<N> tree, Stage stage, Sweep<N> sweep) {
  const Columns<N> columns(sweep);
  for (int q = 1; sweep.goes_up && q <= stage.length; ++q) {
    const Merge merge(tree, stage, columns.thread_block(), q);
    if (merge.exists) go_up(tree, merge, columns);
  }
  for (int q = stage.length; sweep.goes_down && q > 0; --q) {
    const Merge merge(tree, stage, columns.thread_block(), q);
    if (merge.exists) go_down(tree, merge, stage.span, columns);
  }
}

/// Merges `first` to `last` of each chain, in slices of `width` outer columns.
template <class N>
void factor_slices(Context& context, ScaledBand<N> a, Tree<N> tree, Stage stage, int first, int last, int width) {
  const int k = tree.k;
  const int slices = width == 0 ? 1 : static_cast<int>(divide_up(Index{2} * k, width));
  const Index blocks = stage.thread_blocks * slices;
  const Index fixed_bytes = sizeof(Pivots<N>) + sizeof(N) * panel * stretch_for(k);
  // An odd height spreads a row over the banks.
  const Index whole_bytes = fixed_bytes + Index{sizeof(N)} * (2 * k + 1) * (k + width);
  const bool fits = whole_bytes <= context.gpu().shared_limit;
  const Index bytes = fits ? whole_bytes : fixed_bytes;
  const Index neighbours =
      std::min(context.gpu().shared_limit / bytes, divide_up(blocks, context.gpu().multiprocessors));
  const Index teams = std::clamp<Index>(most_threads<N> / (neighbours * threads_for(k)), 1, tuned::most_teams);
  const Buffer<N> scratch(context, fits ? 0 : blocks * 2 * k * (k + width));
  launch(context, factor_chain<N>, {blocks, static_cast<int>(teams) * threads_for(k), static_cast<std::size_t>(bytes)},
         a, tree, stage, {first, last, slices, width, 2 * k + (fits ? 1 : 0), scratch.data()});
}

}  // namespace

template <class W> void factor_wide(Context& context, ScaledBand<W> a, Tree<W> tree, Stage stage) {
  // A merge of a longer chain needs all that the last one has left.
  const Index slices = stage.length > 2 ? 1 : std::max<Index>(1, context.gpu().multiprocessors / stage.thread_blocks);
  const auto width = static_cast<int>(divide_up(Index{2} * tree.k, slices * panel)) * panel;
  factor_slices(context, native_form(a), native_form(tree), stage, 1, stage.length - 1, width);
  if (stage.thread_blocks == 1)
    factor_slices(context, native_form(a), native_form(tree), stage, stage.length, stage.length, 0);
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
