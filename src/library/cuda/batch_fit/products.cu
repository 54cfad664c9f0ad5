// Z^T Z in two doubles for each member of a batch, in one pass over memory.
//
// Z's columns form panels of four, and a thread keeps the 16 sums of one pair of panels, a tile, in its registers. The
// rows of a member are dealt out to slices, each with a thread for every tile. A block streams its members through
// shared memory, a few steps of each slice at a time. Small members share a block, and a very wide one takes several.
#include "library/cuda/batch_fit/products.hpp"
#include "library/cuda/batch_fit/tuning.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

using batch::Pair;

constexpr int panel = 4;

/// Divides by one multiplication. Its dividends times the divisor stay below 2^31.
struct Divisor {
  unsigned value;
  unsigned factor = (1U << 31) / value + 1;

  /// Leaves the quotient in `number`, and returns the remainder.
  __device__ int split(unsigned& number) const {
    const unsigned whole = number;
    number = __umulhi(2 * whole, factor);
    return static_cast<int>(whole - number * value);
  }
};

/// The part of a chunk that one operand fills. Its first `band` rows are, in the order of its memory, `lines` of
/// `places` numbers for each member. A thread copies one of them, and those below it in the other bands.
struct Source {
  Planes<const void> planes;
  int first_column;  // In Z.
  bool down;         // A line is a column.
  int band;          // A multiple of the slices.
  Divisor places;
  Divisor lines;
  unsigned numbers;  // In all members of a block.
};

/// In shared memory, the threads of a warp find what they read at one time side by side: the slices of a panel, then
/// the panels of a member, then the members. Then come the four columns of the panels, and the steps. After the last
/// step stand the reaches.
struct Plan {
  int panels;
  int own_panels;  // Those with columns of `tall`.
  int tiles;
  int block_tiles;
  int slice_shift;
  int members;  // Of a block.
  int steps;
  int quarter_stride;
  int step_stride;
  Source sources[2];

  [[nodiscard]] constexpr int slices() const { return 1 << slice_shift; }
  [[nodiscard]] constexpr int groups() const { return (tiles + block_tiles - 1) / block_tiles; }
  /// Right panel j meets those of `tall` up to itself, and itself.
  [[nodiscard]] constexpr int tiles_of(int j) const { return std::min(j, own_panels) + 1; }
  [[nodiscard]] constexpr int place(int member, int panel_index) const {
    return (member * panels + panel_index) << slice_shift;
  }
};

/// Rows from `top` on of the block's members, with zeros past the last of either.
template <class R>
__device__ void start_chunk(const Plan& plan, const Source& source, int shift, Index first, int members, Index top,
                            int rows) {
  const R* origin = static_cast<const R*>(source.planes.data) + source.planes.offset(first, top, 0);
  const int height = plan.steps << plan.slice_shift;
  const Index global_step = source.band * source.planes.row_stride;
  const int shared_step = (source.band >> plan.slice_shift) * plan.step_stride;
#pragma unroll 1
  for (unsigned number = threadIdx.x; number < source.numbers; number += blockDim.x) {
    unsigned member = number;
    const int place = source.places.split(member);
    const int line = source.lines.split(member);
    const int i = source.down ? place >> shift : line;
    const int j = source.down ? line : place >> shift;
    const int column = source.first_column + (j << shift) + (place & shift);
    double* slot = dynamic_shared<double>() + (i >> plan.slice_shift) * plan.step_stride +
                   (column & (panel - 1)) * plan.quarter_stride + plan.place(static_cast<int>(member), column >> 2) +
                   (i & (plan.slices() - 1));
    const R* element = origin + source.planes.offset(member, i, j) + (place & shift);
    const int present = Index{member} < members ? rows : 0;
#pragma unroll 4
    for (int row = i; row < height; row += source.band, element += global_step, slot += shared_step)
      start_copy(reinterpret_cast<R*>(slot), element, row < present);
  }
}

