// The band solve, as BandMatrix calls it.
#pragma once

#include "library/backend/band_solve.hpp"
#include "library/operations/checks.hpp"

#include <plumbline/solution.hpp>

namespace plumbline::detail::band {

/// `array` is the memory behind `a`.
template <class T>
SolveInfo solve(const Argument& array, backend::SquareBand<T> a, const Dense<T>& b, const Dense<T>& x);

}  // namespace plumbline::detail::band
