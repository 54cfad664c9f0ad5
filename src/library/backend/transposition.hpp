// Transposes a column-major rectangle in place by permuting within its rows and within its columns, in three steps
// (Catanzaro, Keller and Garland, "A decomposition for in-place matrix transposition", 2014).
#pragma once

#include <plumbline/types.hpp>

#include <numeric>

namespace plumbline::backend {

/// Takes element (i, j) of an m x n matrix to the flat position i n + j.
class Transposition {
 public:
  constexpr Transposition(Index m, Index n)
      : m_(m), n_(n), row_period_(m / std::gcd(m, n)), column_period_(n / std::gcd(m, n)) {}

  /// Without step 1, elements of one column would compete for a row when m and n share a factor.
  [[nodiscard]] constexpr bool needs_rotation() const { return row_period_ != m_; }
  /// Step 1: a(i, j) = the old a(i, rotated_column(i, j)).
  [[nodiscard]] constexpr Index rotated_column(Index i, Index j) const { return (j + i / row_period_) % n_; }
  /// Step 2: a(target_row(i, j), j) = the old a(i, j).
  [[nodiscard]] constexpr Index target_row(Index i, Index j) const { return (i * n_ + rotated_column(i, j)) % m_; }
  /// Step 3: a(i, j) = the old a(i, source_column(i, j)).
  [[nodiscard]] constexpr Index source_column(Index i, Index j) const { return (i + j * m_ - j / column_period_) % n_; }

 private:
  Index m_;
  Index n_;
  Index row_period_;
  Index column_period_;
};

}  // namespace plumbline::backend
