#include "library/support/reference.hpp"

#include <lapacke.h>

#include <algorithm>
#include <numeric>

namespace plumbline::test {
namespace {

using Column = std::vector<Exact>;
using Columns = std::vector<Column>;

Columns to_columns(const Table& a) {
  Columns columns;
  for (Index j = 0; j < a.columns; ++j)
    columns.emplace_back(a.cells.begin() + j * a.rows, a.cells.begin() + (j + 1) * a.rows);
  return columns;
}

Table rounded(const Columns& columns, Index rows, Precision precision = {.single = false, .complex = true}) {
  Table a(rows, std::ssize(columns));
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < rows; ++i) a(i, j) = precision.round(Value(columns[j][i]));
  return a;
}

Table adjoint_of(const Table& a) {
  Table result = a.transposed();
  for (Value& value : result.cells) value = std::conj(value);
  return result;
}

long double length(std::span<const Exact> values) {
  long double sum = 0;
  for (const Exact& value : values) sum += value.real() * value.real() + value.imag() * value.imag();
  return std::sqrt(sum);
}

/// column = (I - 2 v v^H) column for a unit v, which stands for the last elements of a longer one.
void reflect(const Column& v, Column& column) {
  const std::span<Exact> tail = std::span(column).last(v.size());
  Exact dot = 0;
  for (std::size_t i = 0; i < v.size(); ++i) dot += std::conj(v[i]) * tail[i];
  for (std::size_t i = 0; i < v.size(); ++i) tail[i] -= (dot + dot) * v[i];
}

Column normalised(Column v) {
  const long double size = length(v);
  for (Exact& value : v) value /= size;
  return v;
}

/// With sorted rows and pivoted columns, which makes it accurate however the rows and columns are scaled.
class ExactQr {
 public:
  explicit ExactQr(const Table& a) : rows_(a.rows), columns_(a.columns) {
    std::vector<double> sizes(a.rows);
    for (Index j = 0; j < a.columns; ++j)
      for (Index i = 0; i < a.rows; ++i) sizes[i] = std::max(sizes[i], magnitude(a(i, j)));
    std::iota(rows_.begin(), rows_.end(), 0);
    std::iota(columns_.begin(), columns_.end(), 0);
    std::ranges::sort(rows_, {}, [&](Index i) { return -sizes[i]; });
    for (const Column& column : to_columns(a)) r_.push_back(gather(column, rows_));
    for (Index k = 0; k < a.columns; ++k) eliminate(k);
  }

  /// The x that minimises |b - a x|.
  [[nodiscard]] Column solve(const Column& b) const {
    Column y = gather(b, rows_);
    for (const Column& v : reflectors_) reflect(v, y);
    for (Index j = std::ssize(r_) - 1; j >= 0; --j) {
      y[j] /= r_[j][j];
      for (Index i = 0; i < j; ++i) y[i] -= r_[j][i] * y[j];
    }
    return scatter(y, columns_);
  }

  /// The shortest x with a^H x = b.
  [[nodiscard]] Column solve_adjoint(const Column& b) const {
    Column y = gather(b, columns_);
    for (Index j = 0; j < std::ssize(r_); ++j) {
      for (Index i = 0; i < j; ++i) y[j] -= std::conj(r_[j][i]) * y[i];
      y[j] /= std::conj(r_[j][j]);
    }
    y.resize(rows_.size());
    for (Index k = std::ssize(r_) - 1; k >= 0; --k) reflect(reflectors_[k], y);
    return scatter(y, rows_);
  }

 private:
  static Column gather(const Column& values, const std::vector<Index>& order) {
    Column result(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) result[i] = values[order[i]];
    return result;
  }

  static Column scatter(const Column& values, const std::vector<Index>& order) {
    Column result(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) result[order[i]] = values[i];
    return result;
  }

  void eliminate(Index k) {
    const auto remainder = [k](const Column& column) { return length(std::span(column).subspan(k)); };
    const Index pivot = std::ranges::max_element(r_.begin() + k, r_.end(), {}, remainder) - r_.begin();
    std::swap(r_[k], r_[pivot]);
    std::swap(columns_[k], columns_[pivot]);
    Column v(r_[k].begin() + k, r_[k].end());
    v[0] += length(v) * (v[0] == Exact{} ? Exact{1} : v[0] / std::abs(v[0]));
    reflectors_.push_back(normalised(v));
    for (Index j = k; j < std::ssize(r_); ++j) reflect(reflectors_.back(), r_[j]);
  }

