// Refinement with exact residuals, on the host.
//
// A column's scale magnifies the error of its unknown. If that unknown is 0, or nearly, no residual of a fixed
// precision can show that its error is small beside the other unknowns. Exact ones can, however wild the scales, with
// the same factors.
#pragma once

#include "library/operations/square/scaled.hpp"

namespace plumbline::detail::square {

template <class W> struct ExactSolution {
  std::vector<W> x;
  long double size;  // The largest part of x, before it was rounded to W.
  double error;      // Relative to that, and before that rounding too. Infinite if the refinement stalled.
};

/// `a` is the matrix before it was scaled, in its `form` and on the host, and b is not 0.
template <class W>
ExactSolution<W> refine_exactly(const Scaled<W>& scaled, Form form, In<W> a, const std::vector<W>& b, double rate);

}  // namespace plumbline::detail::square
