// Z^T Z in two doubles for members of a few columns, with all the sums in each thread's registers.
//
// The rows of a member are dealt out to a few neighbouring lanes. Each reads its rows twice: from memory for their
// reaches, with many loads in flight, and from the caches for the products. No barrier keeps the warps in step, so some
// compute while others wait.
#include "library/cuda/batch_fit/products.hpp"
#include "library/cuda/batch_fit/tuning.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

using batch::Pair;

constexpr int widest = 8;

/// Where the columns of Z lie in a row of `tall` or of b.
struct Columns {
  Index offsets[widest];
};

template <int Width, class Visit> __device__ void for_each_sum(const Visit& visit) {
#pragma unroll
  for (int j = 0; j < Width; ++j) {
#pragma unroll
    for (int i = 0; i <= j; ++i) visit(j * (j + 1) / 2 + i, i, j);
  }
}

template <class R, int Width>
__global__ void __launch_bounds__(tuning::fit::narrow_threads)
    multiply_narrow(const __grid_constant__ FitBatch batch, const __grid_constant__ Columns columns, int lane_shift,
                    Index first, Out<Pair> products) {
  const Index wanted = grid_thread_index() >> lane_shift;
  const Index member = std::min(wanted, products.columns - 1);
  const int lanes = 1 << lane_shift;
  const int lane = thread_index() & (lanes - 1);
  const int length = static_cast<int>(batch.length);
  const R* const tall = static_cast<const R*>(batch.tall.data) + batch.tall.offset(first + member, 0, 0);
  const R* const b = static_cast<const R*>(batch.b.data) + batch.b.offset(first + member, 0, 0);
  // A row past the end repeats the last.
  const auto load = [&](int row, R(&values)[Width]) {
    const R* const in_tall = tall + std::min(row, length - 1) * batch.tall.row_stride;
    const R* const in_b = b + std::min(row, length - 1) * batch.b.row_stride;
#pragma unroll
    for (int j = 0; j < Width; ++j) values[j] = __ldg((j < batch.order ? in_tall : in_b) + columns.offsets[j]);
  };

  constexpr int rows_in_flight = std::max(Width, 4);
  double reaches[Width] = {};
#pragma unroll 1
  for (int top = lane; top < length; top += rows_in_flight * lanes) {
    R rows[rows_in_flight][Width];
#pragma unroll
    for (int k = 0; k < rows_in_flight; ++k) load(top + k * lanes, rows[k]);
#pragma unroll
    for (int k = 0; k < rows_in_flight; ++k) {
#pragma unroll
      for (int j = 0; j < Width; ++j)
        if (top + k * lanes < length) reaches[j] = fma(double{rows[k][j]}, double{rows[k][j]}, reaches[j]);
    }
  }
  // Cut to 21 bits, their products are exact, so an offset need not stay in a register to be taken away again.
#pragma unroll
  for (double& reach : reaches) reach = __hiloint2double(__double2hiint(fit::reach(reach)), 0);

  Pair sums[Width * (Width + 1) / 2];
  for_each_sum<Width>([&](int k, int i, int j) { sums[k] = {fit::offset(reaches[i], reaches[j]), 0}; });
  R next[Width];
  load(lane, next);
#pragma unroll 1
  for (int row = lane; row < length; row += lanes) {
    double values[Width];
#pragma unroll
    for (int j = 0; j < Width; ++j) values[j] = next[j];
    load(row + lanes, next);
    for_each_sum<Width>(
        [&](int k, int i, int j) { fit::add_above_offset(sums[k].high, sums[k].low, values[i], values[j]); });
  }
  for_each_sum<Width>([&](int k, int i, int j) { sums[k].high = fma(-reaches[i], reaches[j], sums[k].high); });

#pragma unroll 1
  for (int distance = 1; distance < lanes; distance *= 2) {
    for_each_sum<Width>([&](int k, int /*i*/, int /*j*/) {
      sums[k] = batch::plus_pair(sums[k], {__shfl_xor_sync(whole_warp, sums[k].high, distance),
                                           __shfl_xor_sync(whole_warp, sums[k].low, distance)});
    });
  }
  if (wanted != member || lane > 0) return;
  // The slots are in this order.
  Pair* slot = &products(0, member);
  for_each_sum<Width>([&](int k, int i, int j) {
    if (i >= batch.order && i != j) return;
    *reinterpret_cast<double2*>(slot) = {sums[k].high, sums[k].low};
    slot += products.row_stride;
  });
}

template <class R, int Width = widest> auto narrow_kernel(int width) {
  if constexpr (Width > 1) {
    if (width < Width) return narrow_kernel<R, Width - 1>(width);
  }
  return multiply_narrow<R, Width>;
}

}  // namespace

bool is_narrow(const FitBatch& batch) {
  return batch.width() <= widest && batch.length <= tuning::fit::most_narrow_rows;
}

double form_narrow_products(Context& context, const FitBatch& batch, Index first, Out<Pair> products) {
  Columns columns{};
  for (int column = 0; column < batch.width(); ++column) {
    const int own = column < batch.order ? column : column - batch.order;
    columns.offsets[column] =
        (column < batch.order ? batch.tall : batch.b).offset(0, 0, own / batch.parts) + own % batch.parts;
  }
  constexpr Index sector = 4;  // So many lanes read one, unless that leaves each fewer rows than this.
  const Index lanes =
      std::max(divide_up(batch.length, tuning::fit::narrow_steps), std::min(batch.length / sector, sector));
  const int lane_shift = ceil_log2(std::min<Index>(lanes, warp_size));
  launch(context, batch.single ? narrow_kernel<float>(batch.width()) : narrow_kernel<double>(batch.width()),
         {divide_up(products.columns << lane_shift, tuning::fit::narrow_threads), tuning::fit::narrow_threads}, batch,
         columns, lane_shift, first, products);
  const Index steps = divide_up(batch.length, 1 << lane_shift);
  return fit::sum_error(steps, steps);
}

}  // namespace plumbline::backend::cuda
