// A least-squares problem, its solution, and the solvers that lead from one to the other.
#pragma once

#include "linalg/least_squares/factor.hpp"

#include <plumbline/least_squares.hpp>

#include <optional>

namespace plumbline::detail::lstsq {

/// Weights stay within 2^+-this, which leaves room for the magnitude of b.
inline constexpr int largest_weight_exponent = 800;

/// Past this ratio of lengths, the rounding errors in long columns that depend on each other begin to compete with
/// short columns for the least norm. Only truncation.hpp guards against that.
inline constexpr double largest_unguarded_spread = 1e3;

template <class W> struct Problem {
  Coefficients<W> a;
  In<W> b;           // Column-major, not conjugated, and with at least one column.
  double tolerance;  // For the rank.
  double precision;  // The epsilon of the caller's element type.
  /// The norm to minimise is that of x[j] / weights[j]. Empty for all ones.
  std::vector<double> weights{};

  [[nodiscard]] bool is_wide() const { return a.rows() < a.columns(); }
};

template <class W> struct Solution {
  Temporary<W> x;    // The device can read it.
  Algebra<W> owner;  // Its kernels can read and write x.
  /// The solvers leave residual_norms empty unless they know them as a by-product, and never set residual_norm.
  LeastSquaresInfo info;
};

template <class W> using Attempt = std::optional<Solution<W>>;

/// For a tall A below full rank: a first solution, and (A^H A)^+ = right left, as far as vectors A^H r go.
template <class W> struct PseudoInverse {
  Temporary<W> x;
  Temporary<W> left;  // It maps A^H r to the coordinates of r in an orthonormal basis of A's range.
  Temporary<W> right;
};

/// Any problem whose A is not empty. Throws on a NaN or Inf.
template <class W> Solution<W> solve(const Problem<W>& problem);

// These take a problem whose magnitudes are in a safe range (range.hpp), and whose A is not zero. The first two start
// from the Gram matrix of the shorter side, and give nothing if they cannot show that their answer is accurate.

template <class W> Attempt<W> solve_tall(const Problem<W>&, const Workspace<W>&, Gram<W> gram);
template <class W> Attempt<W> solve_wide(const Problem<W>&, const Workspace<W>&, Gram<W> gram);
template <class W> Solution<W> solve_on_host(const Problem<W>& problem);

}  // namespace plumbline::detail::lstsq
