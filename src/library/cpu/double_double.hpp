// Real matrix-vector products whose sums are kept as high + low, as in Dot2 of Ogita, Rump and Oishi, "Accurate sum and
// dot product" (2005): the result is as good as if it were computed in twice the precision of double.
#pragma once

#include "library/backend/operands.hpp"

namespace plumbline::backend::cpu {

/// Numbers high[i] + low[i].
struct Sums {
  double* high;
  double* low;
};

/// Plain double is already more than twice the precision of float, at a fifth of the work.
enum class Precision { plain, doubled };

/// high + low += value, with the rounding error of the high sum kept in low.
inline void add_exactly(double& high, double& low, double value) {
  const double sum = high + value;
  const double taken = sum - high;
  low += (high - (sum - taken)) + (value - taken);
  high = sum;
}

/// sums += sign a x, where `a` is column-major, x has one column and sign is 1 or -1.
void add_product(Precision precision, double sign, In<double> a, In<double> x, Sums sums);

/// sums += sign a^T r.
void add_transposed_product(Precision precision, double sign, In<double> a, Sums r, Sums sums);

}  // namespace plumbline::backend::cpu
