// Batches of triangles. A group of lanes takes one right-hand side of one member, in strips of a row for each lane. The
// unknowns of earlier strips come from shared memory, and those of the strip go round the group by shuffles as soon as
// they are known. The triangle streams through a few columns ahead of the arithmetic, and is never stored. A narrow
// group wastes little on the diagonal, where half its lanes idle; a wide one reads longer runs, and finishes sooner.
#include "library/backend/batch/substitution.hpp"
#include "library/cuda/batch/sizes.cuh"
#include "library/cuda/batch/square.hpp"
#include "library/cuda/batch/tuning.hpp"
#include "library/cuda/device/launch.cuh"

#include <array>

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::batch::triangle_threads;

template <class N>
using Row = batch::Substitution<double, std::conditional_t<sizeof(Part<N>) == sizeof(float), double, batch::Pair>,
                                is_complex<N>>;

/// So many entries are taken together. Unless there is only one strip, a group's width is a multiple.
constexpr int chunk = 4;

/// How the groups of a block share the work.
struct Groups {
  int width_shift;  // A group has 2^this lanes.
  int per_member;
  int members;
};

/// Lower triangles.
template <class N> struct Triangles {
  Members<const N> t;
  Members<const N> b;
  Members<N> x;
  bool unit_diagonal;
  Groups groups;
};

template <class Doubles> __device__ Doubles from_lane(Doubles value, int source, int width) {
  auto parts = std::bit_cast<std::array<double, sizeof(Doubles) / sizeof(double)>>(value);
#pragma unroll
  for (double& part : parts) part = broadcast(part, source, width);
  return std::bit_cast<Doubles>(parts);
}

template <class N> __device__ auto widened(N a) {
  return batch::number<is_complex<N>>(real_part(a), imaginary_part(a));
}

/// The entries of a row left of its diagonal, and then zeros, with two chunks in flight.
template <class N> class RowStream {
 public:
  __device__ RowStream(const N* first, Index stride, int count) : entry_(kept(first)), stride_(stride), left_(count) {
    next_ = load();
    after_ = load();
  }

  __device__ std::array<N, chunk> take() {
    const std::array<N, chunk> taken = next_;
    next_ = after_;
    after_ = load();
    return taken;
  }

 private:
  __device__ std::array<N, chunk> load() {
    std::array<N, chunk> entries;
#pragma unroll
    for (int k = 0; k < chunk; ++k, entry_ = kept(entry_ + stride_)) entries[k] = k < left_ ? *entry_ : N{};
    left_ -= chunk;
    return entries;
  }

  const N* entry_;
  Index stride_;
  int left_;
  std::array<N, chunk> next_;
  std::array<N, chunk> after_;
};

/// The group's unknowns lie `pitch` apart.
template <class N>
__device__ double substitute(const Triangles<N>& p, Index member, Index side, bool writes,
                             typename Row<N>::Unknown* unknowns, int pitch) {
  const int width = 1 << p.groups.width_shift;
  const int lane = thread_index() & (width - 1);
  const In<N> t = p.t[member];
  const int n = static_cast<int>(t.rows);
  Key x_size = 0;
  Key probe_size = 0;
  bool has_side = false;
#pragma unroll 1
  for (int top = 0; top < n; top += width) {
    const int i = min(top + lane, n - 1);
    // conj(T) x = b is T conj(x) = conj(b).
    const N b = conjugate_if(t.conjugated != p.b.first.conjugated, p.b[member](i, side));
    const N diagonal = p.unit_diagonal ? make<N>(1) : t(i, i);
    RowStream<N> stream(&t(i, 0), t.column_stride, i);
    Row<N> row(i, widened(b), widened(diagonal));
    auto* known = unknowns;
#pragma unroll(is_complex<N> ? 1 : 2)
    for (int first = 0; first < top; first += chunk) {
      const std::array<N, chunk> entries = stream.take();
#pragma unroll
      for (int k = 0; k < chunk; ++k, known += pitch) row.eliminate(widened(entries[k]), *known);
    }
    const int steps = min(width, n - top) - 1;
#pragma unroll 1
    for (int first = 0; first < steps; first += chunk) {
      const std::array<N, chunk> entries = stream.take();
      // A finished row takes zeros, which can change it only if an unknown is not finite.
#pragma unroll
      for (int k = 0; k < chunk; ++k)
        if (first + k < steps) row.eliminate(widened(entries[k]), from_lane(row.unknown(), first + k, width));
    }
    const auto own = row.unknown();
    const auto wide = batch::lead(own.x);
    const N x = make<N>(batch::real_of(wide), batch::imaginary_of(wide));
    if (writes && top + lane < n) p.x[member](i, side) = conjugate_if(t.conjugated, x);
    if (top + width < n) known[lane * pitch] = own;
    __syncwarp();
    x_size = max(x_size, key_of(x));
    probe_size = max(probe_size, key_of(batch::size_of(own.probe)));
    has_side = has_side || !is_zero(b);
  }
  return Row<N>::bound(n, Keys<Part<N>>::size(group_largest(x_size, width)),
                       Keys<double>::size(group_largest(probe_size, width)), !any_in_group(has_side, width));
}

