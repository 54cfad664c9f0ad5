// The scaled inverse of one member of any size, by Gauss-Jordan elimination in memory, on the host or on a GPU.
//
// The elimination works on rows, which leaves I - X S small: what refinement with the inverse X of S needs. No row or
// column is moved; two lists say where the pivots were.
//
// A Team is the threads that share the member. All of them make every call:
//   each(n, f)                calls f(i) once for each i below n, then waits for the team
//   largest(n, f)             the same, and returns the largest f(i), an unsigned long long, or 0
//   by_columns(n, f)          calls f(j, rows) for each column j, where rows(g) calls g(i) for each row; then waits
#pragma once

#include "library/backend/batch/elements.hpp"

namespace plumbline::backend::batch {

/// Hands out a team's workspace, from its start.
class Arena {
 public:
  PLUMBLINE_PORTABLE explicit Arena(void* memory) : next_(static_cast<std::byte*>(memory)) {}

  template <class Item> PLUMBLINE_PORTABLE Item* take(Index count) {
    Item* items = reinterpret_cast<Item*>(next_);
    next_ += (count * sizeof(Item) + 15) / 16 * 16;
    return items;
  }

 private:
  std::byte* next_;
};

/// Enough for an Inverse and a Refiner of either precision, and a multiple of 16.
constexpr Index workspace_bytes(Index order, bool complex) {
  return (complex ? 2 : 1) * 16 * ((3 * order * order + 1) / 2 + 11 * order + 16);
}

/// Part is double, with partial pivoting, or Pair, with complete pivoting. A triangle or a definite matrix has none.
template <class Team, class Part, bool IsComplex> class Inverse {
 public:
  using Value = Number<double, IsComplex>;
  using Entry = Number<Part, IsComplex>;

  PLUMBLINE_PORTABLE Inverse(const Team& team, const SquareBatch& batch, Index member, Arena& arena)
      : elements(batch, member),
        shape(batch.shape),
        n(batch.order()),
        row_shift(arena.take<int>(n)),
        column_shift(arena.take<int>(n)),
        column_of_row(arena.take<int>(n)),
        row_of_column(arena.take<int>(n)),
        scaled(arena.take<Value>(n * n)),
        cells(arena.take<Entry>(n * n)),
        team_(team),
        pivot_row_(arena.take<Entry>(n)),
        multipliers_(arena.take<Entry>(n)),
        row_sums_(arena.take<double>(n)),
        weights_(arena.take<double>(n)) {}

  /// Brings the largest part of each row and then of each column to [1, 2), or a definite diagonal to [1/2, 2). With
  /// `reweighs`, the columns are first scaled by the weights of the last inverse, which is nearly the best way (Bauer).
  PLUMBLINE_PORTABLE void equilibrate(bool reweighs) const {
    team_.each(n, [&](Index j) {
      const SizeBits weight = reweighs ? size_bits(weights_[j]) : 0;
      column_shift[j] = weight > 0 && weight < size_bits(infinity) ? column_shift[j] + exponent_of(weight) : 0;
    });
    if (shape == SquareShape::positive_definite && !reweighs) {
      team_.each(n, [&](Index i) { row_shift[i] = column_shift[i] = definite_shift(elements.a(i, i)); });
    } else {
      team_.each(n, [&](Index i) { row_shift[i] = leveller([&](Index j) { return elements.a(i, j); }, column_shift); });
      if (!reweighs)
        team_.each(n,
                   [&](Index j) { column_shift[j] = leveller([&](Index i) { return elements.a(i, j); }, row_shift); });
    }
    team_.by_columns(n, [&](Index j, auto rows) {
      rows([&](Index i) {
        scaled[i + j * n] = shifted(elements.a(i, j), row_shift[i] + column_shift[j]);
        cells[i + j * n] = with_parts<Part>(scaled[i + j * n]);
      });
    });
  }

  /// The power of two that scales both the row and the column of a diagonal entry.
  PLUMBLINE_PORTABLE static int definite_shift(Value diagonal) {
    const SizeBits size = size_bits(real_of(diagonal));
    return size == 0 ? 0 : -((exponent_of(size) + 1) >> 1);
  }

  /// Returns the step whose pivot was 0, or was not positive in a definite matrix; or -1.
  PLUMBLINE_PORTABLE Index invert() {
    team_.each(n, [&](Index i) { column_of_row[i] = row_of_column[i] = -1; });
    SizeBits largest = 0;
    for (Index step = 0; step < n; ++step) {
      const Index place = shape == SquareShape::general ? find_pivot(step) : step + step * n;
      const Index q = is_complete && shape == SquareShape::general ? place / n : step;
      const Index p = place - q * n;
      const Entry pivot = cells[place];
      if (shape == SquareShape::positive_definite ? !(real_of(lead(pivot)) > 0) : size_bits(lead(pivot)) == 0)
        return step;
      const Entry inverse = precise_reciprocal(pivot);
      const SizeBits size = team_.largest(n, [&](Index k) {
        const Entry entry = k == q ? one() : cells[p + k * n];
        pivot_row_[k] = plus_product(Entry{}, entry, inverse);
        multipliers_[k] = k == p ? one() : -cells[k + q * n];
        return size_bits(lead(entry));
      });
      largest = size > largest ? size : largest;
      team_.each(n, [&](Index k) {
        cells[p + k * n] = cells[k + q * n] = Entry{};
        if (k == p) column_of_row[p] = static_cast<int>(q);
        if (k == q) row_of_column[q] = static_cast<int>(p);
      });
      team_.by_columns(n, [&](Index j, auto rows) {
        const Entry factor = pivot_row_[j];
        Entry* __restrict column = cells + j * n;
        const Entry* __restrict multipliers = multipliers_;
        if (size_bits(lead(factor)) != 0)
          rows([&](Index i) { column[i] = plus_product(column[i], multipliers[i], factor); });
      });
    }
    measure(from_bits(largest));
    return -1;
  }

  Elements<IsComplex> elements;
  SquareShape shape;
  Index n;
  /// scaled(i, j) = a(i, j) 2^(row_shift[i] + column_shift[j]).
  int* row_shift;
  int* column_shift;
  /// cells(i, j) is element (column_of_row[i], row_of_column[j]) of the inverse.
  int* column_of_row;
  int* row_of_column;
  Value* scaled;
  Entry* cells;

  // After invert().
  double condition = infinity;        ///< |X| |S| in the maximum norm.
  double skeel_condition = infinity;  ///< The norm of |X| |S| taken element by element, which row scales do not change.
  double growth = 1;

 private:
  static constexpr bool is_complete = std::is_same_v<Part, Pair>;

  PLUMBLINE_PORTABLE static Entry one() { return with_parts<Part>(number<IsComplex>(1)); }

  PLUMBLINE_PORTABLE static Entry precise_reciprocal(Entry a) {
    const auto rough = with_parts<Part>(reciprocal(lead(a)));
    return is_complete ? plus_product(rough, rough, plus_product(one(), -a, rough)) : rough;
  }

  /// The shift that brings the largest of entry(k) 2^shifts[k] to [1, 2).
  template <class Line> PLUMBLINE_PORTABLE int leveller(const Line& entry, const int* shifts) const {
    constexpr int none = std::numeric_limits<int>::min();
    int top = none;
    for (Index k = 0; k < n; ++k) {
      const SizeBits size = size_bits(entry(k));
      const int exponent = size == 0 ? none : exponent_of(size) + shifts[k];
      top = exponent > top ? exponent : top;
    }
    return top == none ? 0 : -top;
  }

  /// Its offset in `cells`. Sizes are compared by their leading bits, and the first of equals wins.
  [[nodiscard]] PLUMBLINE_PORTABLE Index find_pivot(Index step) const {
    constexpr SizeBits low_half = 0xffffffff;
    const SizeBits best = team_.largest(n, [&](Index i) {
      SizeBits found = 0;
      for (Index j = is_complete ? 0 : step; column_of_row[i] < 0 && j < (is_complete ? n : step + 1); ++j) {
        const SizeBits key = (size_bits(lead(cells[i + j * n])) | low_half) - static_cast<SizeBits>(i + j * n);
        if (row_of_column[j] < 0 && key > found) found = key;
      }
      return found;
    });
    return static_cast<Index>(low_half - (best & low_half));
  }

  PLUMBLINE_PORTABLE void measure(double largest_entry) {
    const double norm = from_bits(team_.largest(n, [&](Index i) {
      double sum = 0;
      for (Index j = 0; j < n; ++j) sum += size_of(scaled[i + j * n]);
      row_sums_[i] = sum;
      return size_bits(sum);
    }));
    condition = norm * from_bits(team_.largest(n, [&](Index i) {
                  double sum = 0;
                  double weight = 0;
                  for (Index j = 0; j < n; ++j) {
                    sum += size_of(lead(cells[i + j * n]));
                    weight += size_of(lead(cells[i + j * n])) * row_sums_[row_of_column[j]];
                  }
                  weights_[column_of_row[i]] = weight;
                  return size_bits(sum);
                }));
    skeel_condition = from_bits(team_.largest(n, [&](Index i) { return size_bits(weights_[i]); }));
    growth = largest_entry * growth_per_entry(n);
  }

  const Team& team_;
  Entry* pivot_row_;
  Entry* multipliers_;
  double* row_sums_;
  double* weights_;  // |X| |S| times a vector of ones.
};

}  // namespace plumbline::backend::batch
