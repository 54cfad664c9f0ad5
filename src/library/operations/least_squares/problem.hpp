// A least-squares problem, its solution, and the solvers that lead from one to the other.
#pragma once

#include "library/operations/least_squares/cut.hpp"
#include "library/operations/least_squares/doubt.hpp"
#include "library/operations/least_squares/factor.hpp"

#include <plumbline/least_squares.hpp>

#include <optional>

namespace plumbline::detail::lstsq {

/// Weights stay within 2^+-this, which leaves room for the magnitude of b.
inline constexpr int largest_weight_exponent = 800;

/// Past this ratio of lengths, the rounding errors in long columns that depend on each other begin to compete with
/// short columns for the least norm. Only truncation.hpp guards against that.
inline constexpr double largest_unguarded_spread = 1e3;

/// Standard errors come from an InverseRoot, whose relative error is kept below this where that is cheap.
inline constexpr double largest_root_error = 1e-9;

/// What each squared residual is multiplied by: from 1/4 up to 1, as in backend/row_weights.hpp. So they change neither
/// the rank nor the scale, and a residual without them bounds the one with them. On the device, and null for all ones.
struct RowWeights {
  const double* values = nullptr;
  const double* roots = nullptr;  // Rounded.

  explicit operator bool() const { return values != nullptr; }
};

template <class W> struct Problem {
  Coefficients<W> a;
  In<W> b;           // Column-major, not conjugated, and with at least one column.
  double tolerance;  // For the rank.
  double precision;  // The epsilon of the caller's element type.
  Doubt doubt{};
  /// The norm to minimise is that of x[j] / weights[j]. Empty for all ones.
  std::vector<double> weights{};
  RowWeights row_weights{};
  /// Whether a tall A is to yield Solution::root.
  bool wants_root = false;

  [[nodiscard]] bool is_wide() const { return a.rows() < a.columns(); }
  /// The full rank.
  [[nodiscard]] Index order() const { return std::min(a.rows(), a.columns()); }
  /// A or its adjoint, whichever has no more columns than rows.
  [[nodiscard]] Coefficients<W> tall() const { return is_wide() ? a.adjoint() : a; }
  /// Singular values up to this fraction of the largest can come from rounding alone.
  [[nodiscard]] double rounding_level() const { return default_tolerance(precision, order()); }
  /// Whether the caller asks for more to be cut than that.
  [[nodiscard]] bool regularises() const { return tolerance > rounding_level(); }
  /// Numbers that are near a lower rank fit many matrices of that rank equally well, and x* may belong to any. This is
  /// how far apart they lie, as a fraction of the norm. What is dropped says little of it if the rows are weighted.
  [[nodiscard]] double ambiguity(const Cut& cut) const {
    return 2 * std::clamp(cut.dropped, precision / 2, rounding_level());
  }

  /// The same terms for other numbers in the same rows, without weights on x.
  [[nodiscard]] Problem with(Coefficients<W> other_a, In<W> other_b) const {
    return {other_a, other_b, tolerance, precision, doubt, {}, row_weights, wants_root};
  }
};

/// A problem whose rows have been multiplied by the roots of their weights. That rounds them, so it is fit for a
/// factor, and for a solution whose bound allows for an epsilon in each element.
template <class W> class Rounded {
 public:
  explicit Rounded(const Problem<W>& exact) : problem_(exact) {
    if (!exact.row_weights) return;
    Backend& backend = exact.a.device().backend();
    a_ = exact.a.copy({}, exact.row_weights.roots);
    b_ = Coefficients<W>(backend, exact.b).copy({}, exact.row_weights.roots);
    problem_.a = {backend, In<W>(a_)};
    problem_.b = b_;
    problem_.row_weights = {};
  }

  [[nodiscard]] const Problem<W>& problem() const { return problem_; }

 private:
  Problem<W> problem_;
  Temporary<W> a_;
  Temporary<W> b_;
};

/// An F with F F^H = (A^H diag(row_weights) A)^+, at the rank of the solution.
template <class W> struct InverseRoot {
  Temporary<W> matrix;         // On the host.
  std::vector<int> exponents;  // Row j of F is 2^exponents[j] times that of the matrix.

  InverseRoot() = default;
  explicit InverseRoot(Temporary<W> on_host) : matrix(std::move(on_host)), exponents(matrix.rows) {}
};

template <class W> struct Solution {
  Temporary<W> x;    // The device can read it.
  Algebra<W> owner;  // Its kernels can read and write x.
  Cut cut;
  Route route;
  /// For each right-hand side, a bound on max |x - x*|, but for the rounding of each element of x to double. Errors
  /// that no double can hold still count beside a solution near underflow.
  std::vector<long double> errors;
  std::vector<double> residual_norms;  // Under row weights, only bounds on them.
  /// For each right-hand side, as Kernels::column_maxima of x. Only solve() sets them.
  std::vector<double> maxima{};
  /// If the problem wants it, and the rank is neither 0 nor the number of rows.
  InverseRoot<W> root{};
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

/// The same on the fast routes, which scale only the columns to find the rank. Nothing if they cannot resolve A.
template <class W> Attempt<W> solve_in_double(const Problem<W>& problem);

// These take a problem whose magnitudes are in a safe range (range.hpp), and whose A is not zero. They start from the
// Gram matrix of the shorter side: that of the Rounded problem if A is tall, and of A itself if it is wide.

template <class W>
Attempt<W> solve_tall(const Problem<W>&, const Problem<W>& rounded, const Workspace<W>&, Gram<W> gram);
template <class W> Attempt<W> solve_wide(const Problem<W>&, const Workspace<W>&, Gram<W> gram);

}  // namespace plumbline::detail::lstsq
