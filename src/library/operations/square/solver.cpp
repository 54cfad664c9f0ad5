#include "library/operations/square/solver.hpp"

#include "library/operations/square/exactly.hpp"
#include "library/operations/square/matching.hpp"

#include <cmath>

namespace plumbline::detail::square {
namespace {

/// Mirrored elements may differ by this many epsilons, times the root of the order, which allows for two ways of
/// summing a product such as B^H B.
constexpr double asymmetry_epsilons = 16;
/// Scales that span no more bits than this are as good as none, so other scales would be no better.
constexpr int even_spread = 4;
/// Partial pivoting keeps the growth of all but contrived matrices below this many times the order.
constexpr double usual_growth = 2;

template <class W> std::string to_text(W value) {
  if constexpr (backend::is_complex<W>) return fmt::format("{}{:+}i", value.real(), value.imag());
  return fmt::format("{}", std::real(value));
}

template <class W> std::string element_text(Backend& backend, In<W> a, Index i, Index j) {
  return to_text(on_host<W>(backend, a.block(i, j, 1, 1))[0]);
}

bool are_even(std::span<const int> exponents) {
  const auto [least, most] = std::ranges::minmax(exponents);
  return most - least <= even_spread;
}

/// Whether factors without growth might converge where these do not. Much growth spoils the estimate too.
bool blames_growth(backend::Conditioning found) {
  return can_converge({found.condition, found.terms}) ||
         !(found.growth <= usual_growth * static_cast<double>(found.terms));
}

[[noreturn]] void refuse_singular(const Checks& checks, double condition) {
  checks.fail(ErrorCode::singular,
              "A is singular{}, so no digit of a solution would be sure; least_squares() finds the rank and the "
              "shortest x that fits best",
              std::isfinite(condition)
                  ? fmt::format(" to working precision (its scaled condition is about {:.1e})", condition)
                  : std::string());
}

/// Takes into the bound of a column of x, whose largest part is `size`, what the range of its type does to it.
double bound_in_range(const Checks& checks, Format format, Index column, double bound, long double size) {
  if (size > format.most)
    checks.fail(ErrorCode::non_finite,
                "column {} of x overflows: it reaches {:.1e}, and its type ends at {:.1e}; scale b down or A up",
                column, size, format.most);
  // Rounding moves a subnormal part by up to half the least number, and so it may move the largest.
  const long double widened = (bound * size + 0.75L * format.least) / (size - 0.5L * format.least);
  if (size <= format.least || widened >= 1)
    checks.fail(
        ErrorCode::singular,
        "column {} of x underflows: it reaches only {:.1e}, of which its type holds no digit; scale b up or A down",
        column, size);
  return static_cast<double>(widened);
}

}  // namespace

template <class W>
Solver<W>::Solver(Backend& backend, In<W> a, Temporary<W> room, Structure structure, Format format, Memory memory)
    : format_(format), memory_(memory), source_(a) {
  const Recipe recipe{structure == Structure::general ? Method::lu : Method::cholesky, memory,
                      asymmetry_epsilons * std::sqrt(static_cast<double>(a.rows)) * format.epsilon};
  first_ = std::make_shared<Scaled<W>>(backend, a, recipe, std::move(room));
}

template <class W> Answer<W> Solver<W>::solve(const Checks& checks, Form form, In<W> b) const {
  Backend& backend = first_->backend();
  std::unique_lock lock(mutex_);
  Choice& choice = choices_[form.transposed && first_->method() != Method::cholesky];
  if (!choice.factors) {
    Refined<W> refined = refine(*first_, form, b, format_.epsilon, {});
    if (source_.data) check_matrix(checks);
    const bool will_do = can_converge(refined.conditioning);
    choice = will_do ? Choice{first_, refined.conditioning} : improve(checks, form, refined.conditioning);
    lock.unlock();
    if (will_do) return finish(checks, choice, form, b, std::move(refined));
  } else {
    lock.unlock();
  }
  if (b.empty()) return {{0, choice.conditioning.condition}, {}};
  const auto answer_for = [&](In<W> sides) {
    return finish(checks, choice, form, sides,
                  refine(*choice.factors, form, sides, format_.epsilon, choice.conditioning));
  };
  if (&choice.factors->backend() == &backend) return answer_for(b);
  const std::vector<W> sides = on_host(backend, b);
  const Answer<W> on_cpu = answer_for(In<W>::packed(sides.data(), b.rows, b.columns));
  Answer<W> answer{on_cpu.info, Temporary<W>(backend, b.rows, b.columns)};
  backend.upload(answer.x.data, on_cpu.x.data, sides.size() * sizeof(W));
  return answer;
}

template <class W> void Solver<W>::check_matrix(const Checks& checks) const {
  const backend::Survey& survey = first_->survey();
  const Index n = first_->order();
  // A matrix that was scaled where it lay came from single precision, and has lost nothing.
  const bool is_overwritten = source_.data == first_->matrix({}).data;
  const auto text = [&](Index i, Index j) {
    return is_overwritten ? to_text(first_->unscaled()[i + j * n]) : element_text(first_->backend(), source_, i, j);
  };
  if (const Index k = survey.non_finite; k >= 0)
    checks.fail(ErrorCode::non_finite, "A({}, {}) is {}; every element must be finite", k % n, k / n,
                text(k % n, k / n));
  if (const Index k = survey.asymmetric; k >= 0)
    checks.fail(ErrorCode::invalid_structure,
                "A is not {}: A({}, {}) is {} and A({}, {}) is {}; store both triangles, or use lu(A) or solve(A, b), "
                "which take any matrix",
                backend::is_complex<W> ? "Hermitian" : "symmetric", k % n, k / n, text(k % n, k / n), k / n, k % n,
                text(k / n, k % n));
  if (const int order = survey.failed_minor; order > 0)
    checks.fail(
        ErrorCode::not_positive_definite,
        "A is not positive definite: the pivot at ({0}, {0}) is not positive, so its leading {1} x {1} block is "
        "indefinite, or singular to working precision; lu(A) and solve(A, b) take an indefinite matrix, and "
        "least_squares() a singular one",
        order - 1, order);
  if (survey.is_lossy) kept_ = on_host(first_->backend(), source_);
  source_ = {};
}

template <class W> std::vector<W> Solver<W>::original() const { return kept_.empty() ? first_->unscaled() : kept_; }

template <class W>
Solver<W>::Choice Solver<W>::improve(const Checks& checks, Form form, backend::Conditioning conditioning) const {
  const Index n = first_->order();
  const std::vector<int> own = first_->exponents();
  const bool may_rescale =
      first_->method() == Method::lu && (!are_even(std::span(own).first(n)) || !are_even(std::span(own).last(n)));
  if (!may_rescale && !blames_growth(conditioning)) refuse_singular(checks, conditioning.condition);

  const std::vector<W> a = original();
  Choice choice{nullptr, conditioning};
  const auto converges = [&](Method method, const std::vector<int>& exponents) {
    Backend& backend = method == Method::qr ? backend::cpu_backend() : first_->backend();
    Temporary<W> room(backend, n, n, memory_);
    backend.upload(room.data, a.data(), a.size() * sizeof(W));
    const In<W> source = room;
    choice.factors =
        std::make_shared<Scaled<W>>(backend, source, Recipe{method, memory_, 0, exponents}, std::move(room));
    choice.conditioning = refine<W>(*choice.factors, form, {nullptr, n, 0}, format_.epsilon, {}).conditioning;
    return can_converge(choice.conditioning);
  };
  if (blames_growth(conditioning) && converges(Method::qr, own)) return choice;
  const double condition = choice.conditioning.condition;
  if (!may_rescale) refuse_singular(checks, condition);

  std::vector<float> logs(a.size());
  std::ranges::transform(a, logs.begin(), [](W value) {
    return static_cast<float>(std::log2(std::max(std::abs(std::real(value)), std::abs(std::imag(value)))));
  });
  const std::vector<int> matched = exponents_by_matching(logs, n);
  if (matched.empty()) refuse_singular(checks, condition);
  if (converges(Method::lu, matched) || (blames_growth(choice.conditioning) && converges(Method::qr, matched)))
    return choice;
  refuse_singular(checks, std::min(condition, choice.conditioning.condition));
}

template <class W>
Answer<W> Solver<W>::finish(const Checks& checks, const Choice& choice, Form form, In<W> b, Refined<W> refined) const {
  const Scaled<W>& factors = *choice.factors;
  Backend& backend = factors.backend();
  const Index n = b.rows;
  const backend::Refinement& refinement = refined.refinement;
  const auto is_sharp = [&](double bound) { return bound * bound <= format_.epsilon; };
  if (is_sharp(refinement.bound()) && refined.summary.size <= format_.most &&
      refined.summary.inverse_size * format_.unharmed <= 1)
    return {{refined.summary.size > 0 ? refinement.bound() : 0, choice.conditioning.condition}, std::move(refined.x)};

  const std::vector<backend::SideReport> reports = refined.reports.read(0, b.columns);
  for (Index j = 0; j < b.columns; ++j) {
    if (const Index i = reports[j].non_finite; i >= 0)
      checks.fail(ErrorCode::non_finite, "b({}, {}) is {}; every element must be finite", i, j,
                  element_text(backend, b, i, j));
  }
  SolveInfo info{0, choice.conditioning.condition};
  if (!refinement.can_converge() || !std::isfinite(refinement.left())) refuse_singular(checks, info.condition);
  std::vector<W> a;
  for (Index j = 0; j < b.columns; ++j) {
    const backend::SideReport& report = reports[j];
    if (report.shift == backend::no_exponent) continue;
    double bound = format_.epsilon + refinement.left() * (report.sizes.solution / report.sizes.unscaled);
    const int exponent = report.shift - report.least_column_exponent;
    const double size = backend::PowerOfTwo(exponent)(report.sizes.unscaled);
    if (!is_sharp(bound)) {
      if (a.empty()) a = original();
      const ExactSolution<W> exact = refine_exactly(factors, form, form.of(In<W>::packed(a.data(), n, n)),
                                                    on_host(backend, b.column_range(j, 1)), refinement.rate());
      if (!(exact.error < 1)) refuse_singular(checks, info.condition);
      backend.upload(&refined.x(0, j), exact.x.data(), n * sizeof(W));
      bound = bound_in_range(checks, format_, j, format_.epsilon + exact.error, exact.size);
    } else if (size > format_.most || size < format_.unharmed) {
      bound = bound_in_range(checks, format_, j, bound,
                             std::ldexp(static_cast<long double>(report.sizes.unscaled), exponent));
    }
    info.error_bound = std::max(info.error_bound, bound);
  }
  return {info, std::move(refined.x)};
}

template class Solver<double>;
template class Solver<std::complex<double>>;

}  // namespace plumbline::detail::square
