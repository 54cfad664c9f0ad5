// G = L D L^T for a positive semidefinite G, with diagonal pivoting. L is n x rank, and its rows at the pivots form a
// unit lower triangle, B.
#pragma once

#include "library/operations/least_squares/multiprecision/numbers.hpp"

namespace plumbline::detail::lstsq::multiprecision {

class Ldl {
 public:
  /// It ends after `most` pivots, or when every remaining diagonal element i is below 2^floors[i]. The pivot is the
  /// one that is farthest above its floor.
  Ldl(const Symmetric& g, const std::vector<double>& floors, Index most, Bits bits);

  [[nodiscard]] Index rank() const { return std::ssize(pivots_); }
  /// Whether nothing above the floors was left over.
  [[nodiscard]] bool is_exact() const { return exact_; }

  /// B^-1 times the elements of c at the pivots.
  [[nodiscard]] Numbers forward(const Numbers& c) const;
  /// D^-1 w.
  [[nodiscard]] Numbers divide(Numbers w) const;
  /// B^-T w at the pivots, and zeros elsewhere.
  [[nodiscard]] Numbers backward(Numbers w) const;
  /// G^-1 c, at full rank.
  [[nodiscard]] Numbers solve(const Numbers& c) const { return backward(divide(forward(c))); }

  /// L w.
  [[nodiscard]] Numbers times(const Numbers& w) const;
  /// L^T c.
  [[nodiscard]] Numbers transposed_times(const Numbers& c) const;
  /// L^T diag(weights) L. Null weights count as ones.
  [[nodiscard]] Symmetric gram(const double* weights) const;
  /// Column k of D^-1/2.
  [[nodiscard]] Numbers inverse_root(Index k) const;

 private:
  void eliminate(const Symmetric& g, Index pivot, const std::vector<Index>& remaining, Numbers& diagonal);

  Bits bits_;
  std::vector<Index> pivots_;
  std::vector<Numbers> rows_;  // Of L. A pivot's row ends at its 1.
  Numbers d_;
  bool exact_ = true;
};

}  // namespace plumbline::detail::lstsq::multiprecision
