// Extreme singular values of a triangular factor, by power iteration from a fixed start. Every estimate errs towards a
// better conditioned matrix. `r` is upper triangular, with zeros below. Each function waits.
#pragma once

#include "linalg/least_squares/workspace.hpp"

namespace plumbline::detail::lstsq {

/// Real numbers in [-1, 1), the same on every call.
template <class W> Temporary<W> random_matrix(Algebra<W> algebra, Index rows, Index columns);

/// The largest singular value, to about 2%. It must lie within 2^+-12.
template <class W> double estimate_norm(Algebra<W> algebra, In<W> r);

template <class W> double estimate_condition(Algebra<W> algebra, In<W> r);

/// Whether a matrix with this estimate surely has full rank. With a random start, the estimate is 8 times too low less
/// than once in a thousand, whatever the singular values.
inline bool clears_tolerance(double condition, double tolerance) { return 8 * condition * tolerance < 1; }

}  // namespace plumbline::detail::lstsq
