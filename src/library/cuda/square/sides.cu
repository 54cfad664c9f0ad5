// The passes over right-hand sides, solutions and corrections. Where a norm is wanted, a block takes a column.
#include "library/backend/square.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/square/reductions.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class T> Grid block_each_column(Strided<T> a) {
  return {a.columns, static_cast<int>(std::min<Index>(divide_up(a.rows, warp_size), warp_size)) * warp_size};
}

/// Among exponents, which may be negative.
__device__ int block_highest(int exponent) {
  return static_cast<int>(block_maximum(static_cast<Word>(exponent - 2 * no_exponent))) + 2 * no_exponent;
}

template <class T> __global__ void scale_column(In<T> b, const int* exponents, Out<T> out, SideReport* reports) {
  const Index j = blockIdx.x;
  int shift = no_exponent;
  Word first = 0;
  for (Index i = thread_index(); i < b.rows; i += blockDim.x) {
    if (!is_zero(b(i, j))) shift = std::max(shift, exponent_of(magnitude(b(i, j))) - exponents[i]);
    if (!is_finite(b(i, j))) first = std::max(first, rank_of(i));
  }
  shift = block_highest(shift);
  first = block_maximum(first);
  for (Index i = thread_index(); i < b.rows; i += blockDim.x)
    out(i, j) = PowerOfTwo(-shift - exponents[i])(conjugate_if(b.conjugated, b(i, j)));
  if (thread_index() > 0) return;
  reports[j].shift = shift;
  reports[j].non_finite = position_of(first);
}

template <class T>
__global__ void correct_column(Out<T> y, In<T> d, In<T> r, const int* exponents, SideReport* reports) {
  const Index j = blockIdx.x;
  int highest = no_exponent;
  for (Index i = thread_index(); i < y.rows; i += blockDim.x) highest = std::max(highest, -exponents[i]);
  const int least = -block_highest(highest);
  double residual = 0;
  StepSizes sizes{};
  for (Index i = thread_index(); i < y.rows; i += blockDim.x) {
    const T correction = d(i, j);
    residual = fmax(residual, magnitude(r(i, j)));
    const double size = magnitude(y(i, j) = y(i, j) + correction);
    sizes = {fmax(sizes.correction, magnitude(correction)), fmax(sizes.solution, size),
             fmax(sizes.unscaled, PowerOfTwo(least - exponents[i])(size))};
  }
  residual = block_maximum(residual);
  sizes = {block_maximum(sizes.correction), block_maximum(sizes.solution), block_maximum(sizes.unscaled)};
  if (thread_index() > 0) return;
  reports[j].least_column_exponent = least;
  reports[j].residual = residual;
  reports[j].sizes = sizes;
}

template <class T> __global__ void unscale_column(Out<T> y, const int* exponents, const SideReport* reports) {
  __shared__ int shift;  // The reports are the host's memory, which is slow to read.
  const Index j = blockIdx.x;
  if (thread_index() == 0) shift = reports[j].shift;
  __syncthreads();
  for (Index i = thread_index(); i < y.rows; i += blockDim.x) y(i, j) = PowerOfTwo(shift - exponents[i])(y(i, j));
}

template <class T> __global__ void permute_element(In<T> v, const int* rows, bool backwards, Out<T> out) {
  const Index i = grid_thread_index() % v.rows;
  const Index j = grid_thread_index() / v.rows;
  if (j < v.columns) out(backwards ? rows[i] : i, j) = v(backwards ? i : rows[i], j);
}

template <class T> __global__ void aim_element(Out<T> probe, bool afresh) {
  const Index i = grid_thread_index();
  if (i >= probe.rows) return;
  const T value = afresh ? T{} : probe(i, 0);
  probe(i, 0) = is_zero(value) ? make<T>(afresh ? scattered(i) : 1)
                               : make<T>(real_part(value) / magnitude(value), imaginary_part(value) / magnitude(value));
}

}  // namespace

template <class T> void scale_sides(Context& context, In<T> b, const int* exponents, Out<T> out, SideReport* reports) {
  launch(context, scale_column<Native<T>>, block_each_column(b), native(b), exponents, native(out), reports);
}

template <class T>
void correct(Context& context, Out<T> y, In<T> d, In<T> r, const int* exponents, SideReport* reports) {
  launch(context, correct_column<Native<T>>, block_each_column(y), native(y), native(d), native(r), exponents, reports);
}

template <class T> void unscale(Context& context, Out<T> y, const int* exponents, const SideReport* reports) {
  launch(context, unscale_column<Native<T>>, block_each_column(y), native(y), exponents, reports);
}

template <class T> void permute_rows(Context& context, In<T> v, const int* rows, bool backwards, Out<T> out) {
  launch(context, permute_element<Native<T>>, thread_each(v.rows * v.columns), native(v), rows, backwards, native(out));
}

template <class T> void aim_probe(Context& context, Out<T> probe, bool afresh) {
  launch(context, aim_element<Native<T>>, thread_each(probe.rows), native(probe), afresh);
}

PLUMBLINE_PROVIDE_WIDE(cuda, scale_sides);
PLUMBLINE_PROVIDE_WIDE(cuda, correct);
PLUMBLINE_PROVIDE_WIDE(cuda, unscale);
PLUMBLINE_PROVIDE_WIDE(cuda, permute_rows);
PLUMBLINE_PROVIDE_WIDE(cuda, aim_probe);

}  // namespace plumbline::backend::cuda
