// From one member's products Z^T Z to its solution and verdict, on the host or on a GPU.
//
// G = L L^T is the real form of the Gram matrix, in two doubles. The right-hand sides are further rows of L, so they
// are solved forwards on the way. With l_j the length of column j, all rounding errors together change G(i, j) by at
// most delta l_i l_j, and likewise the right-hand side. With C = G^-1 and S = the sum of l_j sqrt(C_jj), that moves x_j
// by at most sqrt(C_jj) S delta (|b| + the sum of l_i |x_i|), while delta S^2 is small.
//
// If A is wide, G y = b and x = A^H y, and the same holds for the length of the error in x, without sqrt(C_jj).
#pragma once

#include "library/backend/batch_fit.hpp"
#include "library/backend/batch_fit/sums.hpp"

namespace plumbline::backend::fit {

/// The Pairs that a member works in: the columns of L, two for each column, and two for each right-hand side.
constexpr int workspace_size(int order, int sides) {
  return order * (order + 1) / 2 + order * sides + 2 * (order + sides);
}

/// A Team has a `lane` among its `lanes`, and sync(). Every member of a batch meets the same calls of sync().
template <class Team> class MemberFit {
 public:
  PLUMBLINE_PORTABLE MemberFit(Team team, const FitBatch& batch, Index member, Line workspace)
      : team_(team), batch_(batch), member_(member), n_(batch.order), rows_(n_ + batch.sides), space_(workspace) {}

  /// `error` is the sum_error() of the products. A team without a member of its own repeats one, and is not `real`.
  PLUMBLINE_PORTABLE void run(Spaced<const Pair, Index> products, double error, bool real,
                              const Verdicts& verdicts) const {
    load(products);
    factor();
    if (real) find_residuals();
    solve_backwards();
    invert();
    if (!real) return;
    write_x();
    if (team_.lane == 0) give(bound(error + 2 * (n_ + 4) * (n_ + 4) * pair_unit), verdicts);
  }

  // After a run() that has vouched.

  /// Element (i, j) of L, with unit rows.
  [[nodiscard]] PLUMBLINE_PORTABLE double unit_factor(int i, int j) const {
    return (i == j ? 1 / head(j).high : at(i, j).high) / note(i).high;
  }
  /// |b| + the sum of l_j |x_j|, if A is tall.
  [[nodiscard]] PLUMBLINE_PORTABLE double size(int side) const { return note(n_ + side).low; }

 private:
  /// Past this, a member is worth the slower methods.
  [[nodiscard]] PLUMBLINE_PORTABLE double loosest_bound() const { return batch_.single ? 0x1p-20 : 0x1p-43; }
  /// With lengths in this range, nothing that counts overflows or underflows.
  PLUMBLINE_PORTABLE static bool is_moderate(double length) { return length >= 0x1p-256 && length <= 0x1p256; }

  /// Of L's element (0, j), were there one.
  [[nodiscard]] PLUMBLINE_PORTABLE int column(int j) const { return j * (2 * rows_ - j - 1) / 2; }
  /// L(i, j), but the square of it on the diagonal.
  [[nodiscard]] PLUMBLINE_PORTABLE Pair& at(int i, int j) const { return space_[column(j) + i]; }
  /// For a column: 1 / L(i, i). For a right-hand side: its squared length.
  [[nodiscard]] PLUMBLINE_PORTABLE Pair& head(int i) const { return space_[column(n_) + n_ + i]; }
  /// For a column: G(i, i), and after invert() l_i and sqrt(C_ii). For a right-hand side: the squared length of its row
  /// of L, and its size().
  [[nodiscard]] PLUMBLINE_PORTABLE Pair& note(int i) const { return head(rows_ + i); }

  PLUMBLINE_PORTABLE static Pair negated_if(bool negative, Pair a) { return negative ? -a : a; }

  /// Part i % parts of the product of the complex columns that hold Z's columns i and j, where j holds real parts.
  [[nodiscard]] PLUMBLINE_PORTABLE Pair product(Spaced<const Pair, Index> products, int i, int j) const {
    const auto stored = [&](int p, int q) { return products[p < q ? batch_.slot(p, q) : batch_.slot(q, p)]; };
    if (batch_.parts == 1) return batch::normalised(stored(i, j));
    const bool left = (i < n_ ? batch_.tall : batch_.b).conjugated;
    const bool right = (j < n_ ? batch_.tall : batch_.b).conjugated;
    if (i % 2 == 0) return batch::plus(stored(i, j), negated_if(left != right, stored(i + 1, j + 1)));
    return batch::plus(negated_if(right, stored(i - 1, j + 1)), negated_if(!left, stored(i, j)));
  }

  PLUMBLINE_PORTABLE void load(Spaced<const Pair, Index> products) const {
    PLUMBLINE_GPU_UNROLL()
    for (int i = team_.lane; i < rows_; i += team_.lanes) {
      if (i >= n_ && batch_.wide) {
        double square = 0;
        for (int j = 0; j < n_; ++j) {
          at(i, j) = {batch_.real_form(batch_.b, member_, j, (i - n_) * batch_.parts), 0};
          square += at(i, j).high * at(i, j).high;
        }
        head(i) = {square, 0};
        continue;
      }
      // Row i of the symmetric real form is its column i. That for an imaginary part is the one before it, times i.
      const int own = i < n_ ? i : n_ + (i - n_) * batch_.parts;
      const int odd = own & (batch_.parts - 1);
      for (int j = 0; j < (i < n_ ? i + 1 : n_); ++j)
        at(i, j) = negated_if(odd > (j & 1), product(products, j ^ odd, own - odd));
      (i < n_ ? note(i) : head(i)) = product(products, own - odd, own - odd);
    }
    team_.sync();
  }

  /// The first of this lane's rows from `row` on.
  [[nodiscard]] PLUMBLINE_PORTABLE int first_from(int row) const {
    return row + ((team_.lane - row) & (team_.lanes - 1));
  }

  PLUMBLINE_PORTABLE void factor() const {
    PLUMBLINE_GPU_UNROLL()
    for (int j = 0; j < n_; ++j) {
      PLUMBLINE_GPU_UNROLL()
      for (int i = first_from(j); i < rows_; i += team_.lanes) {
        Pair sum = at(i, j);
        for (int k = 0, start = 0; k < j; start += rows_ - ++k)
          sum = minus_product(sum, space_[start + i], space_[start + j]);
        at(i, j) = batch::normalised(sum);
        if (i == j) head(j) = note(j).high == 0 ? Pair{} : inverse_root(at(j, j));
      }
      team_.sync();
      for (int i = first_from(j + 1); i < rows_; i += team_.lanes) at(i, j) = times(at(i, j), head(j));
      team_.sync();
    }
  }

  PLUMBLINE_PORTABLE void find_residuals() const {
    for (int i = first_from(n_); i < rows_; i += team_.lanes) {
      Pair negated{};
      for (int j = 0; j < n_; ++j) negated = minus_product(negated, at(i, j), at(i, j));
      note(i).high = -negated.high;
      const double square = batch_.wide ? 0 : batch::plus(head(i), negated).high;
      batch_.residual_norms(i - n_, member_) = square > 0 ? std::sqrt(square) : 0;
    }
  }

  /// The solutions take the place of the right-hand sides. Lanes go to the sides first, and then to their elements.
  PLUMBLINE_PORTABLE void solve_backwards() const {
    int shift = 0;
    while ((2 << shift) <= team_.lanes && (1 << shift) < batch_.sides) ++shift;
    const int first_side = team_.lane & ((1 << shift) - 1);
    team_.sync();
    PLUMBLINE_GPU_UNROLL()
    for (int j = n_ - 1; j >= 0; --j) {
      for (int i = n_ + team_.lane; i < rows_; i += team_.lanes) at(i, j) = times(batch::normalised(at(i, j)), head(j));
      team_.sync();
      for (int k = team_.lane >> shift; k < j; k += team_.lanes >> shift) {
        const Pair entry = at(j, k);
        for (int i = n_ + first_side; i < rows_; i += 1 << shift) at(i, k) = minus_product(at(i, k), entry, at(i, j));
      }
      team_.sync();
    }
  }
  [[nodiscard]] PLUMBLINE_PORTABLE Pair unknown(int j, int side) const { return at(n_ + side, j); }

  /// Finds the diagonal of C, for which plain doubles are enough. The columns of L^-1 take the place of L's low parts.
  PLUMBLINE_PORTABLE void invert() const {
    // The sums of so many rows hide each other's latency. Those past the last row read on in the workspace, in vain.
    constexpr int block = 4;
    PLUMBLINE_GPU_UNROLL()
    for (int j = team_.lane; j < n_; j += team_.lanes) {
      const int own = column(j);
      double square = 0;
      PLUMBLINE_GPU_UNROLL()
      for (int top = j; top < n_; top += block) {
        double sums[block] = {top == j ? 1.0 : 0.0};
        int start = own;
        for (int k = j; k < top; start += rows_ - ++k) {
          const double known = space_[own + k].low;
          for (int r = 0; r < block; ++r) sums[r] = std::fma(-space_[start + top + r].high, known, sums[r]);
        }
        PLUMBLINE_GPU_UNROLL()
        for (int r = 0; r < block; ++r) {
          if (top + r >= n_) continue;
          const double found = sums[r] * head(top + r).high;
          space_[own + top + r].low = found;
          square += found * found;
          for (int q = 0; q < block; ++q)
            if (q > r) sums[q] = std::fma(-space_[start + top + q].high, found, sums[q]);
          start += rows_ - (top + r + 1);
        }
      }
      note(j) = {std::sqrt(note(j).high), std::sqrt(square)};
    }
    team_.sync();
  }

  PLUMBLINE_PORTABLE void write_x() const {
    for (int side = 0; side < batch_.sides; ++side) {
      for (Index i = team_.lane; i < batch_.columns(); i += team_.lanes)
        batch_.set_x(member_, i, side, batch_.wide ? wide_element(i, side) : unknown(static_cast<int>(i), side).high);
    }
  }

  /// Element i of the real form of `tall` times y.
  [[nodiscard]] PLUMBLINE_PORTABLE double wide_element(Index i, int side) const {
    Pair sum{};
    for (int j = 0; j < n_; ++j)
      sum = batch::plus_product(sum, batch_.real_form(batch_.tall, member_, i, j), unknown(j, side));
    return sum.high + sum.low;
  }

  /// Of a column of `tall` or b whose sum of squares is 0, which may have underflowed.
  [[nodiscard]] PLUMBLINE_PORTABLE bool is_zero(const Planes<const void>& from, int j) const {
    const int shift = batch_.parts - 1;
    bool zero = true;
    PLUMBLINE_GPU_UNROLL(1)
    for (Index i = 0; i < batch_.rows(); ++i)
      zero &= batch_.read(from, from.offset(member_, i >> shift, j) + (i & shift)) == 0;
    return zero;
  }

  /// Infinite if the member is not for this method. Every comparison fails on a NaN.
  [[nodiscard]] PLUMBLINE_PORTABLE double bound(double delta) const {
    double s = 0;
    double scaled_trace = 0;  // Of the inverse for unit columns, which bounds its norm as n bounds their own.
    double trace = 0;
    double total_square = 0;
    double largest_root = 0;
    PLUMBLINE_GPU_UNROLL()
    for (int j = 0; j < n_; ++j) {
      const auto [length, root] = note(j);
      // A column of zeros, which may pad a member, has taken no part, and its x is 0.
      const bool is_padding = length == 0 && !batch_.wide && is_zero(batch_.tall, j >> (batch_.parts - 1));
      if (!is_moderate(length) && !is_padding) return batch::infinity;
      s += length * root;
      scaled_trace += (length * root) * (length * root);
      trace += root * root;
      total_square += length * length;
      largest_root = std::fmax(largest_root, root);
    }
    // A tolerance of the caller's is about a wide matrix with unit columns, none of which was longer than its norm.
    const double squared_condition = batch_.wide && batch_.tolerance > batch_.rounding_level
                                         ? static_cast<double>(batch_.length) * total_square * trace
                                         : n_ * scaled_trace;
    constexpr double largest_contraction = 0.01;
    constexpr double margin = 1.5;  // For that contraction, and for the modulus of a complex number.
    const bool converges = delta * s * s < largest_contraction;
    const bool has_full_rank = margin * squared_condition * batch_.tolerance * batch_.tolerance < 1;
    if (!converges || !has_full_rank) return batch::infinity;

    const double per_size = margin * delta * s * (batch_.wide ? 1 : largest_root);
    double worst = 0;
    for (int side = 0; side < batch_.sides; ++side) {
      const double length = std::sqrt(head(n_ + side).high);
      if (length == 0 && is_zero(batch_.b, side)) continue;
      if (!is_moderate(length)) return batch::infinity;
      double size = batch_.wide ? 0 : length;
      double most = 0;
      for (int j = 0; j < n_; ++j) {
        const double magnitude = std::fabs(unknown(j, side).high);
        size += note(j).high * magnitude;
        most = std::fmax(most, magnitude);
      }
      note(n_ + side).low = size;
      // The forward solution of a wide problem is as long as x.
      if (batch_.wide) most = std::sqrt(note(n_ + side).high);
      const double largest = batch_.wide ? most / std::sqrt(static_cast<double>(batch_.length)) : most;
      const double own = per_size * size / largest + batch_.epsilon();
      if (!(own <= loosest_bound() && batch_.is_in_range(largest) && batch_.is_in_range(most))) return batch::infinity;
      worst = std::fmax(worst, own);
    }
    return worst;
  }

  PLUMBLINE_PORTABLE void give(double own, const Verdicts& verdicts) const {
    const double bound = batch_.is_first ? own : std::fmax(own, verdicts.bounds[member_]);
    if (!batch_.is_last) {
      verdicts.bounds[member_] = bound;
    } else if (bound < batch::infinity) {
      int rank = 0;
      for (int j = 0; j < n_; ++j) rank += note(j).high > 0 ? 1 : 0;
      batch_.vouch(verdicts, member_, rank, bound);
    } else {
      verdicts.defer(member_);
    }
  }

  Team team_;
  const FitBatch& batch_;
  Index member_;
  int n_;
  int rows_;
  Line space_;
};

}  // namespace plumbline::backend::fit
