// Format conversions and tridiagonal solves.
#include <numeric>

#include "checker/reference/problem.hpp"

namespace plumbline::reference {
namespace {

using contracts::Sparse;

/// Offsets for the rows, or the columns, of the call's matrix.
Dense<double> offsets(const Problem& problem, const Sparse& matrix, bool of_columns) {
  Dense<double> starts((of_columns ? matrix.columns : matrix.rows) + 1, 1);
  starts(0) = static_cast<double>(matrix.base);
  contracts::for_each_entry(matrix.format, problem.structure(),
                            [&](Index row, Index column, Index) { ++starts((of_columns ? column : row) + 1); });
  std::partial_sum(starts.values.begin(), starts.values.end(), starts.values.begin());
  return starts;
}

}  // namespace

void run_compress_rows(const Problem& problem) {
  problem.write(problem.call.find("csrRowPtr"), offsets(problem, problem.matrix(), false));
}

void run_expand_rows(const Problem& problem) {
  const Sparse& matrix = problem.matrix();
  Dense<double> rows(matrix.entries, 1);
  contracts::for_each_entry(matrix.format, problem.structure(),
                            [&](Index row, Index, Index e) { rows(e) = static_cast<double>(row + matrix.base); });
  problem.write(problem.call.find("cooRowInd"), rows);
}

void run_sparse_transpose(const Problem& problem) {
  const Sparse& matrix = problem.matrix();
  const Dense<double> starts = offsets(problem, matrix, true);
  const Dense<Number> values = matrix.values.empty() ? Dense<Number>(matrix.entries, 1)
                                                     : problem.read<Number>(*problem.call.find(matrix.values));
  Dense<double> next = starts;
  Dense<double> rows(matrix.entries, 1);
  Dense<Number> moved(matrix.entries, 1);
  contracts::for_each_entry(matrix.format, problem.structure(), [&](Index row, Index column, Index e) {
    const Index place = static_cast<Index>(next(column)++) - matrix.base;
    rows(place) = static_cast<double>(row + matrix.base);
    moved(place) = values(e);
  });
  problem.write(problem.call.find("cscColPtr"), starts);
  problem.write(problem.call.find("cscRowInd"), rows);
  problem.write(problem.call.find("cscVal"), moved);
}

/// Elimination with partial pivoting, which fills a second superdiagonal. Unlike LAPACK's gtsv it goes on past a zero
/// pivot, to the infinities that the GPU gives.
void run_tridiagonal_solve(const Problem& problem) {
  Dense<Number> below = problem.read<Number>(problem.data(0));
  Dense<Number> main = problem.read<Number>(problem.data(1));
  Dense<Number> above = problem.read<Number>(problem.data(2));
  Dense<Number> x = problem.read<Number>(problem.data(3));
  const Index n = x.rows;
  const bool pivots = problem.call.exchanges_rows;
  Dense<Number> fill(n, 1);
  // The corners meet unknowns that are zero, which matters only if they are not finite.
  for (Index j = 0; j < x.columns; ++j) {
    if (pivots) x(0, j) += 0.0 * below(0);
    x(n - 1, j) += 0.0 * above(n - 1);
  }
  above(n - 1) = 0;
  for (Index i = 0; i + 1 < n; ++i) {
    if (pivots && std::abs(below(i + 1)) > std::abs(main(i))) {
      std::swap(main(i), below(i + 1));
      std::swap(above(i), main(i + 1));
      std::swap(fill(i), above(i + 1));
      for (Index j = 0; j < x.columns; ++j) std::swap(x(i, j), x(i + 1, j));
    }
    const Number factor = below(i + 1) / main(i);
    main(i + 1) -= factor * above(i);
    above(i + 1) -= factor * fill(i);
    for (Index j = 0; j < x.columns; ++j) x(i + 1, j) -= factor * x(i, j);
  }
  for (Index j = 0; j < x.columns; ++j)
    for (Index i = n; i-- > 0;) {
      if (i + 1 < n) x(i, j) -= above(i) * x(i + 1, j);
      if (i + 2 < n) x(i, j) -= fill(i) * x(i + 2, j);
      x(i, j) /= main(i);
    }
  problem.write(&problem.data(3), x);
}

}  // namespace plumbline::reference
