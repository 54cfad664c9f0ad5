// The Gram matrix of Z = [A B], on the tensor cores in double precision, in one pass over memory.
//
// Z's columns form panels, and a warp keeps the product of one pair of panels in registers. A block streams a range
// of rows of a few panels through shared memory: all of Z if that is three panels at most, and otherwise two groups of
// two. Warps that have the same pair take turns at its rows, so that all twelve work whatever the width.
#include "cuda/blas.hpp"
#include "cuda/device/parts.cuh"
#include "cuda/device/staging.cuh"
#include "cuda/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

constexpr int warps = tuning::gram::warps;
constexpr int threads = warps * warp_size;
template <class T> constexpr int panel = is_complex<T> ? 16 : 32;

/// Sum k is element k of the packed Gram matrix; the squares follow.
template <class W> struct GramResult {
  Out<W> gram;
  double* squares;

  [[nodiscard]] constexpr Index size() const { return gram.rows * gram.columns; }
  [[nodiscard]] __device__ bool wants(Index k) const { return k % gram.rows <= k / gram.rows || k >= size(); }
  __device__ void operator()(Index k, W sum) const {
    if (k < size()) {
      gram(k % gram.rows, k / gram.rows) = sum;
    } else {
      squares[k - size()] = real_part(sum);
    }
  }
};

template <class T> struct GramProblem {
  using W = NativeWide<T>;

  In<T> a;
  In<W> b;
  int group_width;
  unsigned groups;
  unsigned groups_of_a;
  Index rows_per_part;
  int stage_size;

  [[nodiscard]] constexpr Index columns() const { return a.columns + b.columns; }
  /// Each group with each group of A, and with itself. Those below the diagonal have nothing to do.
  [[nodiscard]] constexpr unsigned tasks() const { return groups * (groups_of_a + (groups > groups_of_a)); }
};

/// Columns of Z, and where they lie in a stage.
struct Columns {
  Index first;
  int count;
  int place;

  template <int Width> [[nodiscard]] __device__ Columns panel(int index) const {
    return {first + index * Width, std::min(count - index * Width, +Width), place + index * Width};
  }
};

/// left^H right for two panels, as tiles of warp_multiply_add().
template <class T> class PanelProduct {
 public:
  using W = NativeWide<T>;
  static constexpr int width = panel<T>;

  __device__ PanelProduct(Columns left, Columns right, In<T> a) : left_(left), right_(right), a_(a) {}

  /// Adds rows top to top + 8 of a stage.
  __device__ void add(SharedTile<W> stage, int top) {
    const int row = top + lane_index() % 4;
    W right[width / 8][2];
#pragma unroll
    for (int j = 0; j < width / 8; ++j) {
      if (8 * j >= right_.count) break;
      right[j][0] = element(stage, row, right_, 8 * j, false);
      right[j][1] = element(stage, row + 4, right_, 8 * j, false);
    }
#pragma unroll
    for (int i = 0; i < width / 16; ++i) {
      if (16 * i >= left_.count) break;
      W left[4];
#pragma unroll
      for (int k = 0; k < 4; ++k) left[k] = element(stage, row + k / 2 * 4, left_, 16 * i + k % 2 * 8, true);
#pragma unroll
      for (int j = 0; j < width / 8; ++j) {
        if (8 * j < right_.count && (j >= 2 * i || left_.place != right_.place))
          warp_multiply_add(left, right[j], sums_[i][j]);
      }
    }
  }

  /// Calls visit(row, column, sum) for this lane's share.
  template <class Visit> __device__ void for_each(const Visit& visit) const {
#pragma unroll
    for (int tile = 0; tile < width * width / 128; ++tile) {
      const int i = tile / (width / 8);
      const int j = tile % (width / 8);
#pragma unroll
      for (int k = 0; k < 4; ++k)
        visit(16 * i + lane_index() / 4 + k / 2 * 8, 8 * j + lane_index() % 4 * 2 + k % 2, sums_[i][j][k]);
    }
  }

 private:
  /// Lanes past the panel's end repeat its last column, for sums that nobody wants.
  [[nodiscard]] __device__ W element(SharedTile<W> stage, int row, Columns columns, int first, bool adjoint) const {
    const int column = std::min(first + lane_index() / 4, columns.count - 1);
    const W& slot = stage(row, columns.place + column);
    const bool of_a = column < static_cast<int>(std::min<Index>(a_.columns - columns.first, width));
    const W value = std::is_same_v<T, W> || !of_a ? slot : convert<W>(reinterpret_cast<const T&>(slot));
    return conjugate_if(adjoint != (of_a && a_.conjugated), value);
  }

  Columns left_;
  Columns right_;
  In<T> a_;
  W sums_[width / 16][width / 8][4] = {};
};

