// When the refinement of a square solve stops, and what it can then vouch for. For host and device code alike.
//
// The system is scaled to (R A C) y = R b, with x = C y. A step takes the residual of y in extra precision, solves for
// a correction d, and adds it. If a solve errs by at most `rate` times its result, what is left of the error in y is at
// most (rate |d| + noise |y|) / (1 - rate), where the noise is the residual's own. The rate is the larger of what the
// condition predicts and what successive corrections show. After Demmel et al., LAPACK Working Note 165.
#pragma once

#include <plumbline/types.hpp>

#include <limits>

namespace plumbline::backend {

/// Each epsilon is the spacing of a format's numbers at 1.
struct Precisions {
  double result;    ///< Of x as it is returned.
  double factors;   ///< Of the factors and the solves with them. y is kept in at least this precision.
  double residual;  ///< Of the sums in a residual.
};

/// What is known of the scaled matrix and its factors.
struct Conditioning {
  double condition;  ///< An estimate of |A| |A^-1| in the maximum norm, which may be a few times too low.
  Index terms;       ///< The most non-zeros in a row.
  /// The largest element of the factors over that of the matrix; or, if it is measured and larger, the backward error
  /// of a solve in units of the factors' epsilon.
  double growth = 1;
};

/// Maximum norms for one right-hand side. That of a vector with a NaN must be NaN or infinite.
struct StepSizes {
  double correction;  ///< Of d.
  double solution;    ///< Of y + d.
  double unscaled;    ///< Of C (y + d), over the largest element of C. Without column scales, the same as `solution`.
};

/// The course of one right-hand side's refinement:
///
///     Refinement refinement(precisions, conditioning);
///     if (refinement.can_converge()) do { residual, solve, add } while (refinement.goes_on(sizes));
///     refuse unless refinement.bound() < 1
class Refinement {
 public:
  /// A solve errs by about condition times growth times half an epsilon. The rest is for an estimate that is too low.
  static constexpr double predicted_margin = 4;
  /// The ratio of two corrections shows the rate in one direction only.
  static constexpr double observed_margin = 2;
  /// Nothing is vouched for at a slower rate.
  static constexpr double slowest_rate = 0.5;
  /// Another step is not worth its time once the bound is within this many epsilons of the result.
  static constexpr double good_enough = 8;
  /// Steps that each gain two bits reach full precision in this many.
  static constexpr int most_steps = 30;

  constexpr Refinement(Precisions precisions, Conditioning conditioning)
      : result_epsilon_(precisions.result),
        working_epsilon_(precisions.factors),
        rate_(predicted_margin * precisions.factors * conditioning.condition * larger(1, conditioning.growth)),
        noise_(2 * precisions.residual * conditioning.condition * static_cast<double>(conditioning.terms + 1)) {}

  /// False if the matrix may be singular for all that its factors show. No right-hand side changes that, not even 0.
  [[nodiscard]] constexpr bool can_converge() const { return rate_ <= slowest_rate; }

  /// Takes in a step whose correction has been added, and says whether another would pay.
  constexpr bool goes_on(StepSizes sizes) {
    // What a correction holds of y's own rounding and of the residual's noise does not shrink, and shows no rate.
    const double floor = (working_epsilon_ + noise_) * sizes.solution;
    if (steps_ > 0 && can_converge() && sizes.correction > 2 * floor)
      rate_ = larger(rate_, observed_margin * (sizes.correction - floor) / previous_);
    previous_ = sizes.correction;
    ++steps_;

    left_ = (rate_ * sizes.correction + noise_ * sizes.solution) / (1 - rate_);
    excess_ = left_ == 0 ? 0 : left_ / sizes.unscaled;
    if (!can_converge() || !(excess_ < infinity)) excess_ = infinity;
    return can_converge() && !is_tight() && sizes.correction > 2 * floor && steps_ < most_steps;
  }

  /// For x = C y rounded to the result's type, if that neither overflows nor underflows. Infinite before any step.
  [[nodiscard]] constexpr double bound() const { return result_epsilon_ + excess_; }

  /// The same, for an x whose largest part is `size` after rounding to a type whose least positive number is `least`.
  /// It is infinite if x has overflowed, or has underflowed to 0 though y is not 0.
  [[nodiscard]] constexpr double bound(double size, double least, bool y_is_zero) const {
    if (y_is_zero) return bound();
    return size > 0 && size < infinity ? bound() + least / size : infinity;
  }

  /// The error in y that the bound allows for, if it can converge.
  [[nodiscard]] constexpr double left() const { return left_; }
  [[nodiscard]] constexpr double rate() const { return rate_; }
  [[nodiscard]] constexpr bool is_tight() const { return bound() <= good_enough * result_epsilon_; }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  /// NaN if b is.
  static constexpr double larger(double a, double b) { return b <= a ? a : b; }

  double result_epsilon_;
  double working_epsilon_;
  double rate_;
  double noise_;
  double previous_ = 0;
  double left_ = infinity;
  double excess_ = infinity;  // What the bound holds besides the last rounding.
  int steps_ = 0;
};

}  // namespace plumbline::backend
