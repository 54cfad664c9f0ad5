// LU, Cholesky and QR on LAPACK. The _work forms are used because the others refuse NaNs, which the GPU passes on.
#include <complex>
// After <complex>.
#include <lapacke.h>

#include <numeric>

#include "checker/reference/problem.hpp"
#include "checker/reference/reference.hpp"

namespace plumbline::reference {
namespace {

using Pivots = std::vector<lapack_int>;
constexpr int by_columns = LAPACK_COL_MAJOR;

#define LAPACK(name) pick<T>(LAPACKE_d##name##_work, LAPACKE_z##name##_work)

char letter(bool lower) { return lower ? 'L' : 'U'; }

/// Enough for LAPACK's blocked QR routines.
template <class T> std::vector<T> workspace(Index order) {
  constexpr Index largest_block = 64;  // Its panel, and its triangular factor with one spare row.
  return std::vector<T>(largest_block * (order + largest_block + 1));
}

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

template <class T> void write_factors(const Problem& problem, const Dense<T>& a) {
  if (!problem.call.factors_copy) problem.write(&problem.data(0), a);
  problem.set(problem.call.find(Role::iterations), 0);
}

template <class T> Dense<T> identity(Index rows, Index columns) {
  Dense<T> matrix(rows, columns);
  for (Index i = 0; i < columns; ++i) matrix(i, i) = 1;
  return matrix;
}

enum class Factors : std::uint8_t { given, to_compute };
enum class Sides : std::uint8_t { given, identity };

/// The solution goes to the data operand numbered `result`.
void solve_by_lu(const Problem& problem, Factors factors, Sides sides, int result) {
  on_first_matrix(problem, [&]<class T>(Dense<T>& a) {
    Pivots pivots;
    if (factors == Factors::given) {
      pivots = given_pivots(problem, a.rows);
    } else {
      lu(problem, a, pivots);
    }
    Dense<T> x = sides == Sides::identity ? identity<T>(a.rows, a.rows) : problem.read<T>(problem.data(1));
    lu_solve(a, pivots, x, problem.option("trans"));
    write_factors(problem, a);
    problem.write(&problem.data(result), x);
    return first_zero_on_diagonal(a);
  });
}

/// step(a, side) changes the stored triangle in place, and gives the info.
template <class Step> void on_triangle(const Problem& problem, Step step) {
  on_first_matrix(problem, [&](auto& a) {
    const Index info = step(a, letter(problem.data(0).lower));
    problem.write(&problem.data(0), a);
    return info;
  });
}

void multiply_by_q(const Problem& problem, Sides sides) {
  on_first_matrix(problem, [&]<class T>(Dense<T>& a) {
    Dense<T> tau = problem.read<T>(problem.data(1));
    const Operand& output = problem.data(2);
    Dense<T> c =
        sides == Sides::identity ? identity<T>(output.cells.rows, output.cells.columns) : problem.read<T>(output);
    apply_q(a, tau, c, problem.option("side") == 0, problem.option("trans") != 0);
    problem.write(&output, c);
    return 0;
  });
}

/// R(j, j) is column j's distance from those before it.
template <class T> std::optional<Index> first_dependent(Dense<T> a, double epsilon) {
  qr(a);
  for (Index j = 0; j < a.columns; ++j) {
    double norm = 0;
    for (Index i = 0; i <= j; ++i) norm = std::hypot(norm, std::abs(a(i, j)));
    // The data's own rounding, and that of the factorisation in double precision.
    constexpr double roundings_in_reflector = 8;
    const double roundings = roundings_in_reflector + std::sqrt(static_cast<double>(a.rows));
    const double tolerance = 2 * epsilon + roundings * std::numeric_limits<double>::epsilon();
    if (std::abs(a(j, j)) <= tolerance * norm) return j;
  }
  return std::nullopt;
}

}  // namespace

void run_lu(const Problem& problem) {
  on_first_matrix(problem, [&](auto& a) {
    Pivots pivots;
    const Index info = problem.call.find(Role::pivots) != nullptr ? lu(problem, a, pivots) : lu_without_pivoting(a);
    problem.write(&problem.data(0), a);
    return info;
  });
}

void run_lu_solve(const Problem& problem) { solve_by_lu(problem, Factors::given, Sides::given, 1); }

void run_lu_invert(const Problem& problem) { solve_by_lu(problem, Factors::given, Sides::identity, 1); }

void run_invert(const Problem& problem) { solve_by_lu(problem, Factors::to_compute, Sides::identity, 1); }

void run_linear_solve(const Problem& problem) { solve_by_lu(problem, Factors::to_compute, Sides::given, 2); }

void run_cholesky(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    const Index info = LAPACK(potrf)(by_columns, side, a.rows, a.data(), a.leading());
    if (const Operand* other = problem.call.find(Role::spill)) {
      for_each_cell(other->cells, [&](Index i, Index j, void*) { a(i, j) = conjugate(a(j, i)); });
      problem.write(other, a);
    }
    return info;
  });
}

void run_cholesky_solve(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    Dense<T> b = problem.read<T>(problem.data(1));
    LAPACK(potrs)(by_columns, side, a.rows, b.columns, a.data(), a.leading(), b.data(), b.leading());
    problem.write(&problem.data(1), b);
    return 0;
  });
}

void run_cholesky_invert(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    return LAPACK(potri)(by_columns, side, a.rows, a.data(), a.leading());
  });
}

void run_triangular_invert(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    return LAPACK(trtri)(by_columns, side, problem.data(0).unit ? 'U' : 'N', a.rows, a.data(), a.leading());
  });
}

void run_qr(const Problem& problem) {
  on_first_matrix(problem, [&](auto& a) {
    problem.write(&problem.data(1), qr(a));
    problem.write(&problem.data(0), a);
    return 0;
  });
}

void run_apply_q(const Problem& problem) { multiply_by_q(problem, Sides::given); }

void run_form_q(const Problem& problem) { multiply_by_q(problem, Sides::identity); }

void run_least_squares(const Problem& problem) {
  on_first_matrix(problem, [&]<class T>(Dense<T>& a) {
    Dense<T> b = problem.read<T>(problem.data(1));
    Dense<T> tau = qr(a);
    apply_q(a, tau, b, true, true);
    const Index info =
        LAPACK(trtrs)(by_columns, 'U', 'N', 'N', a.columns, b.columns, a.data(), a.leading(), b.data(), b.leading());
    write_factors(problem, a);
    problem.write(&problem.data(problem.data(1).writes() ? 1 : 2), b);
    return info;
  });
}

std::optional<Index> dependent_column(const model::Footprint& cells, model::Element element) {
  const double epsilon = model::traits(element).epsilon;
  return model::is_complex(element) ? first_dependent(load_dense<Number>(cells, element), epsilon)
                                    : first_dependent(load_dense<double>(cells, element), epsilon);
}

}  // namespace plumbline::reference
