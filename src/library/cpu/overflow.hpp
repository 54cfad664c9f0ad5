// Tells a solution that has overflowed from one whose input held an Inf or NaN.
//
// Either spreads from its first unknown to all later ones, since even 0 times it is NaN. So the last unknown of a
// column shows whether there is anything to explain.
#pragma once

#include "library/backend/operands.hpp"
#include "library/backend/scalar.hpp"
#include "library/backend/triangular.hpp"

#include <cmath>

namespace plumbline::backend::cpu {

template <class T> bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// `a` is regular, or a single row or column with a positive stride.
template <class T> bool all_finite(In<T> a);

/// For one column of a solution, whose right-hand side was finite.
template <class T> bool has_overflowed(Triangular<T> t, In<T> x);

}  // namespace plumbline::backend::cpu
