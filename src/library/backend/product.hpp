// The kernel of the dense product.
#pragma once

#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// c = alpha a b + beta c. All are regular, and c is not read if beta = 0.
PLUMBLINE_KERNEL(void, multiply, T alpha, In<T> a, In<T> b, T beta, Out<T> c);

}  // namespace plumbline::backend