/// Widens the chunk where it lies. Columns past the end of Z hold anything, for sums that nobody wants.
template <class R> __device__ void find_reaches(const Plan& plan) {
  for (int piece = thread_index(); piece < panel * plan.quarter_stride; piece += static_cast<int>(blockDim.x)) {
    double* slot = dynamic_shared<double>() + piece;
    double squares = 0;
#pragma unroll 8
    for (int step = 0; step < plan.steps; ++step, slot += plan.step_stride) {
      const double value = *reinterpret_cast<const R*>(slot);
      if constexpr (!std::is_same_v<R, double>) *slot = value;
      squares = fma(value, value, squares);
    }
    *slot = fit::reach(squares);
  }
}

class Tile {
 public:
  __device__ Tile(const Plan& plan, int left, int right) : plan_(plan), left_(left), right_(right) {}

  __device__ void add_chunk(bool is_all) {
    const int reaches = plan_.steps * plan_.step_stride;
    double high[panel * panel];
    for_each(reaches, [&](int k, double a, double b) { high[k] = fit::offset(a, b); });
#pragma unroll 1
    for (int step = 0; step < reaches; step += plan_.step_stride)
      for_each(step, [&](int k, double a, double b) { fit::add_above_offset(high[k], sums[k].low, a, b); });
    for_each(reaches, [&](int k, double a, double b) { high[k] -= fit::offset(a, b); });
#pragma unroll
    for (int k = 0; k < panel * panel; ++k) {
      if (is_all) {
        sums[k].high = high[k];
      } else {
        const Pair sum = batch::exact_sum(sums[k].high, high[k]);
        sums[k] = batch::exact_sum(sum.high, sum.low + sums[k].low);
      }
    }
  }

  /// Every slice gets the totals.
  __device__ void join_slices() {
#pragma unroll 1
    for (int distance = 1; distance < plan_.slices(); distance *= 2) {
#pragma unroll
      for (Pair& sum : sums) {
        sum = batch::plus_pair(
            sum, {__shfl_xor_sync(whole_warp, sum.high, distance), __shfl_xor_sync(whole_warp, sum.low, distance)});
      }
    }
  }

  Pair sums[panel * panel] = {};  // Column by column.

 private:
  template <class Visit> __device__ void for_each(int start, const Visit& visit) const {
    const double* row = dynamic_shared<double>() + start;
    double left[panel];
    double right[panel];
#pragma unroll
    for (int k = 0; k < panel; ++k) {
      left[k] = row[left_ + k * plan_.quarter_stride];
      right[k] = row[right_ + k * plan_.quarter_stride];
    }
#pragma unroll
    for (int k = 0; k < panel * panel; ++k) visit(k, left[k % panel], right[k / panel]);
  }

  const Plan& plan_;
  int left_;
  int right_;
};

template <class R>
__global__ void __launch_bounds__(tuning::fit::resident_threads)
    multiply_members(const __grid_constant__ FitBatch batch, const __grid_constant__ Plan plan, Index first,
                     Out<Pair> products) {
  const Index block_first = Index{blockIdx.x / plan.groups()} * plan.members;
  const int members = static_cast<int>(std::min<Index>(plan.members, products.columns - block_first));
  const int slice = thread_index() & (plan.slices() - 1);
  const int task = thread_index() >> plan.slice_shift;
  int left = static_cast<int>(blockIdx.x % plan.groups()) * plan.block_tiles + task % plan.block_tiles;
  const bool has_work = task / plan.block_tiles < members && left < plan.tiles;
  const int member = has_work ? task / plan.block_tiles : 0;
  int right = 0;
  for (left = has_work ? left : 0; left >= plan.tiles_of(right); ++right) left -= plan.tiles_of(right);
  if (left == plan.own_panels) left = right;

  Tile tile(plan, plan.place(member, left) + slice, plan.place(member, right) + slice);
  const int height = plan.steps << plan.slice_shift;
#pragma unroll 1
  for (Index top = 0; top < batch.length; top += height) {
    if (top > 0) __syncthreads();
    const int rows = static_cast<int>(std::min<Index>(height, batch.length - top));
#pragma unroll 1
    for (const Source& source : plan.sources)
      start_chunk<R>(plan, source, batch.parts - 1, first + block_first, members, top, rows);
    finish_copies();
    find_reaches<R>(plan);
    __syncthreads();
    tile.add_chunk(height >= batch.length);
  }

  tile.join_slices();
  if (!has_work || slice > 0) return;
#pragma unroll
  for (int k = 0; k < panel * panel; ++k) {
    const int i = panel * left + k % panel;
    const int j = panel * right + k / panel;
    if (j < batch.width() && (i < batch.order ? i <= j : i == j)) {
      *reinterpret_cast<double2*>(&products(batch.slot(i, j), block_first + member)) = {tile.sums[k].high,
                                                                                        tile.sums[k].low};
    }
  }
}

