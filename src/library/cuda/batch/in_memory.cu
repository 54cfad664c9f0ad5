// Members too large for the fast kernels, and those that these have deferred. A block takes one member
// after another through the methods that the host shares, in shared memory if they fit and else in a workspace.
#include "library/backend/batch/member.hpp"
#include "library/cuda/batch/square.hpp"
#include "library/cuda/batch/tuning.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

using batch::SizeBits;

constexpr int most_warps = tuning::batch::most_threads / warp_size;

/// A Team of a whole block.
struct BlockTeam {
  SizeBits* of_warps;

  [[nodiscard]] __device__ static bool is_leader() { return thread_index() == 0; }

  template <class Body> __device__ void each(Index count, const Body& body) const {
#pragma unroll 1
    for (Index i = thread_index(); i < count; i += blockDim.x) body(i);
    __syncthreads();
  }

  template <class Body> __device__ SizeBits largest(Index count, const Body& body) const {
    SizeBits found = 0;
#pragma unroll 1
    for (Index i = thread_index(); i < count; i += blockDim.x) found = max(found, static_cast<SizeBits>(body(i)));
    return gathered(found, of_warps);
  }

  template <class Body> __device__ void by_columns(Index count, const Body& body) const {
    const auto rows = [&](const auto& cell) {
#pragma unroll 4
      for (int i = lane_index(); i < count; i += warp_size) cell(i);
    };
#pragma unroll 1
    for (Index j = warp_index(); j < count; j += blockDim.x / warp_size) body(j, rows);
    __syncthreads();
  }

 private:
  __device__ __noinline__ static SizeBits gathered(SizeBits found, SizeBits* of_warps) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      found = max(found, __shfl_xor_sync(whole_warp, found, distance));
    if (lane_index() == 0) of_warps[warp_index()] = found;
    __syncthreads();
    for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp) found = max(found, of_warps[warp]);
    __syncthreads();
    return found;
  }
};

/// Without a list, the first `count` members. Without workspaces, in shared memory.
template <bool IsComplex>
__global__ void __launch_bounds__(tuning::batch::most_threads)
    solve_by_teams(const __grid_constant__ SquareBatch problem, const Index* list, Index count, std::byte* workspaces,
                   const __grid_constant__ Verdicts verdicts) {
  const BlockTeam team{dynamic_shared<SizeBits>()};
  void* const workspace = workspaces != nullptr
                              ? workspaces + blockIdx.x * batch::workspace_bytes(problem.order(), IsComplex)
                              : static_cast<void*>(team.of_warps + most_warps);
  for (Index place = blockIdx.x; place < count; place += gridDim.x) {
    const batch::MemberSolver<BlockTeam, IsComplex> solver(team, problem, list != nullptr ? list[place] : place,
                                                           workspace, verdicts);
    if (solver.refuses_entries() || solver.solve_plainly()) continue;
    __syncthreads();  // The two ways lay the workspace out differently.
    solver.solve_carefully();
  }
}

}  // namespace

void solve_listed(Context& context, const SquareBatch& problem, const Index* list, Index count, Verdicts verdicts) {
  constexpr Index team_bytes = most_warps * sizeof(SizeBits);
  const Index bytes = batch::workspace_bytes(problem.order(), problem.complex);
  const bool is_shared = team_bytes + bytes <= context.gpu().shared_limit;
  const Index threads =
      warp_size * std::min<Index>(divide_up(problem.order(), tuning::batch::columns_per_warp), most_warps);
  const Index blocks = std::min({count, context.gpu().multiprocessors * tuning::batch::resident_threads / threads,
                                 divide_up(tuning::batch::most_workspace_bytes, bytes)});
  const Buffer<std::byte> workspaces(context, is_shared ? 0 : blocks * bytes);
  launch(context, problem.complex ? solve_by_teams<true> : solve_by_teams<false>,
         {blocks, static_cast<int>(threads), static_cast<std::size_t>(team_bytes + (is_shared ? bytes : 0))}, problem,
         list, count, workspaces.data(), verdicts);
}

}  // namespace plumbline::backend::cuda
