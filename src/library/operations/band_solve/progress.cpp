#include "library/operations/band_solve/progress.hpp"

#include <cmath>
#include <utility>

namespace plumbline::detail::band {
namespace {

using backend::first_side_column;
using backend::Level;

constexpr double working_roundoff = 0x1p-53;
/// The t of progress.hpp.
constexpr double chance = 0x1p-27;
/// It stands for 1 / t where the residual's rounding errors are concerned, which no step can shrink. They count with
/// their worst size and sign, and matter only for the worst matrices.
constexpr double noise_margin = 0x1p16;
/// What underflow can add to an entry of a residual, relative to the larger of 1 and the correction, for any bandwidth.
constexpr double underflow_noise = 0x1p-1040;
/// From the larger part of a complex number to its modulus, with room for the rounding of levels.
constexpr double to_modulus = 1.42;
/// A residual's share of the bound, in roundoffs, that is not worth another step.
constexpr double settled_roundoffs = 8;
/// A backward error above this does not come from a stable elimination.
constexpr double stable_backward_error = 0x1p-46;
/// Up to here the probe's estimate of the condition is near enough, without the gauge.
constexpr double plain_condition = 32;

/// ldexp of a long double takes as long as a GPU does for a short column.
long double power_of_two(int exponent) {
  return std::abs(exponent) < backend::double_bias ? backend::times_power(1.0, exponent) : std::ldexp(1.0L, exponent);
}

long double size_of(Level level) {
  constexpr Level one = Level{1} << backend::level_fraction_bits;
  if (level == 0) return 0;
  if (level == backend::non_finite_level) return std::numeric_limits<long double>::infinity();
  const long double fraction = static_cast<long double>(one + (level - 1) % one + 1) / one;
  return fraction * power_of_two(backend::exponent_of_level(level));
}

}  // namespace

double Range::bound(long double slack, long double size) const {
  const long double rounding = (roundoff > working_roundoff ? roundoff : 0) + to_modulus * (least / size);
  // Both are relative to the size before rounding.
  return rounding < 1 ? static_cast<double>((slack + rounding) / (1 - rounding)) : Outcome{}.bound;
}

bool Outcome::is_good(Range range) const {
  constexpr double twelve_digits = 0x1p-40;
  return slack <= std::max(twelve_digits, 2 * settled_roundoffs * range.roundoff);
}

Progress::Progress(Setting setting, std::span<const Level> sides)
    : to_norm_(to_modulus * std::sqrt(static_cast<double>(setting.order))),
      range_(setting.range),
      sums_exactly_(setting.sums_exactly) {
  columns_.reserve(sides.size());
  for (const Level side : sides) columns_.push_back({side});
}

void Progress::add(Index first_column, std::span<const backend::Reading> readings) {
  for (Index j = std::max(first_column, backend::probe_column); j < std::ssize(columns_); ++j) {
    Column& column = columns_[j];
    const backend::Reading& reading = readings[j];
    column.exponent = backend::exponent_of_level(reading.solution) + backend::exponent_of_level(column.side);
    column.solution = size_of(reading.solution);
    if (sums_exactly_) column.drift = 0;
    if (steps_ > 0 || sums_exactly_) column.drift += to_modulus * working_roundoff * column.solution;
    column.noise +=
        working_roundoff * size_of(reading.noise) + underflow_noise * std::max<Size>(1, size_of(reading.reach));
    column.earlier[1] = std::exchange(column.earlier[0], std::exchange(column.residual, size_of(reading.residual)));
    has_overflowed_ = has_overflowed_ || !std::isfinite(column.solution + column.noise + column.residual);
  }
  probe_solution_ += columns_[backend::probe_column].solution;
  const Size probe_reach = size_of(readings[backend::probe_column].reach);
  if (steps_ == 0) {
    pivots_grew_ = has_overflowed_ || columns_[backend::probe_column].residual > stable_backward_error * probe_reach;
    condition_ = std::max(condition_, probe_reach);
  }
  condition_ = std::max(condition_, size_of(readings[backend::gauge_column].reach));
  ++steps_;
}

bool Progress::is_regular() const {
  const Column& probe = columns_[backend::probe_column];
  return !has_overflowed_ && to_norm_ * (probe.residual + probe.noise) <= chance / 2;
}

Progress::Size Progress::error_from_residual(const Column& column) const {
  return to_modulus * probe_solution_ / (chance / 2) * to_norm_ * column.residual;
}

Progress::Size Progress::error_from_noise(const Column& column) const {
  return probe_solution_ * noise_margin * to_norm_ * column.noise;
}

Progress::Size Progress::settled_error(const Column& column) const {
  return std::max(settled_roundoffs * range_.roundoff * column.solution, error_from_noise(column));
}

bool Progress::is_settled(const Column& column) const { return error_from_residual(column) <= settled_error(column); }

bool Progress::is_stalled(const Column& column) const {
  return steps_ > std::ssize(column.earlier) && column.residual > column.earlier[1] / 4;
}

bool Progress::goes_on() const {
  const Column& probe = columns_[backend::probe_column];
  if (has_overflowed_ || steps_ == most_steps || to_norm_ * probe.noise > chance / 2) return false;
  if (!is_regular()) return !is_stalled(probe);
  if (first_open_column() < first_side_column) return true;
  return std::any_of(columns_.begin() + first_side_column, columns_.end(),
                     [&](const Column& column) { return !is_settled(column) && !is_stalled(column); });
}

int Progress::steps_to_come() const {
  int steps = 1;
  for (const Column& column : std::span(columns_).subspan(first_side_column)) {
    if (!(column.residual < column.earlier[0] / 4)) continue;
    const Size rate = column.residual / column.earlier[0];
    int own = 1;
    Size error = error_from_residual(column) * rate;
    for (; error > settled_error(column) && steps_ + own < most_steps; ++own) error *= rate;
    steps = std::max(steps, own);
  }
  return steps;
}

Index Progress::first_open_column() const {
  return is_regular() && (steps_ > 1 || condition_ <= plain_condition) ? first_side_column : backend::gauge_column;
}

Outcome Progress::outcome() const {
  Outcome outcome{
      .condition = static_cast<double>(condition_), .is_regular = is_regular(), .pivots_grew = pivots_grew_};
  if (!is_regular()) return outcome;
  outcome.bound = outcome.slack = 0;
  for (Index side = std::ssize(columns_) - first_side_column - 1; side >= 0; --side) {
    const Column& column = columns_[first_side_column + side];
    if (column.side == 0) continue;
    // A level is a little more than its magnitude.
    const Size solution = column.solution * (1 - 0x1p-15L);
    const Size slack = (error_from_residual(column) + error_from_noise(column) + column.drift) / solution;
    const double bound = range_.bound(slack, solution * power_of_two(backend::exponent_of_level(column.side)));
    outcome.slack = std::max(outcome.slack, static_cast<double>(slack));
    outcome.bound = std::max(outcome.bound, bound);
    if (slack >= 0.5) continue;
    if (column.exponent >= range_.overflow) outcome.overflowing_side = side;
    if (bound >= 1) outcome.underflowing_side = side;
  }
  return outcome;
}

}  // namespace plumbline::detail::band
