// Arithmetic in two doubles for fits. Its sums of products take four operations a term, where the usual way takes ten
// (after Rump, "Ultimately fast accurate summation", 2009).
//
// The high part starts at an offset that exceeds every partial sum. Then each step changes it by less than a factor of
// two, so the difference of the two is exact, and a fused operation recovers what the step has lost. By Cauchy and
// Schwarz, the product of the two vectors' lengths bounds the partial sums.
#pragma once

#include "library/backend/batch/numbers.hpp"

#ifdef __CUDA_ARCH__
#define PLUMBLINE_PRAGMA(text) _Pragma(#text)
#define PLUMBLINE_GPU_UNROLL(count) PLUMBLINE_PRAGMA(unroll count)
#else
#define PLUMBLINE_GPU_UNROLL(count)
#endif

namespace plumbline::backend::fit {

using batch::Pair;

/// The square of half an epsilon.
inline constexpr double pair_unit = 0x1p-106;

/// Pairs a fixed distance apart.
template <class Element, class Stride> struct Spaced {
  Element* first;
  Stride stride;

  PLUMBLINE_PORTABLE Element& operator[](int index) const { return first[index * stride]; }
  [[nodiscard]] PLUMBLINE_PORTABLE Spaced from(int index) const { return {first + index * stride, stride}; }
};
using Line = Spaced<Pair, int>;

/// sum - a b, not normalised.
PLUMBLINE_PORTABLE inline Pair minus_product(Pair sum, Pair a, Pair b) {
  const Pair product = batch::product_of(a.high, b);
  return batch::plus_pair(sum, {-product.high, -std::fma(a.low, b.high, product.low)});
}
PLUMBLINE_PORTABLE inline Pair times(Pair a, Pair b) {
  const Pair product = batch::product_of(a.high, b);
  const double low = std::fma(a.low, b.high, product.low);
  const double high = product.high + low;
  return {high, low - (high - product.high)};
}
/// NaN unless a is positive.
PLUMBLINE_PORTABLE inline Pair inverse_root(Pair a) {
  const double guess = 1 / std::sqrt(a.high);
  const Pair defect = minus_product({1, 0}, a, batch::exact_product(guess, guess));
  return batch::exact_sum(guess, guess * (defect.high + defect.low) / 2);
}

/// The offset is the product of the two vectors' reaches: 2.25 times the bound, which keeps the steps within a factor
/// of 1.8.
PLUMBLINE_PORTABLE inline double reach(double sum_of_squares) { return 1.5 * std::sqrt(sum_of_squares); }
PLUMBLINE_PORTABLE inline double offset(double left_reach, double right_reach) {
  return batch::exact_product(left_reach, right_reach).high;
}

PLUMBLINE_PORTABLE inline void add_above_offset(double& high, double& low, double a, double b) {
  const double sum = std::fma(a, b, high);
  low += std::fma(a, b, high - sum);
  high = sum;
}

/// A bound on the error of a sum, over the product of the two vectors' lengths. It is made of runs of at most `steps`
/// terms above one offset, and one Pair collects at most `terms` of them before a short tree joins the Pairs.
constexpr double sum_error(Index steps, Index terms) {
  return static_cast<double>(2 * (steps + 6) * (steps + 6) + 2 * terms) * pair_unit;
}

}  // namespace plumbline::backend::fit
