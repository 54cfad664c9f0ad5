// Crout's factorisation of four members at once, one in each lane, in panels of four columns. Each has its own pivots.
#pragma once

#include "library/cpu/batch_lanes.hpp"

#include <array>
#include <vector>

namespace plumbline::backend::cpu {

/// The same row of two vectors. Solving them together reads each entry of the factors half as often.
template <class V> struct Both {
  V first;
  V second;

  friend Both operator+(const Both& a, const Both& b) { return {a.first + b.first, a.second + b.second}; }
  friend Both operator-(const Both& a, const Both& b) { return {a.first - b.first, a.second - b.second}; }
  friend Both operator*(const Both& a, const V& factor) { return {a.first * factor, a.second * factor}; }
  friend Both plus_product(const Both& sum, const V& a, const Both& x) {
    return {plus_product(sum.first, a, x.first), plus_product(sum.second, a, x.second)};
  }
};

/// V is Lanes or ComplexLanes. A matrix is row-major, with room for whole panels.
template <class V> class LaneFactors {
 public:
  static constexpr int panel = 4;

  LaneFactors(int order, bool pivots)
      : n(order),
        padded((n + panel - 1) / panel * panel),
        pitch(padded + 1),
        pivots_(pivots),
        cells_(static_cast<std::size_t>(padded) * pitch),
        over_pivots_(n),
        sources_(n) {}

  /// The matrix goes here. It becomes the negated multipliers of L, and U.
  [[nodiscard]] V* row(int i) { return cells_.data() + static_cast<std::size_t>(i) * pitch; }

  /// Returns the least real part of a pivot. In lanes without `asymmetry`, a definite member's U is read off its L.
  Lanes factor(const Lanes& asymmetry) {
    const bool needs_rows = pivots_ || asymmetry.at[0] + asymmetry.at[1] + asymmetry.at[2] + asymmetry.at[3] != 0;
    for (int i = 0; i < n; ++i) sources_[i] = i;
    Lanes least = 1;
    for (int first = 0; first < n; first += panel) {
      const int end = std::min(first + panel, n);
      for (int i = first; i < n && first > 0; i += 2) update(i, first, first);
      for (int k = first; k < end; ++k) {
        if (pivots_) bring_pivot(k);
        least = -larger(-least, -real_of(row(k)[k]));
        eliminate(k, end);
      }
      if (needs_rows && end < n) finish_rows(first);
      if (!pivots_) copy_rows(first, end, asymmetry);
    }
    return least;
  }

  /// x = A^-1 b, where X is V or Both<V>.
  template <class X> void solve(const X* b, X* x) {
    for (int i = 0; i < n; ++i) x[i] = pivots_ ? from_sources(b, sources_[i]) : b[i];
    for (int first = 0; first < n; first += panel) {
      std::array<X, panel> sums = times(row(first), x, 0, first);
      for_panel([&](int i) {
        if (first + i >= n) return;
        const X known = x[first + i] + sums[i];
        for_panel([&](int k) { sums[k] = k > i ? plus_product(sums[k], row(first + k)[first + i], known) : sums[k]; });
        x[first + i] = known;
      });
    }
    for (int first = padded - panel; first >= 0; first -= panel) {
      std::array<X, panel> sums = times(row(first), x, first + panel, n);
      for_panel([&](int back) {
        const int i = panel - 1 - back;
        if (first + i >= n) return;
        const X known = (x[first + i] - sums[i]) * over_pivots_[first + i];
        for_panel([&](int k) { sums[k] = k < i ? plus_product(sums[k], row(first + k)[first + i], known) : sums[k]; });
        x[first + i] = known;
      });
    }
  }

  /// `start` plus columns `begin` to `end` of a panel's worth of rows, times those rows of x.
  template <class X, class Sum = X>
  std::array<Sum, panel> times(const V* rows, const X* x, int begin, int end, std::array<Sum, panel> start = {}) const {
    for (int j = begin; j < end; ++j)
      for_panel([&](int i) { start[i] = plus_product(start[i], rows[i * pitch + j], x[j]); });
    return start;
  }

  template <class Body> static void for_panel(const Body& body) {
#pragma GCC unroll 4
    for (int i = 0; i < panel; ++i) body(i);
  }

  int n;
  int padded;
  int pitch;  ///< Odd, so that a column spreads over the cache.

 private:
  /// In each lane, that lane of the row of b that `sources` names.
  template <class X> static X from_sources(const X* b, const Lanes& sources) {
    const auto part = [&](std::size_t k) {
      return Lanes::of(
          [&](int lane) { return reinterpret_cast<const Lanes*>(b + static_cast<int>(sources.at[lane]))[k].at[lane]; });
    };
    X gathered;
#pragma GCC unroll 4
    for (std::size_t k = 0; k * sizeof(Lanes) < sizeof(X); ++k) reinterpret_cast<Lanes*>(&gathered)[k] = part(k);
    return gathered;
  }

  /// Two rows of a panel's width take in the first `depth` steps.
  void update(int i, int j, int depth) {
    std::array<V, panel> upper;
    std::array<V, panel> lower;
    for_panel([&](int c) { upper[c] = row(i)[j + c], lower[c] = row(i + 1)[j + c]; });
    for (int k = 0; k < depth; ++k)
      for_panel([&](int c) {
        upper[c] = plus_product(upper[c], row(i)[k], row(k)[j + c]);
        lower[c] = plus_product(lower[c], row(i + 1)[k], row(k)[j + c]);
      });
    for_panel([&](int c) { row(i)[j + c] = upper[c], row(i + 1)[j + c] = lower[c]; });
  }

  void bring_pivot(int k) {
    Lanes best = size_of(row(k)[k]);
    Lanes chosen = k;
    for (int i = k + 1; i < n; ++i) {
      const Lanes size = size_of(row(i)[k]);
      chosen = if_less(best, size, i, chosen);
      best = larger(best, size);
    }
    // One exchange serves all the lanes that have chosen the same row.
    for (int lane = 0; lane < Lanes::count; ++lane) {
      const int i = static_cast<int>(chosen.at[lane]);
      if (i == k) continue;
      const Lanes distance = size_of(chosen - i);
      const auto exchange = [&](auto& here, auto& there) {
        const auto kept = here;
        here = if_less(0, distance, here, there);
        there = if_less(0, distance, there, kept);
      };
      V* const upper = row(k);
      V* const lower = row(i);
      for (int j = 0; j < n; ++j) exchange(upper[j], lower[j]);
      exchange(sources_[k], sources_[i]);
      chosen = if_less(0, distance, chosen, k);
    }
  }

  /// Within the panel that ends at `end`.
  void eliminate(int k, int end) {
    const V* const pivot_row = row(k);
    const V over_pivot = over_pivots_[k] = reciprocal(pivot_row[k]);
    for (int i = k + 1; i < n; ++i) {
      V* const cells = row(i);
      const V multiplier = cells[k] = -(cells[k] * over_pivot);
      for_panel([&](int c) {
        if (c > 0 && k + c < end) cells[k + c] = plus_product(cells[k + c], multiplier, pivot_row[k + c]);
      });
    }
  }

  /// The rows of U to the right of a whole panel.
  void finish_rows(int first) {
    const int end = first + panel;
    for (int j = end; j < n && first > 0; j += panel)
      for (int i = first; i < end; i += 2) update(i, j, first);
    for (int j = end; j < n; ++j)
      for_panel([&](int i) {
        for_panel([&](int k) {
          V& cell = row(first + i)[j];
          if (k < i) cell = plus_product(cell, row(first + i)[first + k], row(first + k)[j]);
        });
      });
  }

  void copy_rows(int first, int end, const Lanes& asymmetry) {
    for (int k = first; k < end; ++k) {
      V* const cells = row(k);
      const V factor = -cells[k];
      for (int j = end; j < n; ++j) cells[j] = if_less(0, asymmetry, cells[j], conjugated(row(j)[k] * factor));
    }
  }

  bool pivots_;
  std::vector<V> cells_;
  std::vector<V> over_pivots_;
  std::vector<Lanes> sources_;  // The row of the member that pivoting has brought to each place.
};

}  // namespace plumbline::backend::cpu
