// Hermitian pencils, parts of a spectrum, and the eigenvalues of unsymmetric matrices, on LAPACK.
#include <complex>
// After <complex>.
#include <lapacke.h>

#include "checker/reference/problem.hpp"
#include "checker/reference/reference.hpp"

namespace plumbline::reference {
namespace {

/// The positions, from 0, of the first value that the call asks for and of the one after the last.
std::pair<Index, Index> chosen_among(const Problem& problem, const std::vector<double>& rising) {
  if (problem.option("range") == contracts::values_by_position) return {problem.option("il") - 1, problem.option("iu")};
  if (problem.option("range") != contracts::values_in_interval) return {0, std::ssize(rising)};
  const auto above = [&](std::string_view bound) {
    return std::ranges::upper_bound(rising, problem.scalar(bound).real()) - rising.begin();
  };
  return {above("vl"), std::max(above("vl"), above("vu"))};
}

template <class T> Index pencil_eigen(const Problem& problem, Dense<T>& a) {
  const Index n = a.rows;
  const Operand* second = problem.call.find("B");
  const char job = problem.option("jobz") != 0 ? 'V' : 'N';
  const char fill = problem.data(0).lower ? 'L' : 'U';
  Dense<double> values(n, 1);
  Dense<T> b = second != nullptr ? problem.read<T>(*second) : Dense<T>(0, 0);
  for (Dense<T>* matrix : {&a, &b})
    for (Index i = 0; i < matrix->rows; ++i) (*matrix)(i, i) = std::real((*matrix)(i, i));
  Index info = not_finite;
  if (a.is_finite() && b.is_finite())
    info = second != nullptr
               ? pick<T>(LAPACKE_dsygvd, LAPACKE_zhegvd)(LAPACK_COL_MAJOR, problem.option("itype"), job, fill, n,
                                                         a.data(), a.leading(), b.data(), b.leading(), values.data())
               : pick<T>(LAPACKE_dsyevd, LAPACKE_zheevd)(LAPACK_COL_MAJOR, job, fill, n, a.data(), a.leading(),
                                                         values.data());
  if (info != 0) spoil(values);
  if (info < 0) spoil(a);

  const auto [first, end] = n > 0 ? chosen_among(problem, values.values) : std::pair<Index, Index>{};
  values.values.erase(values.values.begin(), values.values.begin() + first);
  a.values.erase(a.values.begin(), a.values.begin() + first * n);
  values.rows = a.columns = end - first;
  if (info <= n) problem.write(&problem.data(1), values);  // cuSOLVER writes none if B is not positive definite.
  if (job == 'V') problem.write(&problem.data(2), a);
  problem.write(second, b);
  problem.write(problem.call.find(Role::spill), Dense<T>(n, n));
  problem.set("meig", static_cast<double>(end - first));
  return info > n ? info - n + problem.call.minor_offset : info;
}

char job_for(const Problem& problem, std::string_view vectors) {
  return problem.call.find(vectors) != nullptr ? 'V' : 'N';
}

Index complex_eigen(const Problem& problem) {
  Dense<Number> a = problem.read<Number>(problem.data(0));
  Dense<Number> values(a.rows, 1);
  Dense<Number> right(a.rows, a.rows);
  Dense<Number> left = right;
  const Index info = !a.is_finite() ? not_finite
                                    : LAPACKE_zgeev(LAPACK_COL_MAJOR, job_for(problem, "VL"), job_for(problem, "VR"),
                                                    a.rows, a.data(), a.leading(), values.data(), left.data(),
                                                    left.leading(), right.data(), right.leading());
  if (info < 0) spoil(values, left, right);
  problem.write(&problem.data(1), values);
  problem.write(problem.call.find("VL"), left);
  problem.write(problem.call.find("VR"), right);
  return info;
}

Index real_eigen(const Problem& problem) {
  Dense<double> a = problem.read<double>(problem.data(0));
  const Index n = a.rows;
  Dense<double> parts(2 * n, 1);
  Dense<double> right(n, n);
  Dense<double> left = right;
  const Index info = !a.is_finite() ? not_finite
                                    : LAPACKE_dgeev(LAPACK_COL_MAJOR, job_for(problem, "VL"), job_for(problem, "VR"), n,
                                                    a.data(), a.leading(), parts.data(), parts.data() + n, left.data(),
                                                    left.leading(), right.data(), right.leading());
  if (info < 0) spoil(parts, left, right);
  Dense<Number> values(n, 1);
  for (Index i = 0; i < n; ++i) values(i) = {parts(i), parts(n + i)};
  const Operand& output = problem.data(1);
  model::is_complex(output.element) ? problem.write(&output, values) : problem.write(&output, parts);
  problem.write(problem.call.find("VL"), left);
  problem.write(problem.call.find("VR"), right);
  return info;
}

}  // namespace

void run_pencil_eigen(const Problem& problem) {
  on_first_matrix(problem, [&](auto& a) { return pencil_eigen(problem, a); });
}

void run_general_eigen(const Problem& problem) {
  const auto solve = model::is_complex(problem.data(0).element) ? complex_eigen : real_eigen;
  problem.set_info(solve(problem));
}

std::optional<std::vector<double>> pencil_values(std::vector<Number> a, std::vector<Number> b, Index order,
                                                 Index type) {
  if (!std::ranges::all_of(a, model::is_finite) || !std::ranges::all_of(b, model::is_finite)) return std::nullopt;
  std::vector<double> values(order);
  const Index info =
      LAPACKE_zhegvd(LAPACK_COL_MAJOR, type, 'N', 'L', order, a.data(), order, b.data(), order, values.data());
  return info == 0 ? std::optional(values) : std::nullopt;
}

}  // namespace plumbline::reference
