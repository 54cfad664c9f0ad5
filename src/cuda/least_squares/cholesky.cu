// Cholesky factorisation by halves, so that nearly all of the work is in solves and products. One block factors each
// small diagonal block in registers, with one barrier a row.
#include "cuda/blas.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

constexpr int edge = 16;
constexpr int count = 4;
constexpr int side = edge * count;

/// Thread (i, j) of a square holds the elements (i + edge r, j + edge c).
template <class T> __global__ void __launch_bounds__(edge* edge) factor_block(Out<T> a, double shift, int* failed) {
  __shared__ T rows[2][side];
  __shared__ double pivots[side];
  const int i = thread_index() % edge;
  const int j = thread_index() / edge;
  const int n = static_cast<int>(a.rows);
  const auto for_each = [&](int first, const auto& visit) {
#pragma unroll
    for (int r = first; r < count; ++r) {
#pragma unroll
      for (int c = r; c < count; ++c) visit(r, c, i + edge * r, j + edge * c);
    }
  };
  T own[count][count] = {};
  for_each(0, [&](int r, int c, int row, int column) {
    if (row <= column && column < n) own[r][c] = a(row, column);
  });

  // Rows stay unscaled until the end. Zeros in the shared row leave finished rows as they are, without a branch.
#pragma unroll
  for (int first = 0; first < count; ++first) {
#pragma unroll 1
    for (int k = edge * first; k < std::min(edge * (first + 1), n); ++k) {
      T* pivot_row = rows[k % 2];
      if (i + edge * first == k) {
#pragma unroll
        for (int c = first; c < count; ++c) pivot_row[j + edge * c] = j + edge * c > k ? own[first][c] : T{};
        if (i == j) pivots[k] = real_part(own[first][first]) + shift;
      }
      __syncthreads();
      const double scale = -1 / pivots[k];
      for_each(first, [&](int r, int c, int row, int column) {
        own[r][c] = multiply_add(conjugate_if(true, pivot_row[row] * scale), pivot_row[column], own[r][c]);
      });
    }
  }
  for_each(0, [&](int r, int c, int row, int column) {
    if (row > column || column >= n) return;
    const bool positive = pivots[row] > 0 && !isinf(pivots[row]);
    const double pivot = positive ? pivots[row] : 1;  // The solves that follow must not meet a zero.
    a(row, column) = (row == column ? make<T>(pivot) : own[r][c]) * rsqrt(pivot);
    if (row == column && !positive) *failed = 1;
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
  context.kernels<T>().solve({first.adjoint(), true}, 1, beside, beside);
  hermitian_product<T>(context, -1, beside, 1, last);
  factor(context, last, shift, failed);
}

}  // namespace

template <class T> bool GpuKernels<T>::cholesky(Out<T> a, double shift) {
  const Buffer<int> failed(context_, 1, Memory::shared);
  *failed.data() = 0;
  if constexpr (std::is_same_v<T, W>) {
    factor(context_, a, shift, failed.data());
    launch(context_, zero_below_diagonal<Native<T>>, thread_each(a.rows * a.rows), native(a));
  }
  context_.wait();
  return *failed.data() == 0;
}

#define PLUMBLINE_INSTANTIATE(T) template bool GpuKernels<T>::cholesky(Out<T>, double);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
