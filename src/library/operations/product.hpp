// What the dense, band and sparse products y = alpha A x + beta y share.
#pragma once

#include "library/backend/elementwise.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/layout.hpp"

namespace plumbline::detail {

/// Validates a product with a rows x columns matrix held in `arrays`. If A takes no part in it, this also finishes it
/// and returns false.
template <class T>
bool begin_product(Index rows, Index columns, std::initializer_list<Argument> arrays, const Dense<T>& x,
                   const Dense<T>& y, const Scaling<T>& scaling) {
  constexpr Checks checks("multiply");
  const Argument input("x", x);
  const Argument output("y", y);
  const Argument& values = *arrays.begin();
  checks.shape(input, columns, x.columns, "to have a row for each column of A");
  checks.shape(output, rows, x.columns, "to have the rows of A and the columns of x");
  checks.same_device(values, input);
  checks.same_device(values, output);
  checks.distinct_elements(output);
  if (scaling.beta != T{}) checks.written(output);
  if (scaling.alpha != T{}) {
    checks.written(values);
    checks.written(input);
    checks.disjoint(input, output);
    for (const Argument& array : arrays) checks.disjoint(array, output);
  }
  if (strided(y).empty()) return false;
  if (scaling.alpha != T{} && !values.footprint.empty()) return true;
  assign<T>(y.device.backend(), strided(y), strided(y), scaling.beta);
  mark_written(y.storage.get());
  return false;
}

/// Calls kernel(x, y) with each column of both as a contiguous array.
template <class T, class Kernel>
void multiply_columns(const Dense<T>& x, const Dense<T>& y, const Scaling<T>& scaling, const Kernel& kernel) {
  Backend& backend = y.device.backend();
  for (Index j = 0; j < y.columns; ++j) {
    const Input<T> factor(backend, strided(x).column_range(j, 1), Layout::contiguous);
    const Result<T> sum(backend, strided(y).column_range(j, 1), Layout::contiguous);
    if (scaling.beta != T{}) sum.load();
    kernel(factor.data, sum.data);
    sum.commit();
  }
  mark_written(y.storage.get());
}

}  // namespace plumbline::detail
