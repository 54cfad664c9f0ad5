// regress() against the oracle, which takes a weight as so many copies of its row.
#include "library/oracle/exact.hpp"
#include "library/oracle/problems.hpp"
#include "library/oracle/tally.hpp"
#include "library/support/reference.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

struct Weighted {
  Table a;
  Table y;
  Table weights;
  double ridge = 0;
};

struct Regressed {
  RegressionInfo info;
  Table x;
  Table standard_errors;
  Table covariance;
};

template <class T> Regressed regressed(Trial& trial, Device device, const Weighted& p) {
  using Real = decltype(std::abs(T{}));
  const Placed<T> a(device, p.a, Placement::input(trial, "A"));
  const Placed<T> y(device, p.y, Placement::input(trial, "y"));
  const Placed<Real> weights(device, p.weights, Placement::output(trial, "weights"));
  RegressionOptions<T> options{.ridge = p.ridge, .covariance = true};
  if (std::ranges::count(p.weights.cells, 1.0) < p.a.rows) options.weights = weights.in().column(0);
  const auto fit = regress(a.in(), y.in().column(0), options);
  trial.note("{} x {}, ridge {}, route {}, rank {}, condition {:.2g}", p.a.rows, p.a.columns, p.ridge,
             to_string(fit.route), fit.rank, fit.condition);
  return {fit, to_table(fit.x), to_table(fit.standard_errors), to_table(fit.covariance)};
}

/// A power of four, plus up to two more bits anywhere in its digits.
double random_weight(Trial& trial, Precision precision, int range) {
  const double lead = std::ldexp(1.0, 2 * trial.between(-range, range));
  double weight = lead;
  for (Index bits = trial.between(0, 2); bits > 0; --bits)
    weight += std::ldexp(lead, -trial.among<Index>({0, 1, trial.between(2, precision.single ? 21 : 50)}));
  return weight;
}

void add_weights(Trial& trial, Precision precision, Weighted& p, int range) {
  const bool drops = trial.one_in(3);
  if (!trial.one_in(5)) {
    for (Value& weight : p.weights.cells)
      weight = drops && trial.one_in(4) ? 0 : random_weight(trial, precision, range);
  }
  if (trial.one_in(3)) p.ridge = random_weight(trial, precision, 2 * range + 2);
}

/// The same problem without weights: a row for each even power of two in a weight, and two for each odd one.
struct Repeated {
  Repeated(const Weighted& p, const std::vector<double>& row_scales) : a(p.a.columns, 0), y(1, 0) {
    for (Index i = 0; i < p.a.rows; ++i) add(rows_of(p.a, i, 1), p.y(i, 0), p.weights(i, 0).real(), row_scales[i]);
    observations = a.columns;
    for (Index j = 0; j < p.a.columns; ++j) {
      Table unit(1, p.a.columns);
      unit(0, j) = 1;
      add(unit, 0, p.ridge, 1);
    }
    add(Table(1, p.a.columns), 0, 1, 1);
    a = a.transposed();
    y = y.transposed();
  }

  void add(const Table& row, Value side, double weight, double row_scale) {
    const double lead = std::sqrt(weight);
    while (weight > 0) {
      const int exponent = std::ilogb(weight) >> 1;
      weight -= std::ldexp(1.0, 2 * exponent);
      const double scale = std::ldexp(1.0, exponent);
      for (const Value value : row.cells) a.cells.push_back(value * scale);
      y.cells.push_back(side * scale);
      is_exact = is_exact && y.cells.back() / scale == side &&
                 std::equal(row.cells.begin(), row.cells.end(), a.cells.end() - a.rows,
                            [&](Value before, Value after) { return after / scale == before; });
      scales.push_back(row_scale * lead);
      y.columns = ++a.columns;
    }
  }

  Table a;
  Table y;
  std::vector<double> scales;
  Index observations = 0;
  bool is_exact = true;
};

using Regressor = Regressed (*)(Trial&, Device, const Weighted&);