  std::vector<Index> rows_;
  std::vector<Index> columns_;
  Columns r_;
  Columns reflectors_;
};

Columns pseudo_inverse_times(const Table& a, Columns b) {
  const bool wide = a.rows < a.columns;
  const ExactQr qr(wide ? adjoint_of(a) : a);
  for (Column& column : b) column = wide ? qr.solve_adjoint(column) : qr.solve(column);
  return b;
}

Columns add_product(Columns sum, long double sign, const Table& a, const Table& x) {
  for (Index j = 0; j < x.columns; ++j)
    for (Index k = 0; k < a.columns; ++k)
      for (Index i = 0; i < a.rows; ++i) sum[j][i] += sign * Exact(a(i, k)) * Exact(x(k, j));
  return sum;
}

template <class T, class Gels, class Gelsd>
Table run_lapack(Gels gels, Gelsd gelsd, const Table& a, const Table& b, std::optional<double> tolerance) {
  const Index height = std::max(a.rows, a.columns);
  std::vector<T> matrix(a.cells.size());
  std::ranges::transform(a.cells, matrix.begin(), narrow<T>);
  std::vector<T> sides(height * b.columns);
  for (Index j = 0; j < b.columns; ++j) std::transform(&b(0, j), &b(0, j) + b.rows, &sides[j * height], narrow<T>);
  std::vector<decltype(std::abs(T{}))> values(height);
  lapack_int rank = 0;
  const int status = tolerance ? gelsd(LAPACK_COL_MAJOR, a.rows, a.columns, b.columns, matrix.data(), a.rows,
                                       sides.data(), height, values.data(), *tolerance, &rank)
                               : gels(LAPACK_COL_MAJOR, 'N', a.rows, a.columns, b.columns, matrix.data(), a.rows,
                                      sides.data(), height);
  Table x(a.columns, b.columns);  // If gels meets an exact zero, its answer counts as 0.
  for (Index j = 0; j < b.columns && status == 0; ++j) std::copy_n(&sides[j * height], x.rows, &x(0, j));
  return x;
}

/// Up to the rounding errors of a product in double.
testing::AssertionResult has_true_residual_norms(const Table& a, const Table& b, const Fit& fit) {
  const Columns r = add_product(to_columns(b), -1, a, fit.x);
  const Columns columns = to_columns(a);
  // A subnormal product is rounded to a whole number of these.
  const long double underflow =
      std::numeric_limits<double>::denorm_min() * static_cast<double>(a.rows * a.columns + b.columns);
  long double total = 0;
  for (Index j = 0; j < b.columns; ++j) {
    long double terms = 0;
    for (Index i = 0; i < a.columns; ++i) terms += length(columns[i]) * std::abs(Exact(fit.x(i, j)));
    const long double want = length(r[j]);
    const long double allowed = 1e-6 * want + 4 * std::numeric_limits<double>::epsilon() * terms + underflow;
    if (fit.residual_norms.at(j) == INFINITY && want + allowed > std::numeric_limits<double>::max())
      return testing::AssertionResult(fit.residual_norm == INFINITY) << "the total residual norm should overflow";
    if (std::isnan(fit.residual_norms[j]) || std::abs(fit.residual_norms[j] - want) > allowed)
      return testing::AssertionFailure() << "residual norm " << fit.residual_norms[j] << " should be " << want;
    total = std::hypot(total, fit.residual_norms[j]);
  }
  if (std::abs(fit.residual_norm - total) <= 1e-13 * total + underflow) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the total residual norm " << fit.residual_norm << " should be " << total;
}

}  // namespace

Table rows_of(const Table& a, Index first, Index count) {
  Table part(count, a.columns);
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < count; ++i) part(i, j) = a(first + i, j);
  return part;
}

Table times(const Table& a, const Table& b, Precision precision) {
  return rounded(add_product(Columns(b.columns, Column(a.rows)), 1, a, b), a.rows, precision);
}

Table with_condition(Random& random, Precision precision, Index rows, Index columns, double condition) {
  if (rows < columns) return with_condition(random, precision, columns, rows, condition).transposed();
  const auto mix = [&](Columns& matrix, Index height, Index reflections) {
    for (Index k = 0; k < reflections; ++k) {
      const Column v = normalised(to_columns(Table::random(random, precision, height, 1))[0]);
      for (Column& column : matrix) reflect(v, column);
    }
  };
  Columns v(columns, Column(columns));
  for (Index j = 0; j < columns; ++j) v[j][j] = 1;
  mix(v, columns, columns);
  for (Column& column : v) {
    for (Index i = 1; i < columns; ++i) column[i] *= std::pow(condition, -static_cast<double>(i) / (columns - 1));
    column.resize(rows);
  }
  // A random reflection leaves most of a vector where it was; this one spreads the top rows over all the others.
  for (Index k = 0; k < columns; ++k) {
    Column spread = normalised(to_columns(Table::random(random, precision, rows - k, 1))[0]);
    spread[0] += 2;
    spread = normalised(spread);
    for (Column& column : v) reflect(spread, column);
  }
  return rounded(v, rows, precision);
}

