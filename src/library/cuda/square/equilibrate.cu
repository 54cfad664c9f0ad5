// Scaling a square matrix: a pass for the exponents of the rows, one for those of the columns, and one that writes both
// copies and makes every check.
//
// A block takes a tile through shared memory, so that each operand is touched in the direction in which it runs. All
// that blocks have to combine are maxima and sums of integers, so the order of their atomics leaves no trace.
#include "library/backend/square.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/square/reductions.cuh"

namespace plumbline::backend::cuda {
namespace {

constexpr int side = warp_size;
constexpr int warps = 8;
constexpr int threads = warps * warp_size;
/// Moduli are summed in units of this, and cut off where a warp's sum would overflow. Only a matrix that is about to be
/// refused has larger ones.
constexpr float modulus_unit = 0x1p-23F;
constexpr float largest_modulus = 15;

/// Memory that starts as zeros. The arrays hold the rows and then the columns.
struct Tallies {
  enum { non_finite, asymmetric, asymmetry, lossy, count };

  Word* findings;
  Word* sums;
  unsigned* tops;  // Exponents, less no_exponent.
};

template <class T> struct Job {
  In<T> a;
  Equilibration how;
  double tolerance;
  ScaledMatrix<T> out;
  Tallies tallies;

  /// Of row k, or of column k - n.
  [[nodiscard]] __device__ int exponent(Index k) const {
    const Index line = k < a.rows ? k : k - a.rows;
    if (how != Equilibration::by_maxima) return (k < a.rows ? out.row_exponents : out.column_exponents)[line];
    return tallies.tops[k] == 0 ? 0 : static_cast<int>(tallies.tops[k]) + no_exponent;
  }
};

template <class T> struct Tile {
  T cells[side][side + 1];  // By columns.

  /// Calls visit(i, j) for every cell, with lanes that run `down` or across.
  template <class Visit> static __device__ void for_each(bool down, const Visit& visit) {
#pragma unroll
    for (int step = 0; step < side; step += warps)
      visit(down ? lane_index() : step + warp_index(), down ? step + warp_index() : lane_index());
  }

  /// Zeros stand in for what lies outside. finish_copies() must follow.
  __device__ void start_load(In<T> a, Index top, Index left) {
    for_each(runs_down(a), [&](int i, int j) {
      const bool present = top + i < a.rows && left + j < a.rows;
      start_copy(&cells[j][i], present ? &a(top + i, left + j) : a.data, present);
    });
  }

  __device__ void store(Out<T> out, Index top, Index left) const {
    for_each(runs_down(out), [&](int i, int j) {
      if (top + i < out.rows && left + j < out.rows) out(top + i, left + j) = cells[j][i];
    });
  }
};

struct Corner {
  Index top;
  Index left;
};

/// Neighbouring blocks follow the direction of `a`.
template <class T> __device__ Corner corner_of_block(In<T> a) {
  const auto count = static_cast<unsigned>(divide_up(a.rows, side));
  const Corner corner{Index{blockIdx.x % count} * side, Index{blockIdx.x / count} * side};
  return runs_down(a) ? corner : Corner{corner.left, corner.top};
}

/// A lane takes a row; or, `of_columns`, a column, whose elements count as scaled by their rows.
template <class T> __global__ void __launch_bounds__(threads) find_tops(Job<T> job, bool of_columns) {
  __shared__ Tile<T> tile;
  __shared__ int offsets[side];
  const Index n = job.a.rows;
  const auto [top, left] = corner_of_block(job.a);
  tile.start_load(job.a, top, left);
  if (warp_index() == 0)
    offsets[lane_index()] = of_columns && top + lane_index() < n ? job.exponent(top + lane_index()) : 0;
  finish_copies();
  if (warp_index() > 0) return;
  int highest = no_exponent;
#pragma unroll 8
  for (int k = 0; k < side; ++k) {
    const T value = of_columns ? tile.cells[lane_index()][k] : tile.cells[k][lane_index()];
    highest = std::max(highest, exponent_of(magnitude(value)) - offsets[k]);
  }
  if (highest > no_exponent / 2)
    atomicMax(job.tallies.tops + (of_columns ? n + left : top) + lane_index(), highest - no_exponent);
}

/// It also clears the tallies, which saves a launch.
template <class T> __global__ void read_diagonal(Job<T> job) {
  const Index i = grid_thread_index();
  if (i < Tallies::count) job.tallies.findings[i] = 0;
  if (i < job.a.rows) job.tallies.sums[i] = job.tallies.sums[job.a.rows + i] = 0;
  if (i < job.a.rows) job.out.row_exponents[i] = job.out.column_exponents[i] = exponent_of_root(magnitude(job.a(i, i)));
}

__device__ bool has_lost(double original, double scaled) {
  return original != 0 && fabs(scaled) < std::numeric_limits<double>::min();
}

/// A lane takes a row.
template <class T> __device__ void scale_tile(const Job<T>& job, Tile<T>& tile, Index top, Index left) {
  __shared__ unsigned row_sums[warps][side];
  const Index n = job.a.rows;
  const Index row = top + lane_index();
  const int row_exponent = row < n ? job.exponent(row) : 0;
  const int column_exponent = left + lane_index() < n ? job.exponent(n + left + lane_index()) : 0;
  unsigned row_sum = 0;
  unsigned column_sum = 0;  // Of the column with this lane's number, if it is this warp's.
#pragma unroll 2
  for (int j = warp_index(); j < side; j += warps) {
    const T original = conjugate_if(job.a.conjugated, tile.cells[j][lane_index()]);
    const int exponent = -row_exponent - __shfl_sync(whole_warp, column_exponent, j);
    const T value = abs(exponent) <= 1022 ? original * __hiloint2double((exponent + 1023) << 20, 0)
                                          : PowerOfTwo(exponent)(original);
    tile.cells[j][lane_index()] = value;
    if (!is_finite(original)) atomicMax(job.tallies.findings + Tallies::non_finite, rank_of(row + (left + j) * n));
    if (has_lost(real_part(original), real_part(value)) || has_lost(imaginary_part(original), imaginary_part(value)))
      job.tallies.findings[Tallies::lossy] = 1;
    const float modulus =
        is_complex<T> ? sqrtf(static_cast<float>(square(value))) : fabsf(static_cast<float>(real_part(value)));
    const auto units = static_cast<unsigned>(fminf(modulus, largest_modulus) * (1 / modulus_unit));
    row_sum += units;
    const unsigned total = warp_total(units);
    if (lane_index() == j) column_sum = total;
  }
  if (column_sum > 0) atomicAdd(job.tallies.sums + n + left + lane_index(), Word{column_sum});
  row_sums[warp_index()][lane_index()] = row_sum;
  __syncthreads();
  for (int warp = 1; warp < warps; ++warp) row_sum += row_sums[warp][lane_index()];
  if (warp_index() == 0 && row_sum > 0) atomicAdd(job.tallies.sums + row, Word{row_sum});
  tile.store(job.out.s, top, left);
  if (job.how != Equilibration::by_diagonal || top >= left) tile.store(job.out.factors, top, left);
  __syncthreads();
}

/// For a Hermitian matrix a block below the diagonal takes the mirrored tile too, and there is room for two.
template <class T> __global__ void __launch_bounds__(threads) scale_tiles(Job<T> job) {
  auto* const tiles = dynamic_shared<Tile<T>>();
  const Corner corner = corner_of_block(job.a);
  const bool is_hermitian = job.how == Equilibration::by_diagonal;
  if (is_hermitian && corner.top < corner.left) return;
  const int count = is_hermitian && corner.top > corner.left ? 2 : 1;
  const auto corner_of = [&](int k) { return k == 0 ? corner : Corner{corner.left, corner.top}; };
#pragma unroll 1
  for (int k = 0; k < count; ++k) tiles[k].start_load(job.a, corner_of(k).top, corner_of(k).left);
  finish_copies();
#pragma unroll 1
  for (int k = 0; k < count; ++k) scale_tile(job, tiles[k], corner_of(k).top, corner_of(k).left);
  if (!is_hermitian) return;

  double most = 0;
  Word first = 0;
#pragma unroll 1
  for (int j = warp_index(); j < side; j += warps) {
    const T value = tiles[0].cells[j][lane_index()];
    const T mirrored = conjugate_if(true, tiles[count - 1].cells[lane_index()][j]);
    if (real_part(value) == real_part(mirrored) && imaginary_part(value) == imaginary_part(mirrored)) continue;
    const double difference = magnitude(value - mirrored);
    most = fmax(most, difference);
    if (difference > job.tolerance * fmax(1.0, magnitude(value)))
      first = std::max(first, rank_of(corner.top + lane_index() + (corner.left + j) * job.a.rows));
  }
  // A stale read only costs an atomic.
  Word* const findings = job.tallies.findings;
  if (std::bit_cast<Word>(most) > findings[Tallies::asymmetry])
    atomicMax(findings + Tallies::asymmetry, std::bit_cast<Word>(most));
  if (first > findings[Tallies::asymmetric]) atomicMax(findings + Tallies::asymmetric, first);
}

/// One block.
template <class T> __global__ void write_survey(Job<T> job, Survey* survey) {
  const Index n = job.a.rows;
  Word rows = 0;
  Word columns = 0;
  for (Index i = thread_index(); i < n; i += blockDim.x) {
    rows = std::max(rows, job.tallies.sums[i]);
    columns = std::max(columns, job.tallies.sums[n + i]);
    job.out.row_exponents[i] = job.exponent(i);
    job.out.column_exponents[i] = job.exponent(n + i);
  }
  rows = block_maximum(rows);
  columns = block_maximum(columns);
  if (thread_index() > 0) return;
  const Word* const findings = job.tallies.findings;
  survey->non_finite = position_of(findings[Tallies::non_finite]);
  survey->asymmetric = position_of(findings[Tallies::asymmetric]);
  survey->asymmetry = std::bit_cast<double>(findings[Tallies::asymmetry]);
  survey->is_lossy = findings[Tallies::lossy] != 0;
  survey->row_sum = static_cast<double>(rows) * modulus_unit;
  survey->column_sum = static_cast<double>(columns) * modulus_unit;
}

}  // namespace

template <class T>
void equilibrate(Context& context, In<T> a, Equilibration how, double tolerance, ScaledMatrix<T> out, Survey* survey) {
  using N = Native<T>;
  const Index n = a.rows;
  const bool is_hermitian = how == Equilibration::by_diagonal;
  const Index words = Tallies::count + 3 * n;
  const auto memory = is_hermitian ? Buffer<Word>(context, words) : filled<Word>(context, words);
  Word* const sums = memory.data() + Tallies::count;
  const Job<N> job{native(a),
                   how,
                   tolerance,
                   {native(out.s), native(out.factors), out.row_exponents, out.column_exponents},
                   {memory.data(), sums, reinterpret_cast<unsigned*>(sums + 2 * n)}};
  const Index tiles = divide_up(n, side) * divide_up(n, side);
  if (is_hermitian) launch(context, read_diagonal<N>, thread_each(n), job);
  if (how == Equilibration::by_maxima)
    for (const bool of_columns : {false, true}) launch(context, find_tops<N>, {tiles, threads}, job, of_columns);
  launch(context, scale_tiles<N>, {tiles, threads, (is_hermitian ? 2 : 1) * sizeof(Tile<N>)}, job);
  launch(context, write_survey<N>,
         {1, static_cast<int>(std::min<Index>(divide_up(n, warp_size), warp_size)) * warp_size}, job, survey);
}

PLUMBLINE_PROVIDE_WIDE(cuda, equilibrate);

}  // namespace plumbline::backend::cuda
