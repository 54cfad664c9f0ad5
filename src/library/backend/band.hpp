// The kernel of the band product.
#pragma once

#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// LAPACK band storage: (i, j) is data[upper + i - j + j * leading_dimension]. Cells of the array that stand for no
/// element may hold anything, and those before the first element and after the last need not be allocated.
/// lower < rows and upper < columns.
template <class T> struct Band {
  const T* data;
  Index rows;
  Index columns;
  Index lower;
  Index upper;
  Index leading_dimension;
  bool transposed;  // The product is with the transpose of the stored matrix.
  bool conjugated;
};

/// y = alpha A x + beta y for contiguous x and y. alpha is not 0; with beta = 0, y is not read.
/// A NaN or Inf in x reaches only the rows whose band covers it.
PLUMBLINE_KERNEL(void, band_product, Band<T> a, T alpha, const T* x, T beta, T* y);

}  // namespace plumbline::backend
