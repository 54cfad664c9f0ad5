// The triangular solve, for callers inside the project that choose how its faults are reported.
#pragma once

#include "library/operations/faults.hpp"

#include <plumbline/triangular.hpp>

namespace plumbline::detail {

template <class T>
void solve_reporting(Reporting reporting, const TriangularView<T>& t, const Dense<T>& b, const Dense<T>& x, int rank,
                     const SolveOptions<T>& options);

}  // namespace plumbline::detail
