// The kernels of the dense product and the dot product.
#pragma once

#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// c = alpha a b + beta c. All are regular, and c is not read if beta = 0.
PLUMBLINE_KERNEL(void, multiply, T alpha, In<T> a, In<T> b, T beta, Out<T> c);

/// The sum of (scale x(i, j)) (scale y(i, j)), in double precision. Any strides, but it is fastest if the elements of a
/// column are neighbours. Waits.
PLUMBLINE_KERNEL(Wide<T>, sum_of_products, In<T> x, In<T> y, double scale);

}  // namespace plumbline::backend
