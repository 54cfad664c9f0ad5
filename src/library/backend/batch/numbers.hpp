// Real and complex arithmetic in one and in two doubles, spelled once for the host and for a GPU.
#pragma once

#include "library/backend/batch.hpp"

#include <cmath>

namespace plumbline::backend::batch {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Stands for high + low.
struct Pair {
  double high;
  double low;
};

/// A sum in three doubles, whose rounding errors so far are within an epsilon of `slack`. It can show that a sum is
/// exact.
struct Tracked {
  Pair sum;
  double rest;
  double slack;
};

template <class Part> struct Parts {
  Part re;
  Part im;
};

template <class Part, bool IsComplex> using Number = std::conditional_t<IsComplex, Parts<Part>, Part>;

PLUMBLINE_PORTABLE inline Pair exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

PLUMBLINE_PORTABLE inline Pair exact_product(double a, double b) {
#ifdef __CUDA_ARCH__
  const double product = __dmul_rn(a, b);  // Or it would be fused with the sum that follows.
#else
  const double product = a * b;
#endif
  return {product, std::fma(a, b, -product)};
}

PLUMBLINE_PORTABLE inline Pair operator-(Pair a) { return {-a.high, -a.low}; }
template <class P> PLUMBLINE_PORTABLE Parts<P> operator-(const Parts<P>& a) { return {-a.re, -a.im}; }

/// The same value, with its rounded value as its high part.
PLUMBLINE_PORTABLE inline double normalised(double a) { return a; }
PLUMBLINE_PORTABLE inline Pair normalised(Pair a) { return exact_sum(a.high, a.low); }
PLUMBLINE_PORTABLE inline Pair normalised(Tracked a) {
  const Pair sum = normalised(a.sum);
  return exact_sum(sum.high, sum.low + a.rest);
}
template <class P> PLUMBLINE_PORTABLE auto normalised(const Parts<P>& a) {
  return Parts<decltype(normalised(a.re))>{normalised(a.re), normalised(a.im)};
}

/// The high part.
PLUMBLINE_PORTABLE inline double lead(double a) { return a; }
PLUMBLINE_PORTABLE inline double lead(Pair a) { return a.high; }
template <class P> PLUMBLINE_PORTABLE Parts<double> lead(Parts<P> a) { return {lead(a.re), lead(a.im)}; }

/// The size of the low part.
PLUMBLINE_PORTABLE inline double low_size(Pair a) { return std::fabs(a.low); }
PLUMBLINE_PORTABLE inline double low_size(Parts<Pair> a) { return low_size(a.re) + low_size(a.im); }

/// A double, or two parts in double, as a number with parts of another kind.
template <class Part> PLUMBLINE_PORTABLE Part with_parts(double a) {
  if constexpr (std::is_same_v<Part, Tracked>) {
    return {{a, 0}, 0, 0};
  } else if constexpr (std::is_same_v<Part, Pair>) {
    return {a, 0};
  } else {
    return a;
  }
}
template <class Part> PLUMBLINE_PORTABLE Parts<Part> with_parts(Parts<double> a) {
  return {with_parts<Part>(a.re), with_parts<Part>(a.im)};
}

/// A real number drops the imaginary part.
template <bool IsComplex> PLUMBLINE_PORTABLE Number<double, IsComplex> number(double re, double im = 0) {
  if constexpr (IsComplex) {
    return {re, im};
  } else {
    return re;
  }
}

PLUMBLINE_PORTABLE inline double real_of(double a) { return a; }
PLUMBLINE_PORTABLE inline double real_of(Parts<double> a) { return a.re; }
PLUMBLINE_PORTABLE inline double imaginary_of(double /*a*/) { return 0; }
PLUMBLINE_PORTABLE inline double imaginary_of(Parts<double> a) { return a.im; }

/// Between the modulus and sqrt(2) times it.
PLUMBLINE_PORTABLE inline double size_of(double a) { return std::fabs(a); }
PLUMBLINE_PORTABLE inline double size_of(Parts<double> a) { return std::fabs(a.re) + std::fabs(a.im); }

PLUMBLINE_PORTABLE inline double slack_of(Tracked a) { return a.slack; }
PLUMBLINE_PORTABLE inline double slack_of(Parts<Tracked> a) { return a.re.slack + a.im.slack; }

/// The bits of the larger part's magnitude. As integers they order as sizes do, with NaN above infinity.
using SizeBits = unsigned long long;
PLUMBLINE_PORTABLE inline SizeBits size_bits(double a) { return std::bit_cast<SizeBits>(a) << 1 >> 1; }
PLUMBLINE_PORTABLE inline SizeBits size_bits(Parts<double> a) {
  const SizeBits re = size_bits(a.re);
  const SizeBits im = size_bits(a.im);
  return re < im ? im : re;
}
PLUMBLINE_PORTABLE inline double from_bits(SizeBits bits) { return std::bit_cast<double>(bits); }

/// floor(log2) of a size that is finite and not 0.
PLUMBLINE_PORTABLE inline int exponent_of(SizeBits bits) {
  const int biased = static_cast<int>(bits >> 52);
  return biased > 0 ? biased - 1023 : static_cast<int>(size_bits(from_bits(bits) * 0x1p64) >> 52) - 1087;
}

/// a 2^exponent, rounded once.
PLUMBLINE_PORTABLE inline double shifted(double a, int exponent) {
  if (exponent < -1022 || exponent > 1023) [[unlikely]]
    return std::ldexp(a, exponent);
  return a * from_bits(static_cast<SizeBits>(exponent + 1023) << 52);
}
PLUMBLINE_PORTABLE inline Parts<double> shifted(Parts<double> a, int exponent) {
  return {shifted(a.re, exponent), shifted(a.im, exponent)};
}

/// sum + a x, in the precision of the sum. A Pair comes out normalised only if all three are Pairs.
PLUMBLINE_PORTABLE inline double plus_product(double sum, double a, double x) { return std::fma(a, x, sum); }
PLUMBLINE_PORTABLE inline Pair plus_pair(Pair sum, Pair term) {
  const Pair high = exact_sum(sum.high, term.high);
  return {high.high, sum.low + (term.low + high.low)};
}
PLUMBLINE_PORTABLE inline Pair plus_product(Pair sum, double a, double x) {
  return plus_pair(sum, exact_product(a, x));
}
PLUMBLINE_PORTABLE inline Pair product_of(double a, Pair x) {
  const Pair product = exact_product(a, x.high);
  return {product.high, std::fma(a, x.low, product.low)};
}
PLUMBLINE_PORTABLE inline Pair plus_product(Pair sum, double a, Pair x) { return plus_pair(sum, product_of(a, x)); }
PLUMBLINE_PORTABLE inline Pair plus_product(Pair sum, Pair a, Pair x) {
  const Pair product = product_of(a.high, x);
  return normalised(plus_pair(sum, {product.high, std::fma(a.low, x.high, product.low)}));
}
PLUMBLINE_PORTABLE inline Tracked plus_product(Tracked before, double a, Pair x) {
  const Pair upper = exact_product(a, x.high);
  const Pair lower = exact_product(a, x.low);
  const Pair high = exact_sum(before.sum.high, upper.high);
  Tracked after{{high.high, before.sum.low}, before.rest + lower.low, before.slack};
  for (const double term : {high.low, upper.low, lower.high}) {
    const Pair low = exact_sum(after.sum.low, term);
    after = {{high.high, low.high}, after.rest + low.low, after.slack + std::fabs(after.rest)};
  }
  after.slack += std::fabs(after.rest);
  return after;
}
template <class S, class A, class X>
PLUMBLINE_PORTABLE Parts<S> plus_product(const Parts<S>& sum, const Parts<A>& a, const Parts<X>& x) {
  return {plus_product(plus_product(sum.re, a.re, x.re), -a.im, x.im),
          plus_product(plus_product(sum.im, a.re, x.im), a.im, x.re)};
}

PLUMBLINE_PORTABLE inline double plus(double a, double b) { return a + b; }
PLUMBLINE_PORTABLE inline Pair plus(Pair a, Pair b) { return normalised(plus_pair(a, b)); }
template <class P> PLUMBLINE_PORTABLE Parts<P> plus(Parts<P> a, Parts<P> b) {
  return {plus(a.re, b.re), plus(a.im, b.im)};
}

/// 1 / a, to a few roundings. It is not finite unless a is finite and not 0.
PLUMBLINE_PORTABLE inline double reciprocal(double a) { return 1 / a + 0 * a; }
PLUMBLINE_PORTABLE inline Parts<double> reciprocal(Parts<double> a) {
  // A power of two near 1 / |a|, which keeps the square in range. For the largest numbers it is 0.
  const double scale = from_bits((SizeBits{2046} - (size_bits(a) >> 52)) << 52);
  const double re = a.re * scale;
  const double im = a.im * scale;
  const double factor = 1 / (re * re + im * im);
  return {re * factor * scale, -im * factor * scale};
}

}  // namespace plumbline::backend::batch