void judge_bounds(Device device, Precision precision, Regressor regressor) {
  oracle::Tally tally(precision);
  sweep(50, [&](Trial& trial) {
    Index columns = trial.size(7);
    Index rows = columns - 1 + trial.size(20);
    if (trial.one_in(5)) std::swap(rows, columns);
    const oracle::Problem plain = oracle::random_problem(trial, precision, rows, columns, 1);
    Weighted p{plain.a, plain.b, Table(rows, 1, 1)};
    add_weights(trial, precision, p, trial.among({0, 1, 10, precision.single ? 20 : 100}));
    const Repeated repeated(p, plain.weights);
    if (!repeated.is_exact) return;
    const auto exact = [&](Index rank, const std::vector<double>& scales) {
      return oracle::solve_exactly(repeated.a, repeated.y, rank, scales);
    };
    try {
      const Regressed fit = regressor(trial, device, p);
      double error = exact(fit.info.rank, repeated.scales).error_of(fit.x);
      if (error > fit.info.error_bound) error = exact(fit.info.rank, std::vector(repeated.a.rows, 1.0)).error_of(fit.x);
      trial.expect(tally.holds(fit.info.error_bound, error));
    } catch (const Error& refusal) {
      const bool overflows = exact(columns, repeated.scales).largest() > (precision.single ? 0x1p127L : 0x1p1023L);
      trial.expect(
          testing::AssertionResult(refusal.code() == ErrorCode::non_finite && (overflows || !plain.rank_is_exact))
          << refusal.what());
    }
  });
  EXPECT_TRUE(tally.is_tight(100));
}

SCALAR_TEST(Regression, BoundHoldsForTheStoredWeights) { judge_bounds(device, precision_of<T>, regressed<T>); }

/// In the rows of the observations.
long double least_residual(const Repeated& repeated, const oracle::Exact& pseudoinverse) {
  const Index n = repeated.a.columns;
  long double squares = 0;
  for (Index i = 0; i < repeated.observations; ++i) {
    Exact rest(repeated.y(i, 0));
    for (Index k = 0; k < n * repeated.a.rows; ++k)
      rest -= Exact(repeated.a(i, k % n)) * pseudoinverse.x[k] * Exact(repeated.y(k / n, 0));
    squares += std::norm(rest);
  }
  return std::sqrt(squares);
}

/// P P^H is the inverse in the covariance, where P is the pseudoinverse of the repeated rows.
void judge_statistics(Device device, Precision precision, Regressor regressor) {
  sweep(12, [&](Trial& trial) {
    const Index n = trial.size(5);
    const Index m = trial.size(12);
    const Index rank = trial.one_in(3) ? trial.size(std::min(m, n)) : std::min(m, n);
    const Table plain =
        times(whole_numbers(trial, precision, m, rank), whole_numbers(trial, precision, rank, n), precision);
    const int units = trial.among({0, 0, 3, precision.single ? 30 : 300});
    Weighted p{scale_columns(plain, powers_of_two(trial, n, units)), Table::random(trial, precision, m, 1),
               Table(m, 1, 1)};
    add_weights(trial, precision, p, trial.among({0, 2, 5}));
    const Regressed fit = regressor(trial, device, p);
    const Repeated repeated(p, std::vector(m, 1.0));
    Table identity(repeated.a.rows, repeated.a.rows);
    for (Index i = 0; i < identity.rows; ++i) identity(i, i) = 1;
    const oracle::Exact pseudoinverse = oracle::solve_exactly(repeated.a, identity, n, std::vector(identity.rows, 1.0));
    const auto inverse = [&](Index i, Index j) {
      Exact sum = 0;
      for (Index k = 0; k < identity.rows; ++k)
        sum += pseudoinverse.x[i + k * n] * std::conj(pseudoinverse.x[j + k * n]);
      return sum;
    };
    long double freedom = m - std::ranges::count(p.weights.cells, 0.0) - pseudoinverse.rank;
    for (Index j = 0; j < n; ++j) freedom += p.ridge * inverse(j, j).real();
    const auto near = [&](const char* name, Exact got, Exact want, long double scale) {
      trial.expect(testing::AssertionResult(std::abs(got - want) <= (precision.single ? 1e-5 : 1e-8) * scale)
                   << name << " is " << got << ", not " << want);
    };
    near("degrees_of_freedom", fit.info.degrees_of_freedom, freedom, m);
    const Table r = residual(repeated.a, fit.x, repeated.y);
    near("residual_norm", fit.info.residual_norm, frobenius_norm(rows_of(r, 0, repeated.observations)),
         frobenius_norm(repeated.y));
    if (fit.info.degrees_of_freedom == 0) {
      trial.expect(testing::AssertionResult(std::isnan(fit.info.residual_standard_deviation) &&
                                            std::isnan(fit.standard_errors(0, 0).real())));
      return;
    }
    const long double s = fit.info.residual_standard_deviation;
    near("residual_standard_deviation", s * std::sqrt(fit.info.degrees_of_freedom),
         least_residual(repeated, pseudoinverse), frobenius_norm(repeated.y));
    const long double underflow = precision.single ? 0x1p-120L : 0x1p-1000L;
    const auto error = [&](Index j) { return s * std::sqrt(inverse(j, j).real()); };
    for (Index j = 0; j < n; ++j) {
      near("a standard error", Exact(fit.standard_errors(j, 0)), error(j), error(j) + underflow);
      for (Index i = 0; i < n; ++i)
        near("a covariance", Exact(fit.covariance(i, j)), s * s * inverse(i, j), error(i) * error(j) + underflow);
    }
  });
}

