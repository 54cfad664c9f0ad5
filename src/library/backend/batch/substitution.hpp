// Forward substitution in twice the precision of the elements, which needs no refinement and reads a triangle once.
//
// Row i is solved with an error of at most (n + 1) epsilon^2 w[i], where w = |b| + |T| |x|, so that of x is at most
// that times |T^-1| w. A probe, T^-1 (s w) for fixed random s, goes through the same sweep and estimates it. With a
// second epsilon to spare, the estimate can have a very wide margin.
#pragma once

#include "library/backend/batch/elements.hpp"

namespace plumbline::backend::batch {

/// Part is Pair for elements in double precision, and double for those in single.
template <class Part, bool IsComplex> class Substitution {
 public:
  using Value = Number<double, IsComplex>;
  using Sum = Number<Part, IsComplex>;

  struct Unknown {
    Sum x;
    Value probe;
  };

  /// Starts row `index` of a right-hand side.
  PLUMBLINE_PORTABLE Substitution(Index index, Value b, Value diagonal)
      : sum_(with_parts<Part>(b)),
        diagonal_(diagonal),
        inverse_(reciprocal(diagonal)),
        weight_(size_of(b) + underflow * (1 + size_of(diagonal))),
        sign_(random_factor(index)) {}

  PLUMBLINE_PORTABLE void eliminate(Value entry, const Unknown& known) {
    sum_ = plus_product(sum_, -entry, known.x);
    probe_ = plus_product(probe_, -entry, known.probe);
    weight_ = std::fma(size_of(entry), size_of(lead(known.x)), weight_);
  }

  /// Once all that is left of the diagonal has been eliminated. A NaN, an Inf or a zero diagonal shows in x.
  [[nodiscard]] PLUMBLINE_PORTABLE Unknown unknown() const {
    const Value probe = plus(probe_, number<IsComplex>(sign_ * weight_));
    return {quotient(normalised(sum_)), plus_product(Value{}, probe, inverse_)};
  }

  /// From the largest parts of x, as it was rounded, and of the probes. Infinite or NaN if it cannot vouch for x.
  PLUMBLINE_PORTABLE static double bound(Index order, double x, double probe, bool b_is_zero) {
    constexpr double epsilon = single ? 0x1p-23 : 0x1p-52;
    constexpr double least = single ? 0x1p-149 : 0x1p-1074;
    constexpr double margin_times_precision = single ? 0x1p10 * 0x1p-52 : 0x1p16 * 0x1p-104;
    if (!(x < infinity)) return infinity;
    if (b_is_zero) return epsilon;
    return epsilon + (margin_times_precision * static_cast<double>(order + 1) * probe + least) / x;
  }

 private:
  static constexpr bool single = std::is_same_v<Part, double>;
  /// A weight that stands for what a product or a quotient loses when its low part underflows.
  static constexpr double underflow = 0x1p-968;

  /// Between 1 and 2, with either sign.
  PLUMBLINE_PORTABLE static double random_factor(Index index) {
    std::uint32_t bits = static_cast<std::uint32_t>(index + 1) * 0x9e3779b9U;
    bits = (bits ^ (bits >> 15)) * 0x85ebca6bU;
    return from_bits(SizeBits{(bits & 0x800fffffU) | 0x3ff00000U} << 32);
  }

  [[nodiscard]] PLUMBLINE_PORTABLE Sum quotient(Sum sum) const {
    const Value first = plus_product(Value{}, lead(sum), inverse_);
    if constexpr (single) {
      return first;
    } else if constexpr (IsComplex) {
      const Value second = plus_product(Value{}, lead(normalised(plus_product(sum, -diagonal_, first))), inverse_);
      return {exact_sum(first.re, second.re), exact_sum(first.im, second.im)};
    } else {
      const double second = (std::fma(-diagonal_, first, sum.high) + sum.low) * inverse_;
      const double high = first + second;
      return {high, second - (high - first)};
    }
  }

  Sum sum_;
  Value probe_{};
  Value diagonal_;
  Value inverse_;
  double weight_;
  double sign_;
};

/// An upper triangle is a lower one with its rows and columns in reverse.
PLUMBLINE_PORTABLE inline Index row_at_step(const SquareBatch& batch, Index step) {
  return batch.shape == SquareShape::upper ? batch.order() - 1 - step : step;
}

}  // namespace plumbline::backend::batch
