// Small square systems on the CPU, four members at a time in the lanes of a vector, in double precision. Probes say how
// far the factors can be trusted. That is far enough for single precision; in double, x is refined against the member.
#include "library/backend/batch/probes.hpp"
#include "library/cpu/batch_factors.hpp"

namespace plumbline::backend::cpu {
namespace {

namespace probes = batch::probes;

template <bool IsComplex> class LaneSolver {
 public:
  explicit LaneSolver(const SquareBatch& problem)
      : p_(problem),
        n_(static_cast<int>(problem.order())),
        factors_(n_, !is_definite()),
        copy_(static_cast<std::size_t>(factors_.padded) * factors_.pitch),
        known_(static_cast<std::size_t>(probes::count / 2) * n_),
        nudges_(known_.size()),
        probe_sides_(factors_.padded),
        probed_(n_),
        row_scales_(n_),
        column_scales_(n_),
        row_sums_(factors_.padded),
        c_(factors_.padded),
        y_(factors_.padded),
        residual_(factors_.padded),
        correction_(factors_.padded) {
    for (int k = 0; k < std::ssize(known_); ++k) {
      const auto pair = [&](auto value) -> Both<V> {
        return {real_lanes<IsComplex>(value(k / n_ * 2, k % n_)), real_lanes<IsComplex>(value(k / n_ * 2 + 1, k % n_))};
      };
      known_[k] = pair(probes::solution);
      nudges_[k] = pair(probes::nudge);
    }
  }

  LaneBounds solve(Index first) {
    first_ = first;
    flaws_ = 0;
    read(p_.a, 0, n_, scaled(0), factors_.pitch);
    const Lanes least_pivot = factors_.factor(equilibrate());
    if (is_definite()) require_less(0, least_pivot);
    const Lanes miss = probe();
    const auto fresh = [&](int lane) { return probes::refinement(miss.at[lane], n_, p_.epsilon()); };
    const std::array courses{fresh(0), fresh(1), fresh(2), fresh(3)};
    LaneBounds worst{};
    for (Index side = 0; side < p_.sides(); ++side) solve_side(side, courses, worst);
    return worst;
  }

 private:
  using V = batch::Number<Lanes, IsComplex>;
  using Factors = LaneFactors<V>;
  static constexpr int panel = Factors::panel;

  [[nodiscard]] bool is_definite() const { return p_.shape == SquareShape::positive_definite; }
  /// Row i of the scaled matrix.
  V* scaled(int i) { return copy_.data() + i * factors_.pitch; }

  void require_less(const Lanes& a, const Lanes& b) { flaws_ = if_less(a, b, flaws_, batch::infinity); }

  /// Some columns of the members, to a row-major target.
  void read(const Members<const std::byte>& from, Index left, int columns, V* target, int pitch) const {
    const auto typed = [&, rows = n_]<class R>(R) {
      const LaneMembers<const R, IsComplex> members(from, first_);
      // Two columns at a time fill the lines of the target.
      for (int j = 0; j < columns; j += 2)
        for (int i = 0; i < rows; ++i) {
          target[i * pitch + j] = members.get(i, left + j);
          if (j + 1 < columns) target[i * pitch + j + 1] = members.get(i, left + j + 1);
        }
    };
    p_.single ? typed(float{}) : typed(double{});
  }

  void write(Index side) const {
    const auto typed = [&]<class R>(R) {
      const LaneMembers<R, IsComplex> x(p_.x, first_);
      for (int i = 0; i < n_; ++i) x.set(i, side, y_[i] * column_scales_[i]);
    };
    p_.single ? typed(float{}) : typed(double{});
  }

  void choose_scales() {
    const int n = n_;
    Lanes* const column_sizes = column_scales_.data();
    std::fill_n(column_sizes, n, 0);
    for (int i = 0; i < n; ++i) {
      const V* const row = scaled(i);
      Lanes size;
      for (int j = 0; j < n; ++j) size = larger(size, largest_part(row[j]));
      const Lanes scale = row_scales_[i] = leveller(size);
      for (int j = 0; j < n; ++j) column_sizes[j] = larger(column_sizes[j], largest_part(row[j]) * scale);
    }
    for (int j = 0; j < n; ++j) {
      require_less(1 / probes::safe_size, column_sizes[j]);
      column_scales_[j] = leveller(column_sizes[j]);
    }
  }

  /// Scales the matrix and hands it to the factors. Returns a definite member's largest gap between mirrored entries.
  Lanes equilibrate() {
    const int n = n_;
    const bool definite = is_definite();
    if (!definite) choose_scales();
    for (int i = 0; i < n && definite; ++i)
      row_scales_[i] = column_scales_[i] = root_leveller(size_of(real_of(scaled(i)[i])));
    Lanes gap;
    for (int i = 0; i < n; ++i) {
      V* const row = scaled(i);
      V* const handed = factors_.row(i);
      const Lanes scale = row_scales_[i];
      const Lanes* const column_scales = column_scales_.data();
      Lanes sum;
      for (int j = 0; j < n; ++j) sum = sum + size_of(handed[j] = row[j] = row[j] * scale * column_scales[j]);
      row_sums_[i] = sum;
      for (int j = 0; j <= i && definite; ++j) gap = larger(gap, largest_part(row[j] - conjugated(scaled(j)[i])));
    }
    require_less(gap, p_.tolerated_gap());
    return gap;
  }

  /// The largest part of value(i) over the rows, or NaN.
  template <class Value> [[nodiscard]] Lanes largest(const Value& value) const {
    LargestPart size;
    for (int i = 0; i < n_; ++i) size.take(value(i));
    return size.get();
  }

  /// Returns the largest miss, which is not finite in a lane with a flaw.
  Lanes probe() {
    LargestPart miss;
    for (int start = 0; start < std::ssize(known_); start += n_) {
      const Both<V>* const known = known_.data() + start;
      for (int first = 0; first < n_; first += panel) {
        const std::array<Both<V>, panel> sums = factors_.times(scaled(first), known, 0, n_);
        Factors::for_panel([&](int i) { probe_sides_[first + i] = sums[i]; });
      }
      for (int i = 0; i < n_; ++i)
        probe_sides_[i] = plus_product(probe_sides_[i], real_lanes<IsComplex>(row_sums_[i]), nudges_[start + i]);
      factors_.solve(probe_sides_.data(), probed_.data());
      for (int i = 0; i < n_; ++i) {
        miss.take(probed_[i].first - known[i].first);
        miss.take(probed_[i].second - known[i].second);
      }
    }
    return miss.get() + flaws_;
  }

  void take_residual(const Lanes& y_size) {
    using Sum = batch::Number<AnchoredLanes, IsComplex>;
    for (int first = 0; first < n_; first += panel) {
      const auto anchor = [&](int i) { return row_sums_[first + i] * y_size * probes::anchor_per_reach; };
      std::array<Sum, panel> sums;
      Factors::for_panel([&](int i) {
        if constexpr (IsComplex) {
          sums[i] = {{anchor(i), 0}, {anchor(i), 0}};
        } else {
          sums[i] = {anchor(i), 0};
        }
      });
      sums = factors_.times(scaled(first), y_.data(), 0, n_, sums);
      Factors::for_panel([&](int i) {
        const auto shortfall = [&](const Lanes& c, const AnchoredLanes& sum) {
          return (c - (sum.high - anchor(i))) - sum.low;
        };
        if constexpr (IsComplex) {
          residual_[first + i] = {shortfall(c_[first + i].re, sums[i].re), shortfall(c_[first + i].im, sums[i].im)};
        } else {
          residual_[first + i] = shortfall(c_[first + i], sums[i]);
        }
      });
    }
  }

  void solve_side(Index side, std::array<Refinement, Lanes::count> courses, LaneBounds& worst) {
    read(p_.b, side, 1, c_.data(), 1);
    const Lanes given = largest([&](int i) { return c_[i]; });
    Lanes widest;
    for (int i = 0; i < n_; ++i) {
      residual_[i] = c_[i] = c_[i] * row_scales_[i];
      y_[i] = V{};
      widest = larger(widest, column_scales_[i]);
    }
    const Lanes over_widest = leveller(widest);
    Lanes going = 1;
    Lanes y_size;
    Lanes x_size;
    for (;;) {
      factors_.solve(residual_.data(), correction_.data());
      y_size = largest([&](int i) { return y_[i] = if_less(0, going, y_[i] + correction_[i], y_[i]); });
      x_size = largest([&](int i) { return y_[i] * column_scales_[i]; });
      const Lanes step = largest([&](int i) { return correction_[i]; });
      const Lanes unscaled = x_size * over_widest;
      std::array<double, Lanes::count> goes{};
      for (int k = 0; k < Lanes::count; ++k)
        goes[k] = going.at[k] > 0 && courses[k].goes_on({step.at[k], y_size.at[k], unscaled.at[k]}) ? 1 : 0;
      if (goes[0] + goes[1] + goes[2] + goes[3] == 0) break;
      going = Lanes::of([&](int k) { return goes[k]; });
      take_residual(y_size);
    }
    write(side);
    for (int k = 0; k < Lanes::count; ++k) {
      const bool in_range = probes::is_in_range(y_size.at[k], x_size.at[k], p_.single) || given.at[k] == 0;
      worst[k] = std::max(worst[k], in_range ? courses[k].bound() : batch::infinity);
    }
  }

  SquareBatch p_;
  int n_;
  Factors factors_;
  std::vector<V> copy_;
  std::vector<Both<V>> known_;  // The solutions of one pair of probes after another.
  std::vector<Both<V>> nudges_;
  std::vector<Both<V>> probe_sides_;
  std::vector<Both<V>> probed_;
  std::vector<Lanes> row_scales_;
  std::vector<Lanes> column_scales_;
  std::vector<Lanes> row_sums_;
  std::vector<V> c_;  // The scaled system is S y = c.
  std::vector<V> y_;
  std::vector<V> residual_;
  std::vector<V> correction_;
  Index first_ = 0;  // The member in the first lane.
  Lanes flaws_;      // Infinite where the member is not for this method, and else 0.
};

}  // namespace

void factor_in_lanes(const SquareBatch& batch, Verdicts verdicts) {
  (batch.complex ? solve_by_fours<LaneSolver<true>> : solve_by_fours<LaneSolver<false>>)(batch, verdicts);
}

}  // namespace plumbline::backend::cpu
