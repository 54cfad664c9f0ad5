// LU, Cholesky and L D L^T on LAPACK.
#include <numeric>
#include <utility>

#include "checker/reference/lapack.hpp"

namespace plumbline::reference {
namespace {

using Pivots = std::vector<lapack_int>;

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

void write_pivots(const Problem& problem, const Pivots& pivots) {
  Dense<double> rows(std::ssize(pivots), 1);
  std::ranges::copy(pivots, rows.data());
  problem.write(problem.call.find(Role::pivots), rows);
}

template <class T> Index lu(const Problem& problem, Dense<T>& a, Pivots& pivots) {
  pivots.resize(std::min(a.rows, a.columns) + 1);
  const Index info = LAPACK(getrf)(by_columns, a.rows, a.columns, a.data(), a.leading(), pivots.data());
  write_pivots(problem, pivots);
  return info;
}

/// Copies one triangle into the other, without conjugating it.
template <class T> void make_symmetric(Dense<T>& a, bool from_lower) {
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < j; ++i) a(i, j) = a(j, i) = from_lower ? a(j, i) : a(i, j);
}

/// It is LU of the whole matrix. Unlike LAPACK's, an upper triangle is factored from the first row down.
template <class T> Index ldl_without_pivoting(const Problem& problem, Dense<T>& a, bool lower) {
  make_symmetric(a, lower);
  const Index info = lu_without_pivoting(a);
  if (!lower) make_symmetric(a, true);
  problem.write(problem.call.find(Role::spill), a);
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

template <class T> void mirror_into_spill(const Problem& problem, Dense<T>& a) {
  const Operand* other = problem.call.find(Role::spill);
  if (other == nullptr) return;
  for_each_cell(other->cells, [&](Index i, Index j, void*) { a(i, j) = conjugate(a(j, i)); });
  problem.write(other, a);
}

/// step(a, side) changes the stored triangle in place, and gives the info.
template <class Step> void on_triangle(const Problem& problem, Step step) {
  on_first_matrix(problem, [&](auto& a) {
    const Index info = step(a, uplo_letter(problem.data(0).lower));
    problem.write(&problem.data(0), a);
    return info;
  });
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

void run_exchange_rows(const Problem& problem) {
  const model::Footprint& cells = problem.data(0).cells;
  const Dense<double> pivots = problem.read<double>(*problem.call.find(Role::pivots));
  const auto cell = [&](Index row, Index column) { return reinterpret_cast<char*>(cells.at(row, column)); };
  for (Index step = 0; step < pivots.rows; ++step) {
    const Index i = problem.option("incx") >= 0 ? step : pivots.rows - 1 - step;
    const Index row = problem.option("k1") - 1 + i;
    for (Index j = 0; j < cells.columns; ++j)
      std::swap_ranges(cell(row, j), cell(row + 1, j), cell(static_cast<Index>(pivots(i)) - 1, j));
  }
}

void run_cholesky(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    Index info = LAPACK(potrf)(by_columns, side, a.rows, a.data(), a.leading());
    // OpenBLAS goes on past a pivot that is NaN.
    for (Index i = info > 0 ? info - 1 : a.rows; i > 0; --i)
      if (std::isnan(std::real(a(i - 1, i - 1)))) info = i;
    mirror_into_spill(problem, a);
    return info;
  });
}

void run_cholesky_solve(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    Dense<T> b = problem.read<T>(problem.data(1));
    LAPACK(potrs)(by_columns, side, a.rows, b.columns, a.data(), a.leading(), b.data(), b.leading());
    problem.write(&problem.data(1), b);
    mirror_into_spill(problem, a);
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

void run_triangle_product(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    return LAPACK(lauum)(by_columns, side, a.rows, a.data(), a.leading());
  });
}

void run_ldl(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) -> Index {
    if (problem.call.find(Role::pivots) == nullptr) return ldl_without_pivoting(problem, a, side == 'L');
    Pivots pivots(a.rows);
    std::vector<T> work = workspace<T>(a.rows);
    const Index info =
        LAPACK(sytrf)(by_columns, side, a.rows, a.data(), a.leading(), pivots.data(), work.data(), work.size());
    write_pivots(problem, pivots);
    return info;
  });
}

void run_ldl_solve(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    Dense<T> b = problem.read<T>(problem.data(1));
    if (problem.call.find(Role::pivots) == nullptr) make_symmetric(a, std::exchange(side, 'L') == 'L');
    LAPACK(sytrs)(by_columns, side, a.rows, b.columns, a.data(), a.leading(), given_pivots(problem, a.rows).data(),
                  b.data(), b.leading());
    problem.write(&problem.data(1), b);
    return 0;
  });
}

void run_ldl_invert(const Problem& problem) {
  on_triangle(problem, [&]<class T>(Dense<T>& a, char side) {
    return LAPACK(sytri)(by_columns, side, a.rows, a.data(), a.leading(), given_pivots(problem, a.rows).data(),
                         workspace<T>(a.rows).data());
  });
}

}  // namespace plumbline::reference
