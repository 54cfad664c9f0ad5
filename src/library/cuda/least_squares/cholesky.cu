// Cholesky factorisation by halves, so that nearly all of the work is in solves and products. One block factors each
// small diagonal block in registers, with one barrier a row.
#include "library/backend/least_squares.hpp"
#include "library/backend/triangular.hpp"
#include "library/cuda/blas.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

constexpr int edge = 16;
constexpr int count = 4;
constexpr int side = edge * count;

/// Thread (i, j) of a square holds the elements (i + edge r, j + edge c) with r <= c.
__device__ int own_row(int r) { return thread_index() % edge + edge * r; }
__device__ int own_column(int c) { return thread_index() / edge + edge * c; }

/// Calls visit(r, c) for those with r >= first.
template <class Visit> __device__ void for_each_own(int first, const Visit& visit) {
#pragma unroll
  for (int r = first; r < count; ++r) {
#pragma unroll
    for (int c = r; c < count; ++c) visit(r, c);
  }
}

/// Takes row k, for which r = k / edge, from the rows below it. Rows stay unscaled, and zeros in the shared row leave
/// finished ones as they are, without a branch.
template <class T>
__device__ void eliminate(T (&own)[count][count], int r, int k, double shift, T* row, double* pivots) {
  if (own_row(r) == k) {
#pragma unroll
    for (int c = r; c < count; ++c) row[own_column(c)] = own_column(c) > k ? own[r][c] : T{};
    if (own_column(r) == k) pivots[k] = real_part(own[r][r]) + shift;
  }
  __syncthreads();
  const double scale = -1 / pivots[k];
  for_each_own(r, [&](int i, int j) {
    own[i][j] = multiply_add(conjugate_if(true, row[own_row(i)] * scale), row[own_column(j)], own[i][j]);
  });
}

template <class T> __global__ void __launch_bounds__(edge* edge) factor_block(Out<T> a, double shift, int* failed) {
  __shared__ T rows[2][side];
  __shared__ double pivots[side];
  const int n = static_cast<int>(a.rows);
  const auto is_stored = [&](int r, int c) { return own_row(r) <= own_column(c) && own_column(c) < n; };
  T own[count][count];
  for_each_own(0, [&](int r, int c) { own[r][c] = is_stored(r, c) ? a(own_row(r), own_column(c)) : T{}; });
#pragma unroll
  for (int r = 0; r < count; ++r) {
#pragma unroll 1
    for (int k = edge * r; k < std::min(edge * (r + 1), n); ++k) eliminate(own, r, k, shift, rows[k % 2], pivots);
  }
  for_each_own(0, [&](int r, int c) {
    if (!is_stored(r, c)) return;
    const int i = own_row(r);
    const bool positive = pivots[i] > 0 && !isinf(pivots[i]);
    const double pivot = positive ? pivots[i] : 1;  // The solves that follow must not meet a zero.
    a(i, own_column(c)) = (i == own_column(c) ? make<T>(pivot) : own[r][c]) * rsqrt(pivot);
    if (!positive) *failed = 1;
  });
}

template <class T> __global__ void zero_below_diagonal(Out<T> a) {
  const Index i = grid_thread_index() % a.rows;
  const Index j = grid_thread_index() / a.rows;
  if (i > j) a(i, j) = T{};
}

template <class T> void factor(Context& context, Out<T> a, double shift, int* failed) {
  if (a.rows <= side) return launch(context, factor_block<Native<T>>, {1, edge * edge}, native(a), shift, failed);
  const Index top = divide_up(a.rows / 2, side) * side;
  const Index rest = a.rows - top;
  const Out<T> first = a.block(0, 0, top, top);
  const Out<T> beside = a.block(0, top, top, rest);
  const Out<T> last = a.block(top, top, rest, rest);
  factor(context, first, shift, failed);
  solve_triangular<T>(context, {first.adjoint(), true}, 1, beside, beside, {});
  hermitian_product<T>(context, -1, beside, 1, last);
  factor(context, last, shift, failed);
}

}  // namespace

template <class T> bool cholesky(Context& context, Out<T> a, double shift) {
  const Buffer<int> failed(context, 1, Memory::shared);
  *failed.data() = 0;
  factor(context, a, shift, failed.data());
  launch(context, zero_below_diagonal<Native<T>>, thread_each(a.rows * a.rows), native(a));
  context.wait();
  return *failed.data() == 0;
}

PLUMBLINE_PROVIDE_WIDE(cuda, cholesky);

}  // namespace plumbline::backend::cuda
