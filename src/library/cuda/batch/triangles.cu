// Batches of triangles. A group of lanes takes one member, a lane a row, and every unknown goes round the group by
// shuffles as soon as it is known. The triangle streams through once, a few columns ahead of the arithmetic, and is
// never stored. A triangle with more rows than a warp has lanes goes in strips, with its unknowns in scratch memory.
#include "library/backend/batch/substitution.hpp"
#include "library/cuda/batch/sizes.cuh"
#include "library/cuda/batch/square.hpp"
#include "library/cuda/batch/tuning.hpp"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

using tuning::batch::threads;

template <class N>
using Row =
    batch::Substitution<std::conditional_t<sizeof(Part<N>) == sizeof(float), double, batch::Pair>, is_complex<N>>;

/// Lower triangles.
template <class N> struct Triangles {
  Members<const N> t;
  Members<const N> b;
  Members<N> x;
  bool unit_diagonal;
  int width_shift;  // A group has 2^this lanes.
  Row<N>::Unknown* unknowns;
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

/// Calls use(k, entry) for k below `count`, where the entries from `present` on are 0 and are not read.
template <class N, class Use> __device__ void along_row(const N* entry, Index stride, int count, int present, Use use) {
  constexpr int ahead = tuning::batch::entries_ahead / (is_complex<N> ? 2 : 1);
#pragma unroll 1
  for (int first = 0; first < count; first += ahead) {
    N entries[ahead];
#pragma unroll
    for (int k = 0; k < ahead; ++k, entry += stride) entries[k] = first + k < present ? *entry : N{};
#pragma unroll
    for (int k = 0; k < ahead; ++k)
      if (first + k < count) use(first + k, widened(entries[k]));
  }
}

template <class N> __device__ double substitute(const Triangles<N>& p, Index member, bool is_present, Index side) {
  using Unknown = Row<N>::Unknown;
  const int width = 1 << p.width_shift;
  const int lane = thread_index() & (width - 1);
  const In<N> t = p.t[member];
  const int n = static_cast<int>(t.rows);
  Unknown* const unknowns = p.unknowns + member * n;
  Key x_size = 0;
  Key probe_size = 0;
  bool has_side = false;
#pragma unroll 1
  for (int top = 0; top < n; top += warp_size) {
    const int i = min(top + lane, n - 1);
    // conj(T) x = b is T conj(x) = conj(b).
    const N b = conjugate_if(t.conjugated != p.b.first.conjugated, p.b[member](i, side));
    const N diagonal = p.unit_diagonal ? make<N>(1) : t(i, i);
    Row<N> row(i, widened(b), widened(diagonal));
    along_row(&t(i, 0), t.column_stride, top, top, [&](int k, auto entry) { row.eliminate(entry, unknowns[k]); });
    along_row(&t(i, top), t.column_stride, min(width, n - top) - 1, i - top, [&](int k, auto entry) {
      // A finished row takes zeros, which can change it only if an unknown is not finite.
      row.eliminate(entry, from_lane(row.unknown(), k, width));
    });
    const Unknown own = row.unknown();
    const auto wide = batch::lead(own.x);
    const N x = make<N>(batch::real_of(wide), batch::imaginary_of(wide));
    if (is_present && top + lane < n) {
      p.x[member](i, side) = conjugate_if(t.conjugated, x);
      if (top + warp_size < n) unknowns[i] = own;
    }
    __syncwarp();
    x_size = max(x_size, key_of(x));
    probe_size = max(probe_size, key_of(batch::size_of(own.probe)));
    has_side = has_side || !is_zero(b);
  }
  const unsigned group = (whole_warp >> (warp_size - width)) << (lane_index() - lane);
  return Row<N>::bound(n, Keys<Part<N>>::size(group_largest(x_size, width)),
                       Keys<double>::size(group_largest(probe_size, width)),
                       (__ballot_sync(whole_warp, has_side) & group) == 0);
}

template <class N>
__global__ void __launch_bounds__(threads) solve_each(const __grid_constant__ Triangles<N> p, Verdicts verdicts) {
  const Index member = grid_thread_index() >> p.width_shift;
  if ((grid_thread_index() - lane_index()) >> p.width_shift >= p.t.count) return;
  const bool is_present = member < p.t.count;
  double worst = 0;
  for (Index side = 0; side < p.b.first.columns; ++side) {
    const double bound = substitute(p, is_present ? member : p.t.count - 1, is_present, side);
    worst = bound < batch::infinity ? fmax(worst, bound) : batch::infinity;
  }
  if (!is_present || (thread_index() & ((1 << p.width_shift) - 1)) != 0) return;
  worst <= loosest_fast_bound(sizeof(Part<N>) == sizeof(float)) ? verdicts.vouch(member, worst)
                                                                : verdicts.defer(member);
}

template <class N> void reverse_rows(Strided<N>& a) {
  a.data += (a.rows - 1) * a.row_stride;
  a.row_stride = -a.row_stride;
}

}  // namespace

void solve_triangles(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  with_element_type(batch, [&]<class T>(T) {
    using N = Native<T>;
    const Index n = batch.order();
    const Buffer<typename Row<N>::Unknown> unknowns(context, n > warp_size ? n * batch.a.count : 0);
    Triangles<N> p{retyped<const N>(batch.a),
                   retyped<const N>(batch.b),
                   retyped<N>(batch.x),
                   batch.unit_diagonal,
                   ceil_log2(std::min<Index>(n, warp_size)),
                   unknowns.data()};
    if (batch.shape == SquareShape::upper) {
      reverse_rows(p.t.first);
      p.t.first.data += (n - 1) * p.t.first.column_stride;
      p.t.first.column_stride = -p.t.first.column_stride;
      reverse_rows(p.b.first);
      reverse_rows(p.x.first);
    }
    launch(context, solve_each<N>, {divide_up(batch.a.count << p.width_shift, threads), threads}, p, verdicts);
  });
}

}  // namespace plumbline::backend::cuda
