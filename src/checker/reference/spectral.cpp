// Singular value and symmetric eigenvalue decompositions on LAPACK.
#include <complex>
// After <complex>.
#include <lapacke.h>

#include "checker/reference/problem.hpp"

namespace plumbline::reference {
namespace {

template <class T> Index eigen(const Problem& problem, Dense<T>& a) {
  const bool vectors = problem.option("jobz") != 0;
  Dense<double> values(a.rows, 1);
  for (Index i = 0; i < a.rows; ++i) a(i, i) = std::real(a(i, i));
  const Index info = !a.is_finite() ? not_finite
                                    : pick<T>(LAPACKE_dsyevd, LAPACKE_zheevd)(LAPACK_COL_MAJOR, vectors ? 'V' : 'N',
                                                                              problem.data(0).lower ? 'L' : 'U', a.rows,
                                                                              a.data(), a.leading(), values.data());
  if (info < 0) spoil(values, a);
  problem.write(&problem.data(1), values);
  problem.write(&problem.data(vectors ? 2 : 0), a);
  problem.write(problem.call.find(Role::spill), a);  // Zeros, near which Jacobi's rotations leave it.
  return info;
}

template <class T> Index svd(const Problem& problem, Dense<T>& a) {
  const Call& call = problem.call;
  const Index rank = std::min(a.rows, a.columns);
  const Operand* left = problem.option("jobu") == 'O' ? &problem.data(0) : call.find("U");
  const Operand* right = problem.option("jobvt") == 'O' ? &problem.data(0) : call.find("VT");
  const Operand* right_as_columns = call.find("V");
  const bool none = std::ranges::none_of(std::array{left, right, right_as_columns}, [](const Operand* vectors) {
    return vectors != nullptr && vectors->writes() && !vectors->destroyed;
  });
  const bool all = !none && ((left != nullptr && left->cells.columns > rank) ||
                             (right_as_columns != nullptr && right_as_columns->cells.columns > rank));
  Dense<double> values(rank, 1);
  Dense<T> u(a.rows, all ? a.rows : rank);
  Dense<T> vt(all ? a.columns : rank, a.columns);
  const Index info = !a.is_finite() ? not_finite
                                    : pick<T>(LAPACKE_dgesdd, LAPACKE_zgesdd)(
                                          LAPACK_COL_MAJOR, none ? 'N' : "SA"[all ? 1 : 0], a.rows, a.columns, a.data(),
                                          a.leading(), values.data(), u.data(), u.leading(), vt.data(), vt.leading());
  if (info < 0) spoil(values, u, vt);
  Dense<T> v(vt.columns, vt.rows);
  for (Index j = 0; j < v.columns; ++j)
    for (Index i = 0; i < v.rows; ++i) v(i, j) = conjugate(vt(j, i));
  problem.write(&problem.data(0), a);
  problem.write(&problem.data(1), values);
  problem.write(left, u);
  problem.write(right, vt);
  problem.write(right_as_columns, v);
  return info;
}

}  // namespace

void run_svd(const Problem& problem) {
  problem.set("h_err_sigma", 0);
  problem.set("h_R_nrmF", 0);
  on_first_matrix(problem, [&](auto& a) { return a.values.empty() ? 0 : svd(problem, a); });
}

void run_eigen(const Problem& problem) {
  on_first_matrix(problem, [&](auto& a) { return a.values.empty() ? 0 : eigen(problem, a); });
}

}  // namespace plumbline::reference
