// Updates by scalars that lie on the GPU, which only the vendor's contracts call for.
#pragma once

#include "library/cuda/context.hpp"

namespace plumbline::backend::cuda {

/// c = alpha a + beta c. A null beta counts as 0, a term whose scalar is 0 is not read, and a may be exactly c.
template <class T> void update(Context& context, const T* alpha, In<T> a, const T* beta, Out<T> c);
/// c = 0 if alpha is.
template <class T> void clear_if_zero(Context& context, const T* alpha, Out<T> c);

}  // namespace plumbline::backend::cuda
