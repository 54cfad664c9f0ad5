#include "library/operations/least_squares/range.hpp"

#include "library/operations/least_squares/error_bounds.hpp"
#include "library/operations/least_squares/residual_norms.hpp"
#include "library/operations/least_squares/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// With magnitudes within 2^+-160, which covers all of float, neither the squares nor the rounding errors that
/// refinement works with leave the range of double.
constexpr int moderate_exponent = 160;
/// 2^e and 2^-e are both normal numbers.
constexpr int largest_exponent = 1000;

constexpr Checks solver_checks("least_squares");

struct Culprit {
  Index row;
  Index column;
  double magnitude;
};

/// The first element by columns that is NaN or larger than `largest`.
template <class W>
std::optional<Culprit> find_culprit(const Coefficients<W>& a, const std::vector<double>& maxima, double largest) {
  const Index j = std::ranges::find_if(maxima, [&](double maximum) { return maximum > largest; }) - maxima.begin();
  if (j == a.columns()) return std::nullopt;
  const Temporary<W> column = a.device().to_host(a.block(0, j, a.rows(), 1).copy());
  const W* found = std::find_if_not(column.data, column.data + column.rows - 1,
                                    [&](W value) { return magnitude(value) <= largest; });
  return Culprit{found - column.data, j, magnitude(*found)};
}

/// The maxima by which to scale A's columns. Scaling them apart changes which solution is the shortest, so they share
/// one if they can: always in a wide matrix, whose short columns may vanish.
std::vector<double> scaling_maxima(std::vector<double> maxima, bool wide) {
  // With a margin, so that the scaled columns are moderate whichever way their exponents round.
  constexpr int widest_spread = 2 * moderate_exponent - 4;
  if (!wide && Exponents(maxima).are_moderate()) return std::vector<double>(maxima.size(), 1);
  const double largest = std::ranges::max(maxima);
  const double common = wide ? largest : std::sqrt(largest) * std::sqrt(shortest(maxima));
  const bool together = wide || log_spread(maxima) < widest_spread;
  for (double& maximum : maxima)
    if (together || maximum == 0) maximum = common;
  return maxima;
}

/// 2^exponent, up to a common factor.
std::vector<double> weights_of(const Exponents& exponents) {
  std::vector<double> weights;
  for (const int exponent : centred(exponents.values))
    weights.push_back(std::ldexp(1.0, std::clamp(exponent, -largest_weight_exponent, largest_weight_exponent)));
  return weights;
}

}  // namespace

bool in_safe_range(const std::vector<double>& squares) {
  const double largest = std::ldexp(1.0, 2 * moderate_exponent);
  return std::ranges::all_of(squares, [&](double square) { return square <= largest && square >= 1 / largest; });
}

double log_spread(const std::vector<double>& lengths) {
  return std::log2(std::ranges::max(lengths)) - std::log2(shortest(lengths));
}

std::vector<double> reciprocals(std::vector<double> values) {
  for (double& value : values) value = value > 0 ? 1 / value : 0;
  return values;
}

std::vector<double> square_roots(std::vector<double> values) {
  for (double& value : values) value = std::sqrt(value);
  return values;
}

template <class W>
std::vector<double> finite_maxima(const Checks& checks, const char* name, const Coefficients<W>& a, Index first_row) {
  std::vector<double> maxima = a.column_maxima();
  if (const auto culprit = find_culprit(a, maxima, std::numeric_limits<double>::max()))
    checks.fail(ErrorCode::non_finite, "{}({}, {}) is {}, counting from 0; replace it, or leave out its row", name,
                first_row + culprit->row, culprit->column, std::isnan(culprit->magnitude) ? "NaN" : "Inf");
  return maxima;
}

template <class W> void check_representable(const Solution<W>& solution, double largest) {
  if (const auto culprit = find_culprit<W>({solution.owner.backend(), In<W>(solution.x)}, solution.maxima, largest))
    solver_checks.fail(ErrorCode::non_finite,
                       "x({}, {}) is too large for the element type; scale b down, or column {} of A up", culprit->row,
                       culprit->column, culprit->row);
}

