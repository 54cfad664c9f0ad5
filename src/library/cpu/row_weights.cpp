#include "library/backend/row_weights.hpp"

#include "library/cpu/parallel.hpp"

#include <cmath>
#include <mutex>

namespace plumbline::backend::cpu {

WeightSurvey split_weights(Index count, double* weights, int* exponents, double* roots) {
  WeightSurvey survey{0, count};
  for (Index i = 0; i < count; ++i) {
    const double weight = weights[i];
    if (weight < 0 || !std::isfinite(weight)) return {survey.zeros, i};
    survey.zeros += weight == 0;
    exponents[i] = weight == 0 ? dropped_row : (std::ilogb(weight) + 2) >> 1;
    weights[i] = weight == 0 ? 0.25 : std::ldexp(weight, -2 * exponents[i]);
    roots[i] = std::sqrt(weights[i]);
  }
  return survey;
}

RowScaling scale_rows(Out<double> a, int parts, const int* exponents, int shift) {
  RowScaling whole{dropped_row, 0};
  std::mutex mutex;
  parallel_ranges(a.rows, items_per_piece(a.columns), [&](Index first, Index last) {
    RowScaling own{dropped_row, 0};
    for (Index j = 0; j < a.columns; ++j) {
      for (Index i = first; i < last; ++i) {
        const int exponent = exponents[i / parts];
        double& element = a(i, j);
        if (exponent == dropped_row) element = 0;
        if (element == 0 || !std::isfinite(element)) continue;
        const double product = std::ldexp(element, exponent + shift);
        own.highest = std::max(own.highest, std::ilogb(element) + exponent + shift);
        if (!std::isnormal(product) && std::ldexp(product, -exponent - shift) != element) own.inexact = 1;
        element = product;
      }
    }
    const std::scoped_lock lock(mutex);
    whole = {std::max(whole.highest, own.highest), whole.inexact | own.inexact};
  });
  return whole;
}

}  // namespace plumbline::backend::cpu
