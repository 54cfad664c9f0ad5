// The Gram matrix of Z = [A B], on the tensor cores in double precision, in one pass over memory.
//
// Z's columns form panels, and a warp keeps the product of one pair of panels in registers. A block streams a range
// of rows of a few panels through shared memory: all of Z if that is three panels at most, and otherwise two groups of
// two. Warps that have the same pair take turns at its rows, so that all work however narrow Z is.
#include "library/backend/least_squares.hpp"
#include "library/backend/product.hpp"
#include "library/cuda/blas.hpp"
#include "library/cuda/device/parts.cuh"
#include "library/cuda/device/staging.cuh"
#include "library/cuda/least_squares/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

constexpr int most_warps = 6;
template <class T> constexpr int panel = is_complex<T> ? 16 : 32;

/// The sums are the Gram matrix, and one more row with the squares.
template <class W> struct GramResult {
  Out<W> gram;
  double* squares;

  [[nodiscard]] static __device__ bool wants(Index i, Index j) { return i <= j; }
  __device__ void operator()(Index i, Index j, W sum) const {
    if (i < gram.rows) {
      gram(i, j) = sum;
    } else {
      squares[j - i] = real_part(sum);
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

  /// Adds eight rows of a stage from `top`, and from every step after it. The shape is chosen once, for the whole loop.
  __device__ void add(SharedTile<W> stage, int top, int step, int height) {
    constexpr int tall = width / 16;
    if (right_.count <= 8) {
      add_tiles<tall, 1>(stage, top, step, height);
    } else if (left_.count <= 16) {
      add_tiles<1, 2>(stage, top, step, height);
    } else if constexpr (tall > 1) {
      left_.place == right_.place ? add_tiles<2, 4, true>(stage, top, step, height)
                                  : add_tiles<2, 4>(stage, top, step, height);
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
  /// This lane's column among eight of a panel. Past the panel's end it is the last one, for sums that nobody wants.
  struct Column {
    const W* slots;
    bool of_a;
  };

  [[nodiscard]] __device__ Column column(SharedTile<W> stage, Columns columns, int first) const {
    const int index = std::min(first + lane_index() / 4, columns.count - 1);
    return {&stage(lane_index() % 4, columns.place + index), columns.first + index < a_.columns};
  }

  [[nodiscard]] __device__ W element(Column column, int offset, bool adjoint) const {
    const W& slot = column.slots[offset];
    const W value = std::is_same_v<T, W> || !column.of_a ? slot : convert<W>(reinterpret_cast<const T&>(slot));
    return conjugate_if(adjoint != (column.of_a && a_.conjugated), value);
  }

  template <int Rows, int Count, bool Upper = false>
  __device__ void add_tiles(SharedTile<W> stage, int top, int step, int height) {
    Column left[2 * Rows];
    Column right[Count];
#pragma unroll
    for (int i = 0; i < 2 * Rows; ++i) left[i] = column(stage, left_, 8 * i);
#pragma unroll
    for (int j = 0; j < Count; ++j) right[j] = Upper ? left[j] : column(stage, right_, 8 * j);
#pragma unroll 1
    for (; top < height; top += step) {
      const int offsets[] = {top * stage.row_stride, (top + 4) * stage.row_stride};
      W factors[Rows][4];
#pragma unroll
      for (int k = 0; k < 4 * Rows; ++k)
        factors[k / 4][k % 4] = element(left[k / 4 * 2 + k % 2], offsets[k / 2 % 2], true);
#pragma unroll
      for (int j = 0; j < Count; ++j) {
        const W pair[] = {element(right[j], offsets[0], false), element(right[j], offsets[1], false)};
#pragma unroll
        for (int i = 0; i < (Upper ? j / 2 + 1 : Rows); ++i) warp_multiply_add(factors[i], pair, sums_[i][j]);
      }
    }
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
    const int right_panels = (right.count + panel<T> - 1) / panel<T>;
    const int warps = static_cast<int>(blockDim.x / warp_size);
    pairs = diagonal() ? right_panels * (right_panels + 1) / 2 : 2 * right_panels;
    sharers = warps / pairs;
    // Both pitches put four elements of four lines into different banks.
    const int size = warps * tuning::gram::bytes_per_warp / static_cast<int>(sizeof(W));
    const int width = right.place + right.count;
    const int row_pitch = (width + 3) / 8 * 8 + 4;
    const bool down = runs_down(problem.a);
    const int room = down ? size / width - 4 : size / row_pitch;
    height = static_cast<int>(std::min<Index>(room / warp_size * warp_size, problem.rows_per_part));
    stage = down ? SharedTile<W>{dynamic_shared<W>(), 1, height + 4} : SharedTile<W>{dynamic_shared<W>(), row_pitch, 1};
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
  int height;  // Of the stage.
  SharedTile<W> stage;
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
__global__ void __launch_bounds__(tuning::gram::warps_per_multiprocessor* warp_size, 1)
    multiply_panels(GramProblem<T> problem, PartSink<W, GramResult<W>> sink) {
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
  PanelProduct<T> product(task.left_panel(pair), task.right_panel(pair), a);
  for (Index top = 0; top < rows; top += task.height) {
#pragma unroll 1
    for (int side = task.diagonal(); side < 2; ++side)
      start_columns(task.stage, a, b, side == 0 ? task.left : task.right, top, task.height);
    finish_copies();
    if (pair < task.pairs) product.add(task.stage, 8 * sharer, 8 * task.sharers, task.height);
    __syncthreads();
  }

  // The warps of a pair add up their sums: a lane a row, and a warp every few columns.
  constexpr int width = panel<T>;
  static_assert(width * (width + 4) * sizeof(W) <= tuning::gram::bytes_per_warp);
  const auto sums = [](int warp) {
    return SharedTile<W>{dynamic_shared<W>() + warp * width * (width + 4), 1, width + 4};
  };
  product.for_each([&](int i, int j, W sum) { sums(warp_index())(i, j) = sum; });
  __syncthreads();
  const Columns left = task.left_panel(pair);
  const Columns right = task.right_panel(pair);
  if (pair >= task.pairs || lane_index() >= left.count) return;
  const Index i = left.first + lane_index();
#pragma unroll 1
  for (int column = sharer; column < right.count; column += task.sharers) {
    const Index j = right.first + column;
    W total{};
#pragma unroll 1
    for (int k = 0; k < task.sharers; ++k) total = total + sums(pair * task.sharers + k)(lane_index(), column);
    if (i < a.columns ? i <= j : i == j) sink(part, std::min(i, a.columns), j, total);
  }
}

}  // namespace

template <class T> void gram(Context& context, In<T> a, In<Wide<T>> b, Out<Wide<T>> gram, double* squares) {
  if constexpr (std::is_same_v<T, Wide<T>>) {
    if (a.columns >= tuning::gram::least_cublas_columns) {
      hermitian_product(context, 1, a, 0, gram.column_range(0, a.columns));
      if (b.columns == 0) return;
      multiply<T>(context, 1, a.adjoint(), b, 0, gram.column_range(a.columns, b.columns));
      return column_squares<T>(context, b, squares);
    }
  }
  using N = Native<T>;
  using Sum = Native<Wide<T>>;
  const Gpu& gpu = context.gpu();
  GramProblem<N> problem{native(a), native(b)};
  problem.group_width = (problem.columns() <= 3 * panel<N> ? 3 : 2) * panel<N>;
  problem.groups = static_cast<unsigned>(divide_up(problem.columns(), problem.group_width));
  problem.groups_of_a = static_cast<unsigned>(divide_up(a.columns, problem.group_width));
  // A multiple of the pairs in a block that has the most.
  const int warps = problem.groups == 1 && problem.columns() > panel<N> ? most_warps : 4;

  const Index own = problem.groups_of_a;
  const Index busy_tasks = own * (own + 1) / 2 + (problem.groups - own) * (own + 1);
  const Index places = Index{gpu.multiprocessors} * (tuning::gram::warps_per_multiprocessor / warps);
  const Index wanted = std::max<Index>(1, busy_tasks == 1 ? places : tuning::gram::waves * places / busy_tasks);
  problem.rows_per_part =
      std::max(divide_up(a.rows, wanted * warp_size) * warp_size, tuning::gram::least_rows_per_block);
  const Index parts = divide_up(a.rows, problem.rows_per_part);

  sum_in_parts<Sum>(
      context, a.columns + 1, problem.columns(), parts, GramResult<Sum>{native(gram), squares}, [&](auto sink) {
        launch(context, multiply_panels<N, Sum>,
               {parts * problem.tasks(), warps * warp_size, warps * std::size_t{tuning::gram::bytes_per_warp}}, problem,
               sink);
      });
}

PLUMBLINE_PROVIDE(cuda, gram);

}  // namespace plumbline::backend::cuda
