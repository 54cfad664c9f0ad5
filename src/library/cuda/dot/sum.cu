// The dot product. The grid walks down the columns in steps of its own size. Each block leaves its sum in the host's
// memory, and the host adds them in order: one launch, no copy, and the same bits on every run.
#include "library/backend/product.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/dot/block_sum.cuh"
#include "library/cuda/dot/tuning.hpp"

#include <numeric>

namespace plumbline::backend::cuda {
namespace {

using namespace tuning::dot;

/// One step of the grid goes `down` rows and `across` columns.
template <class T>
__global__ void __launch_bounds__(threads)
    sum_blocks(In<T> x, In<T> y, double scale, Index down, Index across, NativeWide<T>* sums) {
  using W = NativeWide<T>;
  Index i = grid_thread_index() % x.rows;
  Index j = grid_thread_index() / x.rows;
  W sum{};
  while (j < x.columns) {
    T left[batch];
    T right[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      left[k] = j < x.columns ? x(i, j) : T{};
      right[k] = j < x.columns ? y(i, j) : T{};
      const bool wraps = i + down >= x.rows;
      i += down - (wraps ? x.rows : 0);
      j += across + (wraps ? 1 : 0);
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      sum = multiply_add(convert<W>(conjugate_if(x.conjugated, left[k])) * scale,
                         convert<W>(conjugate_if(y.conjugated, right[k])) * scale, sum);
    }
  }
  sum = block_sum<threads>(sum);
  if (thread_index() == 0) sums[blockIdx.x] = sum;
}

}  // namespace

template <class T> Wide<T> sum_of_products(Context& context, In<T> x, In<T> y, double scale) {
  const Index blocks = std::min(divide_up(x.rows * x.columns, Index{threads} * batch),
                                context.gpu().multiprocessors * blocks_per_multiprocessor);
  const Index step = blocks * threads;
  const Buffer<Wide<T>> sums(context, blocks, Memory::shared);
  launch(context, sum_blocks<Native<T>>, {blocks, threads}, native(x), native(y), scale, step % x.rows, step / x.rows,
         native(sums.data()));
  context.wait();
  return std::accumulate(sums.data(), sums.data() + blocks, Wide<T>{});
}

PLUMBLINE_PROVIDE(cuda, sum_of_products);

}  // namespace plumbline::backend::cuda
