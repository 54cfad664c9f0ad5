// Conjugate gradients, judged by the true residual. The recurrence only proposes a correction; the residual of the
// corrected x is then computed from A, and if it falls short the recurrence starts again from it.
//
// Scaling by powers of two keeps residuals near the square root of the diagonal and unknowns near its inverse. All of
// them then lie in the middle half of the type's range, whatever the scales of A and b.
#include "library/backend/conjugate_gradient.hpp"
#include "library/operations/conjugate_gradient/inspection.hpp"
#include "library/operations/faults.hpp"
#include "library/operations/layout.hpp"

#include <plumbline/conjugate_gradient.hpp>
#include <plumbline/product.hpp>

namespace plumbline::detail {
namespace {

using backend::CgScalars;
using backend::CgWeight;

constexpr Checks cg_checks("conjugate_gradient");

/// The vectors of a solve, and the steps that change them.
template <class T> class CgSystem {
  using R = backend::Real<T>;

 public:
  static constexpr double epsilon = std::numeric_limits<R>::epsilon();

  /// Throws if the entries of `a` rule it out.
  explicit CgSystem(const CsrMatrix<T>& a)
      : a_(a.straightened()), values_(a_.values().dense(), Layout::contiguous), diagonal_(backend_, order_) {
    require_definite_entries(cg_checks, backend_, a_.pattern(),
                             {values_.data, {}, sizeof(R) == sizeof(float), backend::is_complex<T>}, diagonal_.data());
  }

  /// Throws for a NaN or Inf. False if the vector is 0.
  bool take_right_hand_side(In<T> b) {
    const int exponent = finite_exponent("b", b);
    if (exponent == CgWeight::zero) return false;
    scale_ = -exponent;
    shift(b_, b, scale_);
    size_ = length(b_);
    return true;
  }

  int finite_exponent(const char* name, In<T> vector) const {
    const Input<T> v(backend_, vector, Layout::contiguous);
    const CgWeight weight = weigh(v);
    if (weight.non_finite >= 0)
      cg_checks.fail(ErrorCode::non_finite, "{}[{}] is NaN or Inf, but every element must be finite", name,
                     weight.non_finite);
    return weight.exponent;
  }

  /// Each of these three returns the relative residual.
  double start_at_zero() {
    assign<T>(backend_, y_, y_, 0);
    assign<T>(backend_, p_, p_, 0);
    assign<T>(backend_, q_, b_);
    is_fresh_ = true;
    return 1;
  }
  double start_at(In<T> guess) {
    shift(y_, guess, scale_);
    return judge();
  }
  double apply_correction() {
    shift(correction_, correction_, correction_scale_);
    backend::add<T>(backend_, 1, y_, 1, correction_, y_);
    const double residual = judge();
    if (const Index i = std::isfinite(residual) ? -1 : weigh(p_).non_finite; i >= 0)
      cg_checks.fail(ErrorCode::non_finite, "x[{}] overflows; scale b down or A up", i);
    return residual;
  }

  /// Runs the recurrence until it has taken the current relative residual down to `aim`.
  CgScalars find_correction(double residual, double aim, Index most_steps) {
    correction_scale_ = is_fresh_ ? 0 : weigh(q_).exponent;
    shift(q_, q_, -correction_scale_);
    const Out<T> cleared = Out<T>::packed(correction_.data, 3 * pitch_, 1);
    assign<T>(backend_, cleared, cleared, 0);
    // With that scale r^H z starts at 1/2 or more.
    const CgScalars scalars{.unit = 1 / std::ldexp(residual * size_, -correction_scale_),
                            .goal = std::pow(aim / residual, 2),
                            .least_rho = std::pow(epsilon, 4),
                            .most_steps = most_steps};
    return backend::cg_iterate<T>(backend_, a_.pattern().plan(), values_.data,
                                  {diagonal_.data(), correction_.data, z_.data, p_.data, q_.data}, scalars);
  }

  /// Between runs of the recurrence: whether x is too small for its type to hold all its digits.
  [[nodiscard]] bool underflows() const { return length(p_) < std::numeric_limits<R>::min(); }
  /// Likewise.
  [[nodiscard]] In<T> x() const { return p_; }

 private:
  /// Rounds y to what x can hold, so that the residual, which it leaves in q, is that of x itself.
  double judge() {
    is_fresh_ = false;
    shift(p_, y_, -scale_);
    shift(y_, p_, scale_);
    backend::csr_residual<T>(backend_, a_.pattern().plan(), values_.data, y_.data, b_.data, q_.data);
    return length(q_) / size_;
  }

  /// target = 2^exponent source, for exponents beyond the type's range too.
  void shift(Out<T> target, In<T> source, int exponent) const {
    constexpr int longest = std::numeric_limits<R>::max_exponent - 2;
    while (exponent != 0 || source.data != target.data) {
      const int step = std::clamp(exponent, -longest, longest);
      assign<T>(backend_, target, source, std::ldexp(R{1}, step));
      source = target;
      exponent -= step;
    }
  }

  [[nodiscard]] CgWeight weigh(In<T> v) const {
    return backend::cg_weigh<T>(backend_, v.data, diagonal_.data(), order_);
  }
  [[nodiscard]] double length(Out<T> v) const { return euclidean_norm<T>({a_.device(), nullptr, v.data, order_, 1}); }
  [[nodiscard]] Out<T> vector(Index k) const { return Out<T>::packed(memory_.data() + k * pitch_, order_, 1); }

  /// Vectors start on whole cache lines.
  static constexpr Index line = 32;

  CsrMatrix<T> a_;
  Backend& backend_ = a_.device().backend();
  Index order_ = a_.rows();
  Index pitch_ = (order_ + line - 1) / line * line;
  Input<T> values_;
  backend::Buffer<R> diagonal_;
  backend::Buffer<T> memory_{backend_, 6 * pitch_};
  // The first three are cleared as one.
  Out<T> correction_ = vector(0);
  Out<T> z_ = vector(1);
  Out<T> p_ = vector(2);
  Out<T> q_ = vector(3);
  Out<T> b_ = vector(4);  // 2^scale_ b.
  Out<T> y_ = vector(5);  // 2^scale_ x.
  int scale_ = 0;
  int correction_scale_ = 0;
  double size_ = 0;
  bool is_fresh_ = false;  // The residual is still b_, whose exponent is known.
};

[[noreturn]] void refuse_curvature(double curvature, Index iteration) {
  const char* const sign = curvature < 0 ? "negative" : "zero";
  cg_checks.fail(ErrorCode::not_positive_definite,
                 "A is not positive definite, or is too nearly singular for its precision: the direction p of "
                 "iteration {} has a curvature p^H A p that is {}; use solve() on a dense or band matrix",
                 iteration, std::isfinite(curvature) ? sign : "beyond the range");
}

template <class T> ConjugateGradientInfo converge(CgSystem<T>& system, double residual, double tolerance, Index limit) {
  constexpr double epsilon = CgSystem<T>::epsilon;
  Index iterations = 0;
  double best = residual;
  // Rounding x adds to the residual, so each new start aims lower than the last.
  double wanted = tolerance;
  for (int run = 0; residual > tolerance; ++run, wanted /= 2) {
    if (iterations == limit)
      cg_checks.fail(ErrorCode::not_converged,
                     "after {} iteration{} the relative residual is {:.3g}, above the tolerance of {}; raise "
                     "max_iterations or the tolerance",
                     limit, limit == 1 ? "" : "s", residual, tolerance);
    // One run gains no more digits than the type has. A later one stops at half, since it may be in vain.
    const double aim = std::max(wanted, residual * (run == 0 ? epsilon : std::sqrt(epsilon)));
    const CgScalars end = system.find_correction(residual, aim, limit - iterations);
    iterations += end.steps;
    if (end.status == CgScalars::Status::not_definite) refuse_curvature(end.curvature, iterations);
    const double before = std::exchange(residual, system.apply_correction());
    best = std::min(best, residual);
    // The recurrence went far below the true residual, which hardly moved.
    const bool is_stuck =
        run > 0 && end.status == CgScalars::Status::reached && residual > std::max({tolerance, before / 2, 8 * aim});
    if (is_stuck && system.underflows())
      cg_checks.fail(ErrorCode::not_converged,
                     "x underflows, which keeps the relative residual at {:.3g} or more; scale b up or A down", best);
    if (is_stuck || !std::isfinite(residual))
      cg_checks.fail(ErrorCode::not_converged,
                     "the tolerance of {} cannot be reached: after {} iterations, rounding keeps the relative residual "
                     "at {:.3g} or more; raise the tolerance{}",
                     tolerance, iterations, best, epsilon > 1e-10 ? ", or use double precision" : "");
  }
  return {iterations, residual};
}

}  // namespace

template <class T>
ConjugateGradientInfo conjugate_gradient(const CsrMatrix<T>& a, const Dense<T>& b, const Dense<T>& x,
                                         const ConjugateGradientOptions<T>& options) {
  const Index n = a.rows();
  const Argument values("A", a.values().dense());
  const auto check_vector = [&](const Argument& vector) {
    cg_checks.shape(vector, n, 1, "to have an element for each row of A");
    cg_checks.same_device(values, vector);
  };
  a.pattern().check_not_lost(cg_checks);
  if (a.columns() != n) cg_checks.fail(ErrorCode::shape_mismatch, "A is {} x {}, but must be square", n, a.columns());
  if (!std::isfinite(options.tolerance) || options.tolerance < 0)
    cg_checks.fail(ErrorCode::invalid_argument, "tolerance is {}, but must be finite, and 0 or more",
                   options.tolerance);
  const Index limit = options.max_iterations.value_or(std::max<Index>(10 * n, 1000));
  cg_checks.not_negative("max_iterations", limit);
  check_vector({"b", b});
  check_vector({"x", x});
  cg_checks.written(values);
  cg_checks.written({"b", b});
  cg_checks.distinct_elements({"x", x});
  cg_checks.disjoint_or_same({"b", b}, {"x", x});
  for (const Argument& array : {values, a.pattern().row_offsets(), a.pattern().column_indices()})
    cg_checks.disjoint(array, {"x", x});
  const Dense<T>* const guess = options.initial_guess ? &options.initial_guess->dense() : nullptr;
  if (guess) {
    check_vector({"initial_guess", *guess});
    cg_checks.written({"initial_guess", *guess});
    cg_checks.disjoint_or_same({"initial_guess", *guess}, {"x", x});
  }
  if (n == 0) return {};

  // A fault of the call that wrote b explains more than the NaN that it left.
  wait_for_values(b.device, b.storage.get());
  CgSystem<T> system(a);
  const bool has_work = system.take_right_hand_side(strided(b));
  if (guess) system.finite_exponent("initial_guess", strided(*guess));
  ConjugateGradientInfo info;
  if (has_work) {
    double residual = guess ? system.start_at(strided(*guess)) : 0;
    // A guess that is this far off holds no digit of x, and would only cost range and iterations.
    const bool uses_guess = guess && residual < 1 / CgSystem<T>::epsilon;
    if (!uses_guess) residual = system.start_at_zero();
    info = converge(system, residual, options.tolerance, limit);
  }
  assign<T>(x.device.backend(), strided(x), system.x(), has_work ? 1 : 0);
  mark_written(x.storage.get());
  return info;
}

#define PLUMBLINE_INSTANTIATE(T)                                                                           \
  template ConjugateGradientInfo conjugate_gradient(const CsrMatrix<T>&, const Dense<T>&, const Dense<T>&, \
                                                    const ConjugateGradientOptions<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
