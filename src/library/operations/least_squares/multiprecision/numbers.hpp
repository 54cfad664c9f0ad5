// Real numbers of any precision and exponent, from GMP, and their sums of products.
#pragma once

#include "library/backend/operands.hpp"

#include <gmpxx.h>

#include <vector>

namespace plumbline::detail::lstsq::multiprecision {

/// Assigning an expression keeps the precision of the target. Nothing here uses GMP's default, which is the program's.
using Number = mpf_class;
using Numbers = std::vector<Number>;
using Bits = mp_bitcnt_t;

Numbers zeros(Index count, Bits bits);
/// To the precision of long double.
long double rounded(const Number& value);
/// Minus infinity for a number that is not positive.
double log2(const Number& value);

/// sum -= x[0] y[0] + ... + x[count - 1] y[count - 1].
void subtract_products(Number& sum, const Numbers& x, const Numbers& y, Index count);
/// y += scale x, as far as x goes.
void add_multiple(Numbers& y, const Number& scale, const Numbers& x);

/// Row i of a symmetric matrix holds its elements up to the diagonal.
using Symmetric = std::vector<Numbers>;

// Exact products of finite, column-major matrices. The weights lie from 1/4 up to 1, or are null for all ones.

/// a^T diag(weights) a.
Symmetric exact_gram(backend::In<double> a, const double* weights);
/// The columns of a^T diag(weights) b.
std::vector<Numbers> exact_products(backend::In<double> a, const double* weights, backend::In<double> b);

}  // namespace plumbline::detail::lstsq::multiprecision