Table whole_numbers(Random& random, Precision precision, Index rows, Index columns) {
  Table a(rows, columns);
  for (Value& value : a.cells) value = Value(random.between(-2, 2), precision.complex ? random.between(-2, 2) : 0);
  const Index order = std::min(rows, columns);
  for (Index i = 0; i < order; ++i) a(i, i) = 3.0 * order;
  return a;
}

Table right_hand_sides(Random& random, Precision precision, const Table& a, Index count, double noise) {
  Table b = times(a, Table::random(random, precision, a.columns, count), precision);
  const double size = noise * frobenius_norm(b) / std::sqrt(b.cells.size());
  for (Value& value : b.cells) value = precision.round(value + size * precision.random(random));
  return b;
}

std::vector<double> powers_of_two(Random& random, Index count, int most) {
  std::vector<double> powers(count);
  for (double& power : powers) power = std::ldexp(1.0, random.between(std::min(most, 0), std::max(most, 0)));
  return powers;
}

Table scale_rows(Table a, const std::vector<double>& scales) {
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i) a(i, j) *= scales[i];
  return a;
}

Table scale_columns(const Table& a, const std::vector<double>& scales) {
  return scale_rows(a.transposed(), scales).transposed();
}

Table exact_solution(const Table& a, const Table& b) {
  return rounded(pseudo_inverse_times(a, to_columns(b)), a.columns);
}

Table exact_solution(const Table& left, const Table& right, const Table& b) {
  return rounded(pseudo_inverse_times(right, pseudo_inverse_times(left, to_columns(b))), right.columns);
}

Table lapack_solution(const Table& a, const Table& b, Precision precision, std::optional<double> tolerance) {
  if (precision.complex) {
    return precision.single ? run_lapack<std::complex<float>>(LAPACKE_cgels, LAPACKE_cgelsd, a, b, tolerance)
                            : run_lapack<std::complex<double>>(LAPACKE_zgels, LAPACKE_zgelsd, a, b, tolerance);
  }
  return precision.single ? run_lapack<float>(LAPACKE_sgels, LAPACKE_sgelsd, a, b, tolerance)
                          : run_lapack<double>(LAPACKE_dgels, LAPACKE_dgelsd, a, b, tolerance);
}

double frobenius_norm(const Table& a) { return static_cast<double>(length(Column(a.cells.begin(), a.cells.end()))); }

double relative_error(const Table& got, const Table& want) {
  const Column exact(want.cells.begin(), want.cells.end());
  Column difference = exact;
  for (std::size_t i = 0; i < exact.size(); ++i) difference[i] -= Exact(got.cells.at(i));
  return length(difference) == 0 ? 0 : static_cast<double>(length(difference) / length(exact));
}

Table residual(const Table& a, const Table& x, const Table& b) {
  return rounded(add_product(to_columns(b), -1, a, x), b.rows);
}

testing::AssertionResult rivals_lapack(const Table& got, const Table& lapack, const Table& exact, Precision precision,
                                       double factor) {
  const double ours = relative_error(got, exact);
  const double theirs = relative_error(lapack, exact);
  if (ours <= std::max(4 * precision.epsilon(), factor * theirs)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the error is " << ours << ", and LAPACK's " << theirs;
}

template <class T> Fit fit(Trial& trial, Device device, const Table& a, const Table& b, LeastSquaresOptions options) {
  trial.note("{} x {} with {} right-hand sides", a.rows, a.columns, b.columns);
  const Placed<T> matrix(device, a, Placement::input(trial, "A"));
  const Placed<T> sides(device, b, Placement::input(trial, "b"));
  const Placed<T> x(device, Table(a.columns, b.columns, not_a_number), Placement::output(trial, "x"));
  const Fit result{least_squares(matrix.in(), sides.in(), x.out(), options), x.read(trial)};
  trial.note("route {}, rank {}, condition {:.2g}", to_string(result.route), result.rank, result.condition);
  trial.expect(identical(matrix.read(trial), a) << " in A");
  trial.expect(identical(sides.read(trial), b) << " in b");
  trial.expect(has_true_residual_norms(a, b, result));
  return result;
}

template Fit fit<float>(Trial&, Device, const Table&, const Table&, LeastSquaresOptions);
template Fit fit<double>(Trial&, Device, const Table&, const Table&, LeastSquaresOptions);
template Fit fit<std::complex<float>>(Trial&, Device, const Table&, const Table&, LeastSquaresOptions);
template Fit fit<std::complex<double>>(Trial&, Device, const Table&, const Table&, LeastSquaresOptions);

}  // namespace plumbline::test
