// At least as many rows as columns. x += (R^H R)^-1 A^H (b - A x) converges to the exact solution of the stored data,
// however large the residual, because A^H (b - A x) is formed in twice the working precision.
#include "linalg/least_squares/convergence.hpp"
#include "linalg/least_squares/estimates.hpp"
#include "linalg/least_squares/range.hpp"
#include "linalg/least_squares/subspace.hpp"
#include "linalg/least_squares/truncation.hpp"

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
        info_{.rank = x_.rows,
              .condition = factor.condition(),
              .residual_norms = {},
              .route = factor.is_orthogonalised() ? Route::qr : Route::gram} {}

  Attempt<W> solve() && {
    if (!clears_tolerance(info_.condition, problem_.tolerance)) reveal_rank();
    if (info_.condition > largest_refinable_condition) return std::nullopt;
    if (inverse_) {
      info_.route = Route::rank_revealing;
      algebra_.assign(x_, inverse_->x);
    } else {
      algebra_->solve(upper<W>(factor_.r()), 1, factor_.rotated_b(), x_);
    }
    if (!factor_.is_orthogonalised()) {
      if (!refine()) return std::nullopt;
    } else if (precise()) {
      polish();
    }
    return Solution<W>{std::move(x_), algebra_, std::move(info_)};
  }

 private:
  [[nodiscard]] bool precise() const { return problem_.a.has_precise_residuals(x_.columns); }

  /// Sets the rank and the condition, and inverse_ if the rank is not full.
  void reveal_rank() {
    const Temporary<W> r = factor_.unit_r();
    if (problem_.weights.empty() && log_spread(factor_.lengths()) <= std::log2(largest_unguarded_spread)) {
      if (const auto subspace = Subspace<W>::find(algebra_, r, factor_.rotated_b(), problem_.tolerance)) {
        if (subspace->rank == r.columns) return;
        info_.rank = subspace->rank;
        info_.condition = subspace->condition;
        inverse_ = subspace->invert(algebra_, factor_.lengths());
        return;
      }
    }
    const Temporary<W> on_host = algebra_.to_host(r);
    const Spectrum<W> spectrum(on_host, problem_.tolerance);
    info_.rank = spectrum.rank;
    info_.condition = spectrum.condition();
    if (spectrum.rank == r.columns) return;
    inverse_ = Truncation<W>(problem_, on_host, spectrum, factor_.lengths())
                   .invert(algebra_, algebra_.to_host(factor_.rotated_b()));
  }

  /// dx = (A^H A)^+ g. On the way, `image` gets A dx in the basis Q, in as many rows as the rank.
  void correct(In<W> g, Out<W> image, Out<W> dx) const {
    if (inverse_) {
      algebra_->multiply(1, inverse_->left, g, 0, image.row_range(0, info_.rank));
      algebra_->multiply(1, inverse_->right, image.row_range(0, info_.rank), 0, dx);
    } else {
      algebra_->solve(upper<W>(factor_.r()).adjoint(), 1, g, image);
      algebra_->solve(upper<W>(factor_.r()), 1, image, dx);
    }
  }

  bool refine() {
    Convergence convergence = start_steps();
    while (convergence.continues_after(step(problem_.b, x_, std::nullopt))) {
    }
    keep_residual_norms(convergence);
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
      const bool continues =
          convergence.continues_after(step(r, recent, base)) && convergence.continues_after(step(r, recent, base));
      algebra_->add(1, sum, 1, recent, sum);
      if (!continues) break;
      algebra_->add(1, x_, 1, sum, base);
      problem_.a.residual(recent, r, r);
      workspace_.hand_over();
    }
    keep_residual_norms(convergence);

    algebra_->widen(sum, lengths_.data(), nullptr, recent);
    std::vector<double> taken = algebra_.column_squares(recent);
    for (Index j = 0; j < k; ++j) taken[j] = convergence.stands_clear(j, std::sqrt(taken[j])) ? 1 : 0;
    algebra_->widen(sum, nullptr, algebra_.from_host(taken).data(), sum);
    algebra_->add(1, x_, 1, sum, x_);
  }

  [[nodiscard]] Convergence start_steps() const {
    // A truncated inverse comes with no bound on its error.
    return Convergence({problem_.precision, info_.condition, inverse_ ? 1 : factor_.contraction(), precise()});
  }

  /// Moves y towards A^+ b. The solution that counts is base + y.
  [[nodiscard]] std::vector<Step> step(In<W> b, Out<W> y, std::optional<In<W>> base) const {
    const Index k = y.columns;
    const Temporary<W> g = workspace_.common(y.rows, k);
    const Buffer<double> residual_squares(workspace_.device.backend(), k, Memory::shared);
    problem_.a.normal_residual(y, b, g, residual_squares.data());

    // Side by side, so that one kernel measures all three.
    const Temporary<W> measured = algebra_.zeros(y.rows, 3 * k);
    const Out<W> dx = measured.column_range(0, k);
    workspace_.hand_over();
    correct(g, measured.column_range(2 * k, k), dx);
    algebra_->add(1, y, 1, dx, y);
    algebra_->add(1, y, base ? 1 : 0, base.value_or(y), measured.column_range(k, k));
    algebra_->widen(measured.column_range(0, 2 * k), lengths_.data(), nullptr, measured.column_range(0, 2 * k));
    const std::vector<double> squares = algebra_.column_squares(measured);

    // Rounding g can hide an error in x of this times |A dx|.
    const double blind_spot = info_.condition * info_.condition * epsilon;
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

  void keep_residual_norms(const Convergence& convergence) {
    for (Index j = 0; j < x_.columns; ++j) {
      const Step& last = convergence.last_step(j);
      if (last.residual < ulps_that_hide_rounding * problem_.precision * last.solution) {
        info_.residual_norms.clear();
        return;
      }
      info_.residual_norms.push_back(last.residual);
    }
  }

  const Problem<W>& problem_;
  const Workspace<W>& workspace_;
  Algebra<W> algebra_;
  const Factor<W>& factor_;
  Buffer<double> lengths_;
  Temporary<W> x_;
  LeastSquaresInfo info_;
  std::optional<PseudoInverse<W>> inverse_;
};

}  // namespace

template <class W> Attempt<W> solve_tall(const Problem<W>& problem, const Workspace<W>& workspace, Gram<W> gram) {
  Factor<W> factor(workspace, problem.a, problem.b, std::move(gram));
  const Goal goal = problem.a.has_precise_residuals(problem.b.columns) ? Goal::backward_stable : Goal::orthonormal;
  return factor.attempt(goal, [&] { return TallSolver<W>(problem, workspace, factor).solve(); });
}

#define PLUMBLINE_INSTANTIATE(W) template Attempt<W> solve_tall(const Problem<W>&, const Workspace<W>&, Gram<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