Source make_source(const FitBatch& batch, const Plan& plan, Planes<const void> planes, int first_column, int width) {
  const int columns = std::max(width / batch.parts, 1);
  const bool down = runs_down(In<double>{nullptr, batch.length, columns, planes.row_stride, planes.column_stride});
  const int band = std::max<int>(plan.slices(), down ? tuning::fit::least_band : 1);
  return {planes,
          first_column,
          down,
          band,
          {static_cast<unsigned>(batch.parts * (down ? band : columns))},
          {static_cast<unsigned>(down ? columns : band)},
          static_cast<unsigned>(plan.members * band * width)};
}

Plan make_plan(const FitBatch& batch, int shared_bytes) {
  constexpr int banks = 16;  // Of doubles.
  Plan plan{.panels = static_cast<int>(divide_up(batch.width(), panel)),
            .own_panels = static_cast<int>(divide_up(batch.order, panel)),
            .sources = {{.places = {1}, .lines = {1}}, {.places = {1}, .lines = {1}}}};
  for (int j = 0; j < plan.panels; ++j) plan.tiles += plan.tiles_of(j);
  plan.block_tiles = static_cast<int>(divide_up(plan.tiles, divide_up(plan.tiles, tuning::fit::most_threads)));
  // The factorisation of a large member loses as much as sums of twice the steps.
  const int accurate_steps = std::clamp(batch.order, tuning::fit::most_steps, 2 * tuning::fit::most_steps);
  int most_steps = std::min(tuning::fit::staged_doubles * plan.block_tiles / (panel * plan.panels) - 1, accurate_steps);
  const int room = std::max(tuning::fit::threads / plan.block_tiles, 1);
  plan.slice_shift =
      std::min({ceil_log2(divide_up(batch.length, most_steps)), floor_log2(room), floor_log2(warp_size)});
  plan.members = room >> plan.slice_shift;

  // The padding spreads a copy over the banks, whether it runs down the steps or across the columns.
  plan.quarter_stride = plan.place(plan.members, 0) | 1;
  plan.step_stride = panel * plan.quarter_stride;
  plan.step_stride += (plan.slices() - plan.step_stride) & (banks - 1);
  most_steps = std::min(most_steps, shared_bytes / static_cast<int>(sizeof(double)) / plan.step_stride - 1);
  const Index slice_rows = divide_up(batch.length, plan.slices());
  plan.steps = static_cast<int>(divide_up(slice_rows, divide_up(slice_rows, most_steps)));
  plan.sources[0] = make_source(batch, plan, batch.tall, 0, batch.order);
  plan.sources[1] = make_source(batch, plan, batch.b, batch.order, batch.width() - batch.order);
  return plan;
}

}  // namespace

double form_fit_products(Context& context, const FitBatch& batch, Index first, Out<Pair> products) {
  const Plan plan = make_plan(batch, context.gpu().shared_limit);
  const Index warps = divide_up((plan.members * plan.block_tiles) << plan.slice_shift, warp_size);
  launch(context, batch.single ? multiply_members<float> : multiply_members<double>,
         {divide_up(products.columns, plan.members) * plan.groups(), static_cast<int>(warps) * warp_size,
          sizeof(double) * (plan.steps + 1) * plan.step_stride},
         batch, plan, first, products);
  return fit::sum_error(plan.steps, divide_up(batch.length, plan.slices()));
}

}  // namespace plumbline::backend::cuda
