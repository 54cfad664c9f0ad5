// Solves with an Inverse, and refines with residuals in two doubles.
#pragma once

#include "library/backend/batch/inverse.hpp"
#include "library/backend/refinement.hpp"

namespace plumbline::backend::batch {

/// The scaled system is S y = c, with x = y 2^(column_shift - shift_).
template <class Team, class Part, bool IsComplex> class Refiner {
 public:
  using Value = Number<double, IsComplex>;
  using Entry = Number<Part, IsComplex>;
  /// An inverse in two doubles has a solution in two doubles, and a residual that knows its own error.
  static constexpr bool is_careful = std::is_same_v<Part, Pair>;

  PLUMBLINE_PORTABLE Refiner(const Team& team, const Inverse<Team, Part, IsComplex>& inverse, Arena& arena)
      : team_(team),
        inverse_(inverse),
        n_(inverse.n),
        c_(arena.take<Value>(n_)),
        y_(arena.take<Entry>(n_)),
        residual_(arena.take<Entry>(n_)),
        slack_(arena.take<double>(n_)),
        noise_(arena.take<double>(n_)),
        roundings_(arena.take<double>(n_)),
        errors_(arena.take<double>(n_)) {}

  struct Solved {
    double bound;  ///< Infinite or NaN if there is none.
    Cause cause;   ///< Of a bound that is not below 1.
  };

  /// Writes one column of x.
  PLUMBLINE_PORTABLE Solved solve(Index side) {
    const Elements<IsComplex>& elements = inverse_.elements;
    const bool is_zero = !start(side);
    double bound = elements.epsilon();
    if (!is_zero) {
      correct();
      if constexpr (is_careful) {
        bound += refine_carefully();
      } else {
        bound = refine();
      }
    }
    const double size = from_bits(team_.largest(
        n_, [&](Index i) { return elements.set_x(i, side, shifted(lead(y_[i]), inverse_.column_shift[i] - shift_)); }));
    if (is_zero || !(bound < 1)) return {bound, Cause::singular};
    if (!(size < infinity)) return {infinity, Cause::overflow};
    return {bound + (1 + bound) * (elements.least() / size), Cause::underflow};
  }

  [[nodiscard]] PLUMBLINE_PORTABLE Refinement refinement() const {
    constexpr double working = is_careful ? 0x1p-100 : 0x1p-52;
    return {{inverse_.elements.epsilon(), working, 0x1p-104}, {inverse_.condition, n_, inverse_.growth}};
  }

 private:
  /// More than any exponent with its shifts, to make those positive.
  static constexpr int bias = 1 << 20;
  /// Each gains at least 40 bits on a solution that two doubles hold exactly, and this many span their range.
  static constexpr int most_careful_steps = 26;

  /// Scales b, and makes it the residual of y = 0. False if it is 0.
  PLUMBLINE_PORTABLE bool start(Index side) {
    const SizeBits top = team_.largest(n_, [&](Index i) -> SizeBits {
      c_[i] = inverse_.elements.b(i, side);
      const SizeBits size = size_bits(c_[i]);
      return size == 0 ? 0 : exponent_of(size) + inverse_.row_shift[i] + bias;
    });
    shift_ = top == 0 ? 0 : bias - static_cast<int>(top);
    widest_ = static_cast<int>(team_.largest(n_,
                                             [&](Index i) -> SizeBits {
                                               c_[i] = shifted(c_[i], inverse_.row_shift[i] + shift_);
                                               y_[i] = Entry{};
                                               residual_[i] = with_parts<Part>(c_[i]);
                                               return inverse_.column_shift[i] + bias;
                                             })) -
              bias;
    return top != 0;
  }

  PLUMBLINE_PORTABLE void take_residual() const {
    team_.each(n_, [&](Index i) {
      auto sum = with_parts<std::conditional_t<is_careful, Tracked, Pair>>(c_[i]);
      for (Index j = 0; j < n_; ++j) sum = plus_product(sum, -inverse_.scaled[i + j * n_], y_[j]);
      if constexpr (is_careful) {
        residual_[i] = normalised(sum);
        slack_[i] = 0x1p-51 * slack_of(sum) + sum_epsilon() * size_of(lead(residual_[i]));
      } else {
        residual_[i] = lead(normalised(sum));
      }
    });
  }

  /// Adds the correction to y, and returns its size.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the first is the whole solution.
  PLUMBLINE_PORTABLE double correct() const {
    return from_bits(team_.largest(n_, [&](Index i) {
      Entry sum{};
      for (Index j = 0; j < n_; ++j)
        sum = plus_product(sum, inverse_.cells[i + j * n_], residual_[inverse_.row_of_column[j]]);
      Entry& y = y_[inverse_.column_of_row[i]];
      if constexpr (is_careful) roundings_[i] = 0x1p-51 * (low_size(y) + size_of(lead(sum)));
      y = plus(y, sum);
      return size_bits(lead(sum));
    }));
  }

  /// The largest part of y, as it is or in the scale of x over that of the widest column.
  [[nodiscard]] PLUMBLINE_PORTABLE double solution_size(bool unscaled) const {
    return from_bits(team_.largest(n_, [&](Index i) {
      return size_bits(shifted(lead(y_[i]), unscaled ? inverse_.column_shift[i] - widest_ : 0));
    }));
  }

  [[nodiscard]] PLUMBLINE_PORTABLE double refine() const {
    Refinement course = refinement();
    double correction = 0;
    do {
      take_residual();
      correction = correct();
    } while (course.goes_on({correction, solution_size(false), solution_size(true)}));
    return course.bound();
  }

  /// A bound on row i of |I - X S| times the errors that y had before this step. It takes n times a residual's work.
  [[nodiscard]] PLUMBLINE_PORTABLE double inherited_error(Index i) const {
    double sum = 0;
    for (Index j = 0; j < n_; ++j) {
      auto defect = with_parts<Part>(number<IsComplex>(j == inverse_.column_of_row[i] ? 1 : 0));
      double terms = 0;
      for (Index k = 0; k < n_; ++k) {
        const Value entry = inverse_.scaled[inverse_.row_of_column[k] + j * n_];
        defect = normalised(plus_product(defect, -entry, inverse_.cells[i + k * n_]));
        terms += size_of(entry) * size_of(lead(inverse_.cells[i + k * n_]));
      }
      sum += (size_of(lead(defect)) + sum_epsilon() * terms) * errors_[j];
    }
    return 2 * sum;
  }

  /// The error of a sum of n products in two doubles, over the sum of their sizes.
  [[nodiscard]] PLUMBLINE_PORTABLE double sum_epsilon() const { return 0x1p-102 * static_cast<double>(n_); }

  /// Returns what the bound holds besides the last rounding. A Refinement goes by norms, and vouches for nothing if y
  /// is tiny where the columns are very short. This follows the errors to each component.
  [[nodiscard]] PLUMBLINE_PORTABLE double refine_carefully() const {
    const double rate = 0x1p-96 * inverse_.condition * (1 + inverse_.growth);
    double error = infinity;
    double excess = infinity;
    for (int step = 0; step < most_careful_steps && !(excess < inverse_.elements.epsilon()); ++step) {
      take_residual();
      const double underflow = 0x1p-1060 * static_cast<double>(n_) * (1 + solution_size(false));
      const double noise = from_bits(team_.largest(n_, [&](Index i) {
        noise_[i] = underflow;
        for (Index j = 0; j < n_; ++j)
          noise_[i] += size_of(lead(inverse_.cells[i + j * n_])) * (slack_[inverse_.row_of_column[j]] + underflow);
        return size_bits(noise_[i]);
      }));
      const double spread = 2 * rate * (correct() + noise);
      team_.each(n_, [&](Index i) { noise_[i] += step == 0 ? spread : std::fmin(spread, inherited_error(i)); });
      const double previous = error;
      error = from_bits(team_.largest(n_, [&](Index i) {
        const Index unknown = inverse_.column_of_row[i];
        errors_[unknown] = noise_[i] + std::fmin(roundings_[i], 0x1p-103 * size_of(lead(y_[unknown])));
        return size_bits(shifted(errors_[unknown], inverse_.column_shift[unknown] - widest_));
      }));
      excess = error / solution_size(true);
      if (!(error < previous / 4)) break;
    }
    return rate < 0.25 ? excess : infinity;
  }

  const Team& team_;
  const Inverse<Team, Part, IsComplex>& inverse_;
  Index n_;
  Value* c_;
  Entry* y_;
  Entry* residual_;
  double* slack_;      // The error of each row's residual.
  double* noise_;      // What that does to the unknown that row i of the cells yields.
  double* roundings_;  // Of adding its last correction.
  double* errors_;     // Of y.
  int shift_ = 0;
  int widest_ = 0;  // The largest column shift.
};

}  // namespace plumbline::backend::batch
