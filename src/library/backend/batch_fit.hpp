// The kernels of batched least squares.
//
// A member's normal equations are formed and solved in two doubles, in one pass over its entries. That squares the
// condition and the epsilon alike, so up to a condition of about 10^8 the solution needs no refinement, and a bound
// follows from the factor. A careful kernel takes the members that this leaves. Complex numbers are two real columns,
// and floats are widened, so one kernel serves all types.
#pragma once

#include "library/backend/batch/numbers.hpp"
#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// Members whose element type is known only at run time. The strides count real numbers.
template <class Void> struct Planes {
  Void* data;
  Index member_stride;
  Index row_stride;
  Index column_stride;
  bool conjugated;

  /// Of the real part.
  [[nodiscard]] constexpr Index offset(Index member, Index i, Index j) const {
    return member * member_stride + i * row_stride + j * column_stride;
  }
};

template <class Void, class T> Planes<Void> planes(Members<T> a) {
  constexpr Index parts = is_complex<T> ? 2 : 1;
  return {a.first.data, parts * a.stride, parts * a.first.row_stride, parts * a.first.column_stride,
          a.first.conjugated};
}

/// Limits in real columns. Larger members are better solved one by one, and more right-hand sides in several passes.
inline constexpr int largest_fit_order = 512;
inline constexpr int most_fit_sides = 64;

/// One pass over a batch, for some of its right-hand sides.
struct FitBatch {
  Planes<const void> tall;  // A, or its adjoint if A is wide.
  Planes<const void> b;
  Planes<void> x;
  Index count;
  Index length;  // The rows of `tall`.
  int order;     // Its columns, in real numbers.
  int sides;
  int parts;  // 2 for complex numbers, else 1.
  bool single;
  bool wide;

  double tolerance;       // For the rank.
  double rounding_level;  // Its default.

  /// Each pass but the last leaves its bounds in the verdicts for the next, with infinity for a member to defer.
  bool is_first = true;
  bool is_last = true;
  // A column for each member.
  Out<double> ranks;
  Out<double> residual_norms;

  /// Of A's real form, in which each complex element is a block of 2 x 2.
  [[nodiscard]] constexpr Index rows() const { return wide ? order : length * parts; }
  [[nodiscard]] constexpr Index columns() const { return wide ? length * parts : order; }

  /// The real columns of Z = [tall b], or of `tall` alone if A is wide.
  [[nodiscard]] constexpr int width() const { return wide ? order : order + parts * sides; }
  /// Where element (i, j) of Z^T Z is kept, for i <= j. Of b^T b there is only the diagonal.
  [[nodiscard]] constexpr int slot(int i, int j) const {
    return j < order ? j * (j + 1) / 2 + i
                     : order * (order + 1) / 2 + (j - order) * (order + 1) + (i < order ? i : order);
  }
  [[nodiscard]] constexpr int slots() const { return slot(0, width()); }

  /// Of the element type.
  [[nodiscard]] constexpr double epsilon() const { return single ? 0x1p-23 : 0x1p-52; }
  /// An x of this size does not overflow, and underflow in its smaller elements is far below an epsilon of it.
  [[nodiscard]] constexpr bool is_in_range(double size) const {
    return single ? size >= 0x1p-120 && size < 0x1p127 : size >= 0x1p-1000 && size < 0x1p1023;
  }

  /// One part of a stored element.
  [[nodiscard]] constexpr double read(const Planes<const void>& from, Index offset) const {
    return single ? static_cast<const float*>(from.data)[offset] : static_cast<const double*>(from.data)[offset];
  }
  /// Element (i, j) of a member's real form.
  [[nodiscard]] constexpr double real_form(const Planes<const void>& from, Index member, Index i, Index j) const {
    const int shift = parts - 1;
    const Index part = (i ^ j) & shift;
    const double entry = read(from, from.offset(member, i >> shift, j >> shift) + part);
    return part == 1 && (j % 2 == 1) != from.conjugated ? -entry : entry;
  }
  /// Element i of the real form of a solution.
  constexpr void set_x(Index member, Index i, int side, double value) const {
    const Index place = x.offset(member, i >> (parts - 1), side) + (i & (parts - 1));
    if (single) {
      static_cast<float*>(x.data)[place] = static_cast<float>(value);
    } else {
      static_cast<double*>(x.data)[place] = value;
    }
  }

  /// From that of the real form.
  PLUMBLINE_PORTABLE void set_rank(const Verdicts& verdicts, Index member, int rank) const {
    ranks(0, member) = rank >> (parts - 1);
    if (rank < order) verdicts.raise_lost_rank((order - rank) >> (parts - 1));
  }
  PLUMBLINE_PORTABLE void vouch(const Verdicts& verdicts, Index member, int rank, double bound) const {
    set_rank(verdicts, member, rank);
    verdicts.vouch(member, bound);
  }
};

/// For members that are not empty, and within the limits of an int.
template <class T>
FitBatch fit_batch_of(Members<const T> a, Members<const T> b, Members<T> x, double tolerance, double rounding_level,
                      Out<double> ranks, Out<double> residual_norms) {
  constexpr int parts = is_complex<T> ? 2 : 1;
  const bool wide = a.first.rows < a.first.columns;
  if (wide) a.first = a.first.adjoint();
  return {.tall = planes<const void>(a),
          .b = planes<const void>(b),
          .x = planes<void>(x),
          .count = a.count,
          .length = a.first.rows,
          .order = static_cast<int>(parts * a.first.columns),
          .sides = static_cast<int>(b.first.columns),
          .parts = parts,
          .single = std::is_same_v<Real<T>, float>,
          .wide = wide,
          .tolerance = tolerance,
          .rounding_level = rounding_level,
          .ranks = ranks,
          .residual_norms = residual_norms};
}

/// Vouches for each member whose bound is good, and whose rank is full but for columns of zeros. It defers the others.
PLUMBLINE_UNTYPED_KERNEL(void, fit_members, const FitBatch& batch, Verdicts verdicts);

/// Gives a verdict on each listed member, for all right-hand sides at once. It defers those whose rank the scale of the
/// rows may have decided, and those for which two doubles are too few.
PLUMBLINE_UNTYPED_KERNEL(void, fit_carefully, const FitBatch& batch, const Index* list, Index count, Verdicts verdicts);

/// The first half of fit_members() for one tall member, at the least latency: a Pair for each slot. Returns their
/// fit::sum_error().
PLUMBLINE_UNTYPED_KERNEL(double, lone_fit_products, const FitBatch& batch, batch::Pair* products);

namespace cpu {
/// The second half, which writes x and the residual norms. It reads neither A nor b, and so takes no column of zeros.
/// Returns the bound, or infinity for a member to defer. Otherwise `unit_r` has got the upper triangle of the factor of
/// A's real form with unit columns, and `sizes`, for each right-hand side, the sum of the lengths of b and the terms of
/// A x.
double finish_lone_fit(const FitBatch& batch, const batch::Pair* products, double error, Out<double> unit_r,
                       double* sizes);
}  // namespace cpu

/// Member to_list[k] of `to` becomes member from_list[k] of `from` as it is stored, for k < count. A null list is 0, 1,
/// ...
PLUMBLINE_KERNEL(void, move_members, Members<const T> from, const Index* from_list, Members<T> to, const Index* to_list,
                 Index count);

}  // namespace plumbline::backend
