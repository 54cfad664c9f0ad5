// Rows of [A b] in bounded memory. Rows may be replaced by their triangular factor, since an orthogonal transformation
// changes neither the solution nor the residual norm.
//
// New rows gather in one pile, and the factor of each full pile goes to a second. A single running factor would take a
// rounding error at every step; here the errors of the steps are independent, and average out.
#pragma once

#include "linalg/least_squares/coefficients.hpp"

namespace plumbline::detail::lstsq {

/// The square upper R of a = Q R, on a's device, for any shape and rank. Throws if it overflows.
template <class W> Temporary<W> triangular_factor(const Coefficients<W>& a);

/// Rows in a device's memory, which grows as they come.
template <class W> class Pile {
 public:
  Pile(Algebra<W> device, Index columns);

  /// The most rows that a pile holds.
  [[nodiscard]] Index limit() const { return limit_; }
  [[nodiscard]] bool has_room(Index count) const { return count_ + count <= limit_; }
  [[nodiscard]] In<W> rows() const { return memory_.row_range(0, count_); }

  /// Where the next `count` rows go. They count once keep() is called.
  [[nodiscard]] Out<W> next(Index count);
  void keep(Index count) { count_ += count; }
  void append(In<W> rows);
  void clear() { count_ = 0; }
  [[nodiscard]] Pile clone() const;
  /// The triangular factor of the rows.
  [[nodiscard]] Temporary<W> factor() const { return triangular_factor<W>({device_.backend(), rows()}); }

 private:
  Algebra<W> device_;
  Index limit_;
  Temporary<W> memory_;
  Index count_ = 0;
};

template <class W> struct Piles {
  Piles(Algebra<W> owner, Index columns) : device(owner), fresh(owner, columns), factors(owner, columns) {}

  /// Empties `fresh` into `factors`, unless it has room for `count` more rows.
  void make_room(Index count);
  /// The rows of both piles.
  [[nodiscard]] Temporary<W> stacked() const;

  Algebra<W> device;
  Pile<W> fresh;
  Pile<W> factors;
};

}  // namespace plumbline::detail::lstsq
