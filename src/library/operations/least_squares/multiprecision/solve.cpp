#include "library/operations/least_squares/multiprecision/solve.hpp"

#include "library/operations/least_squares/estimates.hpp"
#include "library/operations/least_squares/multiprecision/normal_equations.hpp"
#include "library/operations/least_squares/range.hpp"
#include "library/operations/least_squares/residual_norms.hpp"

#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

using multiprecision::RealProblem;
using multiprecision::RealSolution;

template <class W> constexpr Index parts = backend::is_complex<W> ? 2 : 1;

/// The elements of a packed matrix, with the imaginary part of each below the real.
template <class W> In<double> stacked_parts(In<W> a) {
  return In<double>::packed(reinterpret_cast<const double*>(a.data), parts<W> * a.rows, a.columns);
}

/// The real matrix that does to stacked parts what `a` does to the numbers. Its transpose is that of the adjoint.
template <class W> Temporary<double> real_form(Temporary<W> a) {
  if constexpr (backend::is_complex<W>) {
    Temporary<double> real = Algebra<double>::host().matrix(2 * a.rows, 2 * a.columns);
    for (Index j = 0; j < a.columns; ++j) {
      for (Index i = 0; i < a.rows; ++i) {
        real(2 * i, 2 * j) = real(2 * i + 1, 2 * j + 1) = a(i, j).real();
        real(2 * i + 1, 2 * j) = a(i, j).imag();
        real(2 * i, 2 * j + 1) = -a(i, j).imag();
      }
    }
    return real;
  } else {
    return a;
  }
}

template <class Value> std::vector<Value> repeated(const std::vector<Value>& values, Index times) {
  std::vector<Value> result;
  for (const Value value : values) result.insert(result.end(), times, value);
  return result;
}

/// From the columns of a root of the real form. As complex numbers, they count each direction twice.
template <class W> InverseRoot<W> from_real_root(const std::vector<std::vector<long double>>& columns) {
  const Index rows = columns.empty() ? 0 : std::ssize(columns.front()) / parts<W>;
  InverseRoot<W> root(Algebra<W>::host().matrix(rows, std::ssize(columns)));
  for (Index i = 0; i < rows; ++i) {
    long double largest = 0;
    for (const auto& column : columns)
      for (Index part = 0; part < parts<W>; ++part) largest = std::max(largest, std::abs(column[parts<W> * i + part]));
    root.exponents[i] = largest > 0 ? std::ilogb(largest) : 0;
    const long double scale = std::ldexp(1 / std::sqrt(static_cast<long double>(parts<W>)), -root.exponents[i]);
    for (Index k = 0; k < root.matrix.columns; ++k) {
      std::transform(&columns[k][parts<W> * i], &columns[k][parts<W> * i] + parts<W>,
                     reinterpret_cast<double*>(&root.matrix(i, k)),
                     [&](long double part) { return static_cast<double>(part * scale); });
    }
  }
  return root;
}

/// Changes of the data that leave x* as valid as before.
struct Leeway {
  /// Of each non-zero of the scaled T. A matrix that is only near a lower rank is near many of that rank.
  double change = 0;
  Doubt doubt;
};

/// A copy with random errors in the rows in doubt. They are mixed by I + mixing u v^T, for the two columns of `mixers`.
Temporary<double> with_noise(In<double> a, Doubt doubt, In<double> mixers, RandomReals& random) {
  const Algebra<double> host = Algebra<double>::host();
  Temporary<double> noisy = host.copy(a);
  if (doubt.rows == 0) return noisy;
  const std::vector<double> lengths = UnitColumns<double>({host.backend(), a.row_range(0, doubt.rows)}).lengths;
  const double share = doubt.error * std::sqrt(3.0 / static_cast<double>(doubt.rows));
  for (Index j = 0; j < a.columns; ++j) {
    double mixed = 0;
    for (Index i = 0; i < doubt.rows; ++i) mixed += doubt.mixing * mixers(i, 1) * a(i, j);
    for (Index i = 0; i < doubt.rows; ++i) noisy(i, j) += share * lengths[j] * random() + mixers(i, 0) * mixed;
  }
  return noisy;
}

/// Adds what the leeway can do to x, from solutions for data changed at random (Kenney and Laub, 1994).
void add_effect(const RealProblem& problem, Leeway leeway, double margin, RealSolution& solution) {
  constexpr Index samples = 3;
  constexpr long double largest_linear_effect = 0.25;
  std::vector<long double> spreads(solution.x.size());
  const Scaling& scaling = problem.scaling;
  RandomReals random;
  for (Index sample = 0; sample < samples; ++sample) {
    const Temporary<double> mixers = Algebra<double>::host().matrix(leeway.doubt.rows, 2);
    std::generate_n(mixers.data, 2 * mixers.rows, std::ref(random));
    const Temporary<double> t = with_noise(problem.t, leeway.doubt, mixers, random);
    const Temporary<double> b = with_noise(problem.b, leeway.doubt, mixers, random);
    for (Index j = 0; j < t.columns; ++j) {
      for (Index i = 0; i < t.rows; ++i)
        if (t(i, j) != 0) t(i, j) += std::ldexp(leeway.change * random(), scaling.rows[i] + scaling.columns[j]);
    }
    RealProblem changed = problem;
    changed.t = t;
    changed.b = b;
    changed.wants_root = false;
    const RealSolution other = multiprecision::solve(changed);
    for (std::size_t j = 0; j < spreads.size(); ++j) {
      for (std::size_t i = 0; i < other.x[j].size(); ++i)
        spreads[j] = std::max(spreads[j], std::abs(other.x[j][i] - solution.x[j][i]));
    }
  }
  for (std::size_t j = 0; j < spreads.size(); ++j) {
    const long double error = margin * spreads[j];
    const auto exceeds_error = [&](long double element) { return largest_linear_effect * std::abs(element) >= error; };
    solution.errors[j] += std::ranges::any_of(solution.x[j], exceeds_error) ? error : infinity;
  }
}

}  // namespace

