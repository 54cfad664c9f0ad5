// The building blocks of least squares. `a` is regular; operands of type Wide<T> are column-major and not conjugated.
#pragma once

#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// squares[j] = |a_j|^2, for a column-major `a` of a wide type.
PLUMBLINE_KERNEL(void, column_squares, In<T> a, double* squares);

/// products = a^H [a b] in double precision, and squares[j] = |b_j|^2. b may have no columns. Below its diagonal,
/// products is left with any values.
PLUMBLINE_KERNEL(void, gram, In<T> a, In<Wide<T>> b, Out<Wide<T>> products, double* squares);

/// r = b - a x, accumulated in at least twice the precision of T and rounded once. r may be exactly b.
PLUMBLINE_KERNEL(void, residual, In<T> a, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> r);

/// g = a^H diag(weights) (b - a x) and squares[j] = |b_j - a x_j|^2. Null weights count as ones. The residual is never
/// rounded: it and the products keep at least twice the precision of T, and g is rounded once.
PLUMBLINE_KERNEL(void, normal_residual, In<T> a, const double* weights, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> g,
                 double* squares);

/// Replaces a column-major Hermitian matrix of a wide type, given by its upper triangle, with the upper R of
/// R^H R = a + shift I, zeros below. Waits, and returns false, leaving any values, if a pivot is not positive.
PLUMBLINE_KERNEL(bool, cholesky, Out<T> a, double shift);

}  // namespace plumbline::backend
