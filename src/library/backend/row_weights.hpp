// Weights on the rows of a fit, without rounding. A weight is 4^exponent times a rest from 1/4 up to 1. Its row is
// multiplied by 2^exponent, which is exact, and the solver minimises with the rests as weights.
#pragma once

#include "library/backend/kernel.hpp"

#include <limits>

namespace plumbline::backend {

/// The exponent of a weight of 0. Its rest is 1/4.
inline constexpr int dropped_row = std::numeric_limits<int>::min();

struct WeightSurvey {
  Index zeros;
  Index first_invalid;  // Negative, NaN or Inf. The count of weights if there is none.
};

/// Replaces each weight with its rest, and stores its exponent and the rounded root of the rest. Waits.
PLUMBLINE_UNTYPED_KERNEL(WeightSurvey, split_weights, Index count, double* weights, int* exponents, double* roots);

struct RowScaling {
  int highest;  // The exponent of the largest product, whether or not a double can hold it.
  int inexact;  // 1 if a product has overflowed or lost a digit, else 0.
};

/// Multiplies row i of a column-major `a` by 2^(exponents[i / parts] + shift), and fills dropped rows with zeros. NaN
/// and Inf stay as they are in the others, and do not count in the result. Waits.
PLUMBLINE_UNTYPED_KERNEL(RowScaling, scale_rows, Out<double> a, int parts, const int* exponents, int shift);

}  // namespace plumbline::backend
