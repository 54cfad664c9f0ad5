// At least as many rows as columns. x += (R^H R)^-1 A^H (b - A x) converges to the exact solution of the stored data,
// however large the residual, because A^H (b - A x) is formed in twice the working precision.
#include "library/operations/least_squares/convergence.hpp"
#include "library/operations/least_squares/error_bounds.hpp"
#include "library/operations/least_squares/estimates.hpp"
#include "library/operations/least_squares/range.hpp"
#include "library/operations/least_squares/residual_norms.hpp"
#include "library/operations/least_squares/subspace.hpp"
#include "library/operations/least_squares/truncation.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// Rounding x adds about an ulp of A x to the residual, in quadrature. This many ulps hide it.
constexpr double ulps_that_hide_rounding = 1e3;

template <class W> class TallSolver {
 public:
  TallSolver(const Problem<W>& problem, const Workspace<W>& workspace, const Factor<W>& factor)
      : problem_(problem),
        workspace_(workspace),
        algebra_(workspace.factors),
        factor_(factor),
        lengths_(algebra_.from_host(factor.lengths())),
        x_(workspace.common(problem.a.columns(), problem.b.columns)),
        cut_(Cut::none(x_.rows, factor.condition())),
        null_length_(std::ranges::max(factor.lengths())),
        left_by_steps_(x_.columns) {}

  Attempt<W> solve() && {
    if (!clears_tolerance(cut_.condition, problem_.tolerance)) reveal_rank();
    // A column of zeros holds what is left of the shifts.
    if (std::ranges::min(factor_.lengths()) == 0) cut_.uncut_condition = infinity;
    if (cut_.condition > largest_refinable_condition) return std::nullopt;
    if (inverse_) {
      algebra_.assign(x_, inverse_->x);
    } else {
      algebra_.solve(upper<W>(factor_.r()), 1, factor_.rotated_b(), x_);
    }
    if (!factor_.is_orthogonalised()) {
      if (!refine()) return std::nullopt;
    } else if (precise()) {
      polish();
    }
    if (residual_norms_.empty()) residual_norms_ = residual_norms<W>(problem_, x_);
    std::vector<long double> errors = inverse_ ? errors_below_full_rank() : errors_at_full_rank();
    const Route route = inverse_ ? Route::rank_revealing : factor_.route();
    Solution<W> solution{std::move(x_), algebra_, cut_, route, std::move(errors), std::move(residual_norms_)};
    if (problem_.wants_root && inverse_) solution.root = InverseRoot<W>(algebra_.to_host(inverse_->right));
    return solution;
  }

 private:
  [[nodiscard]] bool precise() const { return problem_.a.has_precise_residuals(x_.columns); }

  /// Sets cut_, and inverse_ if the rank is not full.
  void reveal_rank() {
    const Temporary<W> r = factor_.unit_r();
    if (problem_.weights.empty() && log_spread(factor_.lengths()) <= std::log2(largest_unguarded_spread)) {
      if (const auto found = Subspace<W>::find(algebra_, r, factor_.rotated_b(), problem_.tolerance, cut_.condition)) {
        cut_ = found->cut;
        if (cut_.rank < r.columns) inverse_ = found->invert(algebra_, factor_.lengths());
        return;
      }
    }
    const Temporary<W> on_host = algebra_.to_host(r);
    const Spectrum<W> spectrum(on_host, problem_.tolerance);
    cut_ = spectrum.cut();
    if (cut_.rank == r.columns) return;
    null_length_ = std::min(null_length_, spectrum.null_length(factor_.lengths()));
    inverse_ = Truncation<W>(problem_, on_host, spectrum, factor_.lengths())
                   .invert(algebra_, algebra_.to_host(factor_.rotated_b()));
  }

  /// dx = (A^H A)^+ g. On the way, `image` gets A dx in the basis Q, in as many rows as the rank.
  void correct(In<W> g, Out<W> image, Out<W> dx) const {
    if (inverse_) {
      algebra_.multiply(1, inverse_->left, g, 0, image.row_range(0, cut_.rank));
      algebra_.multiply(1, inverse_->right, image.row_range(0, cut_.rank), 0, dx);
    } else {
      algebra_.solve(upper<W>(factor_.r()).adjoint(), 1, g, image);
      algebra_.solve(upper<W>(factor_.r()), 1, image, dx);
    }
  }

  bool refine() {
    Convergence convergence = start_steps();
    while (convergence.continues_after(step(problem_.b, x_, std::nullopt))) {
    }
    finish_steps(convergence);
    return convergence.succeeded();
  }

  /// For an x that is backward stable already, and may be more accurate than any step can be.
  ///
  /// Here the rounding of what is being refined comes back from a step multiplied by condition^2 epsilon, which is as
  /// much as two steps remove. So after every second step, what has been found moves into the right-hand side, and the
  /// steps go on from zero. x gets the sum if that stands clear of the noise of the last step.
  void polish() {
    const Index k = x_.columns;
    const Temporary<W> r = workspace_.device.matrix(problem_.b.rows, k);
    const Temporary<W> recent = workspace_.common(x_.rows, k);
    const Temporary<W> sum = algebra_.zeros(x_.rows, k);
    const Temporary<W> base = algebra_.copy(x_);
    Convergence convergence = start_steps();
    problem_.a.residual(x_, problem_.b, r);
    while (true) {
      algebra_.assign(recent, recent, 0);
      const std::vector<Step> first = step(r, recent, base);
      // r has been rounded to double.
      for (Index j = 0; j < k; ++j)
        left_by_steps_[j] += estimate_margin * cut_.condition * epsilon / 2 * (first[j].residual + first[j].image);
      const bool continues = convergence.continues_after(first) && convergence.continues_after(step(r, recent, base));
      algebra_.add(1, sum, 1, recent, sum);
      if (!continues) break;
      algebra_.add(1, x_, 1, sum, base);
      problem_.a.residual(recent, r, r);
      workspace_.hand_over();
    }
    finish_steps(convergence);

    const std::vector<double> found = square_roots(algebra_.scaled_squares(sum, lengths_.data()));
    std::vector<double> taken(k);
    for (Index j = 0; j < k; ++j) {
      taken[j] = convergence.stands_clear(j, found[j]) ? 1 : 0;
      left_by_steps_[j] += found[j] * (1 - taken[j] + convergence.steps_taken() * epsilon);
    }
    algebra_.widen(sum, nullptr, algebra_.from_host(taken).data(), sum);
    algebra_.add(1, x_, 1, sum, x_);
  }

  [[nodiscard]] Convergence start_steps() const {
    // A truncated inverse comes with no bound on its error.
    return Convergence({problem_.precision, cut_.condition, inverse_ ? 1 : factor_.contraction(), precise()});
  }

  /// Moves y towards A^+ b. The solution that counts is base + y.
  [[nodiscard]] std::vector<Step> step(In<W> b, Out<W> y, std::optional<In<W>> base) const {
    const Index k = y.columns;
    const Temporary<W> g = workspace_.common(y.rows, k);
    const Buffer<double> residual_squares(workspace_.device.backend(), k, Memory::shared);
    problem_.a.normal_residual(problem_.row_weights.values, y, b, g, residual_squares.data());

    // Side by side, so that one kernel measures all three.
    const Temporary<W> measured = algebra_.zeros(y.rows, 3 * k);
    const Out<W> dx = measured.column_range(0, k);
    workspace_.hand_over();
    correct(g, measured.column_range(2 * k, k), dx);
    algebra_.add(1, y, 1, dx, y);
    algebra_.add(1, y, base ? 1 : 0, base.value_or(y), measured.column_range(k, k));
    algebra_.widen(measured.column_range(0, 2 * k), lengths_.data(), nullptr, measured.column_range(0, 2 * k));
    const std::vector<double> squares = algebra_.column_squares(measured);

    // Rounding g can hide an error in x of this times |A dx|.
    const double blind_spot = cut_.condition * cut_.condition * epsilon;
    std::vector<Step> steps(k);
    for (Index j = 0; j < k; ++j) {
      const double image = std::sqrt(squares[2 * k + j]);
      steps[j] = {.correction = std::sqrt(squares[j]) + blind_spot * image,
                  .image = image,
                  .solution = std::sqrt(squares[k + j]),
                  .residual = std::sqrt(std::max(0.0, residual_squares.data()[j] - squares[2 * k + j]))};
    }
    return steps;
  }

  /// Keeps what the last steps tell of the error and of the residual.
  void finish_steps(const Convergence& convergence) {
    bool residuals_known = true;
    for (Index j = 0; j < x_.columns; ++j) {
      const Step& last = convergence.last_step(j);
      // An orthogonalised R contracts A times the error, and not the error itself.
      const double correction =
          factor_.is_orthogonalised() ? estimate_margin * cut_.condition * last.image : last.correction;
      left_by_steps_[j] += error_after_step(factor_.safe_contraction(), correction);
      z_lengths_.push_back(last.solution);
      residual_norms_.push_back(last.residual);
      if (last.residual < ulps_that_hide_rounding * problem_.precision * last.solution) residuals_known = false;
    }
    if (!residuals_known) residual_norms_.clear();
  }

  [[nodiscard]] std::vector<double> z_lengths() const {
    return z_lengths_.empty() ? square_roots(algebra_.scaled_squares(x_, lengths_.data())) : z_lengths_;
  }

  [[nodiscard]] std::vector<long double> errors_at_full_rank() const {
    const Index rows = problem_.a.rows();
    const double unit = problem_.a.residual_unit(x_.columns);
    Noise noise{sum_error(x_.rows, unit) + problem_.doubt.error, sum_error(rows, unit) + problem_.doubt.error};
    // Without a step, x is as good as Q^H b.
    if (z_lengths_.empty()) noise.residual += sum_error(rows, unit);
    const std::vector<double> z = z_lengths();
    const double per_residual = estimate_margin * cut_.condition * problem_.doubt.mixing;
    const double least = shortest(factor_.lengths());
    std::vector<long double> errors(x_.columns);
    for (Index j = 0; j < x_.columns; ++j) {
      const double r = residual_norms_[j];
      errors[j] = (left_by_steps_[j] + error_from_noise(cut_, noise, z[j], r) + per_residual * r) / least;
    }
    return errors;
  }

  [[nodiscard]] std::vector<long double> errors_below_full_rank() const {
    // Weights stand for columns that differ far more in length than a bound from norms can bear.
    if (!problem_.weights.empty()) return std::vector<long double>(x_.columns, infinity);
    const double of_sums = sum_error(problem_.a.rows(), problem_.a.residual_unit(x_.columns));
    // Mixing leaves the null space alone, and reaches the residual with one power of the condition less.
    const double of_doubt = problem_.doubt.error + problem_.doubt.mixing / cut_.condition;
    const double perturbation = factor_.perturbation(cut_.condition) + of_sums + of_doubt + problem_.ambiguity(cut_);
    return CutError(cut_, shortest(factor_.lengths()), null_length_, perturbation)
        .of(square_roots(algebra_.column_squares(x_)), z_lengths(), residual_norms_);
  }

  const Problem<W>& problem_;
  const Workspace<W>& workspace_;
  Algebra<W> algebra_;
  const Factor<W>& factor_;
  Buffer<double> lengths_;
  Temporary<W> x_;
  Cut cut_;
  double null_length_;  // As in CutError.
  std::optional<PseudoInverse<W>> inverse_;
  // For each right-hand side. z is x times the lengths of A's columns.
  std::vector<double> left_by_steps_;  // At full rank, the error in z but for the noise of the products.
  std::vector<double> z_lengths_;
  std::vector<double> residual_norms_;
};

}  // namespace

template <class W>
Attempt<W> solve_tall(const Problem<W>& problem, const Problem<W>& rounded, const Workspace<W>& workspace,
                      Gram<W> gram) {
  Factor<W> factor(workspace, rounded.a, rounded.b, std::move(gram));
  const Goal goal = problem.a.has_precise_residuals(problem.b.columns) ? Goal::backward_stable : Goal::orthonormal;
  Attempt<W> solution = factor.attempt(goal, [&] { return TallSolver<W>(problem, workspace, factor).solve(); });
  if (solution && problem.wants_root && solution->cut.rank == problem.a.columns())
    solution->root = InverseRoot<W>(factor.inverse(std::max(largest_root_error, problem.precision)));
  return solution;
}

#define PLUMBLINE_INSTANTIATE(W) \
  template Attempt<W> solve_tall(const Problem<W>&, const Problem<W>&, const Workspace<W>&, Gram<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
