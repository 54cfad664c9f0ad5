// Fewer rows than columns. With A^H = Q R, the steps x += A^H (R^H R)^-1 (b - A x) keep x in the range of A^H, where
// the solution of least norm lies. Both products with A cancel, so both are extra-precise.
#include "linalg/least_squares/convergence.hpp"
#include "linalg/least_squares/problem.hpp"
#include "linalg/least_squares/range.hpp"
#include "linalg/least_squares/truncation.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// If uneven columns raise the condition number by more than this, the rounding errors that reducing A makes in its
/// long columns begin to compete with its short ones.
constexpr double most_harm_from_scaling = 1e3;

template <class W>
std::optional<Solution<W>> refine(const Problem<W>& problem, const Workspace<W>& workspace, const Factor<W>& factor) {
  if (factor.condition() > largest_refinable_condition) return std::nullopt;
  const Algebra<W> algebra = workspace.factors;
  const Index k = problem.b.columns;
  Temporary<W> x = workspace.device.zeros(problem.a.columns(), k);
  const Temporary<W> r = workspace.common(problem.a.rows(), k);
  workspace.device.assign(r, problem.b);

  // Adds the correction for the residual in r, and gives the squares of its lengths.
  const auto correct = [&] {
    workspace.hand_over();
    algebra->solve(upper<W>(factor.r()).adjoint(), 1, r, r);
    std::vector<double> squares = algebra.column_squares(r);
    algebra->solve(upper<W>(factor.r()), -1, r, r);
    problem.a.adjoint().residual(r, x, x);
    return squares;
  };
  const std::vector<double> solution_squares = correct();
  Convergence convergence(
      {problem.precision, factor.condition(), factor.contraction(), problem.a.has_precise_residuals(k)});
  std::vector<Step> steps(k);
  do {
    problem.a.residual(x, problem.b, r);
    const std::vector<double> squares = correct();
    for (Index j = 0; j < k; ++j) {
      const double length = std::sqrt(squares[j]);
      steps[j] = {.correction = length, .image = length, .solution = std::sqrt(solution_squares[j]), .residual = 0};
    }
  } while (convergence.continues_after(steps));
  workspace.hand_over();  // The device is still reading r.
  if (!convergence.succeeded()) return std::nullopt;
  return Solution<W>{std::move(x),
                     workspace.device,
                     {.rank = r.rows,
                      .condition = factor.condition(),
                      .residual_norms = {},
                      .route = factor.is_orthogonalised() ? Route::qr : Route::gram}};
}

/// A bound on the condition of A itself, from the factor of A^H.
template <class W> double unscaled_condition(const Factor<W>& factor) {
  const auto [shortest, longest] = std::ranges::minmax(factor.lengths());
  return factor.condition() * longest / shortest;
}

template <class W> Factor<W> usable_factor(const Workspace<W>& workspace, const Coefficients<W>& a) {
  Factor<W> factor(workspace, a, {}, Gram<W>(workspace, a, {}));
  if (!factor.is_usable()) factor.orthogonalise(Goal::backward_stable);
  return factor;
}

/// The spectrum of the adjoint of A with unit columns, unless an estimate shows that the rank is full.
template <class W> std::optional<Spectrum<W>> find_spectrum(const Problem<W>& problem, const Workspace<W>& workspace) {
  const UnitColumns<W> unit(problem.a);
  const Factor<W> factor = usable_factor(workspace, {workspace.device.backend(), In<W>(unit.matrix).adjoint()});
  if (clears_tolerance(estimate_condition<W>(workspace.factors, factor.r()), problem.tolerance)) return std::nullopt;
  return Spectrum<W>(workspace.factors.to_host(factor.r()), problem.tolerance);
}

/// With U the singular vectors that count, U^H A x = U^H b has full rank and the same solution of least norm.
template <class W> std::optional<Solution<W>> solve_reduced(const Problem<W>& problem, const Spectrum<W>& spectrum) {
  if (spectrum.condition() > largest_refinable_condition) return std::nullopt;
  const Algebra<W> device = problem.a.device();
  const Temporary<W> u = device.from_host(Algebra<W>::host().copy(spectrum.right_adjoint().adjoint()));
  const Temporary<W> tall = device.zeros(problem.a.columns(), spectrum.rank);
  problem.a.adjoint().add_product(1, u, tall);
  const Temporary<W> b = device.product(u.adjoint(), problem.b);
  const Problem<W> reduced{{device.backend(), In<W>(tall).adjoint()}, b, problem.tolerance, problem.precision};

  const Workspace<W> workspace(device.backend(), spectrum.rank, b.columns);
  Factor<W> factor = usable_factor(workspace, reduced.a.adjoint());
  if (unscaled_condition(factor) > most_harm_from_scaling * spectrum.condition()) return std::nullopt;
  auto solution = factor.attempt(Goal::backward_stable, [&] { return refine(reduced, workspace, factor); });
  if (solution) {
    solution->info.condition = spectrum.condition();
    solution->info.route = Route::rank_revealing;
  }
  return solution;
}

}  // namespace

template <class W>
std::optional<Solution<W>> solve_wide(const Problem<W>& problem, const Workspace<W>& workspace, Gram<W> gram) {
  Factor<W> factor(workspace, problem.a.adjoint(), {}, std::move(gram));
  // The rank is that of A with unit columns, whose condition is at most sqrt(n) times that of A.
  if (!clears_tolerance(std::sqrt(problem.a.columns()) * unscaled_condition(factor), problem.tolerance)) {
    const std::optional<Spectrum<W>> spectrum = find_spectrum(problem, workspace);
    if (spectrum && spectrum->rank < problem.a.rows()) return solve_reduced(problem, *spectrum);
  }
  return factor.attempt(Goal::backward_stable, [&] { return refine(problem, workspace, factor); });
}

#define PLUMBLINE_INSTANTIATE(W) \
  template std::optional<Solution<W>> solve_wide(const Problem<W>&, const Workspace<W>&, Gram<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
