// From the caller's options and element type to a Problem, and from its Solution back to the caller's x.
#pragma once

#include "library/operations/checks.hpp"
#include "library/operations/least_squares/problem.hpp"

#include <plumbline/least_squares.hpp>

namespace plumbline::detail::lstsq {

/// The validated option, or its default for a matrix of this shape.
template <class T>
double rank_tolerance(const Checks& checks, const LeastSquaresOptions& options, Index rows, Index columns);

template <class T> using MatrixOf = Coefficients<backend::Wide<T>>;
template <class T> using SidesOf = In<backend::Wide<T>>;

/// Rounds x into a target that is empty or has its shape, and describes it. Throws first if x is too large for T, or if
/// earlier work has found a fault.
template <class T> LeastSquaresInfo deliver(Backend& backend, Solution<backend::Wide<T>>& solution, Out<T> target);

/// Solves for a validated x, which is written only on success. b is column-major and not conjugated. The last two
/// are those of Problem.
template <class T>
LeastSquaresInfo solve_into(const Dense<T>& x, const MatrixOf<T>& a, SidesOf<T> b, double tolerance, Doubt doubt = {});

}  // namespace plumbline::detail::lstsq
