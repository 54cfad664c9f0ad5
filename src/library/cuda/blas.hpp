// What the back end takes from cuBLAS, besides multiply(): the product of a matrix with its own adjoint.
#pragma once

#include "library/cuda/context.hpp"

namespace plumbline::backend::cuda {

/// The upper triangle of c = alpha a^H a + beta c; below it, c gets any values. `a` is regular, c is column-major, and
/// T is double or its complex type.
template <class T> void hermitian_product(Context& context, double alpha, In<T> a, double beta, Out<T> c);

}  // namespace plumbline::backend::cuda