SCALAR_TEST(Regression, StandardErrors) { judge_statistics(device, precision_of<T>, regressed<T>); }

// As one weight grows, the fit passes through that point, and the noise settles at that of the others.
SCALAR_TEST(Regression, AHeavyRowAddsNoNoise) {
  const Precision precision = precision_of<T>;
  sweep(4, [&](Trial& trial) {
    const Index n = 1 + trial.size(3);
    const Index m = n + 2 + trial.size(10);
    Weighted p{Table::random(trial, precision, m, n), Table::random(trial, precision, m, 1), Table(m, 1, 1)};
    const auto noise = [&](int exponent) {
      p.weights(m / 2, 0) = std::ldexp(3.0, exponent);
      return regressed<T>(trial, device, p).info.residual_standard_deviation;
    };
    const double settled = noise(56);
    for (const int exponent : {100, 120, precision.single ? 70 : 900})
      EXPECT_NEAR(noise(exponent) / settled, 1, precision.single ? 1e-5 : 1e-8) << exponent;
  });
}

DEVICE_TEST(Regression, RoundingXToSinglePrecisionAddsNoNoise) {
  Weighted p{Table(30, 3, 1), Table(30, 1), Table(30, 1, 1)};
  for (Index k = 0; k < 30; ++k) {
    p.a(k, 1) = 1990 + k;
    p.a(k, 2) = (1990 + k) * (1990 + k);
    p.y(k, 0) = static_cast<float>(8 + k - k * k / 24.0 + 0.001 * std::sin(k));
  }
  Trial trial(1);
  EXPECT_LT(relative_error(regressed<float>(trial, device, p).standard_errors,
                           regressed<double>(trial, device, p).standard_errors),
            1e-6);
}

// With G = A A^T, they tend to ridge trace(G^-1), and the residual to ridge |G^-1 y|.
DEVICE_TEST(Regression, ASmallRidgeLeavesAWideProblemSomeFreedom) {
  const Matrix<double> a(device, {{1, 2, 3}, {7, 7, 7}, {4, 5, 7}});
  for (const double ridge : {1e-11, 1e-16, 1e-22, 1e-26}) {
    const auto fit =
        regress(a, Vector<double>(device, {1, 9, 3}), {.weights = Vector<double>(device, {1, 0, 1}), .ridge = ridge});
    const double freedom = ridge * 104 / 35;
    EXPECT_NEAR(fit.degrees_of_freedom / freedom, 1, 1e-9) << ridge;
    EXPECT_NEAR(fit.residual_standard_deviation * std::sqrt(freedom) / ridge, std::hypot(15, 7) / 35, 1e-9) << ridge;
  }
}

