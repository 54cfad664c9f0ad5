// Real least squares by the normal equations, formed exactly and solved with as many bits as the scaling calls for.
//
// T is A, or A^T if A is wide, so that T is tall. With T^T T = L D L^T, the matrix that is solved with is T_B B^-T L^T,
// where T_B holds T's columns at the pivots: every other column is replaced by its projection on those. That is T
// itself if the rank is full or the loss of rank is exact.
#pragma once

#include "library/operations/least_squares/multiprecision/numbers.hpp"
#include "library/operations/least_squares/scaling.hpp"

namespace plumbline::detail::lstsq::multiprecision {

struct RealProblem {
  In<double> t;  // Column-major.
  In<double> b;  // Column-major.
  bool wide;
  Scaling scaling;        // Of T.
  Index rank;             // The highest to use.
  double condition;       // Of the scaled T at that rank. Infinite if double precision could not resolve it.
  const double* weights;  // Of the rows of A, as RowWeights::values, but on the host.
  bool wants_root;        // Only if A is tall.
};

struct RealSolution {
  std::vector<std::vector<long double>> x;  // For each right-hand side.
  std::vector<long double> errors;          // Bounds on max |x - x*|.
  Index rank;
  bool exact;                                    // Whether T was solved with, and not a neighbour of lower rank.
  std::vector<std::vector<long double>> root{};  // The columns of an InverseRoot.
};

RealSolution solve(const RealProblem& problem);

}  // namespace plumbline::detail::lstsq::multiprecision