Exponents::Exponents(const std::vector<double>& maxima) : values(maxima.size()) {
  std::ranges::transform(maxima, values.begin(), [](double maximum) {
    return maximum > 0 ? std::clamp(std::ilogb(maximum), -largest_exponent, largest_exponent) : 0;
  });
}

std::vector<double> Exponents::scales() const {
  std::vector<double> result(values.size());
  std::ranges::transform(values, result.begin(), [](int exponent) { return std::ldexp(1.0, -exponent); });
  return result;
}

bool Exponents::are_moderate() const {
  return std::ranges::all_of(values, [](int exponent) { return std::abs(exponent) <= moderate_exponent; });
}

bool Exponents::are_clamped() const {
  return std::ranges::any_of(values, [](int exponent) { return std::abs(exponent) == largest_exponent; });
}

template <class W> UnitColumns<W>::UnitColumns(const Coefficients<W>& a) {
  const Algebra<W> device = a.device();
  const Exponents exponents(a.column_maxima());
  matrix = a.copy(exponents.scales());
  lengths = square_roots(device.column_squares(matrix));
  device.widen(matrix, nullptr, device.from_host(reciprocals(lengths)).data(), matrix);
  for (Index j = 0; j < a.columns(); ++j) lengths[j] = std::ldexp(lengths[j], exponents.values[j]);
}

template <class W>
Magnitudes<W>::Magnitudes(const Problem<W>& problem)
    : problem_(problem),
      of_a_(scaling_maxima(finite_maxima(solver_checks, "A", problem.a), problem.is_wide())),
      of_b_(finite_maxima<W>(solver_checks, "b", {problem.a.device().backend(), problem.b})) {}

template <class W> Attempt<W> Magnitudes<W>::solve_scaled() const {
  const Algebra<W> device = problem_.a.device();
  const Temporary<W> b = Coefficients<W>(device.backend(), problem_.b).copy(of_b_.scales());
  Problem<W> scaled = problem_.with(problem_.a, b);
  Temporary<W> a;
  if (std::ranges::any_of(of_a_.values, [](int exponent) { return exponent != 0; })) {
    a = problem_.a.copy(of_a_.scales());
    scaled.a = {device.backend(), In<W>(a)};
    if (spread(of_a_.values) > 0) scaled.weights = weights_of(of_a_);
  }

  Attempt<W> solution = solve_in_double(scaled);
  if (!solution) return std::nullopt;
  const Temporary<W> x = solution->owner.to_host(solution->x);
  const int lowest = std::ranges::min(of_a_.values);
  bool underflows = false;
  for (Index j = 0; j < x.columns; ++j) {
    const int of_b = of_b_.values[j];
    for (Index i = 0; i < x.rows; ++i) {
      const W unscaled = times_power_of_two(x(i, j), of_b - of_a_.values[i]);
      underflows = underflows || (x(i, j) != W{} && magnitude(unscaled) < std::numeric_limits<double>::min());
      x(i, j) = unscaled;
    }
    solution->errors[j] = std::ldexp(solution->errors[j], of_b - lowest);
    solution->residual_norms[j] = std::ldexp(solution->residual_norms[j], of_b);
  }
  solution->x = device.from_host(x);
  solution->owner = device;
  for (Index i = 0; i < solution->root.matrix.rows; ++i) solution->root.exponents[i] -= of_a_.values[i];
  // The residual is that of x as it is returned.
  if (underflows) solution->residual_norms = residual_norms_at_any_scale<W>(problem_, solution->x);
  return solution;
}

#define PLUMBLINE_INSTANTIATE(W)                                                                         \
  template std::vector<double> finite_maxima(const Checks&, const char*, const Coefficients<W>&, Index); \
  template void check_representable(const Solution<W>&, double);                                         \
  template struct UnitColumns<W>;                                                                        \
  template class Magnitudes<W>;
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
