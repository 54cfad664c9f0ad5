// The solution of least norm, on the host.
//
// The rank belongs to S, which is A with unit columns or its triangular factor, but the norm belongs to the unscaled x.
// With U the singular vectors of S that count and L the lengths of the columns, the solutions are those of
// U^H S L x = U^H b. Householder QR of that matrix's adjoint, with pivoted rows and columns, finds the shortest,
// and perturbs each column of A only relative to its own length (Cox and Higham, 1998).
#pragma once

#include "library/operations/least_squares/lapack.hpp"
#include "library/operations/least_squares/problem.hpp"
#include "library/operations/least_squares/spectrum.hpp"

namespace plumbline::detail::lstsq {

template <class W> class Truncation {
 public:
  /// `spectrum` is that of `s`, and must outlive this object.
  Truncation(const Problem<W>& problem, In<W> s, const Spectrum<W>& spectrum, const std::vector<double>& lengths);

  /// The x of least norm that minimises |b - S L x|.
  [[nodiscard]] Temporary<W> solve(In<W> b) const;

  /// The same, with the means to refine it, where S is the factor of a tall A. The result belongs to `owner`.
  [[nodiscard]] PseudoInverse<W> invert(Algebra<W> owner, In<W> b) const;

 private:
  [[nodiscard]] Temporary<W> constraints(In<W> s, double noise);
  [[nodiscard]] Selection choose_basis(double noise) const;

  const Spectrum<W>& spectrum_;
  std::vector<double> lengths_;
  std::vector<double> weights_;       // In proportion to Problem::weights.
  std::vector<double> true_lengths_;  // Their product with lengths_.
  Selection row_order_;               // Of the matrix in factors_.
  Temporary<W> rotation_;             // U, times a unitary matrix.
  Householder<W> factors_;
};

}  // namespace plumbline::detail::lstsq
