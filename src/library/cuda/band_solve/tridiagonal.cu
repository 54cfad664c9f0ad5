// Refinement of a tridiagonal system in one pass over A for each step. Its factors would be larger than A, so every
// pass makes them again.
//
// A thread eliminates within a few rows, in registers, which leaves a node of tree.hpp. A thread block merges the nodes
// of its tile in shared memory, and the tiles' nodes go to the general kernels. Pass 0 only reduces. Every later one
// substitutes back, takes the residual, for which a thread has all the unknowns that it needs, and reduces that.
#include "library/cuda/band_solve/residual.cuh"
#include "library/cuda/band_solve/small_steps.cuh"

namespace plumbline::backend::cuda {
namespace band_solve {
namespace {

constexpr int threads = tuning::band_solve::tile_threads;
template <class N> constexpr int rows_each = tuning::band_solve::rows_per_thread<N>;
template <class N> constexpr int tile_rows = threads * rows_each<N>;
/// Beside the gauge, which the thread blocks of the first columns take too.
constexpr int columns_each = together - 1;

/// An operand of either precision.
struct Source {
  const void* data;
  Index row_stride;
  Index column_stride;
  bool conjugated;
};

template <class N> struct Pass {
  int number;
  Index first_column;
  int top;  // How many threads' rows make one of the nodes that a tile leaves.
  Index order;
  bool is_single;
  bool has_lower;
  bool has_upper;
  Source a;
  Source b;
  // By tiles, and within one, each thread's first row, then each thread's second, and so on.
  Out<N> residuals;     // From the probe on.
  Out<N> solutions;     // Of the right-hand sides.
  std::uint8_t* signs;  // The gauge's residuals, a bit each.
  // The tiles' system.
  N* nodes;
  Out<N> tile_sides;
  In<N> tile_unknowns;  // From the first column on.
  Level* sides;
  Reading* readings;
};

template <class N> struct Tile {
  /// For row j of thread t at [j][t]. The padding spreads neighbouring rows over the banks.
  using Values = N[rows_each<N>][threads + 2];

  Values diagonals[3];
  Values residuals[columns_each];
  SharedTree<N, threads> tree;
  unsigned sizes[together][4];  // Readings, as leading bits.
};

/// This thread's share of a column of a tile, or of one of its diagonals: every `threads`th entry from (i, j) on, of
/// those in rows `begin` to `end` of the tile.
template <class Stored, int Count>
__device__ void read(Stored (&values)[Count], const Source& source, Index i, Index j, bool is_diagonal, int begin,
                     int end) {
  const Index stride = source.row_stride + (is_diagonal ? source.column_stride : 0);
  const Stored* data = static_cast<const Stored*>(source.data) + i * source.row_stride + j * source.column_stride +
                       thread_index() * stride;
#pragma unroll
  for (int k = 0; k < Count; ++k, data += threads * stride)
    values[k] = k * threads + thread_index() < end && (k > 0 || thread_index() >= begin) ? *data : Stored{};
}

/// Brings the tile's rows to shared memory, scaled, and with them the residuals of two columns from `column` on.
template <class Stored, class N>
__device__ void stage(const Pass<N>& pass, Tile<N>& tile, Index first_row, Index column) {
  constexpr int m = rows_each<N>;
  const int rows = static_cast<int>(std::min<Index>(pass.order - first_row, tile_rows<N> + 1));
  const auto is_open = [&](int c) { return column + c >= pass.first_column && column + c < pass.tile_sides.columns; };
  Stored entries[3][m];
  Stored sides[columns_each][m];
  read(entries[0], pass.a, first_row, first_row - 1, true, first_row == 0 ? 1 : 0, pass.has_lower ? rows : 0);
  read(entries[1], pass.a, first_row, first_row, true, 0, rows);
  read(entries[2], pass.a, first_row, first_row + 1, true, 0, pass.has_upper ? rows - 1 : 0);
#pragma unroll
  for (int c = 0; c < columns_each; ++c) {
    if (pass.number <= 1) {
      const bool is_side = is_open(c) && column + c != probe_column;
      read(sides[c], pass.b, first_row, column + c - first_side_column, false, 0, is_side ? rows : 0);
    } else if (is_open(c)) {
      const N* residuals = &pass.residuals(first_row + thread_index(), column + c - probe_column);
#pragma unroll
      for (int k = 0; k < m; ++k) start_copy(&tile.residuals[c][k][thread_index()], residuals + k * threads, true);
    }
  }
  bool is_used[columns_each] = {};
  const int j = thread_index() % m;
#pragma unroll
  for (int k = 0; k < m; ++k) {
    const int local = k * threads + thread_index();
    const int owner = k * (threads / m) + thread_index() / m;
    N row[3];
#pragma unroll
    for (int d = 0; d < 3; ++d) row[d] = conjugate_if(pass.a.conjugated, convert<N>(entries[d][k]));
    if (local >= rows) row[1] = make<N>(1);
    const unsigned exponent = max(size_bits(row[0]), max(size_bits(row[1]), size_bits(row[2]))) >> 20;
    const double scale =
        __hiloint2double(static_cast<int>(2 * double_bias - min(exponent, 2 * double_bias - 1)) << 20, 0);
#pragma unroll
    for (int d = 0; d < 3; ++d) tile.diagonals[d][j][owner] = row[d] * scale;
    if (pass.number > 1) continue;
#pragma unroll
    for (int c = 0; c < columns_each; ++c) {
      N side = conjugate_if(pass.b.conjugated, convert<N>(sides[c][k]));
      is_used[c] = is_used[c] || !is_zero(side);
      side = side * scale;
      if (c == 0 && column == probe_column && local < rows) side = make<N>(probe_entry(first_row + local));
      tile.residuals[c][j][owner] = side;
    }
  }
#pragma unroll
  for (int c = 0; c < columns_each; ++c) {
    if (pass.number == 0 && __syncthreads_or(is_used[c]) && thread_index() == 0) pass.sides[column + c] = level_of(1.0);
  }
  finish_copies();
}

/// A thread's rows. They meet m + 2 unknowns, of which the first two and the last two are separators.
template <class N> class Rows {
 public:
  static constexpr int m = rows_each<N>;

  /// Factors, and gives the tree its node.
  __device__ explicit Rows(Tile<N>& tile) {
    const auto entry = [&](int j, int d) { return tile.diagonals[d][j][thread_index()]; };
    // Three columns of the band, then the left separator's.
    N window[3][5] = {{entry(0, 2), {}, {}, entry(0, 0), entry(0, 1)}, {entry(1, 1), entry(1, 2), {}, {}, entry(1, 0)}};
#pragma unroll
    for (int t = 0; t < m - 2; ++t) {
#pragma unroll
      for (int d = 0; d < 5; ++d) window[2][d] = d < 3 ? entry(t + 2, d) : N{};
      swaps_ |= steps_[t].eliminate(window) << 2 * t;
#pragma unroll
      for (int i = 0; i < 2; ++i) window[i][4] = window[i][3], window[i][3] = window[i][2], window[i][2] = N{};
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      tile.tree.node(thread_index(), i / 2, i % 2) = window[i / 2][3 + i % 2];
      tile.tree.node(thread_index(), i / 2, 2 + i % 2) = window[i / 2][i % 2];
    }
  }

  /// The last two of the results are the node's.
  __device__ void reduce(N (&sides)[m]) const {
#pragma unroll
    for (int t = 0; t < m - 2; ++t) steps_[t].apply(swaps_ >> 2 * t, sides + t);
  }

  /// Fills in the unknowns between the separators.
  __device__ void substitute(const N (&reduced)[m], N (&x)[m + 2]) const {
#pragma unroll
    for (int t = m - 3; t >= 0; --t) x[t + 2] = steps_[t].solve(reduced[t], {x[t + 3], x[t + 4], x[0], x[1]});
  }

 private:
  Step<N, 3, 5> steps_[m - 2];
  unsigned swaps_ = 0;
};

template <class N> __device__ void set_signs(N (&values)[rows_each<N>], unsigned signs) {
#pragma unroll
  for (int j = 0; j < rows_each<N>; ++j) values[j] = make<N>((signs >> j & 1) != 0 ? -1 : 1);
}

__device__ void note_sizes(unsigned (&sizes)[4], const Reading& bits) {
  const unsigned largest = spread_maxima(bits);
  if (lane_index() < 4) atomicMax(&sizes[lane_index()], largest);
}

template <class N> __device__ unsigned signs_of(const N (&x)[rows_each<N> + 2]) {
  unsigned signs = 0;
#pragma unroll
  for (int j = 0; j < rows_each<N>; ++j) signs |= signbit(real_part(x[j + 1])) ? 1U << j : 0;
  return signs;
}

template <class N> __device__ void read_gauge(Tile<N>& tile, const N (&x)[rows_each<N> + 2]) {
  Reading bits;
#pragma unroll
  for (int j = 0; j < rows_each<N>; ++j) {
    double reach = 0;
#pragma unroll
    for (int d = 0; d < 3; ++d)
      reach = fma(rough_size(tile.diagonals[d][j][thread_index()]), rough_size(x[j + d]), reach);
    bits.reach = max(bits.reach, size_bits(reach));
  }
  note_sizes(tile.sizes[0], bits);
}

/// Adds the correction x to a column, and gives its next residual. The probe's solution is not kept.
template <class N>
__device__ void advance(const Pass<N>& pass, Tile<N>& tile, Index first_row, Index column, int c,
                        const N (&x)[rows_each<N> + 2], N (&sides)[rows_each<N>]) {
  constexpr int m = rows_each<N>;
  const bool is_side = column >= first_side_column;
  N* residual = &pass.residuals(first_row + thread_index(), column - probe_column);
  N* solution = &pass.solutions(first_row + thread_index(), is_side ? column - first_side_column : 0);
  N sums[m];
#pragma unroll
  for (int j = 0; j < m; ++j) sums[j] = is_side && pass.number > 1 ? solution[j * threads] : N{};
  Reading bits;
#pragma unroll
  for (int j = 0; j < m; ++j) {
    RowResidual<N> row(tile.residuals[c - 1][j][thread_index()]);
#pragma unroll
    for (int d = 0; d < 3; ++d) row.subtract(tile.diagonals[d][j][thread_index()], x[j + d]);
    residual[j * threads] = sides[j] = row.value();
    bits.residual = max(bits.residual, size_bits(sides[j]));
    bits.noise = max(bits.noise, size_bits(row.noise()));
    // Columns are not scaled, so what underflow has taken from A counts with the correction itself.
    bits.reach = max(bits.reach, is_side ? size_bits(x[j + 1]) : size_bits(row.reach()));
  }
#pragma unroll
  for (int j = 0; j < m; ++j) {
    sums[j] = sums[j] + x[j + 1];
    if (is_side) solution[j * threads] = sums[j];
    bits.solution = max(bits.solution, size_bits(sums[j]));
  }
  note_sizes(tile.sizes[c], bits);
}

/// A thread block's tile and columns. Its column c is column `offset + c` of the solve, but only the first block of a
/// tile has a column 0.
struct Part {
  template <class N> __device__ explicit Part(const Pass<N>& pass) {
    const auto parts = static_cast<unsigned>(pass.tile_sides.columns) / columns_each;
    number = blockIdx.x / parts;
    first_row = number * tile_rows<N>;
    offset = Index{blockIdx.x % parts} * columns_each;
    begin = offset == 0 ? static_cast<int>(pass.first_column) : 1;
    end = static_cast<int>(std::min<Index>(together, pass.tile_sides.columns - offset));
  }

