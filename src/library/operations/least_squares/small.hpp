// The shortcut of a small, well conditioned problem on a GPU, where each wait costs more than the arithmetic.
#pragma once

#include "library/operations/layout.hpp"

#include <plumbline/least_squares.hpp>

namespace plumbline::detail::lstsq {

/// For a validated call. Nothing, with x as it was, if the problem needs the other routes.
template <class T>
std::optional<LeastSquaresInfo> solve_small(const Dense<T>& a, const Dense<T>& b, const Dense<T>& x, double tolerance);

}  // namespace plumbline::detail::lstsq
