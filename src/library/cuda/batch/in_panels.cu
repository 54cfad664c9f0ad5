// Members too large for a warp. A block factors one after another in double precision, with several blocks on a
// multiprocessor to hide each other's waits. Probes go through the first solve beside the right-hand sides, and say how
// far it can be trusted. That is far enough for single precision; in double, x is refined against the member itself.
#include "library/cuda/batch/anchored.cuh"
#include "library/cuda/batch/panel_factors.cuh"
#include "library/cuda/batch/panel_member.cuh"
#include "library/cuda/batch/square.hpp"
#include "library/cuda/batch/tuning.hpp"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

namespace probes = batch::probes;

/// A thread has one row of the system and the unknown with that number. Thread j also follows side j of a group.
template <class V> class PanelSolver {
 public:
  __device__ PanelSolver(const PanelProblem& problem, const PanelMember<V>& member, PanelFactors<V> factors)
      : p_(problem), m_(member), factors_(factors) {}

  /// Writes x, and returns its bound in the first thread.
  __device__ double run() {
    const unsigned moved = M::start(row()) / m_.memory.pitch();
    M::of_warp(moved / warp_size).places[moved % warp_size] = row();
    if (row() < group) M::header().sides[row()] = {};
    if (row() == 0) M::header().miss = M::header().widest_scale = 0;
    __syncthreads();
#pragma unroll 1
    for (int probe = 0; probe < probes::count; ++probe)
      pivoted_row()[probe] = M::solution(probes::count + probe) + make<V>(m_.row_sum * probes::nudge(probe, row()));
    double worst = 0;
#pragma unroll 1
    for (first_ = -probes::count; first_ < p_.batch.sides(); first_ += group) worst = fmax(worst, solve_group());
    for (int distance = group / 2; distance > 0; distance /= 2)
      worst = fmax(worst, broadcast(worst, lane_index() ^ distance));
    return worst;
  }

 private:
  using M = PanelMemory<V>;
  using K = Keys<double>;

  [[nodiscard]] __device__ static int row() { return thread_index(); }
  /// Where the factors take this row of the right-hand sides, and where they leave this unknown.
  [[nodiscard]] __device__ static V* pivoted_row() { return M::panel_row(M::own().places[lane_index()]); }
  [[nodiscard]] __device__ static V solved(int side) { return -M::own().panel[lane_index()][side]; }
  [[nodiscard]] __device__ bool is_present() const { return row() < p_.order; }
  [[nodiscard]] __device__ int begin() const { return first_ < 0 ? probes::count : 0; }
  [[nodiscard]] __device__ int end() const { return static_cast<int>(min(Index{group}, p_.batch.sides() - first_)); }

  __device__ void report(Key& largest, Key key) const {
    key = group_largest(is_present() ? key : 0, warp_size);
    if (lane_index() == 0) atomicMax(&largest, key);
  }

  /// Calls use(side, b) for this row of the group's right-hand sides, with several loads in flight.
  template <class Use> __device__ void for_given(const Use& use) const {
    constexpr int together = 4;
#pragma unroll 1
    for (int first = begin(); first < end(); first += together) {
      V values[together];
#pragma unroll
      for (int k = 0; k < together; ++k) {
        const auto b = m_.elements.b(min(row(), p_.order - 1), first_ + min(first + k, end() - 1));
        values[k] = is_present() ? make<V>(batch::real_of(b), batch::imaginary_of(b)) : V{};
      }
#pragma unroll
      for (int k = 0; k < together; ++k)
        if (first + k < end()) use(first + k, values[k]);
    }
  }

  __device__ void read_probes() const {
    Key miss = 0;
#pragma unroll
    for (int probe = 0; probe < probes::count; ++probe) miss = max(miss, key_of(solved(probe) - M::solution(probe)));
    report(M::header().miss, m_.is_fit ? miss : not_a_size);
    report(M::header().widest_scale, key_of(M::column_scale()));
  }

  /// Takes in what the factors have just solved for.
  __device__ void correct(bool is_first) const {
#pragma unroll 1
    for (int side = begin(); side < end(); ++side) {
      const V correction = is_present() ? solved(side) : V{};
      const V y = M::solution(side) = is_first ? correction : M::solution(side) + correction;
      SideSizes& sizes = M::header().sides[side];
      report(sizes.correction, key_of(correction));
      report(sizes.solution, key_of(y));
      report(sizes.unscaled, key_of(y * M::column_scale()));
    }
    __syncthreads();
  }

  __device__ void take_residuals() const {
    const auto reach = [&](int side) { return m_.row_sum * K::size(M::header().sides[side].solution); };
    Anchored<V> sums[group];
#pragma unroll 1
    for (int side = begin(); side < end(); ++side) sums[side] = anchored<V>(reach(side));
#pragma unroll 1
    for (int first = 0; first < p_.padded; first += tile) {
      const Slice<V, tile> entries = m_.reload(first);
#pragma unroll 1
      for (int side = begin(); side < end(); ++side) {
        Anchored<V> sum = sums[side];
        for_each_of(M::solutions(side, first), [&](int k, V y) { sum = add_product(sum, entries.at[k], y); });
        sums[side] = sum;
      }
    }
    __syncthreads();
    for_given([&](int side, V b) { pivoted_row()[side] = shortfall(b * m_.row_scale, sums[side], reach(side)); });
  }

  /// Returns the bound of the side that this thread follows, or 0.
  __device__ double solve_group() {
    const bool follows = row() >= begin() && row() < end();
    SideSizes& sizes = M::header().sides[row() % group];
    for_given([&](int side, V b) {
      pivoted_row()[side] = b * m_.row_scale;
      if (__any_sync(whole_warp, !is_zero(b)) != 0 && lane_index() == 0) atomicMax(&M::header().sides[side].given, 1);
    });
    Refinement course({}, {});  // Until the probes are in.
#pragma unroll 1
    for (bool is_first = true;; is_first = false) {
      __syncthreads();
      if (follows) sizes.correction = sizes.solution = sizes.unscaled = 0;
      PanelFactors<V>::solve(factors_);
      if (is_first && first_ < 0) read_probes();
      correct(is_first);
      bool goes_on = false;
      if (follows) {
        if (is_first) course = probes::refinement(K::size(M::header().miss), p_.order, m_.elements.epsilon());
        goes_on = course.goes_on({K::size(sizes.correction), K::size(sizes.solution),
                                  K::size(sizes.unscaled) * K::leveller(M::header().widest_scale)});
      }
      if (__syncthreads_or(goes_on) == 0) break;
      take_residuals();
    }
#pragma unroll 1
    for (int side = begin(); side < end() && is_present(); ++side) {
      const V x = M::solution(side) * M::column_scale();
      m_.elements.set_x(row(), first_ + side, batch::number<is_complex<V>>(real_part(x), imaginary_part(x)));
    }
    double bound = 0;
    if (follows) {
      const bool in_range = probes::is_in_range(K::size(sizes.solution), K::size(sizes.unscaled), p_.batch.single);
      bound = in_range || sizes.given == 0 ? course.bound() : batch::infinity;
      sizes.given = 0;
    }
    __syncthreads();
    return bound;
  }

  const PanelProblem& p_;
  const PanelMember<V>& m_;
  PanelFactors<V> factors_;
  Index first_ = 0;  // The right-hand side in the group's first column. The probes have the negative numbers.
};

