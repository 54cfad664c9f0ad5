// Extra-precise residuals for a matrix of any shape, from one kernel: a product in the arithmetic of precise.cuh.
//
// A thread keeps the sums of two rows for a few right-hand sides, so that each load serves many operations. Lanes lie
// in the direction in which the matrix runs, and if there are few rows, threads and then blocks share each of them.
#include "library/backend/least_squares.hpp"
#include "library/cuda/device/parts.cuh"
#include "library/cuda/device/precise.cuh"
#include "library/cuda/least_squares/fused_residual.cuh"
#include "library/cuda/least_squares/squares.hpp"
#include "library/cuda/least_squares/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::residual::threads;
constexpr int rows_per_thread = 2;

/// Adds b to a product, if there is a b, and stores it in one of two forms.
template <class T> struct ProductResult {
  In<NativeWide<T>> b;
  Out<NativeWide<T>> plain;
  Out<Precise<T>> precise;

  [[nodiscard]] static __device__ bool wants(Index, Index) { return true; }
  __device__ void operator()(Index i, Index j, Precise<T> sum) const {
    if (b.data) sum = sum + extended<T>(b(i, j));
    if (precise.data) {
      precise(i, j) = normalised(sum);
    } else {
      plain(i, j) = rounded(sum);
    }
  }
};

/// A thread's place in its rows and its vectors. It loads a few columns at a time, one turn before they are needed.
template <class T, int Columns> struct Reader {
  static constexpr int depth = Columns == 1 ? 2 : 1;

  struct Batch {
    T elements[depth][rows_per_thread];
    Precise<T> factors[depth][Columns];
  };

  /// Zeros once none is left.
  __device__ Batch next() {
    Batch batch{};
#pragma unroll
    for (int k = 0; k < depth; ++k, left -= factor_step) {
#pragma unroll
      for (int r = 0; r < rows_per_thread; elements[r++] += element_step)
        if (left > 0) batch.elements[k][r] = *elements[r];
#pragma unroll
      for (int c = 0; c < Columns; factors[c++] += factor_step)
        if (left > 0) batch.factors[k][c] = *factors[c];
    }
    return batch;
  }

  Index element_step;
  int factor_step;
  int left;
  const T* elements[rows_per_thread];
  const Precise<T>* factors[Columns];
};

/// A block has 2^row_shift threads on different rows, and the rest on different columns of those.
struct Division {
  int row_shift;
  unsigned groups;  // Of right-hand sides.
  unsigned row_blocks;
  Index columns_per_part;
};

/// `v` is packed, with `count` columns.
template <class T, int Columns>
__global__ void __launch_bounds__(threads, Columns == 1 && !is_complex<T> ? 3 : 2)
    multiply_precisely(In<T> a, const Precise<T>* v, Index count, Division division,
                       PartSink<Precise<T>, ProductResult<T>> sink) {
  __shared__ Precise<T> shared[threads];
  const int row_lanes = 1 << division.row_shift;
  const int sharers = threads >> division.row_shift;
  const bool down = runs_down(a);
  const int sharer = down ? thread_index() / row_lanes : thread_index() % sharers;
  const Index first_vector = Index{blockIdx.x % division.groups} * Columns;
  const Index row_block = blockIdx.x / division.groups % division.row_blocks;
  const Index part = blockIdx.x / division.groups / division.row_blocks;
  const Index row =
      row_block * row_lanes * rows_per_thread + (down ? thread_index() % row_lanes : thread_index() / sharers);

  // Threads past the last row or vector repeat it, for sums that nobody wants.
  const Index first = part * division.columns_per_part + sharer;
  Reader<T, Columns> reader{sharers * a.column_stride, sharers,
                            static_cast<int>(std::min(division.columns_per_part - sharer, a.columns - first))};
#pragma unroll
  for (int r = 0; r < rows_per_thread; ++r)
    reader.elements[r] = kept(&a(std::min(row + r * row_lanes, a.rows - 1), first));
#pragma unroll
  for (int c = 0; c < Columns; ++c)
    reader.factors[c] = kept(v + std::min(first_vector + c, count - 1) * a.columns + first);
  Precise<T> sums[rows_per_thread][Columns] = {};
  auto next = reader.next();
#pragma unroll 2
  for (bool more = true; more;) {
    const auto batch = next;
    more = reader.left > 0;
    next = reader.next();
#pragma unroll
    for (int k = 0; k < reader.depth * rows_per_thread; ++k) {
      const int r = k % rows_per_thread;
      const auto element = convert<NativeWide<T>>(conjugate_if(a.conjugated, batch.elements[k / rows_per_thread][r]));
#pragma unroll
      for (int c = 0; c < Columns; ++c)
        sums[r][c] = add_product(sums[r][c], element, batch.factors[k / rows_per_thread][c]);
    }
  }

  const auto finish = [&](Index i, Index j, Precise<T> sum) {
    if (!down && sharers <= warp_size) {
      sum = group_sum(sum, sharers);
    } else {
      for (int half = sharers / 2; half > 0; half /= 2) {
        shared[thread_index()] = sum;
        __syncthreads();
        if (sharer < half) sum = sum + shared[thread_index() + half * (down ? row_lanes : 1)];
        __syncthreads();
      }
    }
    if (sharer == 0 && i < a.rows && j < count) sink(part, i, j, sum);
  };
#pragma unroll
  for (int k = 0; k < rows_per_thread * Columns; ++k)
    finish(row + k / Columns * row_lanes, first_vector + k % Columns, sums[k / Columns][k % Columns]);
}

