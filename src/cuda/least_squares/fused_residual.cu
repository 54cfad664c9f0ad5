// A^H (b - A x) for a narrow A, reading it once. A block streams slabs of whole rows through shared memory. Its threads
// first own rows, to form the slab's residual, and then columns, whose sums stay in registers from slab to slab.
#include "cuda/device/parts.cuh"
#include "cuda/device/precise.cuh"
#include "cuda/device/staging.cuh"
#include "cuda/least_squares/fused_residual.hpp"
#include "cuda/tuning.hpp"

#include <utility>

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::residual::fused_threads;
constexpr int stages = tuning::residual::fused_stages;

/// Each right-hand side has a sum for each column of A, and then its square.
template <class T> struct NormalResult {
  Out<NativeWide<T>> g;
  double* squares;

  [[nodiscard]] static __device__ bool wants(Index) { return true; }
  __device__ void operator()(Index k, Precise<T> sum) const {
    const Index i = k % (g.rows + 1);
    const Index j = k / (g.rows + 1);
    if (i < g.rows) {
      g(i, j) = rounded(sum);
    } else {
      squares[j] = real_part(rounded(sum));
    }
  }
};

/// The layout of shared memory: the threads' sums, -x, then the slabs, whose odd pitch suits rows and columns alike.
template <class T> struct Slabs {
  int height;  // A power of two.
  int width;
  bool down;

  [[nodiscard]] constexpr int size() const { return down ? (height + 1) * width : height * (width | 1); }
  [[nodiscard]] constexpr std::size_t bytes() const {
    return threads * sizeof(Precise<T>) + width * sizeof(NativeWide<T>) + stages * size() * sizeof(T);
  }

  [[nodiscard]] __device__ Precise<T>* sums() const { return dynamic_shared<Precise<T>>(); }
  [[nodiscard]] __device__ NativeWide<T>* negated_x() const {
    return reinterpret_cast<NativeWide<T>*>(sums() + threads);
  }
  [[nodiscard]] __device__ SharedTile<T> stage(int k) const {
    T* data = reinterpret_cast<T*>(negated_x() + width) + k % stages * size();
    return down ? SharedTile<T>{data, 1, height + 1} : SharedTile<T>{data, width | 1, 1};
  }
};

/// Adds the sums of threads t, t + count, t + 2 count, ... below `end`, in thread t < count.
template <class Sum> __device__ Sum join(Sum sum, Sum* shared, int count, int end) {
  if (count == end) return sum;
  shared[thread_index()] = sum;
  __syncthreads();
  if (thread_index() < count) {
#pragma unroll 4
    for (int other = thread_index() + count; other < end; other += count) sum = sum + shared[other];
  }
  return sum;
}

template <class T, class W>
__global__ void __launch_bounds__(threads, 1)
    project_slabs(In<T> a, In<W> x, In<W> b, Slabs<T> slabs, int parts, PartSink<Precise<T>, NormalResult<T>> sink) {
  const int height = slabs.height;
  const int width = slabs.width;
  const Index j = blockIdx.x % b.columns;
  const Index part = blockIdx.x / b.columns;
  const auto top = [&](int k) { return (part + Index{k} * parts) * height; };
  const auto right_side = [&](int k) {
    return thread_index() < height && top(k) + thread_index() < a.rows ? b(top(k) + thread_index(), j) : W{};
  };
  const int row = thread_index() % height;
  const int first_column = thread_index() / height;
  const int column = thread_index() % width;
  const int first_row = thread_index() / width;
  const int column_sharers = std::min(threads / width, height);
  const int row_sharers = threads / height;

  if (thread_index() < width) slabs.negated_x()[thread_index()] = -x(thread_index(), j);
  W next_b = right_side(0);
  Precise<T> projection{};
  double squares = 0;
  pipeline<stages>(
      static_cast<int>(divide_up(divide_up(a.rows, height) - part, parts)),
      [&](int k) { start_rows_copy(slabs.stage(k), a, top(k), height); },
      [&](int k) {
        const SharedTile<T> slab = slabs.stage(k);
        Precise<T> r = extended<T>(next_b);
        next_b = right_side(k + 1);
#pragma unroll 4
        for (int c = first_column; c < width; c += row_sharers)
          r = add_product(r, convert<W>(conjugate_if(a.conjugated, slab(row, c))), slabs.negated_x()[c]);
        r = join(r, slabs.sums(), height, threads);
        if (thread_index() < height) {
          slabs.sums()[thread_index()] = normalised(r);
          squares += square(rounded(r));
        }
        __syncthreads();
        if (first_row >= column_sharers) return;
#pragma unroll 4
        for (int i = first_row; i < height; i += column_sharers)
          projection =
              add_product(projection, convert<W>(conjugate_if(!a.conjugated, slab(i, column))), slabs.sums()[i]);
      });

  projection = join(projection, slabs.sums(), width, width * column_sharers);
  if (thread_index() < width) sink(part, j * (width + 1) + thread_index(), projection);
  __syncthreads();
  squares = group_sum(join(squares, dynamic_shared<double>(), warp_size, threads), warp_size);
  if (thread_index() == 0) sink(part, j * (width + 1) + width, extended<T>(make<W>(squares)));
}

}  // namespace

template <class T>
void fused_normal_residual(Context& context, In<T> a, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> g, double* squares) {
  using N = Native<T>;
  Slabs<N> slabs{std::min(threads, 1 << ceil_log2(std::min<Index>(a.rows, threads))), static_cast<int>(a.columns),
                 runs_down(a)};
  while (std::cmp_greater(slabs.bytes(), context.gpu().shared_limit)) slabs.height /= 2;
  // A block with less than a pipeline's worth of slabs would not repay the second kernel.
  const Index parts =
      std::clamp<Index>(context.gpu().multiprocessors / b.columns, 1, divide_up(a.rows, slabs.height * stages));
  sum_in_parts<Precise<N>>(
      context, (a.columns + 1) * b.columns, parts, NormalResult<N>{native(g), squares}, [&](auto sink) {
        launch(context, project_slabs<N, NativeWide<N>>, {parts * b.columns, threads, slabs.bytes()}, native(a),
               native(x), native(b), slabs, static_cast<int>(parts), sink);
      });
}

#define PLUMBLINE_INSTANTIATE(T) \
  template void fused_normal_residual(Context&, In<T>, In<Wide<T>>, In<Wide<T>>, Out<Wide<T>>, double*);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
