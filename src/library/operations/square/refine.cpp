#include "library/operations/square/refine.hpp"

#include "library/backend/least_squares.hpp"
#include "library/operations/square/split_residual.hpp"

#include <cmath>

namespace plumbline::detail::square {
namespace {

/// From so many right-hand sides and products on, two matrix products are faster than a precise residual.
constexpr Index least_split_sides = 16;
constexpr Index least_split_products = Index{1} << 23;
/// Their bound is larger. Up to this many epsilons, that is not worth ten times their time to mend.
constexpr double most_split_epsilons = 64;
/// Work in double needs no correction if its predicted error is this far below the last digit of the result.
constexpr double least_headroom = 16;

/// How a step finds the residuals of the right-hand sides, from the cheapest way to the best. That of a probe is always
/// precise.
enum class Residuals { none, split, precise };

template <class W> class Refiner {
 public:
  Refiner(const Scaled<W>& a, Form form, In<W> b, double result_epsilon,
          const std::optional<backend::Conditioning>& known)
      : a_(a),
        form_(form),
        b_(b),
        result_epsilon_(result_epsilon),
        conditioning_(known.value_or(backend::Conditioning{})),
        probes_(!known) {
    const Index room = x_.columns;
    vectors_ = {scratch_.column_range(0, room), scratch_.column_range(room, room),
                scratch_.column_range(2 * room, room), scratch_.column_range(3 * room, room), x_};
  }

  Refined<W> run() && {
    const bool splits = b_.columns >= least_split_sides && b_.columns >= least_split_products / (b_.rows * b_.rows);
    if (!start_fused()) {
      start();
      if (result_epsilon_ > std::numeric_limits<double>::epsilon()) {
        step(Residuals::none);
        // The solution is itself the correction of 0.
        const auto rough = judged(precisions_for(result_epsilon_), {1, 1, worst_sizes().unscaled});
        if (settles(rough, 1 + 1 / least_headroom)) return finish(rough);
      }
      if (splits) {
        step(Residuals::split);
        backend::Precisions precisions = precisions_for(result_epsilon_);
        precisions.residual = split_epsilon<W>(b_.rows, norm());
        const auto rough = judged(precisions, worst_sizes());
        if (settles(rough, most_split_epsilons)) return finish(rough);
      }
      step(Residuals::precise);
    }
    backend::Refinement refinement(precisions_for(result_epsilon_), conditioning_);
    while (refinement.goes_on(worst_sizes())) step(Residuals::precise);
    return finish(refinement);
  }

 private:
  /// Solves and takes a precise step, if the back end can do that in one.
  bool start_fused() {
    if (a_.method() == Method::qr ||
        !backend::take_first_step<W>(backend_, {a_.matrix(form_), a_.inverse(form_), b_, a_.row_exponents(form_),
                                                a_.column_exponents(form_), vectors_, reports_.data()}))
      return false;
    summary_ = reports_.summary();
    if (!probes_) return true;
    const auto probes = reports_.read(b_.columns, 2);
    conditioning_ = read_probe(probes[0], probes[1].sizes.correction);
    probes_ = false;
    return true;
  }

  void start() const {
    const Index count = b_.columns;
    if (count > 0)
      backend::scale_sides<W>(backend_, b_, a_.row_exponents(form_), vectors_.sides.column_range(0, count),
                              reports_.data());
    if (turns_probe()) {
      backend::aim_probe<W>(backend_, vectors_.sides.column_range(count, 1), true);
    } else if (probes_) {
      const Out<W> seed = vectors_.residuals.column_range(0, 1);
      backend::aim_probe<W>(backend_, seed, true);
      a_.solve(form_.adjoint(), seed, vectors_.sides.column_range(count, 1));
      backend::aim_probe<W>(backend_, vectors_.sides.column_range(count, 1), false);
    }
    const backend::Iterates<W> own = vectors_.column_range(0, width());
    a_.solve(form_, own.sides, own.y);
  }

  /// A matrix that is its own adjoint needs no solve of its own to aim the probe: the first of the usual two does that.
  [[nodiscard]] bool turns_probe() const { return probes_ && a_.method() == Method::cholesky; }

  /// The probe takes part in the first step only.
  [[nodiscard]] Index width() const { return probes_ ? b_.columns + 1 : b_.columns; }

  void step(Residuals way) {
    const Index first_precise = way == Residuals::precise ? 0 : b_.columns;
    const Index first_solved = way == Residuals::none ? b_.columns : 0;
    const backend::Iterates<W> sides = vectors_.column_range(0, b_.columns);
    const backend::Iterates<W> precise = vectors_.column_range(first_precise, width() - first_precise);
    const backend::Iterates<W> solved = vectors_.column_range(first_solved, width() - first_solved);
    if (way == Residuals::split) split_residual<W>(backend_, a_.matrix(form_), sides.y, sides.sides, sides.residuals);
    if (!precise.y.empty())
      backend::residual<W>(backend_, a_.matrix(form_), precise.y, precise.sides, precise.residuals);
    if (turns_probe())
      backend::turn_probe<W>(backend_, vectors_.column_range(b_.columns, 1), reports_.data() + b_.columns + 1);
    if (!solved.y.empty()) a_.solve(form_, solved.residuals, solved.corrections);
    backend::correct<W>(backend_, vectors_.column_range(0, width()), b_.columns, way != Residuals::none,
                        a_.column_exponents(form_), reports_.data());
    summary_ = reports_.summary();
    if (!probes_) return;
    const auto probes = reports_.read(b_.columns, turns_probe() ? 2 : 1);
    conditioning_ = read_probe(probes.back(), turns_probe() ? probes.front().sizes.correction : 0);
    probes_ = false;
  }

  [[nodiscard]] backend::Refinement judged(backend::Precisions precisions, backend::StepSizes sizes) const {
    backend::Refinement refinement(precisions, conditioning_);
    refinement.goes_on(sizes);
    return refinement;
  }

  [[nodiscard]] bool settles(const backend::Refinement& refinement, double epsilons) const {
    return !refinement.can_converge() || b_.empty() || refinement.bound() <= epsilons * result_epsilon_;
  }

  Refined<W> finish(const backend::Refinement& refinement) {
    return {conditioning_, refinement, summary_, std::move(x_), std::move(reports_)};
  }

  [[nodiscard]] double norm() const { return form_.transposed ? a_.survey().column_sum : a_.survey().row_sum; }

  /// Its right-hand side has a norm of at most 1. `aimed` is another lower bound on the norm of the inverse.
  [[nodiscard]] backend::Conditioning read_probe(const backend::SideReport& probe, double aimed) const {
    const backend::StepSizes sizes = probe.sizes;
    if (!std::isfinite(aimed + sizes.solution + sizes.correction + probe.residual + norm()))
      return {INFINITY, b_.rows, a_.growth()};
    const double inverse_norm =
        std::max({aimed, sizes.solution, probe.residual > 0 ? sizes.correction / probe.residual : 0});
    const double backward_error = probe.residual / (norm() * sizes.solution);
    return {std::max(1.0, norm() * inverse_norm), b_.rows,
            std::max(a_.growth(), backward_error / std::numeric_limits<double>::epsilon())};
  }

  [[nodiscard]] backend::StepSizes worst_sizes() const { return {summary_.correction, 1, 1 / summary_.magnification}; }

  const Scaled<W>& a_;
  Form form_;
  In<W> b_;
  double result_epsilon_;
  backend::Conditioning conditioning_;
  bool probes_;  // The conditioning is not known yet.
  Backend& backend_ = a_.backend();
  Temporary<W> x_{backend_, b_.rows, b_.columns + (probes_ ? 2 : 0)};
  Temporary<W> scratch_{backend_, b_.rows, 4 * x_.columns};
  Reports reports_{backend_, b_.columns, x_.columns - b_.columns};
  backend::SideSummary summary_;
  backend::Iterates<W> vectors_;
};

}  // namespace

template <class W>
Refined<W> refine(const Scaled<W>& a, Form form, In<W> b, double result_epsilon,
                  const std::optional<backend::Conditioning>& known) {
  return Refiner<W>(a, form, b, result_epsilon, known).run();
}

#define PLUMBLINE_INSTANTIATE(W) \
  template Refined<W> refine(const Scaled<W>&, Form, In<W>, double, const std::optional<backend::Conditioning>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::square
