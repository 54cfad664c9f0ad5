// Triangular solve for many right-hand sides. A block owns a panel of up to eight strips of strip.cuh, which share each
// tile of L through shared memory. If panels are short, or enough to fill the GPU, a block takes its panel from top to
// bottom and waits for nobody. Otherwise each block of rows is a block of its own, and counters say how far each strip
// has got. In a narrow panel, several warps share a strip's product, to shorten the chain.
#include "library/cuda/device/launch.cuh"
#include "library/cuda/triangular/strip.cuh"

#include <utility>

namespace plumbline::backend::cuda {
namespace {

constexpr int most_warps = 8;

struct Schedule {
  int strips;   // In a panel.
  int sharers;  // Warps that share a strip.
  unsigned panels;
  int buffers;  // For tiles of L: 2, so that the next one loads meanwhile, or 1.
  int buffer_size;
  int* counters;  // The next ticket, then each strip's finished blocks of rows. Null if a block takes a whole panel.
};

template <class T> struct alignas(16) Header {
  Pivot<T> pivots[PanelSystem<T>::side];
  unsigned ticket;
};

/// One warp's view of its block's work.
template <class T> class PanelSolver {
 public:
  static constexpr int side = PanelSystem<T>::side;

  __device__ PanelSolver(const PanelSystem<T>& system, const Schedule& schedule, unsigned panel)
      : system_(system),
        schedule_(schedule),
        strip_(Index{panel} * schedule.strips + warp_index() % schedule.strips),
        sharer_(warp_index() / schedule.strips),
        active_(strip_ * strip_width < system.b.columns) {}

  __device__ void solve(int block) {
    const Index top = Index{block} * side;
    Pivot<T>* pivots = dynamic_shared<Header<T>>()->pivots;
    Strip<T> strip(system_.height(block));
    tile(0).start(system_, block, 0);
    if (active_ && sharer_ == 0) strip.load(system_, top, strip_ * strip_width);
    if (thread_index() < side) pivots[thread_index()] = system_.pivot(top + thread_index());
    if (active_ && sharer_ == 0) {
      if (system_.seeks_overflow) non_finite_ |= strip.template non_finite_columns<Strip<T>::tiles>() << in_b;
      strip.scale(system_);
    }
    const bool singular = strip_ == 0 && sharer_ == 0 && system_.has_zero_to_report(block);
    for (int step = 0;; ++step) {
      finish_copies();
      if (step == block) break;
      if (schedule_.buffers == 2) tile(step + 1).start(system_, block, step + 1);
      if (active_) subtract_known(strip, block, step);
      if (schedule_.buffers == 2) continue;
      __syncthreads();
      tile(step + 1).start(system_, block, step + 1);
    }
    if (schedule_.sharers > 1 && block > 0) join_sharers(strip, tile(block + 1).data);
    if (!active_ || sharer_ > 0) return;
    if (__any_sync(whole_warp, singular)) system_.report_zeros(block, pivots);
    strip.substitute(tile(block), pivots, {system_.x, top, system_.height(block), strip_ * strip_width},
                     system_.l.conjugated, system_.unit_diagonal);
    __syncwarp();
    if (schedule_.counters && lane_index() == 0) store_release(schedule_.counters + 1 + strip_, block + 1);
    if (system_.seeks_overflow) non_finite_ |= strip.template non_finite_columns<1>();
  }

  /// After solve() of these blocks of rows. Four lanes share two columns, and the first two of them take one each.
  __device__ void seek_overflow(int first, int end) const {
    if (!__any_sync(whole_warp, non_finite_ != 0)) return;
    unsigned found = non_finite_ | __shfl_xor_sync(whole_warp, non_finite_, 1);
    found |= __shfl_xor_sync(whole_warp, found, 2);
    const int own = lane_index() % 4;
    const Index column = strip_ * strip_width + lane_index() / 4 + 8 * own;
    if (own >= 2 || column >= system_.b.columns || (found >> own & 1) == 0 || (found >> (in_b + own) & 1) != 0) return;
    const Index top = Index{first} * side;
    if (top == 0 || is_finite(system_.x(top - 1, column)))
      system_.report_overflow(top, std::min(Index{end} * side, system_.l.rows), column);
  }

 private:
  [[nodiscard]] __device__ TriangleTile<T> tile(int step) const {
    return {reinterpret_cast<T*>(dynamic_shared<Header<T>>() + 1) +
            (step & (schedule_.buffers - 1)) * schedule_.buffer_size};
  }

  [[nodiscard]] __device__ EightRows<T> next_rows(StripCursor<T>& x) const {
    EightRows<T> known{};
    x.next([&](int half, int column, const T& element) {
      known.values[half][column] = conjugate_if(system_.l.conjugated, element);
    });
    return known;
  }

  /// Takes this warp's share of tile (block, step) times that step's solution from the strip.
  __device__ void subtract_known(Strip<T>& strip, int block, int step) {
    const int share = side / schedule_.sharers;
    StripCursor<T> x(system_.x, Index{step} * side + share * sharer_, share, strip_ * strip_width);
    while (schedule_.counters && finished_ <= step) {
      finished_ = load_acquire(schedule_.counters + 1 + strip_);
      if (finished_ <= step) pause(block - step);
    }
    __syncwarp();
    EightRows<T> next = next_rows(x);
#pragma unroll 1
    for (int first = share * sharer_; first < share * (sharer_ + 1); first += 8) {
      const EightRows<T> known = next;
      next = next_rows(x);
      strip.subtract(tile(step), first, known);
    }
  }

  /// Adds the other sharers' strips to the first one's.
  __device__ void join_sharers(Strip<T>& strip, T* spare) const {
    if (sharer_ > 0) {
      T* own = spare + (warp_index() - schedule_.strips) * Strip<T>::size;
      strip.for_each([&](int place, const T& value) { own[place] = value; });
    }
    __syncthreads();
#pragma unroll 1
    for (int other = 1; sharer_ == 0 && other < schedule_.sharers; ++other) {
      const T* theirs = spare + ((other - 1) * schedule_.strips + warp_index()) * Strip<T>::size;
      strip.for_each([&](int place, T& value) { value = value + theirs[place]; });
    }
  }

  const PanelSystem<T>& system_;
  const Schedule& schedule_;
  Index strip_;
  int sharer_;
  bool active_;

  int finished_ = 0;
  /// Strip::non_finite_columns() of the solution so far, and that of b shifted by in_b.
  unsigned non_finite_ = 0;
  static constexpr int in_b = 2;
};

template <class T>
__global__ void __launch_bounds__(most_warps* warp_size, tuning::solve::panel_blocks<T>)
    solve_strips(PanelSystem<T> system, Schedule schedule) {
  unsigned ticket = blockIdx.x;
  if (schedule.counters) {
    unsigned& drawn = dynamic_shared<Header<T>>()->ticket;
    if (thread_index() == 0) drawn = atomicAdd(schedule.counters, 1);
    __syncthreads();
    ticket = drawn;
  }
  PanelSolver<T> solver(system, schedule, ticket % schedule.panels);
  const int first = static_cast<int>(ticket / schedule.panels);
  const int end = schedule.counters ? first + 1 : system.row_blocks();
#pragma unroll 1
  for (int block = first; block < end; ++block) {
    if (block > first) __syncthreads();
    solver.solve(block);
  }
  solver.seek_overflow(first, end);
}

}  // namespace

template <class T> void solve_panels(Context& context, const PanelSystem<T>& system) {
  const Index strips = divide_up(system.b.columns, strip_width);
  const Index places = Index{context.gpu().multiprocessors} * tuning::solve::panel_blocks<T>;
  const bool is_short = system.row_blocks() <= tuning::solve::most_unshared_blocks;
  Schedule schedule{.strips = 1};
  while (schedule.strips < std::min<Index>(strips, most_warps) &&
         divide_up(strips, schedule.strips) * (is_short ? 1 : system.row_blocks()) > places)
    schedule.strips *= 2;
  schedule.panels = static_cast<unsigned>(divide_up(strips, schedule.strips));
  const bool whole_panels = is_short || std::cmp_greater_equal(schedule.panels, places);

  // The sharers join in the buffer that the diagonal block leaves free.
  schedule.sharers = schedule.strips == 1 ? 4 : std::min(2, most_warps / schedule.strips);
  schedule.buffer_size = std::max(TriangleTile<T>::size, (schedule.sharers - 1) * schedule.strips * Strip<T>::size);
  schedule.buffers = system.row_blocks() > 1 ? 2 : 1;
  const auto shared_bytes = [&] { return sizeof(Header<T>) + sizeof(T) * schedule.buffers * schedule.buffer_size; };
  if (std::cmp_greater(shared_bytes(), context.gpu().shared_limit)) {
    schedule = {most_warps, 1, static_cast<unsigned>(divide_up(strips, most_warps)), 1, TriangleTile<T>::size};
  }

  const auto counters = whole_panels ? Buffer<int>() : filled<int>(context, 1 + strips);
  schedule.counters = counters.data();
  const Index blocks = Index{schedule.panels} * (whole_panels ? 1 : system.row_blocks());
  launch(context, solve_strips<T>, {blocks, schedule.strips * schedule.sharers * warp_size, shared_bytes()}, system,
         schedule);
}

#define PLUMBLINE_INSTANTIATE(T) template void solve_panels(Context&, const PanelSystem<Native<T>>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
