// The second kernel of a batched fit. A block has a few members, and a team of threads for each. A warp holds the same
// lane of neighbouring members, whose workspaces are interleaved, so that small members neither diverge nor conflict.
#include "library/backend/batch_fit/member.hpp"
#include "library/cuda/batch_fit/products.hpp"
#include "library/cuda/batch_fit/tuning.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

#include <array>

namespace plumbline::backend::cuda {
namespace {

using batch::Pair;

struct Team {
  int lane;
  int lanes;

  __device__ void sync() const {
    if (lanes > 1) __syncthreads();
  }
};

/// Workspaces that are not `Shared` lie in `spilled`, and then a block has one member.
template <bool Shared>
__global__ void __launch_bounds__(tuning::fit::most_solver_threads)
    solve_fits(const __grid_constant__ FitBatch batch, Index first, In<Pair> products, double error, int lanes,
               Pair* spilled, Verdicts verdicts) {
  const int members = static_cast<int>(blockDim.x) / lanes;
  const int own = thread_index() % members;
  const Index wanted = Index{blockIdx.x} * members + own;
  const Index member = std::min(wanted, products.columns - 1);
  Pair* workspace =
      Shared ? dynamic_shared<Pair>() + own : spilled + member * fit::workspace_size(batch.order, batch.sides);
  fit::MemberFit(Team{thread_index() / members, lanes}, batch, first + member, {workspace, members})
      .run({&products(0, member), products.row_stride}, error, wanted == member, verdicts);
}

struct OneThread {
  static constexpr int lane = 0;
  static constexpr int lanes = 1;
  __device__ static void sync() {}
};

/// For tall real members with one right-hand side. With its sizes known, a workspace becomes registers.
template <int Order>
__global__ void __launch_bounds__(tuning::fit::solver_threads)
    solve_small_fits(const __grid_constant__ FitBatch batch, Index first, In<Pair> products, double error,
                     Verdicts verdicts) {
  const Index member = grid_thread_index();
  if (member >= products.columns) return;
  FitBatch known = batch;
  known.order = Order;
  known.sides = known.parts = 1;
  known.wide = false;
  Pair workspace[fit::workspace_size(Order, 1)];
  fit::MemberFit(OneThread{}, known, first + member, {workspace, 1})
      .run({&products(0, member), products.row_stride}, error, true, verdicts);
}

/// Null if there is none for the batch.
auto small_kernel(const FitBatch& batch) {
  constexpr std::array kernels{solve_small_fits<1>, solve_small_fits<2>, solve_small_fits<3>,
                               solve_small_fits<4>, solve_small_fits<5>, solve_small_fits<6>};
  const bool applies = batch.sides == 1 && batch.parts == 1 && !batch.wide && batch.order <= std::ssize(kernels);
  return applies ? kernels[batch.order - 1] : nullptr;
}

int team_size(const Gpu& gpu, const FitBatch& batch, Index bytes) {
  const Index for_memory = divide_up(bytes, tuning::fit::solver_bytes_per_thread);
  const Index to_fill = divide_up(gpu.multiprocessors * tuning::fit::wanted_solver_threads, batch.count);
  const Index for_x = batch.wide ? std::min<Index>(batch.length / tuning::fit::wide_elements_per_thread, warp_size) : 1;
  const Index lanes = std::max(std::min<Index>(std::max(for_memory, to_fill), batch.order + batch.sides), for_x);
  // Lanes beyond the order would serve the right-hand sides alone.
  const int most_shift = batch.order >= warp_size ? ceil_log2(std::max(batch.order, batch.sides)) : ceil_log2(lanes);
  return std::min(1 << std::min(ceil_log2(lanes), most_shift), tuning::fit::most_solver_threads);
}

template <class T>
__global__ void move_elements(Members<const T> from, const Index* from_list, Members<T> to, const Index* to_list,
                              Index count) {
  const Index i = grid_thread_index() % from.first.rows;
  const Index line = grid_thread_index() / from.first.rows;
  const Index j = line % from.first.columns;
  const Index k = line / from.first.columns;
  if (k < count) to[to_list ? to_list[k] : k](i, j) = from[from_list ? from_list[k] : k](i, j);
}

}  // namespace

void fit_members(Context& context, const FitBatch& batch, Verdicts verdicts) {
  const Index pairs = fit::workspace_size(batch.order, batch.sides);
  const Index bytes = pairs * Index{sizeof(Pair)};
  const int lanes = team_size(context.gpu(), batch, bytes);
  const Index members =
      std::min<Index>(std::max(tuning::fit::solver_threads / lanes, 1), context.gpu().shared_limit / bytes);
  const bool shared = members > 0;

  const Index slots = batch.slots();
  const Index most = std::clamp<Index>(tuning::fit::scratch_bytes / (slots * Index{sizeof(Pair)}), 1, batch.count);
  const Index at_once = divide_up(batch.count, divide_up(batch.count, most));
  const Buffer<Pair> scratch(context, at_once * slots);
  const Buffer<Pair> spilled(context, shared ? 0 : at_once * pairs);
  for (Index first = 0; first < batch.count; first += at_once) {
    const Index count = std::min(at_once, batch.count - first);
    const Out<Pair> products = slots <= tuning::fit::most_interleaved_slots
                                   ? Out<Pair>::packed(scratch.data(), count, slots).transposed()
                                   : Out<Pair>::packed(scratch.data(), slots, count);
    const double error = (is_narrow(batch) ? form_narrow_products : form_fit_products)(context, batch, first, products);
    if (const auto kernel = small_kernel(batch)) {
      launch(context, kernel, {divide_up(count, tuning::fit::solver_threads), tuning::fit::solver_threads}, batch,
             first, products, error, verdicts);
      continue;
    }
    const Grid grid = shared ? Grid{divide_up(count, members), static_cast<int>(members) * lanes,
                                    static_cast<std::size_t>(members * bytes)}
                             : Grid{count, lanes};
    launch(context, shared ? solve_fits<true> : solve_fits<false>, grid, batch, first, products, error, lanes,
           spilled.data(), verdicts);
  }
}

template <class T>
void move_members(Context& context, Members<const T> from, const Index* from_list, Members<T> to, const Index* to_list,
                  Index count) {
  launch(context, move_elements<Native<T>>, thread_each(count * from.first.rows * from.first.columns),
         {native(from.first), from.count, from.stride}, from_list, {native(to.first), to.count, to.stride}, to_list,
         count);
}

PLUMBLINE_PROVIDE(cuda, move_members);

}  // namespace plumbline::backend::cuda
