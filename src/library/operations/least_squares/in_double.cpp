// The fast routes. Every problem starts with one pass for the Gram matrix of its shorter side.
#include "library/operations/least_squares/range.hpp"

#include <algorithm>

namespace plumbline::detail::lstsq {

template <class W> Attempt<W> solve_in_double(const Problem<W>& problem) {
  const Algebra<W> device = problem.a.device();
  const bool wide = problem.is_wide();
  const Index sides = problem.b.columns;
  const Workspace<W> workspace(device.backend(), problem.order(), sides);
  // Rows that are independent are all met exactly, so those of a wide matrix rarely need their weights.
  std::optional<Rounded<W>> rounded;
  const Problem<W>& factored = wide || !problem.row_weights ? problem : rounded.emplace(problem).problem();
  Gram<W> gram(workspace, factored.tall(), wide ? In<W>{} : factored.b);
  if (wide) gram.b_squares = device.column_squares(problem.b);
  if (!in_safe_range(gram.a_squares) || !in_safe_range(gram.b_squares)) {
    if (const Magnitudes<W> magnitudes(problem); magnitudes.are_extreme()) return magnitudes.solve_scaled();
  }
  if (std::ranges::max(gram.a_squares) > 0) {
    return wide ? solve_wide(problem, workspace, std::move(gram))
                : solve_tall(problem, factored, workspace, std::move(gram));
  }
  return Solution<W>{.x = device.zeros(problem.a.columns(), sides),
                     .owner = device,
                     .cut = {.rank = 0, .condition = 1, .uncut_condition = infinity, .dropped = 0},
                     .route = Route::rank_revealing,
                     .errors = std::vector<long double>(sides),
                     .residual_norms = square_roots(gram.b_squares)};
}

#define PLUMBLINE_INSTANTIATE(W) template Attempt<W> solve_in_double(const Problem<W>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
