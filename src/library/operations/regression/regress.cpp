// A regression is a least-squares problem in weighted rows, whose solver also yields what standard errors need.
#include "library/operations/least_squares/entry.hpp"
#include "library/operations/least_squares/range.hpp"
#include "library/operations/least_squares/residual_norms.hpp"
#include "library/operations/regression/noise.hpp"
#include "library/operations/regression/rows.hpp"

#include <plumbline/regression.hpp>

namespace plumbline::detail {
namespace regression {
namespace {

constexpr Checks checks("regress");

template <class T> void validate(const Dense<T>& a, const Dense<T>& y, const RegressionOptions<T>& options) {
  const auto check_column = [&](const Argument& column) {
    checks.shape(column, a.rows, 1, "to have an element for each row of A");
    checks.same_device({"A", a}, column);
    checks.written(column);
  };
  checks.written({"A", a});
  check_column({"y", y});
  if (options.weights) check_column({"weights", options.weights->dense()});
  if (options.ridge < 0 || !std::isfinite(options.ridge))
    checks.fail(ErrorCode::invalid_argument, "ridge is {}, but must be finite and at least 0; leave it unset for none",
                options.ridge);
}

/// A NaN or Inf is reported under the names of this operation.
template <class W> lstsq::Solution<W> solve_naming_faults(lstsq::Problem<W> problem) {
  problem.wants_root = !problem.is_wide();
  try {
    return lstsq::solve(problem);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::non_finite) throw;
    lstsq::finite_maxima(checks, "A", problem.a);
    lstsq::finite_maxima<W>(checks, "y", {problem.a.device().backend(), problem.b});
    throw;
  }
}

template <class T, class W>
RegressionResult<T> summarise(const Dense<T>& a, const lstsq::Problem<W>& problem, lstsq::Solution<W>& solution,
                              Origin origin, bool with_covariance) {
  Backend& backend = a.device.backend();
  const Dense<T> x = allocate<T>(a.device, a.columns, 1, Order::column_major);
  RegressionInfo info{lstsq::deliver<T>(backend, solution, strided(x))};
  mark_written(x.storage.get());

  const bool has_freedom = origin.observations > (origin.ridge > 0 ? 0 : info.rank);
  const Scatter<W> scatter = has_freedom && a.columns > 0 ? Scatter<W>(problem, solution) : Scatter<W>(a.columns);
  const double residual_norm = info.residual_norms.front();
  const auto [freedom, residual] = estimate_noise(problem, solution, origin, scatter, residual_norm);
  const long double noise = freedom > 0 ? residual / std::sqrt(freedom) : NAN;
  info.degrees_of_freedom = static_cast<double>(freedom);
  info.residual_standard_deviation = static_cast<double>(std::ldexp(noise, -origin.shift));
  info.residual_norm = info.residual_norms.front() = std::ldexp(residual_norm, -origin.shift);

  const std::vector<long double> errors = scatter.standard_errors(noise);
  const std::vector<backend::Real<T>> standard_errors(errors.begin(), errors.end());
  const Index order = with_covariance ? a.columns : 0;
  const std::vector<W> wide = order > 0 ? scatter.covariance(noise).to_host() : std::vector<W>();
  const std::vector<T> covariance(wide.begin(), wide.end());
  return {std::move(info),
          Vector<T>(x),
          {a.device, standard_errors},
          {a.device, order, order, covariance, Order::column_major}};
}

}  // namespace
}  // namespace regression

template <class T>
RegressionResult<T> regress(const Dense<T>& a, const Dense<T>& y, const RegressionOptions<T>& options) {
  using namespace regression;
  using W = backend::Wide<T>;
  validate(a, y, options);
  const double tolerance = lstsq::rank_tolerance<T>(regression::checks, {options.rank_tolerance},
                                                    a.rows + (options.ridge > 0 ? a.columns : 0), a.columns);
  const double precision = std::numeric_limits<backend::Real<T>>::epsilon();
  Backend& backend = a.device.backend();

  if (!options.weights && options.ridge == 0 && !strided(a).empty()) {
    const Input<T> matrix(a);
    const backend::Temporary<W> side(backend, y.rows, 1);
    backend::widen<T>(backend, strided(y), nullptr, nullptr, side);
    const lstsq::Problem<W> problem{{backend, In<T>(matrix)}, side, tolerance, precision};
    lstsq::Solution<W> solution = solve_naming_faults(problem);
    return summarise(a, problem, solution, {a.rows, a.rows, 0, 0}, options.covariance);
  }

  const auto weights = options.weights ? strided(options.weights->dense()) : Out<backend::Real<T>>{};
  const WeightedRows<W> rows(regression::checks, backend, In<T>(strided(a)), In<T>(strided(y)), weights, options.ridge);
  const lstsq::Problem<W> problem = rows.problem(rows.rows(), tolerance, precision);
  lstsq::Solution<W> solution = solve_naming_faults(problem);
  if (!rows.are_exact()) solution.errors.front() = lstsq::infinity;
  solution.residual_norms =
      a.rows > 0 ? lstsq::residual_norms_at_any_scale<W>(rows.problem(a.rows, tolerance, precision), solution.x)
                 : std::vector{0.0};
  const long double ridge = std::ldexp(static_cast<long double>(options.ridge), 2 * rows.shift());
  return summarise(a, problem, solution, {a.rows, a.rows - rows.dropped(), ridge, rows.shift()}, options.covariance);
}

#define PLUMBLINE_INSTANTIATE(T) \
  template RegressionResult<T> regress(const Dense<T>&, const Dense<T>&, const RegressionOptions<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
