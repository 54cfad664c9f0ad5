// A thread has one weight, or one row in a few columns. What they find meets in atomic sums and extremes of whole
// numbers, which do not depend on the order.
#include "library/backend/row_weights.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {
namespace {

constexpr Index columns_per_thread = 16;

/// Both start at 0.
struct Counts {
  unsigned long long zeros;
  unsigned long long from_first_invalid;  // To the end.
};

__global__ void split_each(Index count, double* weights, int* exponents, double* roots, Counts* counts) {
  const Index i = grid_thread_index();
  const double weight = i < count ? weights[i] : 1;
  const int zeros = __syncthreads_count(weight == 0);
  if (thread_index() == 0 && zeros > 0) atomicAdd(&counts->zeros, zeros);
  if (i >= count) return;
  if (weight < 0 || !isfinite(weight)) {
    atomicMax(&counts->from_first_invalid, count - i);
    return;
  }
  exponents[i] = weight == 0 ? dropped_row : (ilogb(weight) + 2) >> 1;
  weights[i] = weight == 0 ? 0.25 : ldexp(weight, -2 * exponents[i]);
  roots[i] = sqrt(weights[i]);
}

__global__ void scale_each(Out<double> a, int parts, const int* exponents, int shift, RowScaling* found) {
  const Index i = grid_thread_index() % a.rows;
  const Index first = grid_thread_index() / a.rows * columns_per_thread;
  const int exponent = exponents[i / parts];
  int highest = dropped_row;
#pragma unroll 2
  for (Index j = first; j < std::min(a.columns, first + columns_per_thread); ++j) {
    double element = exponent == dropped_row ? 0 : a(i, j);
    if (element != 0 && isfinite(element)) {
      const double product = ldexp(element, exponent + shift);
      highest = max(highest, ilogb(element) + exponent + shift);
      if (ldexp(product, -exponent - shift) != element) found->inexact = 1;
      element = product;
    }
    a(i, j) = element;
  }
  if (highest > __ldcg(&found->highest)) atomicMax(&found->highest, highest);
}

}  // namespace

WeightSurvey split_weights(Context& context, Index count, double* weights, int* exponents, double* roots) {
  const Buffer<Counts> counts = filled<Counts>(context, 1);
  launch(context, split_each, thread_each(count), count, weights, exponents, roots, counts.data());
  const Counts found = counts.to_host().front();
  return {static_cast<Index>(found.zeros), count - static_cast<Index>(found.from_first_invalid)};
}

RowScaling scale_rows(Context& context, Out<double> a, int parts, const int* exponents, int shift) {
  const RowScaling nothing[] = {{dropped_row, 0}};
  const Buffer<RowScaling> found(context, nothing);
  launch(context, scale_each, thread_each(a.rows * divide_up(a.columns, columns_per_thread)), a, parts, exponents,
         shift, found.data());
  return found.to_host().front();
}

}  // namespace plumbline::backend::cuda