/// One block's columns, and how its warps share them.
template <class T> struct Task {
  using W = NativeWide<T>;

  __device__ Task(const GramProblem<T>& problem, unsigned left_group, unsigned right_group)
      : left(group(problem, left_group, 0)),
        right(group(problem, right_group, left_group == right_group ? 0 : left.count)) {
    const int right_panels = static_cast<int>(divide_up(right.count, panel<T>));
    pairs = diagonal() ? right_panels * (right_panels + 1) / 2 : 2 * right_panels;
    sharers = warps / pairs;
    // Both pitches put four elements of four lines into different banks.
    const int width = right.place + right.count;
    const int row_pitch = (width + 3) / 8 * 8 + 4;
    const bool down = runs_down(problem.a);
    const int room = std::min(down ? problem.stage_size / width - 4 : problem.stage_size / row_pitch, +threads);
    const int unit = room >= 8 * sharers ? 8 * sharers : 8;
    height = room / unit * unit;
    layout = down ? SharedTile<W>{nullptr, 1, height + 4} : SharedTile<W>{nullptr, row_pitch, 1};
  }

  [[nodiscard]] __device__ bool diagonal() const { return right.place == 0; }

  /// Pairs run down the columns of the upper triangle, or of the rectangle.
  [[nodiscard]] __device__ int right_index(int pair) const { return diagonal() ? (pair > 0) + (pair > 2) : pair / 2; }
  [[nodiscard]] __device__ Columns right_panel(int pair) const { return right.panel<panel<T>>(right_index(pair)); }
  [[nodiscard]] __device__ Columns left_panel(int pair) const {
    const int j = right_index(pair);
    return left.panel<panel<T>>(pair - (diagonal() ? j * (j + 1) / 2 : 2 * j));
  }

  static __device__ Columns group(const GramProblem<T>& problem, Index index, int place) {
    const Index first = index * problem.group_width;
    return {first, static_cast<int>(std::min<Index>(problem.group_width, problem.columns() - first)), place};
  }

  Columns left;
  Columns right;
  int pairs;
  int sharers;
  int height;  // Of a stage.
  SharedTile<W> layout;
};

template <class T, class W>
__device__ void start_columns(SharedTile<W> stage, In<T> a, In<W> b, Columns columns, Index top, int height) {
  const int of_a = static_cast<int>(std::clamp<Index>(a.columns - columns.first, 0, columns.count));
  if (of_a > 0) start_rows_copy(stage.from_column(columns.place), a.column_range(columns.first, of_a), top, height);
  if (of_a == columns.count) return;
  start_rows_copy(stage.from_column(columns.place + of_a),
                  b.column_range(columns.first + of_a - a.columns, columns.count - of_a), top, height);
}

