// The kernels of a dense square solve. T is double or its complex type, and pointers are to the back end's memory.
//
// All scales are powers of two, and are kept as exponents so that none overflows: with r and c for those of the rows
// and the columns, the scaled matrix is s(i, j) = a(i, j) / 2^(r[i] + c[j]).
#pragma once

#include "library/backend/kernel.hpp"
#include "library/backend/refinement.hpp"
#include "library/backend/triangular.hpp"

#include <bit>

namespace plumbline::backend {

/// Below that of any product or quotient of numbers, and safe to add to others.
inline constexpr int no_exponent = -(1 << 20);

/// floor(log2(size)) for a positive size; no_exponent for 0.
constexpr int exponent_of(double size) {
  const bool is_subnormal = size < std::numeric_limits<double>::min();
  const auto field = static_cast<int>(std::bit_cast<std::uint64_t>(is_subnormal ? size * 0x1p64 : size) >> 52);
  return size == 0 ? no_exponent : field - 1023 - 64 * static_cast<int>(is_subnormal);
}

/// 2^exponent, for any exponent, as factors whose product with a number is rounded once.
class PowerOfTwo {
 public:
  constexpr explicit PowerOfTwo(int exponent)
      : last_(take(exponent)), middle_(take(exponent)), first_(take(exponent)) {}

  template <class T> constexpr T operator()(T value) const { return value * first_ * middle_ * last_; }

 private:
  static constexpr double take(int& exponent) {
    const int part = std::max(-1022, std::min(exponent, 1023));
    exponent -= part;
    return std::bit_cast<double>(static_cast<std::uint64_t>(part + 1023) << 52);
  }

  double last_;
  double middle_;
  double first_;
};

enum class Equilibration {
  by_maxima,    ///< The rows and then the columns get a largest part in [1, 2).
  by_diagonal,  ///< For a Hermitian matrix, which is checked: the diagonal comes to lie in [1, 4).
  given,        ///< The exponents are there already.
};

/// The exponent that Equilibration::by_diagonal gives a row and its column.
constexpr int exponent_of_root(double diagonal) { return diagonal == 0 ? 0 : exponent_of(diagonal) >> 1; }

/// What scaling and factoring found. A position is i + j n, the least that qualifies, or -1.
struct Survey {
  static constexpr int parts = 256;

  Index non_finite = -1;
  Index asymmetric = -1;
  double asymmetry = 0;   ///< The largest part of any s(i, j) - conj(s(j, i)), if the matrix is to be Hermitian.
  double row_sum = 0;     ///< The largest sum of moduli in a row of s, to a few digits.
  double column_sum = 0;  ///< The same in a column.
  bool is_lossy = false;  ///< An element of s is subnormal, or has underflowed to 0.
  int failed_minor = 0;   ///< The order of the first leading block that is not positive definite, or 0.
  /// Their maximum is the largest part of an element of U, or infinite if one is not finite.
  double largest[parts] = {};
};

template <class T> struct ScaledMatrix {
  Out<T> s;        ///< Column-major.
  Out<T> factors;  ///< A second copy, regular. For a Hermitian matrix, only its lower triangle is sure to be written.
  int* row_exponents;
  int* column_exponents;
};

/// Scales `a`, which has any strides and may be exactly out.s. Elements are asymmetric if they differ by more than
/// `tolerance` times the larger of 1 and their own size.
PLUMBLINE_KERNEL(void, equilibrate, In<T> a, Equilibration how, double tolerance, ScaledMatrix<T> out, Survey* survey);

/// Elimination with partial pivoting, in place: row i of L U is row rows[i] of `a`. A pivot may be 0. `a` is
/// column-major on the CPU, and on a GPU row-major with padded rows that are aligned to 16 bytes.
PLUMBLINE_KERNEL(void, factor_lu, Out<T> a, int* rows, Survey* survey);

/// Replaces the lower triangle of `a`, which lies as for factor_lu(), with the L of L L^H. The rest gets any values.
PLUMBLINE_KERNEL(void, factor_cholesky, Out<T> a, Survey* survey);

// The operands below are column-major unless it says otherwise.

/// What the kernels tell of one right-hand side. Norms are of the largest part, and infinite if there is a NaN.
struct SideReport {
  Index non_finite;  ///< The first row of b that is so, or -1.
  int shift;         ///< b was divided by 2^shift, besides the scales of its rows. no_exponent if it is 0.
  int least_column_exponent;
  double residual;
  StepSizes sizes;
};

/// The worst of some right-hand sides, each taken with a y of norm 1.
struct SideSummary {
  double correction = 0;     ///< Infinite if anything is not finite.
  double magnification = 1;  ///< Of an error, by the columns' scales.
  double size = 0;           ///< Of x.
  double inverse_size = 0;

