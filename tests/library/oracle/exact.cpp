#include "library/oracle/exact.hpp"

#include "library/oracle/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::test::oracle {
namespace {

using Column = std::vector<mpf_class>;
using Columns = std::vector<Column>;

mpf_class dot(const Column& x, const Column& y) {
  mpf_class sum;
  mpf_class product;
  for (std::size_t i = 0; i < x.size(); ++i) sum += product = x[i] * y[i];
  return sum;
}

void add_multiple(Column& y, const mpf_class& scale, const Column& x) {
  mpf_class product;
  for (std::size_t i = 0; i < x.size(); ++i) y[i] += product = scale * x[i];
}

Column times(const Columns& a, const Column& x, std::size_t rows) {
  Column y(rows);
  for (std::size_t j = 0; j < a.size(); ++j) add_multiple(y, x[j], a[j]);
  return y;
}

Column transposed_times(const Columns& a, const Column& x) {
  Column y;
  for (const Column& column : a) y.push_back(dot(column, x));
  return y;
}

/// What is left of a unit vector that should cancel holds no more than a quarter of the bits. This is its square.
mpf_class spent_square() { return mpf_class(1) >> (3 * mpf_get_default_prec() / 2); }

/// An orthonormal basis of the span, with the columns that are least spent first.
Columns basis_of(Columns a) {
  const mpf_class spent = spent_square();
  std::erase_if(a, [](const Column& column) { return dot(column, column) == 0; });
  for (Column& column : a) column = times({column}, {1 / sqrt(dot(column, column))}, column.size());
  Columns q;
  while (!a.empty()) {
    Column squares;
    for (const Column& column : a) squares.push_back(dot(column, column));
    const auto pivot = std::ranges::max_element(squares, std::less());
    if (*pivot <= spent) break;
    const auto column = a.begin() + (pivot - squares.begin());
    q.push_back(times({*column}, {1 / sqrt(*pivot)}, column->size()));
    a.erase(column);
    for (Column& other : a) add_multiple(other, -dot(q.back(), other), q.back());
  }
  return q;
}

/// The y of sum y[j] a[j] = c, for a square and regular a.
Column solve_square(Columns a, const Column& c) {
  // Each column of a is reduced to a unit vector, and takes along its makeup.
  const std::size_t n = a.size();
  for (std::size_t j = 0; j < n; ++j) {
    a[j].resize(2 * n);
    a[j][n + j] = 1;
  }
  for (std::size_t k = 0; k < n; ++k) {
    std::swap(a[k], *std::ranges::max_element(a.begin() + k, a.end(),
                                              [k](const Column& x, const Column& y) { return abs(x[k]) < abs(y[k]); }));
    a[k] = times({a[k]}, {1 / a[k][k]}, 2 * n);
    for (std::size_t j = 0; j < n; ++j)
      if (j != k) add_multiple(a[j], -a[j][k], a[k]);
  }
  const Column both = times(a, c, 2 * n);
  return {both.begin() + n, both.end()};
}

/// The left singular vectors of the largest `rank` values, by subspace iteration from `q`.
Columns dominant(const Columns& s, Columns q, std::size_t rank) {
  constexpr int most_steps = 200;
  constexpr double settled = 1e-50;  // The square of a step's change.
  q.resize(rank);
  for (int step = 0; step < most_steps; ++step) {
    Columns next;
    for (const Column& u : q) next.push_back(times(s, transposed_times(s, u), u.size()));
    next = basis_of(next);
    mpf_class change = static_cast<double>(rank);
    for (const Column& u : next) change -= dot(transposed_times(q, u), transposed_times(q, u));
    q = std::move(next);
    if (change < settled) break;
  }
  return q;
}

Columns cut_to_rank(const Columns& a, std::size_t rank, const std::vector<double>& weights) {
  const std::size_t rows = a.front().size();
  const std::size_t parts = rows / weights.size();
  Columns unweighted = a;
  Columns unit;
  for (Column& column : unweighted) {
    for (std::size_t i = 0; i < rows; ++i) column[i] /= weights[i / parts];
    if (const mpf_class square = dot(column, column); square > 0)
      unit.push_back(times({column}, {1 / sqrt(square)}, rows));
  }
  const Columns u = dominant(unit, basis_of(unit), rank);
  for (Column& column : unweighted) {
    column = times(u, transposed_times(u, column), rows);
    for (std::size_t i = 0; i < rows; ++i) column[i] *= weights[i / parts];
  }
  return unweighted;
}

/// With two parts, a complex column becomes two real ones: itself and i times itself.
Columns to_columns(const Table& a, int parts) {
  Columns columns;
  for (Index j = 0; j < a.columns; ++j) {
    for (int turn = 0; turn < parts; ++turn) {
      Column& column = columns.emplace_back();
      for (Index i = 0; i < a.rows; ++i) {
        column.emplace_back(turn == 0 ? a(i, j).real() : -a(i, j).imag());
        if (parts == 2) column.emplace_back(turn == 0 ? a(i, j).imag() : a(i, j).real());
      }
    }
  }
  return columns;
}

}  // namespace

Exact solve_exactly(const Table& a, const Table& b, Index most_rank, const std::vector<double>& weights) {
  mpf_set_default_prec(512 + 4 * exponent_range(a) + exponent_range(b));
  const int parts = std::max(parts_of(a), parts_of(b));
  Columns matrix = to_columns(a, parts);
  Columns q = basis_of(matrix);
  if (std::ssize(q) > parts * most_rank) {
    matrix = cut_to_rank(matrix, parts * most_rank, weights);
    q = basis_of(matrix);
  }

  // With the range in Q and that of the transpose in P, x = P (Q^T A P)^-1 Q^T b.
  Columns p;
  for (const Column& u : q) p.push_back(transposed_times(matrix, u));
  const Columns rows = p;
  p = basis_of(p);
  Columns core;
  for (const Column& v : p) core.push_back(transposed_times(rows, v));

  Exact exact{{}, std::ssize(q) / parts};
  const Columns sides = to_columns(b, parts);
  for (Index j = 0; j < b.columns; ++j) {
    const Column& side = sides[parts * j];
    Column in_range = transposed_times(q, side);
    // Where b is orthogonal to the range, the last of our own bits are left in the place of 0.
    if (dot(in_range, in_range) <= spent_square() * dot(side, side)) in_range = Column(q.size());
    const Column x = times(p, solve_square(core, in_range), matrix.size());
    for (Index i = 0; i < a.columns; ++i)
      exact.x.emplace_back(to_long_double(x[parts * i]), parts == 2 ? to_long_double(x[2 * i + 1]) : 0);
  }
  return exact;
}

double Exact::error_of(const Table& got) const {
  long double worst = 0;
  for (Index j = 0; j < got.columns; ++j) {
    long double error = 0;
    long double size = 0;
    for (Index i = 0; i < got.rows; ++i) {
      if (!std::isfinite(magnitude(got(i, j) / 2.0))) return INFINITY;
      error = std::max(error, std::abs(test::Exact(got(i, j)) - x[i + j * got.rows]));
      size = std::max(size, std::abs(test::Exact(got(i, j))));
    }
    if (error > 0) worst = std::max(worst, error / size);
  }
  return static_cast<double>(worst);
}

long double Exact::largest() const {
  long double most = 0;
  for (const test::Exact& value : x) most = std::max({most, std::abs(value.real()), std::abs(value.imag())});
  return most;
}

}  // namespace plumbline::test::oracle
