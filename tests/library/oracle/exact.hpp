// The exact solution of a stored problem of any shape and rank, against which every error bound is judged.
//
// It shares no method with the library: Gram-Schmidt on the matrix itself, with some hundred bits more than four times
// the range of its exponents.
#pragma once

#include "library/support/table.hpp"

namespace plumbline::test::oracle {

struct Exact {
  std::vector<test::Exact> x;  // Column by column.
  Index rank;

  /// The largest max |got - x| / max |got| over the columns.
  [[nodiscard]] double error_of(const Table& got) const;
  /// The largest magnitude of a real or imaginary part.
  [[nodiscard]] long double largest() const;
};

/// The shortest x that minimises |b - a x|. If the exact rank is above `most_rank`, a is first cut to that rank: its
/// rows are divided by `weights`, its columns scaled to length 1, and the smallest singular values of that dropped.
Exact solve_exactly(const Table& a, const Table& b, Index most_rank, const std::vector<double>& weights);

}  // namespace plumbline::test::oracle