template <class V>
__global__ void __launch_bounds__(tuning::batch::most_threads)
    solve_by_panels(const __grid_constant__ PanelProblem problem, const __grid_constant__ Verdicts verdicts) {
  const bool is_definite = problem.batch.shape == SquareShape::positive_definite;
#pragma unroll 1
  for (Index index = blockIdx.x; index < problem.batch.a.count; index += gridDim.x) {
    PanelMember<V> member(problem, index);
    bool has_raw_rows = !is_definite;
    // A definite member is loaded again if it turns out to need its upper tiles.
#pragma unroll 1
    for (;; has_raw_rows = true) {
      member.load(has_raw_rows);
      if (__syncthreads_and(member.mirrors) != 0 || has_raw_rows) break;
    }
    const Elimination if_definite = has_raw_rows ? Elimination::unpivoted : Elimination::hermitian;
    const PanelFactors<V> factors{member.memory, is_definite ? if_definite : Elimination::pivoted};
    if (!PanelFactors<V>::factor(factors) && is_definite) member.is_fit = false;
    const double bound = PanelSolver<V>(problem, member, factors).run();
    if (thread_index() == 0) give_fast_verdict(verdicts, index, bound, problem.batch.single);
  }
}

template <class V> bool start_panels(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  const auto n = static_cast<int>(batch.order());
  const auto warps = static_cast<int>(divide_up(n, warp_size));
  const int bytes = PanelMemory<V>::header_bytes + warps * static_cast<int>(sizeof(WarpRows<V>));
  if (bytes > context.gpu().shared_limit) return false;
  constexpr int reserved_bytes = 1024;  // By CUDA, for each block.
  const int room = (context.gpu().shared_limit + reserved_bytes) / (bytes + reserved_bytes);
  const Index resident = std::min(tuning::batch::most_threads / warp_size / warps, room);
  const Index blocks = std::min(batch.a.count, context.gpu().multiprocessors * resident);
  const int padded = static_cast<int>(divide_up(n, tile)) * tile;
  const Buffer<V> workspaces(context, blocks * padded * (padded + tile));
  launch(context, solve_by_panels<V>, {blocks, warps * warp_size, static_cast<std::size_t>(bytes)},
         {batch, n, padded, workspaces.data(), batch.tolerated_gap(), runs_down(batch.a.first)}, verdicts);
  return true;
}

}  // namespace

bool solve_in_panels(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  return batch.order() <= tuning::batch::most_threads &&
         (batch.complex ? start_panels<Complex<double>> : start_panels<double>)(context, batch, verdicts);
}

}  // namespace plumbline::backend::cuda