// More columns than the fused residual takes, and than the host factors.
DEVICE_TEST(Regression, WholeWeightsRepeatRows) {
  Trial trial(1);
  const Index n = 260;
  Weighted p{Table::random(trial, real_double, 400, n), Table::random(trial, real_double, 400, 1), Table(400, 1), 3};
  for (Value& weight : p.weights.cells) weight = static_cast<double>(trial.between(0, 3));
  const Regressed weighted = regressed<double>(trial, device, p);
  const Repeated repeated(p, std::vector(400, 1.0));
  const Regressed plain = regressed<double>(trial, device, {repeated.a, repeated.y, Table(repeated.a.rows, 1, 1)});
  EXPECT_LT(weighted.info.error_bound, 1e-14);
  EXPECT_LT(relative_error(weighted.x, plain.x), 2e-16);
  const double ratio = plain.info.residual_standard_deviation / weighted.info.residual_standard_deviation;
  EXPECT_LT(relative_error(scale_columns(weighted.standard_errors, {ratio}), plain.standard_errors), 1e-12);
}

DEVICE_TEST(Regression, WeightsBeyondTheRangeOfTheRows) {
  const Matrix<double> a(device, {{1e200}, {1e200}, {1e200}});
  const Vector<double> y(device, {1e200, 5e200, 0});
  const auto fit = regress(a, y, {.weights = Vector<double>(device, {0x3p900, 0x1p900, 0})});
  EXPECT_NEAR(fit.x.to_host()[0], 2, 1e-15);
  EXPECT_LT(fit.error_bound, 1e-15);
  EXPECT_NEAR(fit.standard_errors.to_host()[0], std::sqrt(3.0), 1e-15);
}

DEVICE_TEST(Regression, EmptyProblems) {
  const Vector<double> y(device, {3, 4});
  const auto no_columns = regress(Matrix<double>(device, 2, 0), y, {.ridge = 1});
  EXPECT_EQ(no_columns.degrees_of_freedom, 2);
  EXPECT_DOUBLE_EQ(no_columns.residual_norm, 5);
  for (const double ridge : {0, 1}) {
    const auto no_rows = regress(Matrix<double>(device, 0, 2), Vector<double>(device, 0), {.ridge = ridge});
    EXPECT_EQ(no_rows.x.to_host(), std::vector<double>(2));
    EXPECT_EQ(no_rows.degrees_of_freedom, 0);
    EXPECT_EQ(no_rows.covariance.size(), 0);
  }
}

DEVICE_TEST(Regression, Refusals) {
  using V = Vector<double>;
  const Matrix<double> a(device, {{1}, {NAN}, {1}});
  const V y(device, {1, 2, INFINITY});
  EXPECT_REFUSAL(regress(a, y), non_finite, "regress: A(1, 0) is NaN");
  EXPECT_REFUSAL(regress(a, y, {.weights = V(device, {1, 0, 2})}), non_finite, "regress: y(2, 0) is Inf");
  EXPECT_EQ(regress(a, y, {.weights = V(device, {5, 0, 0})}).x.to_host()[0], 1);
  EXPECT_REFUSAL(regress(a, y, {.weights = V(device, {1, -2, -3})}), invalid_argument, "weights(1) is -2");
  EXPECT_REFUSAL(regress(a, y, {.weights = V(device, {1, 0, NAN})}), non_finite, "weights(2) is nan");
  EXPECT_REFUSAL(regress(a, y, {.weights = V(device, 2)}), shape_mismatch, "weights");
  EXPECT_REFUSAL(regress(a, y, {.weights = V::uninitialized(device, 3)}), never_written, "weights");
  EXPECT_REFUSAL(regress(a, V(device, 2)), shape_mismatch, "y");
  EXPECT_REFUSAL(regress(a, y, {.ridge = -1}), invalid_argument, "ridge is -1");
  EXPECT_REFUSAL(regress(a, y, {.ridge = NAN}), invalid_argument, "ridge is nan");
}

}  // namespace
}  // namespace plumbline::test
