// |b - A x| for each right-hand side, with x as the caller will get it, which may be in single precision.
#pragma once

#include "library/operations/least_squares/problem.hpp"

namespace plumbline::detail::lstsq {

/// For a problem in the safe range (range.hpp). Row weights are left out.
template <class W> std::vector<double> residual_norms(const Problem<W>& problem, In<W> x);

/// For any magnitudes, and with the row weights, at the cost of a few more passes over the residual.
template <class W> std::vector<double> residual_norms_at_any_scale(const Problem<W>& problem, In<W> x);

}  // namespace plumbline::detail::lstsq
