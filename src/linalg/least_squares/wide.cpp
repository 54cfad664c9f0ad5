// Fewer rows than columns. With A^H = Q R, the steps x += A^H (R^H R)^-1 (b - A x) keep x in the range of A^H, where
// the solution of least norm lies. Both products with A cancel, so both are extra-precise.
#include "linalg/least_squares/convergence.hpp"
#include "linalg/least_squares/estimates.hpp"
#include "linalg/least_squares/lapack.hpp"
#include "linalg/least_squares/range.hpp"
#include "linalg/least_squares/subspace.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

template <class W>
Attempt<W> refine(const Problem<W>& problem, const Workspace<W>& workspace, const Factor<W>& factor) {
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

/// The rank is that of A with unit columns, whose condition is at most sqrt(n) (A's longest column) / (A's least
/// singular value). No column is longer than A's norm, or than the maxima of the rows taken together.
template <class W> bool surely_has_full_rank(const Problem<W>& problem, const Factor<W>& factor) {
  const double root = std::sqrt(problem.a.columns());
  if (clears_tolerance(root * unscaled_condition(factor), problem.tolerance)) return true;
  double longest = 0;
  for (const double maximum : problem.a.adjoint().column_maxima())
    longest = std::hypot(longest, maximum, backend::is_complex<W> ? maximum : 0);
  return clears_tolerance(root * longest * factor.condition() / std::ranges::min(factor.lengths()), problem.tolerance);
}

template <class W> Factor<W> usable_factor(const Workspace<W>& workspace, const Coefficients<W>& a) {
  Factor<W> factor(workspace, a, {}, Gram<W>(workspace, a, {}));
  if (!factor.is_usable()) factor.orthogonalise(Goal::backward_stable);
  return factor;
}

/// The left singular vectors that count, of A with unit columns.
template <class W> struct Range {
  Temporary<W> basis;  // On the device.
  double condition;
};

/// Nothing if the rank is full.
template <class W> std::optional<Range<W>> find_range(const Problem<W>& problem, const Workspace<W>& workspace) {
  const Algebra<W> algebra = workspace.factors;
  const UnitColumns<W> unit(problem.a);
  const Factor<W> factor = usable_factor(workspace, {workspace.device.backend(), In<W>(unit.matrix).adjoint()});
  const In<W> r = factor.r();
  if (clears_tolerance(estimate_condition(algebra, r), problem.tolerance)) return std::nullopt;
  if (auto subspace = Subspace<W>::find(algebra, r, {}, problem.tolerance)) {
    if (subspace->rank == r.rows) return std::nullopt;
    return Range<W>{std::move(subspace->basis), subspace->condition};
  }
  const Spectrum<W> spectrum(algebra.to_host(r), problem.tolerance);
  if (spectrum.rank == r.rows) return std::nullopt;
  return Range<W>{workspace.device.from_host(Algebra<W>::host().copy(spectrum.right_adjoint().adjoint())),
                  spectrum.condition()};
}

/// With U the basis, U^H A x = U^H b has full rank and the same solution of least norm.
template <class W> Attempt<W> solve_reduced(const Problem<W>& problem, const Range<W>& range) {
  if (range.condition > largest_refinable_condition) return std::nullopt;
  const Algebra<W> device = problem.a.device();
  const In<W> u = range.basis;
  const Temporary<W> tall = device.zeros(problem.a.columns(), u.columns);
  problem.a.adjoint().add_product(1, u, tall);
  const Temporary<W> b = device.product(u.adjoint(), problem.b);
  const Problem<W> reduced{{device.backend(), In<W>(tall).adjoint()}, b, problem.tolerance, problem.precision};

  const Workspace<W> workspace(device.backend(), u.columns, b.columns);
  Factor<W> factor = usable_factor(workspace, reduced.a.adjoint());
  if (unscaled_condition(factor) > largest_unguarded_spread * range.condition) return std::nullopt;
  auto solution = factor.attempt(Goal::backward_stable, [&] { return refine(reduced, workspace, factor); });
  if (solution) {
    solution->info.condition = range.condition;
    solution->info.route = Route::rank_revealing;
  }
  return solution;
}

}  // namespace

template <class W> Attempt<W> solve_wide(const Problem<W>& problem, const Workspace<W>& workspace, Gram<W> gram) {
  Factor<W> factor(workspace, problem.a.adjoint(), {}, std::move(gram));
  if (!surely_has_full_rank(problem, factor)) {
    if (const auto range = find_range(problem, workspace)) return solve_reduced(problem, *range);
  }
  return factor.attempt(Goal::backward_stable, [&] { return refine(problem, workspace, factor); });
}

#define PLUMBLINE_INSTANTIATE(W) template Attempt<W> solve_wide(const Problem<W>&, const Workspace<W>&, Gram<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
