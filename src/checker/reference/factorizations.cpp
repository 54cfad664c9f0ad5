// LU, Cholesky and QR on LAPACK. The _work forms are used because the others refuse NaNs, which the GPU passes on.
#include <complex>
// After <complex>.
#include <lapacke.h>

#include <numeric>

#include "checker/reference/problem.hpp"
#include "checker/reference/reference.hpp"

namespace plumbline::emulation {
namespace {

using Pivots = std::vector<lapack_int>;
constexpr int by_columns = LAPACK_COL_MAJOR;

#define LAPACK(name) pick<T>(LAPACKE_d##name##_work, LAPACKE_z##name##_work)

char letter(bool lower) { return lower ? 'L' : 'U'; }

/// Enough for LAPACK's blocked QR routines.
template <class T> std::vector<T> workspace(Index order) { return std::vector<T>(64 * (order + 65)); }

template <class T> Index lu_without_pivoting(Dense<T>& a) {
  Index info = 0;
  for (Index k = 0; k < std::min(a.rows, a.columns); ++k) {
    if (a(k, k) == T{0}) {
      info = info == 0 ? k + 1 : info;
      continue;
    }
    for (Index i = k + 1; i < a.rows; ++i) a(i, k) /= a(k, k);
    for (Index j = k + 1; j < a.columns; ++j)
      for (Index i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * a(k, j);
  }
  return info;
}

template <class T> Index lu(const Problem& problem, Dense<T>& a, Pivots& pivots) {
  pivots.resize(std::min(a.rows, a.columns) + 1);
  const Index info = LAPACK(getrf)(by_columns, a.rows, a.columns, a.data(), a.leading(), pivots.data());
  Dense<double> rows(std::ssize(pivots), 1);
  std::ranges::copy(pivots, rows.data());
  problem.write(problem.call.find(Role::pivots), rows);
  return info;
}

Pivots given_pivots(const Problem& problem, Index order) {
  Pivots pivots(order + 1);
  std::iota(pivots.begin(), pivots.end(), 1);
  if (const Operand* given = problem.call.find(Role::pivots))
    std::ranges::copy(problem.read<double>(*given).values, pivots.begin());
  return pivots;
}

template <class T> void lu_solve(Dense<T>& a, const Pivots& pivots, Dense<T>& b, Index op = 0) {
  LAPACK(getrs)(by_columns, "NTC"[op], a.rows, b.columns, a.data(), a.leading(), pivots.data(), b.data(), b.leading());
}

template <class T> Index first_zero_on_diagonal(const Dense<T>& a) {
  for (Index k = 0; k < std::min(a.rows, a.columns); ++k)
    if (a(k, k) == T{0}) return k + 1;
  return 0;
}

template <class T> Dense<T> qr(Dense<T>& a) {
  Dense<T> tau(std::min(a.rows, a.columns), 1);
  std::vector<T> work = workspace<T>(a.columns);
  LAPACK(geqrf)(by_columns, a.rows, a.columns, a.data(), a.leading(), tau.data(), work.data(), work.size());
  return tau;
}

template <class T> void apply_q(Dense<T>& reflectors, Dense<T>& tau, Dense<T>& c, bool left, bool adjoint) {
  std::vector<T> work = workspace<T>(std::max(c.rows, c.columns));
  pick<T>(LAPACKE_dormqr_work, LAPACKE_zunmqr_work)(
      by_columns, left ? 'L' : 'R', adjoint ? pick<T>('T', 'C') : 'N', c.rows, c.columns, tau.rows, reflectors.data(),
      reflectors.leading(), tau.data(), c.data(), c.leading(), work.data(), work.size());
}

/// The refinement solvers, such as DSgesv, factor a copy of A if they may lower the precision.
template <class T> void write_factors(const Problem& problem, const Dense<T>& a) {
  const std::string& name = problem.call.routine().name;
  const bool keeps_a = problem.call.find(Role::iterations) != nullptr && name[name.size() - 6] != name[name.size() - 5];
  if (!keeps_a) problem.write(&problem.data(0), a);
}

/// Each of these takes the call's first matrix, and gives the call's info.
template <class T> Index run_lu(const Problem& problem, Dense<T>& a) {
  const Operation operation = problem.call.operation;
  Pivots pivots;
  if (operation == Operation::lu) {
    const Index info = problem.call.find(Role::pivots) != nullptr ? lu(problem, a, pivots) : lu_without_pivoting(a);
    problem.write(&problem.data(0), a);
    return info;
  }
  if (operation == Operation::invert || operation == Operation::linear_solve) {
    lu(problem, a, pivots);
  } else {
    pivots = given_pivots(problem, a.rows);
  }
  const bool inverts = operation == Operation::invert || operation == Operation::lu_invert;
  Dense<T> x = inverts ? Dense<T>(a.rows, a.rows) : problem.read<T>(problem.data(1));
  for (Index i = 0; inverts && i < a.rows; ++i) x(i, i) = 1;
  lu_solve(a, pivots, x, problem.option("trans"));
  write_factors(problem, a);
  problem.write(&problem.data(operation == Operation::linear_solve ? 2 : 1), x);
  return first_zero_on_diagonal(a);
}

template <class T> Index run_triangular(const Problem& problem, Dense<T>& a) {
  const Operand& first = problem.data(0);
  const char side = letter(first.lower);
  Index info = 0;
  switch (problem.call.operation) {
    case Operation::cholesky:
      info = LAPACK(potrf)(by_columns, side, a.rows, a.data(), a.leading());
      if (const Operand* other = problem.call.find(Role::spill)) {
        for_each_cell(other->cells, [&](Index i, Index j, void*) { a(i, j) = conjugate(a(j, i)); });
        problem.write(other, a);
      }
      break;
    case Operation::cholesky_invert:
      info = LAPACK(potri)(by_columns, side, a.rows, a.data(), a.leading());
      break;
    case Operation::triangular_invert:
      info = LAPACK(trtri)(by_columns, side, first.unit ? 'U' : 'N', a.rows, a.data(), a.leading());
      break;
    default: {
      Dense<T> b = problem.read<T>(problem.data(1));
      LAPACK(potrs)(by_columns, side, a.rows, b.columns, a.data(), a.leading(), b.data(), b.leading());
      problem.write(&problem.data(1), b);
    }
  }
  problem.write(&first, a);
  return info;
}

template <class T> Index run_least_squares(const Problem& problem, Dense<T>& a) {
  Dense<T> b = problem.read<T>(problem.data(1));
  Dense<T> tau = qr(a);
  apply_q(a, tau, b, true, true);
  const Index info =
      LAPACK(trtrs)(by_columns, 'U', 'N', 'N', a.columns, b.columns, a.data(), a.leading(), b.data(), b.leading());
  write_factors(problem, a);
  problem.write(&problem.data(problem.data(1).writes() ? 1 : 2), b);
  return info;
}

template <class T> Index run_qr(const Problem& problem, Dense<T>& a) {
  if (problem.call.operation == Operation::qr) {
    problem.write(&problem.data(1), qr(a));
    problem.write(&problem.data(0), a);
    return 0;
  }
  Dense<T> tau = problem.read<T>(problem.data(1));
  const Operand& output = problem.data(2);
  const bool forms = problem.call.operation == Operation::form_q;
  Dense<T> c = forms ? Dense<T>(output.cells.rows, output.cells.columns) : problem.read<T>(output);
  for (Index i = 0; forms && i < c.columns; ++i) c(i, i) = 1;
  apply_q(a, tau, c, problem.option("side") == 0, problem.option("trans") != 0);
  problem.write(&output, c);
  return 0;
}

template <class T> Index run_step(const Problem& problem, Dense<T> a) {
  using enum Operation;
  switch (problem.call.operation) {
    case cholesky:
    case cholesky_solve:
    case cholesky_invert:
    case triangular_invert:
      return run_triangular(problem, a);
    case Operation::qr:
    case Operation::apply_q:
    case form_q:
      return run_qr(problem, a);
    case least_squares:
      return run_least_squares(problem, a);
    default:
      return run_lu(problem, a);
  }
}

/// R(j, j) is column j's distance from those before it.
template <class T> std::optional<Index> first_dependent(Dense<T> a, double epsilon) {
  qr(a);
  for (Index j = 0; j < a.columns; ++j) {
    double norm = 0;
    for (Index i = 0; i <= j; ++i) norm = std::hypot(norm, std::abs(a(i, j)));
    // The data's own rounding, and that of the factorisation in double precision.
    const double tolerance = 2 * epsilon + 0x1p-52 * (8 + std::sqrt(static_cast<double>(a.rows)));
    if (std::abs(a(j, j)) <= tolerance * norm) return j;
  }
  return std::nullopt;
}

}  // namespace

template <class T> void run_factorization(const Problem& problem) {
  problem.set_info(run_step(problem, problem.read<T>(problem.data(0))));
  problem.set(problem.call.find(Role::iterations), 0);
}

template void run_factorization<double>(const Problem&);
template void run_factorization<Number>(const Problem&);

std::optional<Index> dependent_column(const model::Footprint& cells, model::Element element) {
  const double epsilon = model::traits(element).epsilon;
  return model::is_complex(element) ? first_dependent(load_dense<Number>(cells, element), epsilon)
                                    : first_dependent(load_dense<double>(cells, element), epsilon);
}

}  // namespace plumbline::emulation
