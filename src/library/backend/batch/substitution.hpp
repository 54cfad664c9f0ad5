// Forward substitution in twice the precision of the elements, which needs no refinement and reads a triangle once.
//
// Row i is solved with an error of at most (n + 1) epsilon^2 w[i], where w = |b| + |T| |x|, so that of x is at most
// that times |T^-1| w. A probe, T^-1 (s w) for fixed random s, goes through the same sweep and estimates it. With a
// second epsilon to spare, the estimate can have a very wide margin.
#pragma once

#include "library/backend/batch/numbers.hpp"

namespace plumbline::backend::batch {

/// Real is double, or several of them. Part is a pair of it for elements in double precision, and else Real itself.
template <class Real, class Part, bool IsComplex> class Substitution {
 public:
  using Value = Number<Real, IsComplex>;
  using Sum = Number<Part, IsComplex>;

  struct Unknown {
    Sum x;
    Value probe;
  };

  Substitution() = default;
  /// Starts row `index` of a right-hand side.
  PLUMBLINE_PORTABLE Substitution(Index index, const Value& b, const Value& diagonal)
      : sum_(as_sum(b)),
        diagonal_(diagonal),
        inverse_(reciprocal(diagonal)),
        weight_(size_of(b) + underflow * (1 + size_of(diagonal))),
        sign_(random_factor(index)) {}

  PLUMBLINE_PORTABLE void eliminate(const Value& entry, const Unknown& known) {
    sum_ = plus_product(sum_, -entry, known.x);
    probe_ = plus_product(probe_, -entry, known.probe);
    weight_ = plus_product(weight_, size_of(entry), size_of(high(known.x)));
  }

  /// Once all that is left of the diagonal has been eliminated. A NaN, an Inf or a zero diagonal shows in x.
  [[nodiscard]] PLUMBLINE_PORTABLE Unknown unknown() const {
    Value probe = probe_;
    if constexpr (IsComplex) {
      probe.re = plus_product(probe.re, sign_, weight_);
    } else {
      probe = plus_product(probe, sign_, weight_);
    }
    return {quotient(normalised(sum_)), plus_product(Value{}, probe, inverse_)};
  }

  /// Rounded to one Real for each part.
  PLUMBLINE_PORTABLE static Value high(const Sum& sum) {
    if constexpr (IsComplex) {
      return {lead(sum.re), lead(sum.im)};
    } else {
      return lead(sum);
    }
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
  static constexpr bool single = std::is_same_v<Part, Real>;
  /// A weight that stands for what a product or a quotient loses when its low part underflows.
  static constexpr double underflow = 0x1p-968;

  /// Between 1 and 2, with either sign.
  PLUMBLINE_PORTABLE static double random_factor(Index index) {
    std::uint32_t bits = static_cast<std::uint32_t>(index + 1) * 0x9e3779b9U;
    bits = (bits ^ (bits >> 15)) * 0x85ebca6bU;
    return from_bits(SizeBits{(bits & 0x800fffffU) | 0x3ff00000U} << 32);
  }

  PLUMBLINE_PORTABLE static Sum as_sum(const Value& value) {
    if constexpr (single) {
      return value;
    } else if constexpr (IsComplex) {
      return {{value.re, 0}, {value.im, 0}};
    } else {
      return {value, 0};
    }
  }

  [[nodiscard]] PLUMBLINE_PORTABLE Sum quotient(const Sum& sum) const {
    Value first = plus_product(Value{}, high(sum), inverse_);
    if constexpr (single) {
      return first;
    } else if constexpr (IsComplex) {
      const Value second = plus_product(Value{}, high(normalised(plus_product(sum, -diagonal_, first))), inverse_);
      return {exact_sum(first.re, second.re), exact_sum(first.im, second.im)};
    } else {
      const Real second = (plus_product(sum.high, -diagonal_, first) + sum.low) * inverse_;
      const Real both = first + second;
      return {both, second - (both - first)};
    }
  }

  Sum sum_;
  Value probe_{};
  Value diagonal_;
  Value inverse_;
  Real weight_;
  Real sign_;
};

}  // namespace plumbline::backend::batch
