// Band product. A band array is a dense matrix whose columns start leading_dimension - 1 apart, and each element of it
// is loaded once, straight into a register, by a warp whose lanes read neighbouring addresses.
//
// Transposed, a row of the product is a run of memory, which a few lanes share. Otherwise a thread owns a row, and at
// step s takes the one column of its row that equals s modulo the bandwidth. All threads whose rows meet that column
// then read it together, and no lane idles however narrow the band is.
#include "library/backend/band.hpp"
#include "library/cuda/band/tuning.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

#include <array>
#include <utility>

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::band::threads;
constexpr int sector_bytes = 32;

/// The matrix of the product, whether or not it is the stored one.
template <class T> struct BandRows {
  In<T> matrix;
  Index lower;
  Index upper;
  /// The longest row. It fits an int, since the array holds at least its square.
  int period;

  [[nodiscard]] __device__ Index first_column(Index i) const { return std::max<Index>(0, i - lower); }
  /// 0 past the last row.
  [[nodiscard]] __device__ int length(Index i) const {
    if (i >= matrix.rows) return 0;
    return static_cast<int>(std::max<Index>(0, std::min(matrix.columns, i + upper + 1) - first_column(i)));
  }
};

/// Adds the product of the pair load(k) for each k of a batch that has(k).
template <int Batch, class T, class Has, class Load>
__device__ T add_batch(T sum, bool conjugated, const Has& has, const Load& load) {
  std::pair<T, T> pairs[Batch];
#pragma unroll
  for (int k = 0; k < Batch; ++k) pairs[k] = has(k) ? load(k) : std::pair<T, T>();
#pragma unroll
  for (const auto& [element, factor] : pairs) sum = multiply_add(conjugate_if(conjugated, element), factor, sum);
  return sum;
}

template <class T, int Lanes>
__global__ void __launch_bounds__(threads, tuning::band::blocks_along)
    along_rows(BandRows<T> a, const T* x, Update<T> update) {
  constexpr int batch = tuning::band::batch_along<T>;
  const Index i = static_cast<Index>(blockIdx.x) * (threads / Lanes) + threadIdx.x / Lanes;
  const int lane = static_cast<int>(threadIdx.x % Lanes);
  const T* row = kept(a.matrix.data + i * a.matrix.row_stride + a.first_column(i) + lane);
  x = kept(x + a.first_column(i) + lane);
  T sum{};
#pragma unroll 1
  for (int left = a.length(i) - lane; left > 0; left -= batch * Lanes, row += batch * Lanes, x += batch * Lanes) {
    sum = add_batch<batch>(
        sum, a.matrix.conjugated, [&](int k) { return k * Lanes < left; },
        [&](int k) { return std::pair(row[k * Lanes], x[k * Lanes]); });
  }
  sum = group_sum(sum, Lanes);
  if (lane == 0 && i < a.matrix.rows) update(i, sum);
}

/// A block has 2^shift rows. If that is fewer than its threads, they share each row's steps.
template <class T>
__global__ void __launch_bounds__(threads, tuning::band::blocks_down)
    down_columns(BandRows<T> a, const T* x, Update<T> update, int shift) {
  constexpr int batch = tuning::band::batch_down<T>;
  __shared__ T sums[threads];
  const int rows = 1 << shift;
  const Index i = (static_cast<Index>(blockIdx.x) << shift) + (thread_index() & (rows - 1));
  const int stride = threads >> shift;
  const int phase = static_cast<int>(a.first_column(i) % a.period);
  const unsigned length = a.length(i);
  const T* row = kept(&a.matrix(i, a.first_column(i)));
  x = kept(x + a.first_column(i));
  T sum{};
#pragma unroll 1
  for (int step = thread_index() >> shift; step < a.period; step += batch * stride) {
    const auto offset = [&](int k) {
      const unsigned ahead = step + k * stride - phase;
      return std::min(ahead, ahead + a.period);  // Whichever has not wrapped round below 0.
    };
    sum = add_batch<batch>(
        sum, a.matrix.conjugated, [&](int k) { return step + k * stride < a.period && offset(k) < length; },
        [&](int k) { return std::pair(row[offset(k) * a.matrix.column_stride], x[offset(k)]); });
  }
  if (rows < threads) {
    sums[thread_index()] = sum;
    __syncthreads();
    if (thread_index() >= rows) return;
    for (int other = thread_index() + rows; other < threads; other += rows) sum = sum + sums[other];
  }
  if (i < a.matrix.rows) update(i, sum);
}

}  // namespace

template <class T> void band_product(Context& context, Band<T> a, T alpha, const T* x, T beta, T* y) {
  using N = Native<T>;
  const In<N> stored{native(a.data) + a.upper, a.rows, a.columns, 1, a.leading_dimension - 1, a.conjugated};
  BandRows<N> rows =
      a.transposed ? BandRows<N>{stored.transposed(), a.upper, a.lower, 0} : BandRows<N>{stored, a.lower, a.upper, 0};
  rows.period = static_cast<int>(std::min(a.lower + a.upper + 1, rows.matrix.columns));
  const Update<N> update{native(alpha), native(beta), native(y)};

  // With few rows, more threads share each, to fill the GPU.
  const Index wanted = Index{context.gpu().multiprocessors} * tuning::band::threads_per_multiprocessor;
  const int sharing = floor_log2(
      std::min(divide_up(wanted, rows.matrix.rows), divide_up(rows.period, tuning::band::least_elements_per_thread)));
  if (a.transposed) {
    constexpr std::array kernels{along_rows<N, 1>, along_rows<N, 2>,  along_rows<N, 4>,
                                 along_rows<N, 8>, along_rows<N, 16>, along_rows<N, warp_size>};
    // As few lanes as take a row in one batch, but enough to read whole sectors.
    const int least = floor_log2(std::min<Index>(divide_up(rows.period, 4), sector_bytes / sizeof(T)));
    const int shift =
        std::min(std::max({ceil_log2(divide_up(rows.period, tuning::band::batch_along<N>)), least, sharing}),
                 floor_log2(warp_size));
    launch(context, kernels[shift], {divide_up(rows.matrix.rows << shift, threads), threads}, rows, native(x), update);
  } else {
    const int shift = std::max(floor_log2(threads) - sharing, floor_log2(tuning::band::least_rows_per_block));
    launch(context, down_columns<N>, {divide_up(rows.matrix.rows, 1 << shift), threads}, rows, native(x), update,
           shift);
  }
}

PLUMBLINE_PROVIDE(cuda, band_product);

}  // namespace plumbline::backend::cuda
