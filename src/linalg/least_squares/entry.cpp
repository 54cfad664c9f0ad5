#include "linalg/least_squares/entry.hpp"

#include "linalg/least_squares/range.hpp"

#include <cmath>

namespace plumbline {

std::string_view to_string(Route route) {
  constexpr std::string_view names[] = {"gram", "qr", "rank-revealing", "householder"};
  return names[static_cast<int>(route)];
}

namespace detail {
namespace lstsq {

template <class T> using Limits = std::numeric_limits<backend::Real<T>>;

template <class T>
double rank_tolerance(const Checks& checks, const LeastSquaresOptions& options, Index rows, Index columns) {
  constexpr double precision = Limits<T>::epsilon();
  // Without the cap, 2^23 rows of float would give every matrix rank 0.
  const double standard = std::min(static_cast<double>(std::max(rows, columns)) * precision, std::sqrt(precision));
  const double tolerance = options.rank_tolerance.value_or(standard);
  if (std::isnan(tolerance) || tolerance < 0 || tolerance >= 1)
    checks.fail(ErrorCode::invalid_argument,
                "rank_tolerance is {}, but must be at least 0 and below 1: it is a fraction of the largest singular "
                "value; leave it unset for the default",
                tolerance);
  return tolerance;
}

template <class T>
LeastSquaresInfo solve_into(const Dense<T>& x, const MatrixOf<T>& a, SidesOf<T> b, double tolerance) {
  using W = backend::Wide<T>;
  const Algebra<W> device = a.device();
  const Out<T> target = strided(x);
  Solution<W> solution{{}, device, {}};
  if (a.rows() == 0) {
    assign<T>(device.backend(), target, target, 0);
    solution.info.residual_norms.resize(b.columns);
  } else {
    // A column of zeros stands in for an empty A or b, so that the other still gets its rank or its residual.
    const Temporary<W> zeros = device.zeros(a.rows(), target.empty() ? 1 : 0);
    solution = solve<W>({a.columns() > 0 ? a : Coefficients<W>(device.backend(), In<W>(zeros)),
                         b.columns > 0 ? b : zeros, tolerance, Limits<T>::epsilon()});
    check_representable<W>(solution.owner, solution.x, Limits<T>::max());
    throw_pending_fault(device.backend());  // Solving has waited for earlier work.
    if (!target.empty()) device.backend().template kernels<T>().narrow(solution.x, target);
    solution.info.residual_norms.resize(b.columns);
  }
  mark_written(x.storage.get());
  for (const double norm : solution.info.residual_norms)
    solution.info.residual_norm = std::hypot(solution.info.residual_norm, norm);
  return std::move(solution.info);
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

  Backend& backend = a.device.backend();
  const Input<T> matrix(a);
  const lstsq::Coefficients<W> coefficients(backend, In<T>(matrix));
  const In<T> sides = strided(b);
  if constexpr (std::is_same_v<T, W>) {
    if (sides.column_major() && !sides.conjugated) return lstsq::solve_into(x, coefficients, sides, tolerance);
  }
  const backend::Temporary<W> copy(backend, b.rows, b.columns);
  if (!copy.empty()) backend.kernels<T>().widen(sides, nullptr, nullptr, copy);
  return lstsq::solve_into(x, coefficients, copy, tolerance);
}

#define PLUMBLINE_INSTANTIATE(T)                                                                                      \
  template double lstsq::rank_tolerance<T>(const Checks&, const LeastSquaresOptions&, Index, Index);                  \
  template LeastSquaresInfo lstsq::solve_into(const Dense<T>&, const lstsq::MatrixOf<T>&, lstsq::SidesOf<T>, double); \
  template LeastSquaresInfo least_squares(const Dense<T>&, const Dense<T>&, const Dense<T>&,                          \
                                          const LeastSquaresOptions&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace detail
}  // namespace plumbline
