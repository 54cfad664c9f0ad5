#include "library/operations/least_squares/entry.hpp"

#include "library/operations/least_squares/range.hpp"
#include "library/operations/least_squares/small.hpp"

#include <cmath>

namespace plumbline {

std::string_view to_string(Route route) {
  constexpr std::string_view names[] = {"gram", "qr", "rank-revealing", "householder", "multiprecision"};
  return names[static_cast<int>(route)];
}

namespace detail {
namespace lstsq {

template <class T> using Limits = std::numeric_limits<backend::Real<T>>;

template <class T>
double rank_tolerance(const Checks& checks, const LeastSquaresOptions& options, Index rows, Index columns) {
  const double tolerance =
      options.rank_tolerance.value_or(default_tolerance(Limits<T>::epsilon(), std::min(rows, columns)));
  if (std::isnan(tolerance) || tolerance < 0 || tolerance >= 1)
    checks.fail(ErrorCode::invalid_argument,
                "rank_tolerance is {}, but must be at least 0 and below 1: it is a fraction of the largest singular "
                "value; leave it unset for the default",
                tolerance);
  return tolerance;
}

namespace {

/// For x as it is once rounded to T.
template <class T> double error_bound(const Solution<backend::Wide<T>>& solution) {
  long double bound = 0;
  for (Index j = 0; j < solution.x.columns; ++j) {
    if (solution.errors[j] == 0 && solution.maxima[j] == 0) continue;
    const auto largest = static_cast<backend::Real<T>>(solution.maxima[j]);
    bound = std::max(bound, Limits<T>::epsilon() + (solution.errors[j] + Limits<T>::denorm_min()) / largest);
  }
  return static_cast<double>(bound);
}

}  // namespace

template <class T> LeastSquaresInfo deliver(Backend& backend, Solution<backend::Wide<T>>& solution, Out<T> target) {
  check_representable(solution, Limits<T>::max());
  throw_pending_fault(backend);  // Solving has waited for earlier work.
  if (!target.empty()) backend::narrow<T>(backend, solution.x, target);
  return {.rank = solution.cut.rank,
          .condition = solution.cut.condition,
          .residual_norms = std::move(solution.residual_norms),
          .route = solution.route,
          .error_bound = error_bound<T>(solution),
          .uncut_condition = target.rows > 0 ? solution.cut.uncut_condition : 1};
}

template <class T>
LeastSquaresInfo solve_into(const Dense<T>& x, const MatrixOf<T>& a, SidesOf<T> b, double tolerance, Doubt doubt) {
  using W = backend::Wide<T>;
  const Algebra<W> device = a.device();
  const Out<T> target = strided(x);
  LeastSquaresInfo info;
  if (a.rows() == 0) {
    assign<T>(device.backend(), target, target, 0);
  } else {
    // A column of zeros stands in for an empty A or b, so that the other still gets its rank or its residual.
    const Temporary<W> zeros = device.zeros(a.rows(), target.empty() ? 1 : 0);
    Solution<W> solution = solve<W>({a.columns() > 0 ? a : Coefficients<W>(device.backend(), In<W>(zeros)),
                                     b.columns > 0 ? b : zeros, tolerance, Limits<T>::epsilon(), doubt});
    info = deliver(device.backend(), solution, target);
  }
  mark_written(x.storage.get());
  info.residual_norms.resize(b.columns);
  for (const double norm : info.residual_norms) info.residual_norm = std::hypot(info.residual_norm, norm);
  return info;
}

}  // namespace lstsq

template <class T>
LeastSquaresInfo least_squares(const Dense<T>& a, const Dense<T>& b, const Dense<T>& x,
                               const LeastSquaresOptions& options) {
  using W = backend::Wide<T>;
  constexpr Checks checks("least_squares");
  checks.shape({"b", b}, a.rows, b.columns, "to have as many rows as A");
  checks.shape({"x", x}, a.columns, b.columns, "to have a row for each column of A and a column for each of b");
  checks.distinct_elements({"x", x});
  for (const Argument& input : {Argument("A", a), Argument("b", b)}) {
    checks.same_device(input, {"x", x});
    checks.written(input);
    checks.disjoint(input, {"x", x});
  }
  const double tolerance = lstsq::rank_tolerance<T>(checks, options, a.rows, a.columns);
  if (auto info = lstsq::solve_small(a, b, x, tolerance)) return std::move(*info);

  Backend& backend = a.device.backend();
  const Input<T> matrix(a);
  const lstsq::Coefficients<W> coefficients(backend, In<T>(matrix));
  const In<T> sides = strided(b);
  if constexpr (std::is_same_v<T, W>) {
    if (sides.column_major() && !sides.conjugated) return lstsq::solve_into(x, coefficients, sides, tolerance);
  }
  const backend::Temporary<W> copy(backend, b.rows, b.columns);
  if (!copy.empty()) backend::widen<T>(backend, sides, nullptr, nullptr, copy);
  return lstsq::solve_into(x, coefficients, copy, tolerance);
}

#define PLUMBLINE_INSTANTIATE(T)                                                                                     \
  template double lstsq::rank_tolerance<T>(const Checks&, const LeastSquaresOptions&, Index, Index);                 \
  template LeastSquaresInfo lstsq::deliver(Backend&, lstsq::Solution<backend::Wide<T>>&, Out<T>);                    \
  template LeastSquaresInfo lstsq::solve_into(const Dense<T>&, const lstsq::MatrixOf<T>&, lstsq::SidesOf<T>, double, \
                                              lstsq::Doubt);                                                         \
  template LeastSquaresInfo least_squares(const Dense<T>&, const Dense<T>&, const Dense<T>&,                         \
                                          const LeastSquaresOptions&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace detail
}  // namespace plumbline
