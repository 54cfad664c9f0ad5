// Random triangular systems, and the judge of their solutions.
#pragma once

#include "library/support/table.hpp"

namespace plumbline::test {

/// M X = alpha B, where M is one triangle of `matrix`. The cells that stand for no element of M hold NaN.
struct TriangularSystem {
  /// Diagonally dominant.
  TriangularSystem(Trial& trial, Precision type, Index n, Index sides);

  [[nodiscard]] Index first_row(Index column) const { return lower ? column : 0; }
  [[nodiscard]] Index end_row(Index column) const { return lower ? matrix.rows : column + 1; }
  [[nodiscard]] Value element(Index i, Index j) const { return unit && i == j ? 1 : matrix(i, j); }

  [[nodiscard]] std::vector<Exact> times(const std::vector<Exact>& x) const;

  Precision precision;
  bool lower;
  bool unit;
  Table matrix;
  Table b;
  Value alpha = 1;
};

/// Row by row, |M x - alpha b| is at most (8 + 2 sqrt(n)) eps |row of M|_1 |x|_inf. Large systems are tested on sums of
/// their columns, which still shows one wrong element.
testing::AssertionResult is_backward_stable(const TriangularSystem& system, const Table& x);

}  // namespace plumbline::test
