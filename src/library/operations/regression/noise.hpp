// A regression's estimate of its noise. The plain formulas for the residual and for the degrees of freedom can each
// lose all their digits.
#pragma once

#include "library/operations/regression/scatter.hpp"

namespace plumbline::detail::regression {

/// What a problem's rows stand for. Those of the ridge follow those of A.
struct Origin {
  Index rows;          // Of A.
  Index observations;  // Those that have weight.
  long double ridge;   // In the scale of the problem.
  int shift;           // As WeightedRows::shift().
};

struct Noise {
  long double freedom;   // The observations, less the trace of the hat matrix.
  long double residual;  // The weighted norm of the exact minimiser's, in the rows of A.
};

/// `returned` is the residual of the x that the caller gets. With heavy rows or large coefficients, most of that can be
/// the rounding of x.
template <class W>
Noise estimate_noise(const lstsq::Problem<W>& problem, const lstsq::Solution<W>& solution, Origin origin,
                     const Scatter<W>& scatter, double returned);

}  // namespace plumbline::detail::regression
