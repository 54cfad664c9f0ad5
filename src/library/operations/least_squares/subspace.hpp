// The rank of a large factor, on the device, from products and triangular solves alone.
//
// With t the singular value at which the rank is cut, M = t^2 (R^H R + t^2 I)^-1 has the eigenvalues t^2 / (s^2 + t^2),
// which are below 1/2 for the singular values s that count. M = 3 M^2 - 2 M^3 (McWeeny's purification) drives them to 0
// and the others to 1, which leaves a projector. Its trace gives the rank, and its products with random vectors a
// basis.
#pragma once

#include "library/operations/least_squares/problem.hpp"

namespace plumbline::detail::lstsq {

/// R V = Q T, where the orthonormal V spans the right singular vectors of R that count. All belong to the device.
template <class W> struct Subspace {
  /// Nothing if a singular value decomposition on the host is faster, or is needed. `r` is upper triangular with zeros
  /// below, its norm is from 1 to 2^12, and b may have no columns. `condition` is an estimate for r.
  static std::optional<Subspace> find(Algebra<W> device, In<W> r, In<W> b, double tolerance, double condition);

  /// For R with unit columns whose true lengths are given: the shortest x for b, and the means to refine it.
  [[nodiscard]] PseudoInverse<W> invert(Algebra<W> device, const std::vector<double>& lengths) const;

  Cut cut;
  // These are set only below full rank.
  Temporary<W> basis{};
  Temporary<W> triangle{};
  Temporary<W> rotated_b{};  // Q^H b.
};

}  // namespace plumbline::detail::lstsq