template <class N>
__global__ void __launch_bounds__(threads) solve_each(const __grid_constant__ Triangles<N> p, Verdicts verdicts) {
  using Unknown = Row<N>::Unknown;
  const auto [width_shift, per_member, members] = p.groups;
  const int groups = static_cast<int>(blockDim.x) >> width_shift;
  const int group = thread_index() >> width_shift;
  const int in_block = per_member == 1 ? group : group / per_member;
  const int turn = group - in_block * per_member;
  const Index member = Index{blockIdx.x} * members + in_block;
  const bool is_present = in_block < members && member < p.t.count;
  auto* const bounds = dynamic_shared<double>();
  auto* const unknowns = reinterpret_cast<Unknown*>(bounds + groups);
  const Index sides = p.b.first.columns;
  double worst = 0;
  for (Index first = 0; first < sides; first += per_member) {
    const double bound = substitute(p, min(member, p.t.count - 1), min(first + turn, sides - 1),
                                    is_present && first + turn < sides, unknowns + group, groups);
    worst = bound < batch::infinity ? fmax(worst, bound) : batch::infinity;
  }
  const bool leads = thread_index() == group << width_shift;
  if (per_member > 1) {
    if (leads) bounds[group] = worst;
    __syncthreads();
  }
  if (!is_present || !leads || turn > 0) return;
#pragma unroll 1
  for (int other = 1; other < per_member; ++other) worst = fmax(worst, bounds[group + other]);
  give_fast_verdict(verdicts, member, worst, sizeof(Part<N>) == sizeof(float));
}

int choose_width_shift(const SquareBatch& batch, const Gpu& gpu) {
  const Index for_strips = divide_up(batch.order(), tuning::batch::strips_for(batch.sides(), batch.complex));
  const Index to_fill = gpu.multiprocessors * tuning::batch::resident_threads / 2 / (batch.a.count * batch.sides());
  const Index width = std::max({Index{chunk}, for_strips, to_fill});
  return ceil_log2(std::min({width, batch.order(), Index{warp_size}}));
}

template <class N> bool start_triangles(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  const int width_shift = choose_width_shift(batch, context.gpu());
  const Index kept_rows = (batch.order() - 1) >> width_shift << width_shift;
  const auto group_bytes = static_cast<Index>(sizeof(double) + kept_rows * sizeof(typename Row<N>::Unknown));
  const Index in_warp = warp_size >> width_shift;
  const Index most =
      in_warp * std::min<Index>(threads / warp_size, context.gpu().shared_limit / (in_warp * group_bytes));
  if (most == 0) return false;
  const Index per_member = divide_up(batch.sides(), divide_up(batch.sides(), most));
  const Groups groups{width_shift, static_cast<int>(per_member), static_cast<int>(most / per_member)};
  const Index warps = divide_up(groups.members * per_member, in_warp);
  launch(context, solve_each<N>,
         {divide_up(batch.a.count, groups.members), static_cast<int>(warps * warp_size),
          static_cast<std::size_t>(warps * in_warp * group_bytes)},
         {retyped<const N>(batch.a), retyped<const N>(batch.b), retyped<N>(batch.x), batch.unit_diagonal, groups},
         verdicts);
  return true;
}

}  // namespace

bool solve_triangles(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  return with_element_type(
      batch, [&]<class T>(T) { return start_triangles<Native<T>>(context, without_upper(batch), verdicts); });
}

}  // namespace plumbline::backend::cuda
