// Kernels that visit each element of a dense operand once.
#pragma once

#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// c = alpha a + beta b, with any strides. An operand whose scalar is 0 is not read, and one whose scalar is 1 is
/// not multiplied, so copies are exact. c may be exactly a or exactly b.
PLUMBLINE_KERNEL(void, add, T alpha, In<T> a, T beta, In<T> b, Out<T> c);

/// target = alpha source, with any strides. Both may be empty. With alpha = 0, source is not read.
template <class T>
void assign(Backend& backend, Out<T> target, std::type_identity_t<In<T>> source, std::type_identity_t<T> alpha = 1) {
  if (!target.empty()) add<T>(backend, alpha, source, T{}, source, target);
}

/// out(i, j) = row_scale[i] a(i, j) column_scale[j]. A null scale counts as ones. `a` has any strides, and out is
/// regular and may be exactly `a`.
PLUMBLINE_KERNEL(void, widen, In<T> a, const double* row_scale, const double* column_scale, Out<Wide<T>> out);

/// out = a, rounded. Any strides.
PLUMBLINE_KERNEL(void, narrow, In<Wide<T>> a, Out<T> out);

/// maxima[j] = the largest |real part| or |imaginary part| in column j of a regular `a`; infinity if it holds a NaN or
/// Inf.
PLUMBLINE_KERNEL(void, column_maxima, In<T> a, double* maxima);

/// The farthest non-zeros (NaN counts as one) from the main diagonal.
struct Reach {
  Index below = 0;
  Index above = 0;
};

/// Any strides. Waits.
PLUMBLINE_KERNEL(Reach, reach, In<T> a);

}  // namespace plumbline::backend
