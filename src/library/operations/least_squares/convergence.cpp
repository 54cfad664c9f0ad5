#include "library/operations/least_squares/convergence.hpp"

#include "library/operations/least_squares/workspace.hpp"

#include <algorithm>
#include <limits>

namespace plumbline::detail::lstsq {
namespace {

constexpr double huge = std::numeric_limits<double>::max();
/// Each step gains at least a bit, and nearly always several digits.
constexpr int most_steps = 30;
/// With precise residuals, elements of x down to this fraction of its length get all their digits.
constexpr double smallest_element = 1e-6;

}  // namespace

bool Convergence::has_converged(const Step& step) const {
  // The second term is for a b that is orthogonal to A, whose x tends to 0.
  const double ulp = terms_.precision * (step.solution + epsilon * step.residual);
  const double next_error = terms_.contraction * step.correction;
  return step.correction <= ulp || next_error <= (terms_.precise ? smallest_element * ulp : ulp);
}

bool Convergence::continues_after(const std::vector<Step>& steps) {
  histories_.resize(steps.size(), {{}, huge, huge, false, false});
  bool continues = false;
  for (std::size_t j = 0; j < steps.size(); ++j) {
    const Step& step = steps[j];
    History& history = histories_[j];
    history.last = step;
    history.converged = has_converged(step);
    // |A dx| falls steadily until the rounding of x hides it. |dx| can rise at first, but goes on falling after that.
    const bool progress = step.correction < history.least_correction / 2 || step.image < history.least_image / 2;
    history.stalled = history.stalled || !progress;
    history.least_correction = std::min(history.least_correction, step.correction);
    history.least_image = std::min(history.least_image, step.image);
    continues = continues || !(history.converged || history.stalled);
  }
  return ++steps_taken_ < most_steps && continues;
}

bool Convergence::stands_clear(std::size_t column, double length) const {
  constexpr double margin = 8;
  return histories_[column].converged || length > margin * last_step(column).correction;
}

bool Convergence::succeeded() const {
  // Rounded residuals leave about the error of a backward stable method, and precise ones that of twice the digits.
  const double allowance = terms_.precise ? 100 * epsilon : 4;
  return std::ranges::all_of(histories_, [&](const History& history) {
    const Step& step = history.last;
    const double stable_error = epsilon * terms_.condition * (step.solution + terms_.condition * step.residual);
    return history.converged || step.correction <= 4 * terms_.precision * step.solution + allowance * stable_error;
  });
}

}  // namespace plumbline::detail::lstsq
