#include "checker/explain/verify/conditioning.hpp"

#include <complex>
// After <complex>.
#include <lapacke.h>

namespace plumbline::explain {
namespace {

double factoring_work(const Matrix& matrix) {
  return static_cast<double>(matrix.rows) * static_cast<double>(matrix.columns) *
         static_cast<double>(std::min(matrix.rows, matrix.columns));
}

/// Solves T z = b, where b holds the sums of T's rows with the signs that make z grow, as in LINPACK's estimator.
double growth(const Matrix& triangle, bool transposed) {
  const Index order = std::min(triangle.rows, triangle.columns);
  std::vector<std::vector<std::pair<Index, Number>>> rows(order);
  std::vector<Number> diagonal(order);
  triangle.for_each_entry([&](Index i, Index j, Number value) {
    if (transposed) std::swap(i, j);
    if (i == j) diagonal[i] += value;
    if (i != j && std::max(i, j) < order) rows[i].emplace_back(j, value);
  });
  std::vector<Number> z(order);
  double most = 1;
  for (Index step = 0; step < order; ++step) {
    const Index i = triangle.lower != transposed ? step : order - 1 - step;
    Number sum = 0;
    double size = magnitude(diagonal[i]);
    for (const auto& [j, value] : rows[i]) {
      sum -= value * z[j];
      size += magnitude(value);
    }
    z[i] = (sum + std::copysign(size, sum.real())) / diagonal[i];
    if (!model::is_finite(z[i])) return HUGE_VAL;
    most = std::max(most, magnitude(z[i]));
  }
  return most;
}

}  // namespace

Matrix lower_bidiagonal(std::vector<Number> pairs) {
  const Index n = std::ssize(pairs) / 2;
  Matrix band(std::move(pairs), n, n);
  band.cells.at = model::band(reinterpret_cast<const void*>(band.cells.at.address), sizeof(Number), n, n, 1, 0, 2);
  return band;
}

std::vector<double> column_norms(const Matrix& matrix) {
  std::vector<long double> squares(matrix.columns);  // Their range is wide enough for the square of any double.
  matrix.for_each_entry(
      [&](Index, Index j, Number value) { squares[j] += std::norm(std::complex<long double>(value)); });
  std::vector<double> norms(squares.size());
  std::ranges::transform(squares, norms.begin(), [](long double sum) { return static_cast<double>(std::sqrt(sum)); });
  return norms;
}

double frobenius_norm(const Matrix& matrix) {
  double norm = 0;
  for (const double column : column_norms(matrix)) norm = std::hypot(norm, column);
  return norm;
}

double longest_line(const Matrix& matrix) {
  std::vector<Index> counts(matrix.rows + matrix.columns + 1);
  matrix.for_each_entry([&](Index i, Index j, Number) {
    ++counts[i];
    ++counts[matrix.rows + j];
  });
  return static_cast<double>(std::ranges::max(counts));
}

double triangle_condition(const Matrix& triangle) { return std::max(growth(triangle, false), growth(triangle, true)); }

double matrix_condition(const Matrix& matrix) {
  constexpr double most_work = 1e11;  // Seconds on the host, which only a result in doubt costs.
  if (factoring_work(matrix) > most_work) return HUGE_VAL;
  std::vector<Number> values = matrix.dense();
  std::vector<lapack_int> pivots(matrix.columns);
  LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, matrix.rows, matrix.columns, values.data(), matrix.rows, pivots.data());
  const Matrix factors = Matrix(std::move(values), matrix.rows, matrix.columns).corner(matrix.columns, matrix.columns);
  return triangle_condition(factors.triangle(true, true)) * triangle_condition(factors.triangle(false));
}

std::optional<std::vector<double>> spectrum(const Matrix& matrix) {
  constexpr double most_work = 0x1p30;  // Up to an order of about 1000, since every such call pays for it.
  if (factoring_work(matrix) > most_work) return std::nullopt;
  std::vector<Number> a = matrix.dense();
  if (!std::ranges::all_of(a, model::is_finite)) return std::nullopt;
  std::vector<double> values(std::min(matrix.rows, matrix.columns));
  const lapack_int info =
      matrix.structure == Structure::hermitian
          ? LAPACKE_zheevd(LAPACK_COL_MAJOR, 'N', 'L', matrix.rows, a.data(), matrix.rows, values.data())
          : LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'N', matrix.rows, matrix.columns, a.data(), matrix.rows, values.data(),
                           nullptr, 1, nullptr, 1);
  if (info != 0) return std::nullopt;
  std::ranges::sort(values);
  return values;
}

}  // namespace plumbline::explain
