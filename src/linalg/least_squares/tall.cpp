// At least as many rows as columns. x += (R^H R)^-1 A^H (b - A x) converges to the exact solution of the stored data,
// however large the residual, because A^H (b - A x) is formed in twice the working precision.
#include "linalg/least_squares/convergence.hpp"
#include "linalg/least_squares/problem.hpp"
#include "linalg/least_squares/truncation.hpp"

#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// Rounding x adds about an ulp of A x to the residual, in quadrature. This many ulps hide it.
constexpr double ulps_that_hide_rounding = 1e3;
/// An increment counts if it is this many times its last correction.
constexpr double clear_of_noise = 8;
constexpr int most_rounds = 8;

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

  std::optional<Solution<W>> solve() && {
    if (!clears_tolerance(info_.condition, problem_.tolerance)) reveal_rank();
    if (info_.condition > largest_refinable_condition) return std::nullopt;
    if (!inverse_) algebra_->solve(upper<W>(factor_.r()), 1, factor_.rotated_b(), x_);
    if (!factor_.is_orthogonalised()) {
      if (!iterate(problem_.b, x_, std::nullopt).succeeded()) return std::nullopt;
    } else if (precise()) {
      polish();
    }
    return Solution<W>{std::move(x_), algebra_, std::move(info_)};
  }

 private:
  [[nodiscard]] bool precise() const { return problem_.a.has_precise_residuals(x_.columns); }

  /// If the rank is not full, sets inverse_ and the first x_.
  void reveal_rank() {
    const Temporary<W> r = algebra_.to_host(factor_.unit_r());
    const Spectrum<W> spectrum(r, problem_.tolerance);
    info_.rank = spectrum.rank;
    info_.condition = spectrum.condition();
    if (spectrum.rank == r.columns) return;
    info_.route = Route::rank_revealing;
    const Truncation<W> truncation(problem_, r, spectrum, factor_.lengths());
    algebra_.assign(x_, algebra_.from_host(truncation.solve(algebra_.to_host(factor_.rotated_b()))));
    inverse_ = {algebra_.from_host(truncation.left_inverse()), algebra_.from_host(truncation.right_inverse())};
  }

  /// dx = (A^H A)^+ g. On the way, `image` gets A dx in the basis Q, in as many rows as the rank.
  void correct(In<W> g, Out<W> image, Out<W> dx) const {
    if (inverse_) {
      algebra_->multiply(1, inverse_->first, g, 0, image.row_range(0, info_.rank));
      algebra_->multiply(1, inverse_->second, image.row_range(0, info_.rank), 0, dx);
    } else {
      algebra_->solve(upper<W>(factor_.r()).adjoint(), 1, g, image);
      algebra_->solve(upper<W>(factor_.r()), 1, image, dx);
    }
  }

  /// For an x that is backward stable already, and may be more accurate than any step can be.
  ///
  /// What is being refined comes back from a step with a relative error of (condition epsilon)^2. So x stays as it is,
  /// and the steps refine an increment, which is added if it stands clear of the noise of the last step.
  void polish() {
    const Temporary<W> r = workspace_.device.matrix(problem_.b.rows, x_.columns);
    const Temporary<W> increment = workspace_.common(x_.rows, x_.columns);
    const Temporary<W> scaled = algebra_.matrix(x_.rows, x_.columns);
    const double own_error = std::pow(10 * info_.condition * epsilon, 2);
    problem_.a.residual(x_, problem_.b, r);
    for (int round = 1;; ++round) {
      algebra_.assign(increment, increment, 0);
      const Convergence convergence = iterate(r, increment, x_);
      algebra_->widen(increment, lengths_.data(), nullptr, scaled);
      const std::vector<double> squares = algebra_.column_squares(scaled);
      std::vector<double> taken(x_.columns);
      bool again = false;
      for (Index j = 0; j < x_.columns; ++j) {
        const Convergence::History& history = convergence.history(j);
        const double length = std::sqrt(squares[j]);
        const bool clear = length > clear_of_noise * history.last.correction;
        taken[j] = history.converged || clear ? 1 : 0;
        // With graded rows, Householder QR can be exact to an ulp, where x had the same (condition epsilon)^2.
        again = again || (clear && !history.converged && length < own_error * history.last.solution);
      }
      algebra_->widen(increment, nullptr, algebra_.from_host(taken).data(), increment);
      algebra_->add(1, x_, 1, increment, x_);
      if (!again || round == most_rounds) return;
      problem_.a.residual(increment, r, r);
      workspace_.hand_over();
    }
  }

  /// Refines y towards A^+ b. The solution that counts is base + y.
  Convergence iterate(In<W> b, Out<W> y, std::optional<In<W>> base) {
    const Index k = y.columns;
    const Temporary<W> g = workspace_.common(y.rows, k);
    const Buffer<double> residual_squares(workspace_.device.backend(), k, Memory::shared);
    // Side by side, so that one kernel measures all three.
    const Temporary<W> measured = algebra_.zeros(y.rows, 3 * k);
    const Out<W> dx = measured.column_range(0, k);
    const Out<W> x = measured.column_range(k, k);
    const Out<W> image = measured.column_range(2 * k, k);

    // A truncated inverse comes with no bound on its error.
    Convergence convergence({problem_.precision, info_.condition, inverse_ ? 1 : factor_.contraction(), precise()});
    // Rounding g can hide an error in x of this times |A dx|.
    const double blind_spot = info_.condition * info_.condition * epsilon;
    std::vector<Step> steps(k);
    do {
      problem_.a.normal_residual(y, b, g, residual_squares.data());
      workspace_.hand_over();
      correct(g, image, dx);
      algebra_->add(1, y, 1, dx, y);
      algebra_->add(1, y, base ? 1 : 0, base.value_or(y), x);
      algebra_->widen(measured.column_range(0, 2 * k), lengths_.data(), nullptr, measured.column_range(0, 2 * k));
      const std::vector<double> squares = algebra_.column_squares(measured);
      for (Index j = 0; j < k; ++j) {
        const double length = std::sqrt(squares[2 * k + j]);
        steps[j] = {.correction = std::sqrt(squares[j]) + blind_spot * length,
                    .image = length,
                    .solution = std::sqrt(squares[k + j]),
                    .residual = std::sqrt(std::max(0.0, residual_squares.data()[j] - squares[2 * k + j]))};
      }
    } while (convergence.continues_after(steps));
    keep_residual_norms(steps);
    return convergence;
  }

  void keep_residual_norms(const std::vector<Step>& steps) {
    info_.residual_norms.clear();
    for (const Step& step : steps) {
      if (step.residual < ulps_that_hide_rounding * problem_.precision * step.solution)
        return info_.residual_norms.clear();
      info_.residual_norms.push_back(step.residual);
    }
  }

  const Problem<W>& problem_;
  const Workspace<W>& workspace_;
  Algebra<W> algebra_;
  const Factor<W>& factor_;
  Buffer<double> lengths_;
  Temporary<W> x_;
  LeastSquaresInfo info_;
  /// Below full rank, what stands for R^-H and R^-1.
  std::optional<std::pair<Temporary<W>, Temporary<W>>> inverse_;
};

}  // namespace

template <class W>
std::optional<Solution<W>> solve_tall(const Problem<W>& problem, const Workspace<W>& workspace, Gram<W> gram) {
  Factor<W> factor(workspace, problem.a, problem.b, std::move(gram));
  return factor.attempt([&] { return TallSolver<W>(problem, workspace, factor).solve(); });
}

#define PLUMBLINE_INSTANTIATE(W) \
  template std::optional<Solution<W>> solve_tall(const Problem<W>&, const Workspace<W>&, Gram<W>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
