// A tridiagonal system whose diagonal dominates each row, solved and checked in one pass.
//
// An unknown then hardly feels rows that are far away. A thread eliminates within a few rows, which leaves one equation
// for its last unknown in those of its two neighbours, and a few Jacobi steps solve these. So a result depends on a
// fixed window of threads, and tiles that overlap by that window get the same bits where they meet: each can take the
// residual of the whole solution. No error exceeds the largest |residual| / (|diagonal| - |others|) of a row (Varah,
// 1975).
#include "library/cuda/band_solve/residual.cuh"

namespace plumbline::backend::cuda {
namespace band_solve {
namespace {

namespace tuned = tuning::band_solve;

constexpr int threads = tuned::tile_threads;
constexpr int m = tuned::dominant_rows_per_thread;
/// A thread's residuals depend on this many threads before it, and one more after it.
constexpr int halo = tuned::jacobi_steps + 1;
constexpr int core_threads = threads - 2 * halo - 1;

/// Within this range of the diagonal nothing overflows, and underflow adds less than `lost` to an error.
constexpr double largest_diagonal = 0x1p400;
constexpr double lost = 0x1p-660;

/// The largest in one thread block and column, as leading bits. The host reads them.
struct Sizes {
  unsigned solution;
  unsigned error;
  unsigned condition;
};
constexpr unsigned infinite_bits = 0x7ff00000;

template <class T> struct Work {
  In<T> a;
  bool has_lower;
  bool has_upper;
  In<T> b;
  Out<T> x;
  int columns_each;
  unsigned walkers;  // The thread blocks that share the tiles of a column.
  Sizes* sizes;      // By columns, then walkers.
};

template <class T> struct Window {
  /// With a gap after each thread's rows, which spreads the threads over the banks.
  using Values = T[threads * (m + 1)];

  Values diagonals[3];
  Values column;
  NativeWide<T> letters[2][threads + 2];
  Sizes sizes[tuned::most_dominant_columns];
};

__device__ int staged(int row) { return row + row / m; }

/// Rows `begin` to `end` of a tile come from `data`, which stands for its row 0. The others are 0.
template <class T> __device__ void start_copies(T* values, const T* data, Index stride, int begin, int end) {
  data += thread_index() * stride;
#pragma unroll
  for (int k = 0; k < m; ++k, data += threads * stride) {
    const int row = k * threads + thread_index();
    start_copy(values + staged(thread_index()) + k * staged(threads), data, row >= begin && row < end);
  }
}

__device__ double modulus(double value) { return fabs(value); }
__device__ double modulus(Complex<double> value) { return sqrt(square(value)); }

/// A thread's rows of one tile. Every thread of the block makes every call.
template <class T> class Stretch {
 public:
  using N = NativeWide<T>;

  __device__ Stretch(Window<T>& window, bool conjugated) : window_(window), conjugated_(conjugated) {}

  /// Returns an upper limit of the condition, which is infinite if these rows do not suit the method.
  __device__ double factor() {
    double condition = 1;
#pragma unroll
    for (int j = 0; j < m; ++j) {
      const N row[] = {entry(j, 0), entry(j, 1), entry(j, 2)};
      const double middle = modulus(row[1]);
      const double others = modulus(row[0]) + modulus(row[2]);
      const double margin = middle * (1 - 0x1p-40) - others;
      const bool suits =
          margin >= tuned::least_margin * middle && middle <= largest_diagonal && middle >= 1 / largest_diagonal;
      weights_[j] = quick_reciprocal(margin);
      condition = suits ? fmax(condition, (middle + others) * weights_[j]) : INFINITY;
      if (j == m - 1) break;
      reciprocals_[j] = quick_reciprocal(j == 0 ? row[1] : multiply_add(-row[0], uppers_[j - 1], row[1]));
      uppers_[j] = row[2] * reciprocals_[j];
    }
    N from_left[m + 2] = {make<N>(1)};
    N from_right[m + 2] = {};
    from_right[m] = make<N>(1);
    substitute<false>(from_left);
    substitute<false>(from_right);
    const N last[] = {entry(m - 1, 0), entry(m - 1, 1), entry(m - 1, 2)};
    const N pivot = multiply_add(last[0], from_right[m - 1], multiply_add(last[2], post(from_left[1])[1], last[1]));
    reciprocals_[m - 1] = quick_reciprocal(pivot);
    couplings_[0] = last[0] * from_left[m - 1] * reciprocals_[m - 1];
    couplings_[1] = last[2] * post(from_right[1])[1] * reciprocals_[m - 1];
    return rough_size(couplings_[0]) + rough_size(couplings_[1]) <= tuned::most_coupling ? condition : INFINITY;
  }

  /// Replaces the window's column by its solution, and returns the sizes of that.
  __device__ Reading solve(bool is_conjugated) {
    is_side_conjugated_ = is_conjugated;
    N x[m + 2] = {};
    substitute<true>(x);
    const N inner = multiply_add(-entry(m - 1, 0), x[m - 1], side(m - 1));
    const N start = multiply_add(-entry(m - 1, 2), post(x[1])[1], inner) * reciprocals_[m - 1];
    x[m] = start;
#pragma unroll 1
    for (int step = 0; step < tuned::jacobi_steps; ++step) {
      const N* around = post(x[m]);
      x[m] = multiply_add(-couplings_[0], around[-1], multiply_add(-couplings_[1], around[1], start));
    }
    x[0] = post(x[m])[-1];
    substitute<true>(x);
    x[m + 1] = post(x[1])[1];
    Reading bits;
#pragma unroll
    for (int j = 0; j < m; ++j) {
      RowResidual<N> row(side(j));
#pragma unroll
      for (int d = 0; d < 3; ++d) row.subtract(entry(j, d), x[j + d]);
      bits.residual = max(bits.residual, size_bits(fma(0x1p-52, row.noise(), rough_size(row.value())) * weights_[j]));
      bits.solution = max(bits.solution, size_bits(x[j + 1]));
      window_.column[cell(j)] = convert<T>(x[j + 1]);
    }
    return bits;
  }

 private:
  static __device__ int cell(int j) { return thread_index() * (m + 1) + j; }

  [[nodiscard]] __device__ N entry(int j, int d) const {
    return conjugate_if(conjugated_, convert<N>(window_.diagonals[d][cell(j)]));
  }
  [[nodiscard]] __device__ N side(int j) const {
    return conjugate_if(is_side_conjugated_, convert<N>(window_.column[cell(j)]));
  }

  /// A barrier. The neighbours' values lie around the result, until the next call but one.
  __device__ const N* post(N value) {
    turn_ ^= 1;
    N* own = &window_.letters[turn_][thread_index() + 1];
    *own = value;
    __syncthreads();
    return own;
  }

  /// The unknowns between x[0] and x[m].
  template <bool HasSide> __device__ void substitute(N (&x)[m + 2]) const {
#pragma unroll
    for (int j = 0; j < m - 1; ++j)
      x[j + 1] = multiply_add(-entry(j, 0), x[j], HasSide ? side(j) : N{}) * reciprocals_[j];
#pragma unroll
    for (int j = m - 2; j >= 0; --j) x[j + 1] = multiply_add(-uppers_[j], x[j + 2], x[j + 1]);
  }

  Window<T>& window_;
  bool conjugated_;
  bool is_side_conjugated_ = false;
  int turn_ = 0;
  N reciprocals_[m];  // Of the pivots.
  N uppers_[m - 1];   // Over the pivots.
  N couplings_[2];
  double weights_[m];
};

__device__ void note_size(unsigned& largest, unsigned bits) {
  bits = group_maximum<warp_size>(bits);
  if (lane_index() == 0) atomicMax(&largest, bits);
}

/// Returns false if the tile does not suit the method.
template <class T>
__device__ bool solve_tile(const Work<T>& work, Window<T>& window, Index first_row, Index first_column, int columns) {
  const int t = thread_index();
  const int begin = first_row < 0 ? halo * m : 0;
  const int end = static_cast<int>(std::min<Index>(work.a.rows - first_row, threads * m + 1));
  const Index along = work.a.row_stride + work.a.column_stride;
  const T* middle = work.a.data + first_row * along;
  const auto start_column = [&](int c) {
    const T* data = work.b.data + first_row * work.b.row_stride + (first_column + c) * work.b.column_stride;
    start_copies(window.column, data, work.b.row_stride, begin, end);
  };
  start_copies(window.diagonals[0], middle - work.a.column_stride, along, begin + (first_row < 0 ? 1 : 0),
               work.has_lower ? end : 0);
  start_copies(window.diagonals[1], middle, along, begin, end);
  start_copies(window.diagonals[2], middle + work.a.column_stride, along, begin, work.has_upper ? end - 1 : 0);
  start_column(0);
  finish_copies();
  if (t * m < begin || (t + 1) * m > end) {
    for (int row = t * m; row < (t + 1) * m; ++row) {
      if (row < begin || row >= end) window.diagonals[1][staged(row)] = make<T>(1);
    }
  }
  Stretch<T> stretch(window, work.a.conjugated);
  const double condition = stretch.factor();
  note_size(window.sizes[0].condition, size_bits(condition));
  if (__syncthreads_or(isinf(condition))) return false;
  for (int c = 0; c < columns; ++c) {
    const Reading bits = stretch.solve(work.b.conjugated);
    const bool is_core = t >= halo && t < halo + core_threads;
    note_size(window.sizes[c].solution, is_core ? bits.solution : 0);
    note_size(window.sizes[c].error, is_core ? bits.residual : 0);
    __syncthreads();
    T* x = &work.x(first_row + halo * m, first_column + c);
#pragma unroll 2
    for (int row = t; row < min(core_threads * m, end - halo * m); row += threads)
      x[row] = window.column[staged(halo * m + row)];
    __syncthreads();
    if (c + 1 == columns) break;
    start_column(c + 1);
    finish_copies();
  }
  return true;
}

template <class T>
__global__ void __launch_bounds__(threads, tuned::dominant_tiles_per_multiprocessor<T>) solve_tiles(Work<T> work) {
  Window<T>& window = *dynamic_shared<Window<T>>();
  const int t = thread_index();
  const unsigned walker = blockIdx.x % work.walkers;
  const Index first_column = Index{blockIdx.x / work.walkers} * work.columns_each;
  const int columns = static_cast<int>(std::min<Index>(work.columns_each, work.b.columns - first_column));
  if (t < columns) window.sizes[t] = {};
  if (t < 4) window.letters[t / 2][t % 2 * (threads + 1)] = {};
  for (Index row = Index{walker} * core_threads * m; row < work.a.rows; row += Index{work.walkers} * core_threads * m) {
    if (!solve_tile(work, window, row - Index{halo} * m, first_column, columns)) break;
  }
  if (t < columns) work.sizes[(first_column + t) * work.walkers + walker] = window.sizes[t];
}

/// The least number with these leading bits.
double from_leading(unsigned bits) { return std::bit_cast<double>(std::uint64_t{std::min(bits, infinite_bits)} << 32); }

}  // namespace
}  // namespace band_solve

template <class T> std::optional<DominantSolution<T>> solve_dominant(Context& context, SquareBand<T> a, In<T> b) {
  using namespace band_solve;
  constexpr std::size_t shared_bytes = sizeof(Window<Native<T>>);
  if (a.lower > 1 || a.upper > 1 || std::cmp_greater(shared_bytes, context.gpu().shared_limit)) return std::nullopt;
  const Index at_once = Index{context.gpu().multiprocessors} * tuned::dominant_tiles_per_multiprocessor<T>;
  const Index tiles = divide_up(a.order(), Index{core_threads} * m);
  const Index columns_each = std::clamp<Index>(b.columns * tiles / at_once, 1, tuned::most_dominant_columns);
  const Index groups = divide_up(b.columns, columns_each);
  const Index walkers = std::clamp<Index>(at_once / groups, 1, tiles);
  DominantSolution<T> result{Temporary<T>(context, b.rows, b.columns), {}};
  const Buffer<Sizes> sizes(context, walkers * b.columns, Memory::shared);
  launch(context, solve_tiles<Native<T>>, {groups * walkers, threads, shared_bytes},
         {native(a.elements), a.lower > 0, a.upper > 0, native(b), native<T>(result.x),
          static_cast<int>(divide_up(b.columns, groups)), static_cast<unsigned>(walkers), sizes.data()});
  context.wait();
  for (Index column = 0; column < b.columns; ++column) {
    Sizes largest{};
    for (const Sizes& own : std::span(sizes.data() + column * walkers, walkers)) {
      largest = {std::max(largest.solution, own.solution), std::max(largest.error, own.error),
                 std::max(largest.condition, own.condition)};
    }
    if (largest.condition >= infinite_bits) return std::nullopt;
    result.condition = std::max(result.condition, from_leading(largest.condition));
    result.columns.push_back({from_leading(largest.solution), from_leading(largest.error + 2) + lost});
  }
  return result;
}

PLUMBLINE_PROVIDE(cuda, solve_dominant);

}  // namespace plumbline::backend::cuda
