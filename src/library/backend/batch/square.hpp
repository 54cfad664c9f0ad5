// The kernels that solve a batch of square systems. Both give verdicts as batch.hpp says.
#pragma once

#include "library/backend/batch.hpp"
#include "library/backend/kernel.hpp"

namespace plumbline::backend {

enum class SquareShape { general, positive_definite, lower, upper };

/// A x = b for every member. The element type is known only at run time, so that the slower methods are compiled once
/// for both precisions. Strides count elements.
struct SquareBatch {
  Members<const std::byte> a;
  Members<const std::byte> b;
  Members<std::byte> x;
  SquareShape shape;
  bool unit_diagonal;
  bool single;
  bool complex;

  [[nodiscard]] constexpr Index order() const { return a.first.rows; }
  [[nodiscard]] constexpr Index sides() const { return b.first.columns; }
  [[nodiscard]] constexpr bool is_triangular() const {
    return shape == SquareShape::lower || shape == SquareShape::upper;
  }
};

/// The same members under another element type.
template <class To, class From> PLUMBLINE_PORTABLE Members<To> retyped(const Members<From>& from) {
  const Strided<From>& first = from.first;
  return {{reinterpret_cast<To*>(first.data), first.rows, first.columns, first.row_stride, first.column_stride,
           first.conjugated},
          from.count,
          from.stride};
}

/// Calls body(T{}) for the batch's element type.
template <class Body> auto with_element_type(const SquareBatch& batch, const Body& body) {
  if (batch.complex) return batch.single ? body(std::complex<float>{}) : body(std::complex<double>{});
  return batch.single ? body(float{}) : body(double{});
}

/// Two mirrored entries of a Hermitian matrix with a diagonal near 1 may differ by this many epsilons, as those of a
/// rounded product do. The bound is for the matrix as it is stored.
PLUMBLINE_PORTABLE inline double tolerated_asymmetry(Index order) { return 16 * std::sqrt(static_cast<double>(order)); }

/// Turns the largest entry of any pivot row into the growth of a Conditioning. Those of a random matrix reach about the
/// root of its order, which the margins of a Refinement already cover.
PLUMBLINE_PORTABLE inline double growth_per_entry(Index order) { return 1 / std::sqrt(2 * static_cast<double>(order)); }

/// A fast method leaves a member to the careful one unless it can vouch for a quarter of the digits.
constexpr double loosest_fast_bound(bool single) { return single ? 0x1p-6 : 0x1p-13; }

/// Solves by the fastest method for the size, and may defer any member. Returns false, having done nothing, if the
/// members are so large that they are better solved one by one. Triangles never are.
PLUMBLINE_UNTYPED_KERNEL(bool, solve_members, const SquareBatch& batch, Verdicts verdicts);

/// Solves or refuses the first `count` of the members that were deferred.
PLUMBLINE_UNTYPED_KERNEL(void, solve_deferred, const SquareBatch& batch, Index count, Verdicts verdicts);

}  // namespace plumbline::backend