template <class T>
void multiply_precisely(Context& context, In<T> a, const Precise<T>* v, Index count, ProductResult<T> result) {
  constexpr int most_columns = tuning::residual::columns<T>;
  const Index row_pairs = divide_up(a.rows, rows_per_thread);
  // Down, a block takes whole lines; across, it gives a row about the root of its length in lanes.
  const int least_sharers = runs_down(a) ? 1 : 1 << std::min(floor_log2(a.columns) / 2, floor_log2(warp_size));
  Division division{std::min(ceil_log2(row_pairs), floor_log2(threads / least_sharers))};
  division.groups = static_cast<unsigned>(count == 1 ? 1 : divide_up(count, most_columns));
  division.row_blocks = static_cast<unsigned>(divide_up(row_pairs, 1 << division.row_shift));
  const Index blocks = Index{division.groups} * division.row_blocks;
  const Index sharers = threads >> division.row_shift;
  const Index wanted = divide_up(context.gpu().multiprocessors * tuning::residual::blocks_per_multiprocessor, blocks);
  division.columns_per_part =
      sharers * std::clamp(divide_up(a.columns, wanted * sharers), tuning::residual::least_steps,
                           Index{std::numeric_limits<int>::max() / 2} / sharers);
  const Index parts = divide_up(a.columns, division.columns_per_part);
  sum_in_parts<Precise<T>>(context, a.rows, count, parts, result, [&](auto sink) {
    launch(context, count == 1 ? multiply_precisely<T, 1> : multiply_precisely<T, most_columns>,
           {blocks * parts, threads}, a, v, count, division, sink);
  });
}

template <class T> __global__ void negate(In<NativeWide<T>> x, Precise<T>* negated) {
  const Index k = grid_thread_index();
  if (k < x.rows * x.columns) negated[k] = extended<T>(-x(k % x.rows, k / x.rows));
}

template <class Sum> __global__ void weigh(const double* weights, Out<Sum> r) {
  const Index k = grid_thread_index();
  if (k < r.rows * r.columns) r.data[k] = weighted(weights[k % r.rows], r.data[k]);
}

template <class T> void subtract_product(Context& context, In<T> a, In<NativeWide<T>> x, ProductResult<T> result) {
  const Buffer<Precise<T>> negated(context, x.rows * x.columns);
  launch(context, negate<T>, thread_each(negated.size()), x, negated.data());
  multiply_precisely(context, a, negated.data(), x.columns, result);
}

}  // namespace

template <class T> void residual(Context& context, In<T> a, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> r) {
  subtract_product<Native<T>>(context, native(a), native(x), {native(b), native(r), {}});
}

template <class T>
void normal_residual(Context& context, In<T> a, const double* weights, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> g,
                     double* squares) {
  using N = Native<T>;
  if (a.columns <= tuning::residual::most_fused_columns &&
      (b.columns <= tuning::residual::most_fused_right_hand_sides ||
       a.rows * a.columns * b.columns <= tuning::residual::small_problem_products))
    return fused_normal_residual(context, a, weights, x, b, g, squares);
  const Temporary<Precise<N>> r(context, b.rows, b.columns);
  subtract_product<N>(context, native(a), native(x), {native(b), {}, r});
  // The high parts of the residual, as real columns.
  constexpr Index spacing = std::is_same_v<PrecisePart<N>, Doubled> ? 2 : 1;
  const Index reals = b.rows * (is_complex<T> ? 2 : 1);
  sum_squares(context, {reinterpret_cast<const double*>(r.data), reals, b.columns, spacing, spacing * reals}, squares);
  if (weights != nullptr) launch(context, weigh<Precise<N>>, thread_each(r.rows * r.columns), weights, r);
  multiply_precisely<N>(context, native(a.adjoint()), r.data, b.columns, {{}, native(g), {}});
}

PLUMBLINE_PROVIDE(cuda, residual);
PLUMBLINE_PROVIDE(cuda, normal_residual);

}  // namespace plumbline::backend::cuda
