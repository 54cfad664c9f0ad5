// One number from each of four members, with the arithmetic of numbers.hpp, so that one instruction serves them all.
#pragma once

#include "library/backend/batch/numbers.hpp"
#include "library/backend/batch/square.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

#include <array>

namespace plumbline::backend::cpu {

struct alignas(32) Lanes {
  static constexpr int count = 4;
  using Doubles [[gnu::vector_size(32)]] = double;
  using Bits [[gnu::vector_size(32)]] = std::int64_t;

  Lanes() : at{} {}
  Lanes(double value) : at{value, value, value, value} {}
  Lanes(const Doubles& values) : at(values) {}
  // Spelled out, copies move whole vectors rather than halves, and calls pass lanes alike with and without AVX.
  // NOLINTBEGIN(modernize-use-equals-default)
  Lanes(const Lanes& other) : at(other.at) {}
  Lanes& operator=(const Lanes& other) {
    at = other.at;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default)

  /// value(lane) in each lane.
  template <class Value> static Lanes of(const Value& value) { return Doubles{value(0), value(1), value(2), value(3)}; }

  Doubles at;
};

inline Lanes operator-(const Lanes& a) { return -a.at; }
inline Lanes operator+(const Lanes& a, const Lanes& b) { return a.at + b.at; }
inline Lanes operator-(const Lanes& a, const Lanes& b) { return a.at - b.at; }
inline Lanes operator*(const Lanes& a, const Lanes& b) { return a.at * b.at; }
inline Lanes reciprocal(const Lanes& a) { return 1 / a.at + 0 * a.at; }
inline Lanes conjugated(const Lanes& a) { return a; }
inline Lanes real_of(const Lanes& a) { return a; }
inline Lanes size_of(const Lanes& a) { return Lanes::Doubles(Lanes::Bits(a.at) & INT64_MAX); }
inline Lanes largest_part(const Lanes& a) { return size_of(a); }

/// `then` in the lanes where a < b, and else `otherwise`.
inline Lanes if_less(const Lanes& a, const Lanes& b, const Lanes& then, const Lanes& otherwise) {
  return a.at < b.at ? then.at : otherwise.at;
}
/// It may drop a NaN.
inline Lanes larger(const Lanes& a, const Lanes& b) { return if_less(a, b, b, a); }

/// sum + a x.
inline Lanes plus_product(const Lanes& sum, const Lanes& a, const Lanes& x) {
  return Lanes::of([&](int lane) { return std::fma(a.at[lane], x.at[lane], sum.at[lane]); });
}

/// The power of two that brings a normal size to [1, 2). It is 0 for the very largest, and infinite past them.
inline Lanes leveller(const Lanes& size) {
  return Lanes::Doubles((std::int64_t{2046} << 52) - (Lanes::Bits(size.at) & std::int64_t{2047} << 52));
}

/// The power of two whose square brings a normal size to [1/2, 2).
inline Lanes root_leveller(const Lanes& size) { return Lanes::Doubles((1534 - (Lanes::Bits(size.at) >> 53)) << 52); }

/// A sum from an anchor, as probes.hpp describes it.
struct AnchoredLanes {
  Lanes high;
  Lanes low;
};

inline AnchoredLanes plus_product(const AnchoredLanes& sum, const Lanes& a, const Lanes& x) {
  const Lanes high = plus_product(sum.high, a, x);
  return {high, sum.low + plus_product(sum.high - high, a, x)};
}

/// Stands for high + low.
struct LanePair {
  Lanes high;
  Lanes low;
};

inline LanePair exact_sum(const Lanes& a, const Lanes& b) {
  const Lanes sum = a + b;
  return {sum, (a - (sum - (sum - a))) + (b - (sum - a))};
}
inline Lanes lead(const Lanes& a) { return a; }
inline Lanes lead(const LanePair& a) { return a.high; }
inline Lanes normalised(const Lanes& a) { return a; }
inline LanePair normalised(const LanePair& a) { return exact_sum(a.high, a.low); }

inline LanePair plus_product(const LanePair& sum, const Lanes& a, const LanePair& x) {
  const Lanes product = a * x.high;
  const LanePair high = exact_sum(sum.high, product);
  return {high.high, sum.low + (plus_product(plus_product(-product, a, x.high), a, x.low) + high.low)};
}
inline LanePair plus_product(const LanePair& sum, const Lanes& a, const Lanes& x) {
  return plus_product(sum, a, {x, 0});
}

using ComplexLanes = batch::Parts<Lanes>;

inline ComplexLanes operator+(const ComplexLanes& a, const ComplexLanes& b) { return {a.re + b.re, a.im + b.im}; }
inline ComplexLanes operator-(const ComplexLanes& a, const ComplexLanes& b) { return {a.re - b.re, a.im - b.im}; }
inline ComplexLanes operator*(const ComplexLanes& a, const Lanes& b) { return {a.re * b, a.im * b}; }
inline ComplexLanes operator*(const ComplexLanes& a, const ComplexLanes& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
inline ComplexLanes conjugated(const ComplexLanes& a) { return {a.re, -a.im}; }
inline Lanes real_of(const ComplexLanes& a) { return a.re; }
inline Lanes size_of(const ComplexLanes& a) { return size_of(a.re) + size_of(a.im); }
inline Lanes largest_part(const ComplexLanes& a) { return larger(size_of(a.re), size_of(a.im)); }

inline ComplexLanes reciprocal(const ComplexLanes& a) {
  const Lanes scale = leveller(largest_part(a));
  const ComplexLanes level = a * scale;
  return conjugated(level) * reciprocal(level.re * level.re + level.im * level.im) * scale;
}

inline ComplexLanes if_less(const Lanes& a, const Lanes& b, const ComplexLanes& then, const ComplexLanes& otherwise) {
  return {if_less(a, b, then.re, otherwise.re), if_less(a, b, then.im, otherwise.im)};
}

/// The largest part of many values, or NaN.
class LargestPart {
 public:
  template <class V> void take(const V& value) {
    largest_ = larger(largest_, largest_part(value));
    poison_ = poison_ + size_of(value) * 0;
  }
  [[nodiscard]] Lanes get() const { return largest_ + poison_; }

 private:
  Lanes largest_;
  Lanes poison_;
};

/// Four members from `first` on, whose parts are of type R. Lanes past the last member repeat it.
template <class R, bool IsComplex> class LaneMembers {
 public:
  using Value = batch::Number<Lanes, IsComplex>;

  template <class Byte>
  LaneMembers(const Members<Byte>& members, Index first)
      : down_(members.first.row_stride * parts),
        across_(members.first.column_stride * parts),
        sign_(members.first.conjugated ? -1 : 1) {
    for (int lane = 0; lane < Lanes::count; ++lane)
      starts_[lane] =
          reinterpret_cast<R*>(members.first.data) + std::min(first + lane, members.count - 1) * members.stride * parts;
  }

  [[nodiscard]] Value get(Index i, Index j) const {
    const auto part = [&](Index offset) {
      return Lanes::of([&](int lane) -> double { return starts_[lane][offset]; });
    };
    if constexpr (IsComplex) {
      return {part(i * down_ + j * across_), part(i * down_ + j * across_ + 1) * sign_};
    } else {
      return part(i * down_ + j * across_);
    }
  }

  void set(Index i, Index j, const Value& value) const {
    for (int lane = 0; lane < Lanes::count; ++lane) {
      R* const element = starts_[lane] + i * down_ + j * across_;
      element[0] = static_cast<R>(real_of(value).at[lane]);
      if constexpr (IsComplex) element[1] = static_cast<R>(value.im.at[lane]);
    }
  }

 private:
  static constexpr Index parts = IsComplex ? 2 : 1;

  std::array<R*, Lanes::count> starts_{};
  Index down_;
  Index across_;
  double sign_;
};

/// With no imaginary part.
template <bool IsComplex> batch::Number<Lanes, IsComplex> real_lanes(const Lanes& value) {
  if constexpr (IsComplex) {
    return {value, 0};
  } else {
    return value;
  }
}

// Without fused multiply-adds the lanes would gain nothing, so on x86 they are compiled for AVX2 alone.
#ifdef __x86_64__
inline bool has_lanes() { return has_vectors(); }
template <class Body> void run_in_lanes(const Body& body) { run_with_avx2(body); }
#else
inline bool has_lanes() { return true; }
template <class Body> void run_in_lanes(const Body& body) { body(); }
#endif

using LaneBounds = std::array<double, Lanes::count>;

/// Gives all members their verdicts, on threads. Each piece of work makes a Solver of its own, whose solve(first)
/// writes x for the four members from there on, and returns their bounds.
template <class Solver> void solve_by_fours(const SquareBatch& batch, const Verdicts& verdicts) {
  constexpr Index least_rounds = 4;  // To repay setting the solver up.
  const Index cost = Lanes::count * batch.order() * (batch.order() + batch.sides());
  parallel_ranges(batch.a.count, std::max(least_rounds, items_per_piece(cost)) * Lanes::count,
                  [&](Index first, Index last) {
                    Solver solver(batch);
                    for (Index member = first; member < last; member += Lanes::count) {
                      LaneBounds bounds{};
                      run_in_lanes([&] { bounds = solver.solve(member); });
                      for (Index lane = 0; lane < Lanes::count && member + lane < last; ++lane)
                        give_fast_verdict(verdicts, member + lane, bounds[lane], batch.single);
                    }
                  });
}

// The two fast methods, if has_lanes(). They defer the members that they cannot vouch for.
void factor_in_lanes(const SquareBatch& batch, Verdicts verdicts);
void substitute_in_lanes(const SquareBatch& batch, Verdicts verdicts);

}  // namespace plumbline::backend::cpu
