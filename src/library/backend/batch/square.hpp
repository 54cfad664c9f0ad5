// The kernels that solve a batch of square systems. Both give verdicts as batch.hpp says.
#pragma once

#include "library/backend/batch.hpp"
#include "library/backend/kernel.hpp"

#include <cmath>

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
  [[nodiscard]] constexpr double epsilon() const { return single ? 0x1p-23 : 0x1p-52; }
  /// Two mirrored entries of a Hermitian matrix with a diagonal near 1 may differ by this much, as those of a rounded
  /// product do. The bound is for the matrix as it is stored.
  [[nodiscard]] PLUMBLINE_PORTABLE double tolerated_gap() const {
    return 16 * std::sqrt(static_cast<double>(order())) * epsilon();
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

/// Turns the largest entry of any pivot row into the growth of a Conditioning. Those of a random matrix reach about the
/// root of its order, which the margins of a Refinement already cover.
PLUMBLINE_PORTABLE inline double growth_per_entry(Index order) { return 1 / std::sqrt(2 * static_cast<double>(order)); }

/// A fast method leaves a member to the careful one unless it can vouch for a quarter of the digits.
constexpr double loosest_fast_bound(bool single) { return single ? 0x1p-6 : 0x1p-13; }

PLUMBLINE_PORTABLE inline void give_fast_verdict(const Verdicts& verdicts, Index member, double bound, bool single) {
  bound <= loosest_fast_bound(single) ? verdicts.vouch(member, bound) : verdicts.defer(member);
}

/// Upper triangles as lower ones, with their rows and unknowns in reverse. Other members stay as they are.
inline SquareBatch without_upper(SquareBatch batch) {
  if (batch.shape != SquareShape::upper) return batch;
  const Index reach = (batch.order() - 1) * (batch.single ? 4 : 8) * (batch.complex ? 2 : 1);
  const auto reverse = [&](auto*& data, Index& stride) {
    data += reach * stride;
    stride = -stride;
  };
  reverse(batch.a.first.data, batch.a.first.row_stride);
  reverse(batch.a.first.data, batch.a.first.column_stride);
  reverse(batch.b.first.data, batch.b.first.row_stride);
  reverse(batch.x.first.data, batch.x.first.row_stride);
  batch.shape = SquareShape::lower;
  return batch;
}

/// Solves by the fastest method for the size, and may defer any member. Returns false, having done nothing, if the
/// members are so large that they are better solved one by one.
PLUMBLINE_UNTYPED_KERNEL(bool, solve_members, const SquareBatch& batch, Verdicts verdicts);

/// Solves or refuses the members in a list. It defers only a regular one whose x needs exact residuals.
PLUMBLINE_UNTYPED_KERNEL(void, solve_listed, const SquareBatch& batch, const Index* list, Index count,
                         Verdicts verdicts);

}  // namespace plumbline::backend
