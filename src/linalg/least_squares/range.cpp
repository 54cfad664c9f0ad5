#include "linalg/least_squares/range.hpp"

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

double times_power_of_two(double value, int exponent) { return std::ldexp(value, exponent); }
std::complex<double> times_power_of_two(std::complex<double> value, int exponent) {
  return {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
}

/// The larger part's magnitude, or NaN.
template <class W> double magnitude(W value) {
  return std::isnan(std::imag(value)) ? NAN : std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
}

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

/// 2^exponent, up to a common factor.
std::vector<double> weights_of(const Exponents& exponents) {
  const auto [lowest, highest] = std::ranges::minmax(exponents.values);
  const int middle = (lowest + highest) / 2;
  std::vector<double> weights(exponents.values.size());
  std::ranges::transform(exponents.values, weights.begin(), [&](int exponent) {
    return std::ldexp(1.0, std::clamp(exponent - middle, -largest_weight_exponent, largest_weight_exponent));
  });
  return weights;
}

}  // namespace

bool in_safe_range(const std::vector<double>& squares) {
  const double largest = std::ldexp(1.0, 2 * moderate_exponent);
  return std::ranges::all_of(squares, [&](double square) { return square <= largest && square >= 1 / largest; });
}

double log_spread(const std::vector<double>& lengths) {
  double shortest = infinity;
  for (const double length : lengths)
    if (length > 0) shortest = std::min(shortest, length);
  return std::log2(std::ranges::max(lengths)) - std::log2(shortest);
}

std::vector<double> reciprocals(std::vector<double> values) {
  for (double& value : values) value = value > 0 ? 1 / value : 0;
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

template <class W> void check_representable(Algebra<W> owner, In<W> x, double largest) {
  const Coefficients<W> elements(owner.backend(), x);
  if (const auto culprit = find_culprit(elements, elements.column_maxima(), largest))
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

template <class W> UnitColumns<W>::UnitColumns(const Coefficients<W>& a) {
  const Algebra<W> device = a.device();
  const Exponents exponents(a.column_maxima());
  matrix = a.copy(exponents.scales());
  lengths = device.column_squares(matrix);
  for (double& length : lengths) length = std::sqrt(length);
  device->widen(matrix, nullptr, device.from_host(reciprocals(lengths)).data(), matrix);
  for (Index j = 0; j < a.columns(); ++j) lengths[j] = std::ldexp(lengths[j], exponents.values[j]);
}

template <class W> Attempt<W> solve_if_extreme(const Problem<W>& problem) {
  const Algebra<W> device = problem.a.device();
  const Coefficients<W> b(device.backend(), problem.b);
  std::vector<double> a_maxima = finite_maxima(solver_checks, "A", problem.a);
  // Scaling the columns of a wide matrix apart would change which solution is the shortest.
  if (problem.is_wide()) std::ranges::fill(a_maxima, std::ranges::max(a_maxima));
  Exponents of_a(a_maxima);
  const Exponents of_b(finite_maxima(solver_checks, "b", b));
  if (of_a.are_moderate() && of_b.are_moderate()) return std::nullopt;

  const Temporary<W> scaled_b = b.copy(of_b.scales());
  Problem<W> scaled{problem.a, scaled_b, problem.tolerance, problem.precision};
  Temporary<W> scaled_a;
  if (of_a.are_moderate()) {
    std::ranges::fill(of_a.values, 0);
  } else {
    scaled_a = problem.a.copy(of_a.scales());
    scaled.a = {device.backend(), In<W>(scaled_a)};
    scaled.weights = weights_of(of_a);
  }

  Solution<W> solution = solve(scaled);
  const Temporary<W> x = solution.owner.to_host(solution.x);
  for (Index j = 0; j < x.columns; ++j) {
    for (Index i = 0; i < x.rows; ++i) x(i, j) = times_power_of_two(x(i, j), of_b.values[j] - of_a.values[i]);
    solution.info.residual_norms[j] = std::ldexp(solution.info.residual_norms[j], of_b.values[j]);
  }
  return Solution<W>{device.from_host(x), device, std::move(solution.info)};
}

#define PLUMBLINE_INSTANTIATE(W)                                                                         \
  template std::vector<double> finite_maxima(const Checks&, const char*, const Coefficients<W>&, Index); \
  template void check_representable(Algebra<W>, In<W>, double);                                          \
  template struct UnitColumns<W>;                                                                        \
  template Attempt<W> solve_if_extreme(const Problem<W>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
