// The choice of solver. Every problem starts with one pass for the Gram matrix of its shorter side.
#include "linalg/least_squares/range.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// Those of x as the caller will get it, which may be in single precision.
template <class W> std::vector<double> residual_norms(const Problem<W>& problem, In<W> x) {
  const Algebra<W> device = problem.a.device();
  const Temporary<W> rounded = device.copy(x);
  if (problem.precision > epsilon) {
    const Temporary<Single<W>> single(device.backend(), x.rows, x.columns);
    auto& kernels = device.backend().template kernels<Single<W>>();
    kernels.narrow(rounded, single);
    kernels.widen(single, nullptr, nullptr, rounded);
  }
  const Temporary<W> r = device.matrix(problem.b.rows, problem.b.columns);
  problem.a.residual(rounded, problem.b, r);
  std::vector<double> norms = device.column_squares(r);
  for (double& norm : norms) norm = std::sqrt(norm);
  return norms;
}

template <class W> Solution<W> find_solution(const Problem<W>& problem) {
  const Algebra<W> device = problem.a.device();
  const bool wide = problem.is_wide();
  const Workspace<W> workspace(device.backend(), std::min(problem.a.rows(), problem.a.columns()), problem.b.columns);
  Gram<W> gram = wide ? Gram<W>(workspace, problem.a.adjoint(), {}) : Gram<W>(workspace, problem.a, problem.b);
  if (wide) gram.b_squares = device.column_squares(problem.b);
  if (!in_safe_range(gram.a_squares) || !in_safe_range(gram.b_squares)) {
    if (auto solution = solve_if_extreme(problem)) return std::move(*solution);
  }
  if (std::ranges::max(gram.a_squares) == 0) {
    return {device.zeros(problem.a.columns(), problem.b.columns),
            device,
            {.rank = 0, .residual_norms = {}, .route = Route::rank_revealing}};
  }
  auto solution = (wide ? solve_wide<W> : solve_tall<W>)(problem, workspace, std::move(gram));
  return solution ? std::move(*solution) : solve_on_host(problem);
}

}  // namespace

template <class W> Solution<W> solve(const Problem<W>& problem) {
  Solution<W> solution = find_solution(problem);
  if (solution.info.residual_norms.empty()) solution.info.residual_norms = residual_norms<W>(problem, solution.x);
  return solution;
}

#define PLUMBLINE_INSTANTIATE(W) template Solution<W> solve(const Problem<W>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
