// The choice of solver. The fast routes go first, and nearly always settle the problem. What follows is for a rank that
// the scale of the rows may have decided, and for a weak error bound.
#include "library/operations/least_squares/multiprecision/solve.hpp"
#include "library/operations/least_squares/balance.hpp"
#include "library/operations/least_squares/heavy_rows.hpp"
#include "library/operations/least_squares/range.hpp"
#include "library/operations/least_squares/residual_norms.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// A solution whose bound is within this many epsilons is not worth any more time.
constexpr double good_ulps = 1e3;
/// A weaker bound is worth the time of a glance.
constexpr double seconds_for_a_better_bound = 0.02;
/// With fewer than three certain digits, the caller would rather wait.
constexpr double useless_bound = 1e-3;
constexpr double seconds_for_a_useful_bound = 2;
/// And so for standard errors with fewer than six digits.
constexpr double weak_root_error = 1e-6;

/// The largest error, as a fraction of the largest element of its right-hand side's solution. Sets the maxima.
template <class W> double measure(const Problem<W>& problem, Solution<W>& solution) {
  solution.maxima = Coefficients<W>(solution.owner.backend(), In<W>(solution.x)).column_maxima();
  if (std::ranges::min(solution.maxima) == 0) {
    // The only x of zeros that is surely exact is that for a b of zeros.
    const std::vector<double> of_b = Coefficients<W>(problem.a.device().backend(), problem.b).column_maxima();
    for (Index j = 0; j < solution.x.columns; ++j)
      if (of_b[j] == 0 && solution.maxima[j] == 0) solution.errors[j] = 0;
  }
  long double bound = 0;
  for (Index j = 0; j < solution.x.columns; ++j) {
    if (solution.errors[j] == 0) continue;
    if (std::isnan(solution.errors[j]) || solution.maxima[j] == infinity) solution.errors[j] = infinity;
    bound = std::max(bound, solution.errors[j] / std::min(solution.maxima[j], std::numeric_limits<double>::max()));
  }
  return static_cast<double>(bound);
}

/// With as many independent rows as equations, the weights of the rows do not change the solution.
template <class W> Attempt<W> solve_unweighted(const Problem<W>& problem, const Balance& balance) {
  const Algebra<W> device = problem.a.device();
  const std::vector<int> rows = centred(balance.scaling.rows);
  const auto a = divided_exactly<W>(device.to_host(problem.a.copy()), rows);
  const auto b = divided_exactly<W>(device.to_host(problem.b), rows);
  if (!a || !b) return std::nullopt;
  const Temporary<W> even_a = device.from_host(*a);
  const Temporary<W> even_b = device.from_host(*b);
  Problem<W> even = problem.with({device.backend(), In<W>(even_a)}, even_b);
  even.tolerance = 0;
  Attempt<W> solution = solve_in_double(even);
  if (!solution || solution->cut.rank < problem.order()) return std::nullopt;
  solution->cut = balance.cut;
  solution->residual_norms = residual_norms_at_any_scale<W>(problem, solution->x);
  return solution;
}

template <class W> class Search {
 public:
  explicit Search(const Problem<W>& problem) : problem_(problem) {}

  Solution<W> run() && {
    offer(solve_in_double(problem_));
    if (best_ && best_->cut.rank == problem_.order() && is_settled()) return std::move(*best_);

    const Balance balance = find_balance(problem_, best_ ? std::optional(best_->cut) : std::nullopt);
    if (best_ && balance.cut.rank > best_->cut.rank) best_.reset();
    if (balance.scales_rows() && balance.cut.rank == problem_.a.rows() && problem_.doubt.rows == 0)
      offer(solve_unweighted(problem_, balance));
    // With only the columns scaled, nothing is closer to a matrix near a lower rank than the fast routes' truncation.
    const Loss loss = best_ && !balance.scales_rows() ? Loss::exact : Loss::any;
    if (wants_more(balance.scales_rows())) offer(solve_in_multiprecision(problem_, balance, loss));
    return std::move(
        *best_);  // NOLINT(bugprone-unchecked-optional-access): with Loss::any, the last route never fails.
  }

 private:
  void offer(Attempt<W> attempt) {
    if (!attempt) return;
    const double bound = measure(problem_, *attempt);
    // An exact zero among the singular values can lower the rank, which only the multiprecision route sees.
    if (best_ && bound >= bound_ && attempt->cut.rank == best_->cut.rank) {
      best_->root = std::move(attempt->root);  // Later routes have more digits.
      return;
    }
    best_ = std::move(attempt);
    bound_ = bound;
  }

  /// At full rank, without a balance.
  [[nodiscard]] bool is_settled() const {
    if (!wants_more(/*rows_may_be_to_blame=*/true)) return true;
    return !wants_more(/*rows_may_be_to_blame=*/false) && !may_have_weights(problem_.a, problem_.doubt.rows);
  }

  /// Whether the multiprecision route is worth its time. Weights may not cost half of the digits, at any size.
  [[nodiscard]] bool wants_more(bool rows_may_be_to_blame) const {
    if (!best_ || wants_better_root(best_->cut.condition, rows_may_be_to_blame)) return true;
    const double weak_bound = std::pow(problem_.precision, 2.0 / 3);
    // The condition alone may cost a third of them, and no precision brings back what a factor has lost.
    const bool is_excused = problem_.doubt.rows > 0 || (!rows_may_be_to_blame && best_->cut.rank == problem_.order());
    if (bound_ <= (is_excused ? weak_bound : good_ulps * problem_.precision)) return false;
    if (rows_may_be_to_blame && bound_ > std::sqrt(problem_.precision)) return true;
    const bool is_useless = bound_ > useless_bound && problem_.doubt.rows == 0;
    return seconds_in_multiprecision(problem_) <=
           (is_useless ? seconds_for_a_useful_bound : seconds_for_a_better_bound);
  }

  /// No refinement follows the inverse of a factor, so it loses as many digits as the condition has.
  [[nodiscard]] bool wants_better_root(double condition, bool rows_may_be_to_blame) const {
    const double error = condition * epsilon;
    if (!problem_.wants_root || error <= std::max(largest_root_error, problem_.precision)) return false;
    if (error <= weak_root_error) return seconds_in_multiprecision(problem_) <= seconds_for_a_better_bound;
    return rows_may_be_to_blame || seconds_in_multiprecision(problem_) <= seconds_for_a_useful_bound;
  }

  const Problem<W>& problem_;
  Attempt<W> best_;
  double bound_ = infinity;
};

}  // namespace

template <class W> Solution<W> solve(const Problem<W>& problem) { return Search<W>(problem).run(); }

#define PLUMBLINE_INSTANTIATE(W) template Solution<W> solve(const Problem<W>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
