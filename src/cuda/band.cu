// Band product. A band array is a dense matrix whose columns start leading_dimension - 1 apart, and each element of it
// is loaded once, straight into a register, by a warp whose lanes read neighbouring addresses.
//
// Transposed, a row of the product is a run of memory, which a few lanes share. Otherwise a thread owns a row, and at
// step s takes the one column of its row that equals s modulo the bandwidth. All threads whose rows meet that column
// then read it together, and no lane idles however narrow the band is.
#include "cuda/device/launch.cuh"
#include "cuda/device/warp.cuh"
#include "cuda/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::band::threads;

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

/// The sum over steps first, first + stride, ... below `steps` of row i's element at place(step) times x's.
template <class T, class Place>
__device__ T row_sum(const BandRows<T>& a, Index i, const T* x, int first, int stride, const Place& place) {
  constexpr int batch = tuning::band::bytes_in_flight / sizeof(T);
  const int length = a.length(i);
  const T* row = &a.matrix(i, a.first_column(i));
  x += a.first_column(i);
  T sum{};
  for (int step = first; step < a.period; step += batch * stride) {
    T elements[batch];
    T factors[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      const int offset = place(step + k * stride);
      const bool present = step + k * stride < a.period && offset < length;
      elements[k] = present ? row[offset * a.matrix.column_stride] : T{};
      factors[k] = present ? x[offset] : T{};
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) sum = multiply_add(conjugate_if(a.matrix.conjugated, elements[k]), factors[k], sum);
  }
  return sum;
}

/// 2^shift lanes share a row.
template <class T>
__global__ void __launch_bounds__(threads) along_rows(BandRows<T> a, const T* x, Update<T> update, int shift) {
  const Index i = grid_thread_index() >> shift;
  const int lanes = 1 << shift;
  const int lane = thread_index() & (lanes - 1);
  a.matrix.column_stride = 1;  // It is, and now the compiler knows.
  const T sum = group_sum(row_sum(a, i, x, lane, lanes, [](int step) { return step; }), lanes);
  if (lane == 0 && i < a.matrix.rows) update(i, sum);
}

/// A block has 2^shift rows. If that is fewer than its threads, they share each row's steps.
template <class T>
__global__ void __launch_bounds__(threads) down_columns(BandRows<T> a, const T* x, Update<T> update, int shift) {
  __shared__ T sums[threads];
  const int rows = 1 << shift;
  const Index i = (static_cast<Index>(blockIdx.x) << shift) + (thread_index() & (rows - 1));
  const int phase = static_cast<int>(a.first_column(i) % a.period);
  T sum = row_sum(a, i, x, thread_index() >> shift, threads >> shift,
                  [&](int step) { return step < phase ? step - phase + a.period : step - phase; });
  if (rows < threads) {
    sums[thread_index()] = sum;
    __syncthreads();
    if (thread_index() >= rows) return;
    for (int other = thread_index() + rows; other < threads; other += rows) sum = sum + sums[other];
  }
  if (i < a.matrix.rows) update(i, sum);
}

}  // namespace

template <class T> void GpuKernels<T>::band_product(Band<T> a, T alpha, const T* x, T beta, T* y) {
  using N = Native<T>;
  const In<N> stored{native(a.data) + a.upper, a.rows, a.columns, 1, a.leading_dimension - 1, a.conjugated};
  BandRows<N> rows =
      a.transposed ? BandRows<N>{stored.transposed(), a.upper, a.lower, 0} : BandRows<N>{stored, a.lower, a.upper, 0};
  rows.period = static_cast<int>(std::min(a.lower + a.upper + 1, rows.matrix.columns));
  const Update<N> update{native(alpha), native(beta), native(y)};

  // With few rows, more threads share each, to fill the GPU.
  const Index wanted = Index{context_.gpu().multiprocessors} * tuning::band::threads_per_multiprocessor;
  const int sharing = floor_log2(
      std::min(divide_up(wanted, rows.matrix.rows), divide_up(rows.period, tuning::band::least_elements_per_thread)));
  if (a.transposed) {
    // About the root of the length: as many lanes as each has steps.
    const int shift =
        std::min(std::max(floor_log2(2 * rows.period) / 2, sharing), floor_log2(std::min(rows.period, warp_size)));
    launch(context_, along_rows<N>, {divide_up(rows.matrix.rows << shift, threads), threads}, rows, native(x), update,
           shift);
  } else {
    const int shift = std::max(floor_log2(threads) - sharing, floor_log2(tuning::band::least_rows_per_block));
    launch(context_, down_columns<N>, {divide_up(rows.matrix.rows, 1 << shift), threads}, rows, native(x), update,
           shift);
  }
}

#define PLUMBLINE_INSTANTIATE(T) template void GpuKernels<T>::band_product(Band<T>, T, const T*, T, T*);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