  Index number;
  Index first_row;
  Index offset;
  int begin;
  int end;
};

/// Gives the tree the residual of column c. With `corrects`, the tree holds the separators' corrections, and the
/// residual is the next one.
template <class N>
__device__ void reduce_column(const Pass<N>& pass, Tile<N>& tile, const Part& part, const Rows<N>& rows, int c,
                              bool corrects, unsigned& signs) {
  constexpr int m = rows_each<N>;
  const int t = thread_index();
  N sides[m];
  if (c == 0) set_signs(sides, signs);
#pragma unroll
  for (int j = 0; j < m && c > 0; ++j) sides[j] = tile.residuals[c - 1][j][t];
  rows.reduce(sides);
  if (corrects) {
    N x[m + 2];
#pragma unroll
    for (int i = 0; i < 2; ++i) x[i] = tile.tree.slot(t, c, i), x[m + i] = tile.tree.slot(t + 1, c, i);
    __syncthreads();
    rows.substitute(sides, x);
    if (c == part.begin && part.offset + c < first_side_column)
      pass.signs[part.number * threads + t] = signs = signs_of(x);
    if (c == 0) {
      read_gauge(tile, x);
      set_signs(sides, signs);
    } else {
      advance(pass, tile, part.first_row, part.offset + c, c, x, sides);
    }
    rows.reduce(sides);
  }
  tile.tree.slot(t, c, 0) = sides[m - 2];
  tile.tree.slot(t, c, 1) = sides[m - 1];
}

template <class N>
__global__ void __launch_bounds__(threads, tuning::band_solve::tiles_per_multiprocessor<N>) run_pass(Pass<N> pass) {
  using Single = std::conditional_t<is_complex<N>, Complex<float>, float>;
  Tile<N>& tile = *dynamic_shared<Tile<N>>();
  const int t = thread_index();
  const Part part(pass);
  unsigned signs = part.begin == gauge_column ? pass.signs[part.number * threads + t] : 0;
  // A thread for each column and each unknown of the separators that the tile leaves.
  constexpr int most_unknowns = 2 * (tuning::band_solve::most_nodes_per_tile + 1);
  static_assert(together * most_unknowns <= threads && 8 * tuning::band_solve::most_nodes_per_tile <= threads);
  const int nodes = threads / pass.top;
  const int own = t % most_unknowns;
  const int own_column = t / most_unknowns;
  const Index own_row = 2 * nodes * part.number + own;
  const bool has_unknown =
      pass.number > 0 && own < 2 * (nodes + 1) && own_column >= part.begin && own_column < part.end;
  const N unknown = has_unknown ? pass.tile_unknowns(own_row, part.offset + own_column - pass.first_column) : N{};
  if (t < 4 * together) tile.sizes[t / 4][t % 4] = 0;
  if (pass.is_single) {
    stage<Single>(pass, tile, part.first_row, part.offset + 1);
  } else {
    stage<N>(pass, tile, part.first_row, part.offset + 1);
  }
  const Rows<N> rows(tile);
  tile.tree.factor(pass.top);
  if (pass.number == 0 && part.offset == 0 && t < 8 * nodes)
    pass.nodes[8 * nodes * part.number + t] = tile.tree.node(t / 8 * pass.top, t % 2, t % 8 / 2);

  int first = part.begin;
#pragma unroll 1
  for (int round = 0; round <= min(pass.number, 1); ++round) {
    if (round == 1) {
      if (has_unknown) tile.tree.slot(own / 2 * pass.top, own_column, own % 2) = unknown;
      tile.tree.go_down(pass.top, part.begin);
      if (pass.number == 1 && part.offset == 0) first = gauge_column;
    }
    // Downwards, since the gauge starts from the probe.
#pragma unroll 1
    for (int c = part.end - 1; c >= first; --c)
      reduce_column(pass, tile, part, rows, c, round == 1 && c >= part.begin, signs);
    tile.tree.go_up(pass.top, first);
  }
  if (own < 2 * nodes && own_column >= first && own_column < part.end)
    pass.tile_sides(own_row, part.offset + own_column) = tile.tree.slot(own / 2 * pass.top, own_column, own % 2);
  if (has_unknown && own < 4) {
    raise_field(pass.readings[part.offset + own_column], own,
                level_of(__hiloint2double(tile.sizes[own_column][own], 0)));
  }
}

template <class T> __global__ void store_solutions(In<Wide<T>> solutions, Out<T> x) {
  constexpr int m = rows_each<Wide<T>>;
  const Index cell = grid_thread_index();
  const Index side = x.columns == 1 ? 0 : cell / x.rows;
  const Index i = cell - side * x.rows;
  const auto local = static_cast<int>(i % tile_rows<Wide<T>>);
  if (cell < x.rows * x.columns) x(i, side) = narrowed<T>(solutions(i - local + local % m * threads + local / m, side));
}

template <class T> Source source_of(In<T> a) { return {a.data, a.row_stride, a.column_stride, a.conjugated}; }

template <class T> class Tridiagonal final : public DirectRefinement<T> {
 public:
  using W = Wide<T>;
  using N = Native<W>;

  // NOLINTNEXTLINE(readability-non-const-parameter): the first pass writes the sides.
  Tridiagonal(Context& context, SquareBand<T> a, In<T> b, Level* sides)
      : context_(context),
        tiles_(divide_up(a.order(), tile_rows<W>)),
        nodes_each_(tiles_ > context.gpu().multiprocessors * tuning::band_solve::tiles_per_multiprocessor<W>
                        ? tuning::band_solve::most_nodes_per_tile
                        : 1),
        factors_(context, 2, tiles_ * nodes_each_, true),
        vectors_(context, tiles_ * tile_rows<W>, 2 * b.columns + 1),
        tile_sides_(context, 2 * tiles_ * nodes_each_, first_side_column + b.columns),
        signs_(context, tiles_ * threads),
        pass_{.number = 0,
              .first_column = probe_column,
              .top = threads / nodes_each_,
              .order = a.order(),
              .is_single = !std::is_same_v<T, W>,
              .has_lower = a.lower > 0,
              .has_upper = a.upper > 0,
              .a = source_of(a.elements),
              .b = source_of(b),
              .residuals = native(vectors_.column_range(b.columns, b.columns + 1)),
              .solutions = native(vectors_.column_range(0, b.columns)),
              .signs = signs_.data(),
              .nodes = native(factors_.nodes()),
              .tile_sides = native<W>(tile_sides_),
              .tile_unknowns = {},
              .sides = sides,
              .readings = nullptr} {
    run();
    factors_.factor({});
  }

  void step(Index first_column, Reading* readings) override {
    pass_.first_column = first_column;
    pass_.tile_unknowns =
        native(factors_.solve(tile_sides_.column_range(first_column, tile_sides_.columns - first_column)));
    pass_.readings = readings;
    run();
  }

  void store(Out<T> x) const override {
    launch(context_, store_solutions<T>, thread_each(x.rows * x.columns), vectors_, x);
  }

 private:
  void run() {
    launch(context_, run_pass<N>, {tiles_ * (tile_sides_.columns / columns_each), threads, sizeof(Tile<N>)}, pass_);
    ++pass_.number;
  }

  Context& context_;
  Index tiles_;
  int nodes_each_;
  TreeFactors<W> factors_;
  Temporary<W> vectors_;
  Temporary<W> tile_sides_;
  Buffer<std::uint8_t> signs_;
  Pass<N> pass_;
};

}  // namespace
}  // namespace band_solve

template <class T>
std::unique_ptr<DirectRefinement<T>> refine_directly(Context& context, SquareBand<T> a, In<T> b, Level* sides) {
  const bool fits = std::cmp_less_equal(sizeof(band_solve::Tile<Native<Wide<T>>>), context.gpu().shared_limit);
  if (a.lower > 1 || a.upper > 1 || !fits) return nullptr;
  return std::make_unique<band_solve::Tridiagonal<T>>(context, a, b, sides);
}

PLUMBLINE_PROVIDE(cuda, refine_directly);

}  // namespace plumbline::backend::cuda
