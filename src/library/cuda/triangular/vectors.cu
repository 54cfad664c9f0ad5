// Triangular solve for one right-hand side at a time, after Hogg, "A fast dense triangular solve in CUDA", 2013.
//
// A block owns a block of rows, and walks along it with the next tile of L already in registers. The time is the chain
// from one diagonal block to the next, so the solution is its own signal: it goes to scratch that starts as all ones,
// and one read both finds that a value is there and fetches it.
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/volatile.cuh"
#include "library/cuda/triangular/system.cuh"

namespace plumbline::backend::cuda {
namespace {

/// Threads form a square, whose neighbours follow the direction in which L runs.
constexpr int edge = 16;
constexpr int threads = edge * edge;

template <std::floating_point R> __device__ bool is_pending(R value) {
  return std::bit_cast<std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>>(value) == -1;
}

template <class T> __device__ void publish(T* slot, T value) {
  const auto distinct = [](Part<T> part) {
    return is_pending(part) ? std::numeric_limits<Part<T>>::quiet_NaN() : part;
  };
  store_volatile(slot, make<T>(distinct(real_part(value)), distinct(imaginary_part(value))));
}

template <class T> __device__ T await_value(const T* slot, int distance) {
  for (;; pause(distance)) {
    const T value = load_volatile(slot);
    if (!is_pending(real_part(value)) && !is_pending(imaginary_part(value))) return value;
  }
}

template <class T> struct Workspace {
  static constexpr int side = VectorSystem<T>::side;

  T diagonal[side][side + 2];  // By columns.
  T partial[edge][side + 1];
  T known[2][side];
  Pivot<T> pivots[side];
  int ticket;
};

/// One warp solves the diagonal block. A lane holds neighbouring rows, so that one exchange serves them all. Rows past
/// the end are solved as 0, or as NaN after an Inf or NaN in the same lane.
template <bool Unit, class T, int Rows>
__device__ void substitute(const Workspace<T>& shared, int height, T (&values)[Rows]) {
  const int own = lane_index() * Rows;
  Pivot<T> pivots[Rows];
  T rest[Rows];  // Nobody reads it after the lane's own step, so the chain needs no selection.
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    pivots[r] = shared.pivots[own + r];
    rest[r] = values[r] * pivots[r].scale;
  }
#pragma unroll 4
  for (int first = 0; first < height; first += Rows) {
    T l[Rows][Rows];
    T solved[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      solved[r] = rest[r];
#pragma unroll
      for (int k = 0; k < Rows; ++k) l[r][k] = -shared.diagonal[first + k][own + r] * pivots[r].scale;
#pragma unroll
      for (int k = 0; k < r; ++k) solved[r] = multiply_add(l[r][k], solved[k], solved[r]);
      if (!Unit) solved[r] = solved[r] * pivots[r].reciprocal;
      if (own == first) values[r] = solved[r];
    }
#pragma unroll
    for (int k = 0; k < Rows; ++k) {
      const T value = broadcast(solved[k], first / Rows);
#pragma unroll
      for (int r = 0; r < Rows; ++r) rest[r] = multiply_add(l[r][k], value, rest[r]);
    }
  }
}

/// Leaves in shared.partial the product of the block's rows, left of the diagonal, with the solution so far.
template <class T>
__device__ void multiply_known(const VectorSystem<T>& system, int block, const T* published, Workspace<T>& shared) {
  constexpr int side = VectorSystem<T>::side;
  constexpr int count = side / edge;
  const In<T> l = system.l;
  const int row = runs_down(l) ? thread_index() % edge : thread_index() / edge;
  const int column = runs_down(l) ? thread_index() / edge : thread_index() % edge;
  const int height = system.height(block);
  const T* corner = kept(&l(Index{block} * side + row, column));
#pragma unroll
  for (int j = 0; j < count; ++j) {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int down = row + i * edge;
      const int across = column + j * edge;
      start_copy(&shared.diagonal[across][down],
                 corner + i * edge * l.row_stride + (Index{block} * side + j * edge) * l.column_stride,
                 across < down && down < height);
    }
  }

