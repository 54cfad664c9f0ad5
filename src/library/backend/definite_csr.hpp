// What a look at its entries can hold against a sparse matrix that should be Hermitian and positive definite. Both back
// ends run this code. The element type is a run-time choice, since the search for an entry is all the work.
#pragma once

#include "library/backend/csr.hpp"

#include <cmath>
#include <limits>

namespace plumbline::backend {

/// The values of a CSR matrix of any element type.
struct AnyCsrValues {
  const void* data;
  AnyIndices positions;  ///< As in CsrValues.
  bool single;
  bool complex;
};

/// The sum of the entries at one position.
struct CsrElement {
  double re = 0;
  double im = 0;
  double size = 0;  ///< Of the largest entry.
};

struct CsrFlaw {
  /// The most basic comes first. The others mean nothing beside `unsorted`, which is no fault of the matrix.
  enum class Kind : unsigned long long { unsorted = 0, non_finite = 1, asymmetric = 2, diagonal = 3, none = 255 };

  /// The least key stands for the flaw to report. `place` is the row for Kind::diagonal, and otherwise the entry.
  using Key = unsigned long long;
  static constexpr int place_bits = 56;
  static constexpr Key no_key = ~Key{0};
  static constexpr Key key(Kind kind, Index place) { return static_cast<Key>(kind) << place_bits | place; }

  Kind kind = Kind::none;
  Index row = 0;
  Index column = 0;
  CsrElement element{};
  CsrElement mirrored{};
};

/// Finds the flaws of a square matrix, and writes the real parts of its diagonal in the precision of its values. Waits.
PLUMBLINE_UNTYPED_KERNEL(CsrFlaw, inspect_definite, const CsrPlan& a, AnyCsrValues values, void* diagonal);

template <class I> struct CsrInspector {
  /// Mirrored elements may differ by this many roundings, as they do when each is assembled in an order of its own.
  static constexpr double roundings = 64;

  CsrIndices a;
  const I* offsets;
  const I* columns;
  AnyCsrValues values;

  /// The row of entry k, which is known to lie from `first` up to `end`.
  [[nodiscard]] constexpr Index row_of(Index k, Index first, Index end) const {
    return first + last_where(end - first, [&](Index i) { return offsets[first + i] - a.base <= k; });
  }

  /// The entries from k on that have this column.
  [[nodiscard]] constexpr CsrElement sum_from(Index k, Index end, Index column) const {
    const auto part = [&](Index place) {
      return values.single ? static_cast<const float*>(values.data)[place]
                           : static_cast<const double*>(values.data)[place];
    };
    CsrElement sum;
    for (; k < end && columns[k] - a.base == column; ++k) {
      const Index place = values.positions ? values.positions[k] : k;
      const double re = part(values.complex ? 2 * place : place);
      const double im = values.complex ? part(2 * place + 1) : 0;
      sum = {sum.re + re, sum.im + im, std::max({sum.size, std::abs(re), std::abs(im)})};
    }
    return sum;
  }

  [[nodiscard]] constexpr CsrElement at(Index row, Index column) const {
    const Index begin = offsets[row] - a.base;
    const Index end = offsets[row + 1] - a.base;
    const Index before = last_where(end - begin + 1, [&](Index k) { return columns[begin + k - 1] - a.base < column; });
    return sum_from(begin + before, end, column);
  }

  [[nodiscard]] constexpr CsrFlaw::Key check_entry(Index row, Index k) const {
    using enum CsrFlaw::Kind;
    if (k > offsets[row] - a.base && columns[k - 1] >= columns[k])
      return columns[k - 1] == columns[k] ? CsrFlaw::no_key : CsrFlaw::key(unsorted, k);
    const Index column = columns[k] - a.base;
    const CsrElement own = sum_from(k, offsets[row + 1] - a.base, column);
    const double largest = values.single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    const bool is_finite = std::abs(own.re) <= largest && std::abs(own.im) <= largest;
    if (!is_finite) return CsrFlaw::key(non_finite, k);
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the mirror image.
    const CsrElement mirrored = row == column ? own : at(column, row);
    const double difference = std::max(std::abs(own.re - mirrored.re), std::abs(own.im + mirrored.im));
    if (difference == 0) return CsrFlaw::no_key;
    // No element of a definite matrix passes the geometric mean of its two on the diagonal.
    const double mean = std::sqrt(std::abs(at(row, row).re)) * std::sqrt(std::abs(at(column, column).re));
    const double least_normal = values.single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    const double epsilon =
        values.single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
    const double allowed = roundings * epsilon * std::max({mean, own.size, mirrored.size, least_normal});
    return difference <= allowed ? CsrFlaw::no_key : CsrFlaw::key(asymmetric, k);
  }

  [[nodiscard]] constexpr CsrFlaw::Key take_diagonal(Index row, void* diagonal) const {
    const double element = at(row, row).re;
    if (values.single) {
      static_cast<float*>(diagonal)[row] = static_cast<float>(element);
    } else {
      static_cast<double*>(diagonal)[row] = element;
    }
    return element > 0 ? CsrFlaw::no_key : CsrFlaw::key(CsrFlaw::Kind::diagonal, row);
  }

  [[nodiscard]] constexpr CsrFlaw explain(CsrFlaw::Key key) const {
    if (key == CsrFlaw::no_key) return {};
    const auto kind = static_cast<CsrFlaw::Kind>(key >> CsrFlaw::place_bits);
    const auto place = static_cast<Index>(key & ((CsrFlaw::Key{1} << CsrFlaw::place_bits) - 1));
    const Index i = kind == CsrFlaw::Kind::diagonal ? place : row_of(place, 0, a.rows);
    const Index j = kind == CsrFlaw::Kind::diagonal ? place : columns[place] - a.base;
    return {kind, i, j, at(i, j), at(j, i)};
  }
};

}  // namespace plumbline::backend
