// Rows of [A b] in bounded memory. Rows may be replaced by their triangular factor, since an orthogonal transformation
// changes neither the solution nor the residual norm.
//
// New rows gather in one pile, and the factor of each full pile goes to a second. A single running factor would take a
// rounding error at every step; here the errors of the steps are independent, and average out. Rows that
// outweigh the others wait in a third pile, as they are.
#pragma once

#include "library/operations/least_squares/coefficients.hpp"
#include "library/operations/least_squares/doubt.hpp"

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
  /// The triangular factor of the rows.
  [[nodiscard]] Temporary<W> factor() const { return triangular_factor<W>({device_.backend(), rows()}); }

 private:
  Algebra<W> device_;
  Index limit_;
  Temporary<W> memory_;
  Index count_ = 0;
};

template <class W> struct Piles {
  Piles(Algebra<W> owner, Index columns_of_a, Index sides);

  /// Empties `fresh`, unless it has room for `count` more rows.
  void make_room(Index count);
  /// Empties `fresh` into the other two.
  void compress();
  /// Takes rows that stand for others, as many as the columns.
  void add_factor(In<W> factor);

  [[nodiscard]] Piles clone() const;
  /// The rows of all piles, with the factors first.
  [[nodiscard]] Temporary<W> stacked() const;
  /// Of stacked(), if it stands for this many rows.
  [[nodiscard]] Doubt doubt(Index rows) const;

  Algebra<W> device;
  Index unknowns;
  Pile<W> fresh;
  Pile<W> heavy;
  Pile<W> factors;
};

}  // namespace plumbline::detail::lstsq