  constexpr void take(const SideReport& report) {
    if (report.shift == no_exponent) return;
    const StepSizes sizes = report.sizes;
    const double own = PowerOfTwo(report.shift - report.least_column_exponent)(sizes.unscaled);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const bool is_sound = sizes.solution > 0 && sizes.solution < infinity;
    correction = std::max(correction, is_sound ? sizes.correction / sizes.solution : infinity);
    if (is_sound) magnification = std::max(magnification, sizes.solution / sizes.unscaled);
    size = std::max(size, own);
    inverse_size = std::max(inverse_size, 1 / own);
  }
};

PLUMBLINE_UNTYPED_KERNEL(void, summarize, const SideReport* reports, Index count, SideSummary* summary);

/// out(i, j) = b(i, j) / 2^(exponents[i] + shift), with a largest part in [1, 2) in each column. b has any strides.
PLUMBLINE_KERNEL(void, scale_sides, In<T> b, const int* exponents, Out<T> out, SideReport* reports);

/// The vectors of a refinement, all of one shape.
template <class T> struct Iterates {
  Out<T> sides;  ///< b, scaled.
  Out<T> y;
  Out<T> residuals;
  Out<T> corrections;
  Out<T> x;  ///< y(i, j) 2^(shift - column exponent i).

  [[nodiscard]] constexpr Iterates column_range(Index first, Index count) const {
    return {sides.column_range(first, count), y.column_range(first, count), residuals.column_range(first, count),
            corrections.column_range(first, count), x.column_range(first, count)};
  }
};

/// Adds the corrections to y, writes x, and reports the sizes. The columns after the `sides` are probes, which have no
/// shift, and always have residuals and corrections. The exponents are those of the matrix's columns.
PLUMBLINE_KERNEL(void, correct, Iterates<T> vectors, Index sides, bool has_corrections, const int* exponents,
                 SideReport* reports);

/// Rounds each part to a multiple of 2^(e - bits), where 2^e is the power of two above its column's maximum; without
/// maxima, 4.
PLUMBLINE_KERNEL(void, keep_leading_bits, In<T> v, const double* maxima, int bits, Out<T> out);

/// What rounds a number so if it is added and taken away again.
constexpr double rounder(const double* maxima, Index j, int bits) {
  return PowerOfTwo(52 - bits + (maxima != nullptr ? exponent_of(maxima[j]) + 1 : 2))(1.5);
}

/// out(i, j) = v(rows[i], j); or, `backwards`, out(rows[i], j) = v(i, j).
PLUMBLINE_KERNEL(void, permute_rows, In<T> v, const int* rows, bool backwards, Out<T> out);

/// Fills a vector with scattered(i); or, unless `afresh`, divides each element by its largest part, taking 0 for 1.
PLUMBLINE_KERNEL(void, aim_probe, Out<T> probe, bool afresh);

/// For a probe that is solved and has its residual: reports the norms of both, and makes the signs of y, as in
/// aim_probe(), its residual.
PLUMBLINE_KERNEL(void, turn_probe, Iterates<T> probe, SideReport* report);

/// A solve by LU or Cholesky factors: two triangles in turn, which are views of one array.
template <class T> struct Inverse {
  Triangular<T> first;
  Triangular<T> second;
  const int* rows;  ///< For permute_rows(), before the triangles or backwards after them. Null if there is no need.
  bool backwards;

  [[nodiscard]] constexpr Inverse transposed() const {
    return {second.transposed(), first.transposed(), rows, !backwards};
  }
  [[nodiscard]] constexpr Inverse adjoint() const { return {second.adjoint(), first.adjoint(), rows, !backwards}; }
};

template <class T> struct FirstStep {
  In<T> s;  ///< Regular.
  Inverse<T> inverse;
  In<T> b;  ///< It has any strides, and may have no columns.
  const int* row_exponents;
  const int* column_exponents;
  Iterates<T> vectors;  ///< With as many columns as b, or two more for probes.
  SideReport* reports;
};

/// Scales, solves, takes the precise residual, solves again and corrects, all in one launch; or returns false, if that
/// would be no faster. The first probe is a right-hand side of scattered numbers. For the second, the residual is an
/// aimed probe, so that its correction has about the norm of the inverse.
PLUMBLINE_KERNEL(bool, take_first_step, FirstStep<T> step);

/// Numbers from 1/2 to 1 in size, with no pattern in their signs or digits that a matrix is likely to share.
constexpr double scattered(Index i) {
  std::uint64_t bits = (static_cast<std::uint64_t>(i) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 29)) * 0xbf58476d1ce4e5b9;
  return std::bit_cast<double>(((bits ^ (bits >> 32)) & 0x800fffffffffffff) | 0x3fe0000000000000);
}

}  // namespace plumbline::backend
