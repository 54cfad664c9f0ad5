// What a whole block does to one column of right-hand sides, solutions and corrections.
#pragma once

#include "library/backend/square.hpp"
#include "library/cuda/square/reductions.cuh"

namespace plumbline::backend::cuda {

template <class T> Iterates<Native<T>> native(const Iterates<T>& v) {
  return {native(v.sides), native(v.y), native(v.residuals), native(v.corrections), native(v.x)};
}

/// Among exponents, which may be negative.
__device__ inline int block_highest(int exponent) {
  return static_cast<int>(block_maximum(static_cast<Word>(exponent - 2 * no_exponent))) + 2 * no_exponent;
}

/// As in aim_probe().
template <class T> __device__ T sign_of(T value) {
  return is_zero(value) ? make<T>(1)
                        : make<T>(real_part(value) / magnitude(value), imaginary_part(value) / magnitude(value));
}

/// Returns the shift.
template <class T> __device__ int scale_column(In<T> b, Index j, const int* exponents, Out<T> out, SideReport& report) {
  int shift = no_exponent;
  Word first = 0;
#pragma unroll 1
  for (Index i = thread_index(); i < b.rows; i += blockDim.x) {
    if (!is_zero(b(i, j))) shift = std::max(shift, exponent_of(magnitude(b(i, j))) - exponents[i]);
    if (!is_finite(b(i, j))) first = std::max(first, rank_of(i));
  }
  shift = block_highest(shift);
  first = block_maximum(first);
#pragma unroll 1
  for (Index i = thread_index(); i < b.rows; i += blockDim.x)
    out(i, j) = PowerOfTwo(-shift - exponents[i])(conjugate_if(b.conjugated, b(i, j)));
  if (thread_index() == 0) {
    report.shift = shift;
    report.non_finite = position_of(first);
  }
  return shift;
}

template <class T>
__device__ void correct_column(const Iterates<T>& vectors, Index j, bool is_corrected, const int* exponents, int shift,
                               SideReport& report) {
  const Index n = vectors.y.rows;
  int highest = no_exponent;
#pragma unroll 1
  for (Index i = thread_index(); i < n; i += blockDim.x) highest = std::max(highest, -exponents[i]);
  const int least = -block_highest(highest);
  double residual = 0;
  StepSizes sizes{};
#pragma unroll 1
  for (Index i = thread_index(); i < n; i += blockDim.x) {
    const T correction = is_corrected ? vectors.corrections(i, j) : T{};
    const T value = vectors.y(i, j) + correction;
    const int exponent = exponents[i];
    if (is_corrected) residual = fmax(residual, magnitude(vectors.residuals(i, j)));
    vectors.y(i, j) = value;
    vectors.x(i, j) = PowerOfTwo(shift - exponent)(value);
    sizes = {fmax(sizes.correction, magnitude(correction)), fmax(sizes.solution, magnitude(value)),
             fmax(sizes.unscaled, PowerOfTwo(least - exponent)(magnitude(value)))};
  }
  residual = block_maximum(residual);
  sizes = {block_maximum(sizes.correction), block_maximum(sizes.solution), block_maximum(sizes.unscaled)};
  if (thread_index() > 0) return;
  report.least_column_exponent = least;
  report.residual = residual;
  report.sizes = sizes;
}

}  // namespace plumbline::backend::cuda
