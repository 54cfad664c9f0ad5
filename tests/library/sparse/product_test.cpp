// The dense product, dot and norm: what an iteration needs beside its sparse matrix.
#include "library/support/placed.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

Sums dense_sums(Value alpha, const Table& a, const Table& x, Value beta, const Table& y) {
  Sums want(y.rows, y.columns);
  want.add(beta, y);
  for (Index j = 0; j < (alpha == 0.0 ? 0 : x.columns); ++j)
    for (Index k = 0; k < a.columns; ++k)
      for (Index i = 0; i < a.rows; ++i) want.add(i, j, Exact(alpha) * Exact(a(i, k)) * Exact(x(k, j)));
  return want;
}

SCALAR_TEST(DenseProduct, MultipliesAnyLayout) {
  constexpr Precision precision = precision_of<T>;
  sweep(60, [&](Trial& trial) {
    const Table a = Table::random(trial, precision, trial.size(70) - 1, trial.size(70) - 1);
    const Table x = Table::random(trial, precision, a.columns, trial.one_in(2) ? 1 : trial.size(12));
    const Value alpha = precision.scalar(trial);
    const Value beta = precision.scalar(trial);
    const Table y =
        beta == 0.0 ? Table(a.rows, x.columns, not_a_number) : Table::random(trial, precision, a.rows, x.columns);
    trial.note("{} x {} x {}, alpha {}, beta {}", a.rows, a.columns, x.columns, to_text(alpha), to_text(beta));
    const Placed<T> left(device, a, Placement::input(trial, "A"));
    const Placed<T> right(device, x, Placement::input(trial, "x"));
    const Placed<T> sum(device, y, Placement::output(trial, "y"));
    multiply(left.in(), right.in(), sum.out(), {narrow<T>(alpha), narrow<T>(beta)});
    trial.expect(dense_sums(alpha, a, x, beta, y).match(sum.read(trial), precision));
    const Table returned = to_table(multiply(left.in(), right.in()));
    trial.expect(dense_sums(1, a, x, 0, y).match(returned, precision));
    trial.expect(identical(to_table(multiply(left.in(), right.in())), returned));
  });
}

DEVICE_TEST(DenseProduct, RefusesMistakes) {
  Matrix<double> a(device, {{1, 2}, {3, 4}});
  Vector<double> x(device, {1, 10});
  EXPECT_EQ(multiply(a, x).to_host(), (std::vector<double>{21, 43}));
  EXPECT_REFUSAL(multiply(a, Vector<double>(device, 3)), shape_mismatch, "a row for each column of A");
  EXPECT_REFUSAL(multiply(a, x, x), overlap, "y[0] lies on x[0]");
  EXPECT_REFUSAL(multiply(a, x, a.column(1)), overlap, "overlaps the input A");
  EXPECT_REFUSAL(dot(x, Vector<double>(device, 3)), shape_mismatch, "to match x");
  EXPECT_REFUSAL(dot(x, Vector<double>::uninitialized(device, 2)), never_written, "y was never");
  EXPECT_REFUSAL(norm(Matrix<double>::uninitialized(device, 2, 2)), never_written, "x was never");
}

SCALAR_TEST(Dot, ConjugatesItsFirstArgument) {
  constexpr Precision precision = precision_of<T>;
  sweep(20, [&](Trial& trial) {
    const Table x = Table::random(trial, precision, trial.size(trial.one_in(8) ? 150'000 : 3000) - 1, 1);
    const Table y = Table::random(trial, precision, x.rows, 1);
    trial.note("{} elements", x.rows);
    Sums want(1, 1);
    for (Index i = 0; i < x.rows; ++i) want.add(0, 0, std::conj(Exact(x(i, 0))) * Exact(y(i, 0)));
    const Placed<T> left(device, x, Placement::input(trial, "x"));
    const Placed<T> right(device, y, Placement::input(trial, "y"));
    const auto run = [&] { return Table(1, 1, dot(left.in().column(0), right.in().column(0))); };
    trial.expect(want.match(run(), precision));
    trial.expect(identical(run(), run()));
  });
}

SCALAR_TEST(Norm, HoldsOverTheWholeRange) {
  using Limits = std::numeric_limits<decltype(std::abs(T{}))>;
  constexpr Precision precision = precision_of<T>;
  sweep(40, [&](Trial& trial) {
    Table a = Table::random(trial, precision, trial.size(trial.one_in(8) ? 10'000 : 100), trial.size(20));
    const Index least = Limits::min_exponent - Limits::digits + 2;
    const Index most = Limits::max_exponent - 10;
    const auto exponent = trial.among<Index>({least, most, 0, trial.between(least, most)});
    trial.note("{} x {} near 2^{}", a.rows, a.columns, exponent);
    long double squares = 0;
    for (Value& cell : a.cells) {
      cell = precision.round(cell * std::ldexp(1.0, static_cast<int>(exponent)));
      squares += std::norm(Exact(cell));
    }
    const long double want = std::sqrt(squares);
    const long double got = norm(Placed<T>(device, a, Placement::input(trial, "a")).in());
    const long double allowed = want * (precision.single ? 1 : 64) * Limits::epsilon() + Limits::denorm_min();
    trial.expect(testing::AssertionResult(std::abs(got - want) <= allowed) << got << " for " << want);
  });
}

DEVICE_TEST(Norm, CoversALongVectorAndPassesNanAndInf) {
  const double infinity = std::numeric_limits<double>::infinity();
  const Vector<double> two(device, {2});
  EXPECT_EQ(norm(view(device, two.data(), 9'000'000, 0)), 6000);
  EXPECT_EQ(norm(Vector<double>(device, 0)), 0);
  EXPECT_EQ(norm(Vector<double>(device, 5)), 0);
  EXPECT_EQ(norm(Vector<double>(device, {1, -infinity})), infinity);
  EXPECT_EQ(norm(Vector<double>(device, {1.5e308, 1.5e308})), infinity);
  EXPECT_TRUE(std::isnan(norm(Vector<double>(device, {infinity, not_a_number.real()}))));
}

}  // namespace
}  // namespace plumbline::test
