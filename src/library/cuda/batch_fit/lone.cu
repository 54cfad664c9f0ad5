// Z^T Z in two doubles for one small problem. A block forms one product, so that the kernel is as short as a few loads.
#include "library/backend/batch_fit.hpp"
#include "library/backend/batch_fit/sums.hpp"
#include "library/cuda/batch_fit/tuning.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

using batch::Pair;

__device__ Pair warp_total(Pair sum) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2)
    sum = batch::plus_pair(sum,
                           {broadcast(sum.high, lane_index() ^ distance), broadcast(sum.low, lane_index() ^ distance)});
  return sum;
}

__global__ void multiply_columns(const __grid_constant__ FitBatch batch, Pair* products) {
  const int j = static_cast<int>(blockIdx.x) / (batch.order + 1);
  const int own = static_cast<int>(blockIdx.x) % (batch.order + 1);
  if (own > j) return;
  const int i = own < batch.order ? own : j;
  const auto element = [&](Index row, int column) {
    const Planes<const void>& from = column < batch.order ? batch.tall : batch.b;
    const int part = column < batch.order ? column : column - batch.order;
    return batch.read(from, from.offset(0, row, part >> (batch.parts - 1)) + (part & (batch.parts - 1)));
  };
  Pair sum{};
#pragma unroll 4
  for (Index row = threadIdx.x; row < batch.length; row += blockDim.x)
    sum = batch::plus_product(sum, element(row, i), element(row, j));
  sum = warp_total(sum);
  if (blockDim.x > warp_size) {
    Pair* const totals = dynamic_shared<Pair>();
    if (lane_index() == 0) totals[warp_index()] = sum;
    __syncthreads();
    sum = warp_total(lane_index() * warp_size < static_cast<int>(blockDim.x) ? totals[lane_index()] : Pair{});
  }
  if (threadIdx.x == 0) *reinterpret_cast<double2*>(products + batch.slot(i, j)) = {sum.high, sum.low};
}

}  // namespace

double lone_fit_products(Context& context, const FitBatch& batch, Pair* products) {
  const Index warps =
      std::min(divide_up(batch.length, warp_size * tuning::fit::lone_steps), tuning::fit::most_lone_warps);
  launch(context, multiply_columns,
         {Index{batch.width()} * (batch.order + 1), static_cast<int>(warps) * warp_size, warps * sizeof(Pair)}, batch,
         products);
  constexpr Index levels = 10;  // Of the tree.
  const Index steps = divide_up(batch.length, warps * warp_size);
  return fit::sum_error(steps + levels, steps);
}

}  // namespace plumbline::backend::cuda