template <class T, class W>
__global__ void __launch_bounds__(threads, 1) multiply_panels(GramProblem<T> problem, PartSink<W, GramResult<W>> sink) {
  const unsigned part = blockIdx.x / problem.tasks();
  const unsigned right_group = blockIdx.x % problem.groups;
  unsigned left_group = blockIdx.x % problem.tasks() / problem.groups;
  if (left_group > right_group) return;
  if (left_group == problem.groups_of_a) left_group = right_group;
  const Task<T> task(problem, left_group, right_group);
  const int pair = warp_index() / task.sharers;
  const int sharer = warp_index() % task.sharers;

  const Index first_row = part * problem.rows_per_part;
  const Index rows = std::min(problem.rows_per_part, problem.a.rows - first_row);
  const In<T> a = problem.a.row_range(first_row, rows);
  const In<W> b = problem.b.row_range(first_row, rows);
  const auto stage = [&](int k) {
    return SharedTile<W>{dynamic_shared<W>() + k % tuning::gram::stages * problem.stage_size, task.layout.row_stride,
                         task.layout.column_stride};
  };
  PanelProduct<T> product(task.left_panel(pair), task.right_panel(pair), a);
  pipeline<tuning::gram::stages>(
      static_cast<int>(divide_up(rows, task.height)),
      [&](int k) {
        start_columns(stage(k), a, b, task.left, Index{k} * task.height, task.height);
        if (!task.diagonal()) start_columns(stage(k), a, b, task.right, Index{k} * task.height, task.height);
      },
      [&](int k) {
        for (int top = 8 * sharer; top < task.height; top += 8 * task.sharers) product.add(stage(k), top);
      });

  constexpr int width = panel<T>;
  const auto totals = [](int index) {
    return SharedTile<W>{dynamic_shared<W>() + index * width * (width + 4), 1, width + 4};
  };
  for (int turn = 0; turn < task.sharers; ++turn) {
    if (turn == sharer)
      product.for_each([&](int i, int j, W sum) { totals(pair)(i, j) = turn > 0 ? totals(pair)(i, j) + sum : sum; });
    __syncthreads();
  }
  for (int cell = thread_index(); cell < task.pairs * width * width; cell += threads) {
    const int index = cell / (width * width);
    const Index i = task.left_panel(index).first + cell % width;
    const Index j = task.right_panel(index).first + cell / width % width;
    if (i > j || j >= problem.columns() || (i >= a.columns && i != j)) continue;
    sink(part, i < a.columns ? i + j * a.columns : sink.finish.size() + i - a.columns,
         totals(index)(cell % width, cell / width % width));
  }
}

}  // namespace

template <class T> void GpuKernels<T>::gram(In<T> a, In<W> b, Out<W> gram, double* squares) {
  if constexpr (std::is_same_v<T, W>) {
    if (a.columns >= tuning::gram::least_cublas_columns) {
      hermitian_product(context_, 1, a, 0, gram.column_range(0, a.columns));
      if (b.columns == 0) return;
      multiply(1, a.adjoint(), b, 0, gram.column_range(a.columns, b.columns));
      return column_squares(b, squares);
    }
  }
  using N = Native<T>;
  using Sum = Native<W>;
  const Gpu& gpu = context_.gpu();
  GramProblem<N> problem{native(a), native(b)};
  problem.group_width = (problem.columns() <= 3 * panel<N> ? 3 : 2) * panel<N>;
  problem.groups = static_cast<unsigned>(divide_up(problem.columns(), problem.group_width));
  problem.groups_of_a = static_cast<unsigned>(divide_up(a.columns, problem.group_width));
  problem.stage_size = std::min(tuning::gram::stage_bytes, gpu.shared_limit / tuning::gram::stages) / sizeof(W);

  const Index own = problem.groups_of_a;
  const Index busy_tasks = own * (own + 1) / 2 + (problem.groups - own) * (own + 1);
  const Index wanted = busy_tasks == 1 ? gpu.multiprocessors : tuning::gram::waves * gpu.multiprocessors / busy_tasks;
  const Index worthwhile =
      a.rows * std::min<Index>(problem.columns(), problem.group_width) / tuning::gram::least_elements_per_block;
  problem.rows_per_part = divide_up(a.rows, std::max<Index>(1, std::min(wanted, worthwhile)) * warp_size) * warp_size;
  const Index parts = divide_up(a.rows, problem.rows_per_part);

  const GramResult<Sum> result{native(gram), squares};
  sum_in_parts<Sum>(context_, result.size() + b.columns, parts, result, [&](auto sink) {
    launch(context_, multiply_panels<N, Sum>,
           {parts * problem.tasks(), threads, sizeof(W) * problem.stage_size * tuning::gram::stages}, problem, sink);
  });
}

#define PLUMBLINE_INSTANTIATE(T) template void GpuKernels<T>::gram(In<T>, In<W>, Out<W>, double*);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
