// The careful fit of the members that the normal equations leave. Some lanes of a warp share a member. The workspaces
// of a warp's members are interleaved in global memory, where the caches keep them, and each warp takes one lot after
// another.
#include "library/backend/batch_fit/careful.hpp"
#include "library/cuda/batch_fit/tuning.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

using batch::Pair;

/// Its lanes are as far apart as the warp has members.
struct WarpTeam {
  int lane;
  int lanes;
  int members;
  unsigned mask;

  __device__ void sync() const { __syncwarp(mask); }

  template <class Value, class Join> __device__ Value joined(Value value, const Join& join) const {
#pragma unroll 1
    for (int distance = members; distance < warp_size; distance *= 2) {
      const Value other = across(value, distance);
      const bool is_second = (lane_index() & distance) != 0;
      value = join(is_second ? other : value, is_second ? value : other);
    }
    return value;
  }

  [[nodiscard]] __device__ double across(double value, int distance) const {
    return __shfl_xor_sync(mask, value, distance);
  }
  [[nodiscard]] __device__ Pair across(Pair value, int distance) const {
    return {across(value.high, distance), across(value.low, distance)};
  }
};

__global__ void __launch_bounds__(warp_size, tuning::fit::careful_warps)
    fit_listed(const __grid_constant__ FitBatch batch, const Index* list, Index count, int members, Pair* workspaces,
               Verdicts verdicts) {
  const int own = lane_index() % members;
  WarpTeam team{lane_index() / members, warp_size / members, members, 0};
  for (int lane = own; lane < warp_size; lane += members) team.mask |= 1U << lane;
  const Index first = Index{blockIdx.x} * members;
  const fit::Line workspace{workspaces + first * fit::careful_workspace_size(batch) + own, members};
  for (Index k = first + own; k < count; k += Index{gridDim.x} * members) {
    fit::CarefulFit(team, batch, list[k], workspace).run(verdicts);
    __syncwarp(team.mask);
  }
}

}  // namespace

void fit_carefully(Context& context, const FitBatch& batch, const Index* list, Index count, Verdicts verdicts) {
  const Index resident = Index{context.gpu().multiprocessors} * tuning::fit::careful_warps;
  // The lanes decide the bits, so they do not depend on how many members the first kernel has left.
  const Index length = batch.length * batch.parts;
  const Index for_length = divide_up(length, tuning::fit::careful_elements_per_lane);
  const Index to_fill = std::min(length, resident * warp_size / batch.count);
  const int members = warp_size >> ceil_log2(std::min<Index>(std::max(for_length, to_fill), warp_size));

  const Index pairs = members * fit::careful_workspace_size(batch);
  const Index warps = std::min(
      {divide_up(count, members), resident, divide_up(tuning::fit::careful_bytes, pairs * Index{sizeof(Pair)})});
  const Buffer<Pair> workspaces(context, warps * pairs);
  launch(context, fit_listed, {warps, warp_size}, batch, list, count, members, workspaces.data(), verdicts);
}

}  // namespace plumbline::backend::cuda
