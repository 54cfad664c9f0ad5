// A small system's solve and first correction in one launch, since a dozen launches would take longer than the work.
//
// A block takes a right-hand side or a probe, and a thread a row. In a triangle the warps take turns: one substitutes
// in its square of the diagonal, which was fetched a turn earlier, while those below fetch what they will multiply with
// its result. All matrices are read by columns, from a copy if they lie the other way.
#include "library/backend/elementwise.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/precise.cuh"
#include "library/cuda/square/columns.cuh"
#include "library/cuda/square/rows.cuh"
#include "library/cuda/square/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

using tuning::first_step::most_order;

template <class T> struct StepJob {
  In<T> s;
  Inverse<T> inverses[2];  // Of s, and of its adjoint.
  In<T> b;
  const int* row_exponents;
  const int* column_exponents;
  Iterates<T> vectors;
  SideReport* reports;
};

template <class T> struct Room {
  T values[most_order<T>];
  T squares[2][warp_size][warp_size];  // By columns.
};

/// Solves in room.values. An upper triangle is taken from its last row to its first.
template <class T> __device__ void substitute(const Triangular<T>& t, Room<T>& room) {
  const auto n = static_cast<int>(t.matrix.rows);
  const int direction = t.lower ? 1 : -1;
  const int step = direction * static_cast<int>(t.matrix.column_stride);
  const int own = std::min(thread_index(), n - 1);
  const bool is_present = thread_index() < n;
  T* const values = room.values + (t.lower ? 0 : n - 1);
  const T* const row = (t.lower ? t.matrix.data : &t.matrix(n - 1, n - 1)) + direction * own;
  const bool conjugated = t.matrix.conjugated;
  const auto fetch_square = [&](int turn) {
    if (warp_index() != turn) return;
#pragma unroll 8
    for (int k = 0; k < warp_size; ++k)
      start_copy(&room.squares[turn % 2][k][lane_index()], row + std::min(turn * warp_size + k, own) * step,
                 k < lane_index() && is_present);
  };
  fetch_square(0);
  const T scale = t.unit_diagonal ? make<T>(1) : inverse_of(conjugate_if(conjugated, row[own * step]));
  finish_copies();
  T value = values[direction * own];
#pragma unroll 1
  for (int turn = 0, first = 0; first < n; ++turn, first += warp_size) {
    fetch_square(turn + 1);
    T tile[warp_size];
    if (warp_index() > turn) {
#pragma unroll
      for (int k = 0; k < warp_size; ++k) tile[k] = row[(first + k) * step];
    } else if (warp_index() == turn) {
      value = value * scale;
#pragma unroll
      for (int k = 0; k < warp_size - 1; ++k)
        value = multiply_add(-conjugate_if(conjugated, room.squares[turn % 2][k][lane_index()]) * scale,
                             broadcast(value, k), value);
      if (is_present) values[direction * own] = value;
    }
    finish_copies();
    if (warp_index() <= turn) continue;
    T sums[4] = {};
#pragma unroll
    for (int k = 0; k < warp_size; ++k) {
      sums[k % 4] = multiply_add(conjugate_if(conjugated, tile[k]), values[direction * (first + k)], sums[k % 4]);
    }
    value = value - ((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
}

/// Takes this thread's element of a right-hand side to that of the solution, and leaves all of those in room.values.
template <class T> __device__ T solve_one(const Inverse<T>& inverse, T value, Room<T>& room) {
  const int i = thread_index();
  const bool is_present = i < inverse.first.matrix.rows;
  const int moved = inverse.rows && is_present ? inverse.rows[i] : i;
  const auto exchange = [&](T given, int to, int from) {
    __syncthreads();
    room.values[to] = given;
    __syncthreads();
    return room.values[from];
  };
  exchange(exchange(value, i, inverse.backwards ? i : moved), i, i);
#pragma unroll 1
  for (int k = 0; k < 2; ++k) substitute(k == 0 ? inverse.first : inverse.second, room);
  return exchange(room.values[i], inverse.backwards ? moved : i, i);
}

template <class T> __device__ T precise_residual(In<T> s, int i, T side, const T* y) {
  constexpr int held = panel_width<T> / 2;
  const auto n = static_cast<int>(s.rows);
  const auto pitch = static_cast<int>(s.column_stride);
  const auto load = [&](T(&elements)[held], int first) {
#pragma unroll
    for (int k = 0; k < held; ++k) elements[k] = first + k < n ? s.data[i + (first + k) * pitch] : T{};
  };
  Precise<T> sum = extended<T>(side);
  T next[held];
  load(next, 0);
#pragma unroll 1
  for (int first = 0; first < n; first += held) {
    T elements[held];
#pragma unroll
    for (int k = 0; k < held; ++k) elements[k] = conjugate_if(s.conjugated, next[k]);
    load(next, first + held);
#pragma unroll
    for (int k = 0; k < held; ++k) sum = add_product(sum, -elements[k], y[first + k]);
  }
  return rounded(sum);
}

template <class T>
__global__ void __launch_bounds__(most_order<T>) solve_and_correct(const __grid_constant__ StepJob<T> job) {
  __shared__ Room<T> memory;
  Room<T>& room = kept_shared(memory);
  const Index j = blockIdx.x;
  const int i = thread_index();
  const bool is_present = i < job.s.rows;
  const bool is_aimed = j > job.b.columns;
  const Iterates<T>& vectors = job.vectors;
  int shift = 0;
  T side = is_present ? make<T>(scattered(is_aimed ? most_order<T> + i : i)) : T{};
  if (j < job.b.columns) {
    shift = scale_column(job.b, j, job.row_exponents, vectors.sides, job.reports[j]);
    if (is_present) side = vectors.sides(i, j);
  }
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    const T solution = solve_one(job.inverses[is_aimed && pass == 0], side, room);
    if (!is_present) continue;
    (pass == 0 ? vectors.y : vectors.corrections)(i, j) = solution;
    if (pass == 0)
      vectors.residuals(i, j) = side = is_aimed ? sign_of(solution) : precise_residual(job.s, i, side, room.values);
  }
  correct_column(vectors, j, true, job.column_exponents, shift, job.reports[j]);
}

/// Gives column-major forms of the views of one array, with a copy for those that are not.
template <class T> class ByColumns {
 public:
  explicit ByColumns(Context& context) : context_(context) {}

  In<Native<T>> operator()(In<T> a) {
    if (a.row_stride == 1) return native(a);
    const bool conjugated = std::exchange(a.conjugated, false);
    if (copy_.empty()) {
      copy_ = {context_, a.rows, a.rows};
      assign<T>(context_, copy_, a);
    }
    return {native(copy_.data), a.rows, a.rows, 1, a.rows, conjugated};
  }

  Triangular<Native<T>> operator()(Triangular<T> t) { return {(*this)(t.matrix), t.lower, t.unit_diagonal}; }
  Inverse<Native<T>> operator()(Inverse<T> v) { return {(*this)(v.first), (*this)(v.second), v.rows, v.backwards}; }

 private:
  Context& context_;
  Temporary<T> copy_;
};

}  // namespace

template <class T> bool take_first_step(Context& context, FirstStep<T> step) {
  const Index blocks = step.vectors.y.columns;
  if (step.s.rows > most_order<T>) return false;
  const int threads = static_cast<int>(divide_up(step.s.rows, warp_size)) * warp_size;
  const int resident =
      std::min(most_order<T> / threads, context.gpu().shared_limit / static_cast<int>(sizeof(Room<Native<T>>)));
  if (blocks > tuning::first_step::most_waves * resident * context.gpu().multiprocessors) return false;
  ByColumns<T> matrix(context);
  ByColumns<T> factors(context);
  const bool probes = blocks > step.b.columns;
  launch(context, solve_and_correct<Native<T>>, {blocks, threads},
         {matrix(step.s),
          {factors(step.inverse), factors(probes ? step.inverse.adjoint() : step.inverse)},
          native(step.b),
          step.row_exponents,
          step.column_exponents,
          native(step.vectors),
          step.reports});
  return true;
}

PLUMBLINE_PROVIDE_WIDE(cuda, take_first_step);

}  // namespace plumbline::backend::cuda