template <class W> Attempt<W> solve_in_multiprecision(const Problem<W>& problem, const Balance& balance, Loss loss) {
  // More has been dropped than our own rounding errors explain.
  if (loss == Loss::exact && balance.cut.dropped > default_tolerance(epsilon, problem.order())) return std::nullopt;
  const Algebra<W> device = problem.a.device();
  const Temporary<double> t = real_form(device.to_host(problem.tall().copy()));
  const Temporary<W> b = device.to_host(problem.b);
  std::vector<double> weights(problem.row_weights ? b.rows : 0);
  if (problem.row_weights)
    device.backend().download(weights.data(), problem.row_weights.values, b.rows * sizeof(double));
  weights = repeated(weights, parts<W>);
  Cut cut = balance.cut;
  RealProblem real{.t = t,
                   .b = stacked_parts<W>(b),
                   .wide = problem.is_wide(),
                   .scaling = {repeated(balance.scaling.rows, parts<W>), repeated(balance.scaling.columns, parts<W>)},
                   .rank = parts<W> * cut.rank,
                   .condition = cut.condition <= largest_refinable_condition ? cut.condition : infinity,
                   .weights = problem.row_weights ? weights.data() : nullptr,
                   .wants_root = problem.wants_root && !problem.is_wide()};
  real.scaling.rows.resize(parts<W> * problem.a.rows());
  if (real.wide) std::swap(real.scaling.rows, real.scaling.columns);
  RealSolution found = multiprecision::solve(real);
  if (!found.exact && loss == Loss::exact) return std::nullopt;

  Leeway leeway{.doubt = {parts<W> * problem.doubt.rows, problem.doubt.error, problem.doubt.mixing}};
  if (!found.exact) leeway.change = 4 * (problem.precision + cut.dropped * std::sqrt(problem.order()));
  if (leeway.change > 0 || leeway.doubt.rows > 0) {
    // With this margin, all the samples fall short of a random change of a quarter of their size a few times in a
    // million. What a higher tolerance cuts is not random: it can line up with the residual, which a sample does by one
    // part in the root of the number of rows.
    constexpr double margin = 16;
    add_effect(real, leeway, margin * (cut.dropped > problem.rounding_level() ? std::sqrt(t.rows) : 1), found);
  }
  if (found.exact && found.rank < t.columns) {
    if (found.rank < real.rank) {
      Problem<W> resolved = problem;
      resolved.tolerance = default_tolerance(epsilon, problem.order());
      cut.rank = found.rank / parts<W>;
      if (const Cut kept = find_balance(resolved, std::nullopt).cut; kept.rank == cut.rank) cut = kept;
    }
    cut.uncut_condition = infinity;
  }

  const Temporary<W> x = Algebra<W>::host().matrix(problem.a.columns(), b.columns);
  for (Index j = 0; j < x.columns; ++j) {
    std::ranges::copy(found.x[j], reinterpret_cast<double*>(&x(0, j)));
    found.errors[j] *= std::sqrt(parts<W>);
  }
  Temporary<W> on_device = device.from_host(x);
  std::vector<double> norms = residual_norms_at_any_scale<W>(problem, on_device);
  return Solution<W>{.x = std::move(on_device),
                     .owner = device,
                     .cut = cut,
                     .route = cut.rank < problem.order() ? Route::rank_revealing : Route::multiprecision,
                     .errors = std::move(found.errors),
                     .residual_norms = std::move(norms),
                     .root = from_real_root<W>(found.root)};
}

template <class W> double seconds_in_multiprecision(const Problem<W>& problem) {
  constexpr double exact_product = 2e-9;  // Of two doubles, added to an exact sum.
  constexpr double long_product = 6e-8;   // Of two numbers of a few hundred bits, added to a third.
  const auto length = static_cast<double>(parts<W> * problem.tall().rows());
  const auto order = static_cast<double>(parts<W> * problem.order());
  const auto sides = static_cast<double>(problem.b.columns);
  return length * order * (order / 2 * exact_product + sides * (problem.is_wide() ? long_product : exact_product)) +
         order * order * (order / (problem.wants_root ? 3 : 6) + sides) * long_product;
}

#define PLUMBLINE_INSTANTIATE(W)                                                        \
  template Attempt<W> solve_in_multiprecision(const Problem<W>&, const Balance&, Loss); \
  template double seconds_in_multiprecision(const Problem<W>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