  T sums[count] = {};
  for (int step = 0; step < block; ++step, corner += side * l.column_stride) {
    T tile[count][count];
#pragma unroll
    for (int j = 0; j < count; ++j) {
#pragma unroll
      for (int i = 0; i < count; ++i)
        tile[j][i] = row + i * edge < height ? corner[edge * (i * l.row_stride + j * l.column_stride)] : T{};
    }
    T* known = shared.known[step % 2];
    if (thread_index() < side)
      known[thread_index()] = await_value(published + Index{step} * side + thread_index(), block - step);
    __syncthreads();
#pragma unroll
    for (int j = 0; j < count; ++j) {
#pragma unroll
      for (int i = 0; i < count; ++i) sums[i] = multiply_add(tile[j][i], known[column + j * edge], sums[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < count; ++i) shared.partial[column][row + i * edge] = sums[i];
  finish_copies();
}

template <class T>
__device__ void solve_block(const VectorSystem<T>& system, int block, int column, T* published, Workspace<T>& shared) {
  constexpr int side = VectorSystem<T>::side;
  constexpr int rows = side / warp_size;
  const Index top = Index{block} * side;
  const int height = system.height(block);
  const int own = lane_index() * rows;

  T values[rows];
  bool finite_input = true;
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const bool present = warp_index() == 0 && own + r < height;
    const T stored = present ? system.b(top + own + r, column) : T{};
    finite_input &= is_finite(stored);
    values[r] = present ? system.right_side(stored) : T{};
  }
  if (thread_index() < side) shared.pivots[thread_index()] = system.pivot(top + thread_index());
  const bool singular = column == 0 && warp_index() == 0 && system.has_zero_to_report(block);
  multiply_known(system, block, published, shared);
  if (warp_index() > 0) return;

#pragma unroll
  for (int r = 0; r < rows; ++r) {
    T sums[4] = {};
#pragma unroll
    for (int k = 0; k < edge; ++k) sums[k % 4] = sums[k % 4] + shared.partial[k][own + r];
    values[r] = values[r] - ((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
  if (__any_sync(whole_warp, singular)) system.report_zeros(block, shared.pivots);
  system.unit_diagonal ? substitute<true>(shared, height, values) : substitute<false>(shared, height, values);
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    if (own + r >= height) break;
    if (published) publish(published + top + own + r, values[r]);
    system.x(top + own + r, column) = conjugate_if(system.l.conjugated, values[r]);
  }
  if (!system.seeks_overflow) return;
  const bool finite = is_finite(values[rows - 1]);
  if (__all_sync(whole_warp, finite) || !__all_sync(whole_warp, finite_input)) return;
  __syncwarp();
  if (lane_index() == 0 && (block == 0 || is_finite(shared.known[(block - 1) % 2][side - 1])))
    system.report_overflow(top, top + height, column);
}

/// A block takes one block of rows. `tickets` starts at -1.
template <class T>
__global__ void __launch_bounds__(threads, 3) solve_rows(VectorSystem<T> system, T* published, int* tickets) {
  __shared__ Workspace<T> shared;
  if (thread_index() == 0) shared.ticket = atomicAdd(tickets, 1) + 1;
  __syncthreads();
  const int column = shared.ticket % static_cast<int>(system.b.columns);
  solve_block(system, shared.ticket / static_cast<int>(system.b.columns), column, published + column * system.l.rows,
              shared);
}

/// A block takes a whole column. As part of solve_rows, this loop would lengthen its chain by a tenth. A single block
/// of rows publishes nothing.
template <class T> __global__ void __launch_bounds__(threads, 3) solve_whole(VectorSystem<T> system, T* published) {
  __shared__ Workspace<T> shared;
  const auto column = static_cast<int>(blockIdx.x);
  if (published) published += column * system.l.rows;
#pragma unroll 1
  for (int block = 0; block < system.row_blocks(); ++block) {
    if (block > 0) __syncthreads();
    solve_block(system, block, column, published, shared);
  }
}

}  // namespace

template <class T> void solve_vectors(Context& context, const VectorSystem<T>& system) {
  const Index count = system.b.rows * system.b.columns;
  if (system.row_blocks() <= tuning::solve::most_unshared_vector_blocks) {
    const Buffer<T> earlier_rows(context, system.row_blocks() > 1 ? count : 0);
    return launch(context, solve_whole<T>, {system.b.columns, threads}, system, earlier_rows.data());
  }
  const Grid grid{system.row_blocks() * system.b.columns, threads};
  const auto scratch = filled<T>(context, count + 1, 0xFF);
  launch(context, solve_rows<T>, grid, system, scratch.data(), reinterpret_cast<int*>(scratch.data() + count));
}

#define PLUMBLINE_INSTANTIATE(T) template void solve_vectors(Context&, const VectorSystem<Native<T>>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
