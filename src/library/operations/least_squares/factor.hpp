// The triangular factor R of A = Q R, from Gram matrices alone. Q is never stored.
//
// The Cholesky factor of A^H A loses the square of the condition number, which refinement repairs as long as a digit
// is left. Past that, Q = A R^-1 is formed a chunk of rows at a time, and the Cholesky factor of Q^H Q corrects R. A
// Gram matrix that is numerically singular gets a shift, so that each pass still resolves six or seven more decades of
// singular values. This is shifted CholeskyQR3 of Fukaya, Kannan, Nakatsukasa, Yamamoto and Yanagisawa (2020).
#pragma once

#include "library/operations/least_squares/coefficients.hpp"

#include <plumbline/least_squares.hpp>

namespace plumbline::detail::lstsq {

/// Past this, the error of R is as large as its smallest singular value.
inline constexpr double largest_refinable_condition = 0.25 / epsilon;

/// How far the passes go.
enum class Goal {
  /// R is the factor of a matrix within a few ulps of each column of A. That is enough where refinement follows.
  backward_stable,
  /// Q is close to orthonormal too, which keeps light rows accurate beside heavy ones. It can take one more pass.
  orthonormal,
};

template <class W> struct Gram {
  /// One pass over a and b, which may have no columns. Waits.
  Gram(const Workspace<W>& workspace, const Coefficients<W>& a, In<W> b);

  Temporary<W> products;  // a^H [a b], for Workspace::factors.
  std::vector<double> a_squares;
  std::vector<double> b_squares;
};

/// Its matrices belong to Workspace::factors.
template <class W> class Factor {
 public:
  /// The first pass. `a` and `b` are those of the Gram matrix, and must outlive this object.
  Factor(const Workspace<W>& workspace, const Coefficients<W>& a, In<W> b, Gram<W> gram);

  /// Of `a` alone, after the passes that is_usable() takes.
  [[nodiscard]] static Factor usable(const Workspace<W>& workspace, const Coefficients<W>& a);

  /// Makes the further passes, at most once.
  void orthogonalise(Goal goal);
  /// Whether R is good enough for refinement to converge, provided that A has full rank to working precision.
  [[nodiscard]] bool is_usable() const { return orthogonalised_ || condition_ < infinity; }
  [[nodiscard]] bool is_orthogonalised() const { return orthogonalised_; }
  [[nodiscard]] Route route() const { return orthogonalised_ ? Route::qr : Route::gram; }

  /// What solve() gives with R as it is, if it is usable. Failing that, what it gives after orthogonalise().
  template <class Solve> auto attempt(Goal goal, const Solve& solve) {
    if (is_usable()) {
      if (auto solution = solve(); solution || orthogonalised_) return solution;
    }
    orthogonalise(goal);
    return solve();
  }

  [[nodiscard]] const Temporary<W>& r() const { return r_; }
  /// R with its columns scaled to length 1, but for those that are zero in A.
  [[nodiscard]] Temporary<W> unit_r() const;
  /// R^-1 on the host, after the further passes if the first may have left more than this relative error.
  [[nodiscard]] Temporary<W> inverse(double error);
  /// Q^H b.
  [[nodiscard]] In<W> rotated_b() const { return rotated_b_; }
  /// Of the columns of A.
  [[nodiscard]] const std::vector<double>& lengths() const { return lengths_; }

  /// An estimate from below for unit_r().
  [[nodiscard]] double condition() const { return condition_; }
  /// A bound on the factor by which a step of refinement multiplies the error. It is useless above 1.
  [[nodiscard]] double contraction() const { return condition_ * condition_ * gram_error_; }
  /// The same for the length of A times the error, with a margin for the estimate, and tight after orthogonalise() too.
  [[nodiscard]] double safe_contraction() const;
  /// How far R is from the factor of A with unit columns, as a fraction of its norm, in the singular vectors whose
  /// values are within `condition` of the largest.
  [[nodiscard]] double perturbation(double condition) const;

 private:
  /// Factors the square part of Q^H [Q b], whose diagonal is about 1 or less. Sets rotated_b_, condition_ (to that of
  /// Q, or to infinity after a shift) and resolution_.
  Temporary<W> factor_pass(In<W> products);
  [[nodiscard]] Temporary<W> gram_of_q() const;

  Workspace<W> workspace_;
  Coefficients<W> a_;
  In<W> b_;
  double gram_error_;
  std::vector<double> lengths_;
  Buffer<double> scales_;
  Temporary<W> r_;
  Temporary<W> rotated_b_;
  double condition_ = infinity;
  double resolution_ = 1;  // Smaller singular values of unit_r() may be those of the shifts.
  bool orthogonalised_ = false;
};

}  // namespace plumbline::detail::lstsq
