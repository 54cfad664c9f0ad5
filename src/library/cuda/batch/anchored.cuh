// Sums of products from an anchor, as probes.hpp describes them.
#pragma once

#include "library/backend/batch/probes.hpp"
#include "library/cuda/device/precise.cuh"

namespace plumbline::backend::cuda {

struct alignas(16) AnchoredPart {
  double high;
  double low;
};

template <class V> using Anchored = std::conditional_t<is_complex<V>, Complex<AnchoredPart>, AnchoredPart>;

/// An empty sum, for terms whose sizes add up to at most `reach`.
template <class V> __device__ Anchored<V> anchored(double reach) {
  const AnchoredPart part{batch::probes::anchor_per_reach * reach, 0};
  if constexpr (is_complex<V>) {
    return {part, part};
  } else {
    return part;
  }
}

/// sum + a x.
__device__ inline AnchoredPart add_product(AnchoredPart sum, double a, double x) {
  const double high = fma(a, x, sum.high);
  return {high, sum.low + fma(a, x, sum.high - high)};
}

/// b less the terms of a sum that nearly equal it.
__device__ inline double shortfall(double b, AnchoredPart sum, double reach) {
  return (b - (sum.high - batch::probes::anchor_per_reach * reach)) - sum.low;
}
__device__ inline Complex<double> shortfall(Complex<double> b, Complex<AnchoredPart> sum, double reach) {
  return {shortfall(b.re, sum.re, reach), shortfall(b.im, sum.im, reach)};
}

}  // namespace plumbline::backend::cuda
