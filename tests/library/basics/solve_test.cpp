#include "library/support/placed.hpp"
#include "library/support/triangular_system.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

/// Poses the system from either side, in any layout, in place or not, and twice.
template <class T> void try_solve(Device device, Trial& trial, const TriangularSystem& system) {
  const bool right = trial.one_in(3);
  const bool in_place = trial.one_in(3);
  const bool as_vector = system.b.columns == 1 && trial.one_in(2);
  const bool by_rows = right && !as_vector;
  trial.note("{}, alpha {}{}{}", right ? "posed from the right" : "left", to_text(system.alpha),
             in_place ? ", in place" : "", as_vector ? ", vector" : "");
  const Placed<T> matrix(device, system.matrix, Placement::input(trial, "T"));
  const TriangularView<T> t{matrix.in(), system.lower ? Triangle::lower : Triangle::upper,
                            system.unit ? Diagonal::unit : Diagonal::stored};
  const SolveOptions<T> options{right ? Side::right : Side::left, narrow<T>(system.alpha)};
  const Placement b_placement = in_place ? Placement::output(trial, "b") : Placement::input(trial, "b");
  const Placement x_placement = in_place ? b_placement : Placement::output(trial, "x");
  const auto run = [&] {
    const Placed<T> b(device, system.b, b_placement);
    const Placed<T> other(device, in_place ? Table(0, 0) : Table(system.b.rows, system.b.columns, not_a_number),
                          x_placement);
    const Placed<T>& x = in_place ? b : other;
    const TriangularView<T> posed = right ? transposed(t) : t;
    if (as_vector) {
      solve(posed, b.in().column(0), x.out().column(0), options);
    } else {
      solve(posed, by_rows ? transposed(b.in()) : b.in(), by_rows ? transposed(x.out()) : x.out(), options);
    }
    if (!in_place) trial.expect(identical(b.read(trial), system.b) << " in b");
    return x.read(trial);
  };
  const Table x = run();
  trial.expect(is_backward_stable(system, x));
  trial.expect(identical(run(), x) << " in a second run");
}

template <class T> void try_dominant(Device device, Trial& trial, Index n, Index sides) {
  TriangularSystem system(trial, precision_of<T>, n, sides);
  if (trial.one_in(2)) system.alpha = system.precision.random(trial);
  try_solve<T>(device, trial, system);
}

SCALAR_TEST(Solve, SmallSystems) {
  sweep(150, [&](Trial& trial) {
    const Index n = trial.size(300);
    try_dominant<T>(device, trial, n, trial.one_in(4) ? 1 : trial.size(300));
  });
}

SCALAR_TEST(Solve, LargeTriangles) {
  sweep(8, [&](Trial& trial) {
    const Index n = trial.between(300, 1200);
    try_dominant<T>(device, trial, n, trial.one_in(4) ? 1 : trial.size(300));
  });
  sweep(2, [&](Trial& trial) {
    const Index n = trial.between(2049, 3200);
    try_dominant<T>(device, trial, n, trial.one_in(3) ? 1 : trial.size(200));
  });
}

SCALAR_TEST(Solve, ManyRightHandSides) {
  sweep(8, [&](Trial& trial) {
    const Index n = trial.one_in(2) ? trial.size(64) : trial.between(65, 600);
    try_dominant<T>(device, trial, n, trial.between(100'000, 400'000) / n);
  });
}

SCALAR_TEST(Solve, EnoughRightHandSidesToFillAGpu) {
  for (const Index least : {65, 513}) {
    sweep(1, [&](Trial& trial) {
      const Index n = least + trial.between(0, 30);
      try_dominant<T>(device, trial, n, 3'300'000 / n);
    });
  }
}

/// Gives a stretch of the diagonal a condition number near eps^-0.7, and b a solution of size 1. Multiplying by an
/// inverted block then leaves a residual far above eps.
void make_ill_conditioned(Trial& trial, TriangularSystem& system) {
  const Index n = system.matrix.rows;
  const Index length = std::min(n, trial.among<Index>({8, 16, 30, 64, 150}));
  const Index first = trial.between(0, n - length) / 8 * 8;
  trial.note("ill-conditioned from {} for {}", first, length);
  const double growth = std::pow(system.precision.epsilon(), -0.7 / static_cast<double>(length)) - 1;
  for (Index j = first; j < first + length; ++j) {
    for (Index i = std::max(first, system.first_row(j)); i < std::min(first + length, system.end_row(j)); ++i) {
      const Value wobble = 1.0 + 0.1 * system.precision.random(trial);
      if (i != j || !system.unit) system.matrix(i, j) = system.precision.round((i == j ? 1 : -growth) * wobble);
    }
  }
  for (Index k = 0; k < system.b.columns; ++k) {
    const std::vector<Exact> product = system.times({&system.b(0, k), &system.b(0, k) + n});
    for (Index i = 0; i < n; ++i) system.b(i, k) = system.precision.round(Value(product[i]));
  }
}

SCALAR_TEST(Solve, IllConditionedTrianglesBackwardStably) {
  sweep(30, [&](Trial& trial) {
    const Index n = 7 + trial.size(700);
    TriangularSystem system(trial, precision_of<T>, n, trial.size(std::min<Index>(2000, 4'000'000 / (n * n))));
    make_ill_conditioned(trial, system);
    try_solve<T>(device, trial, system);
  });
}

SCALAR_TEST(Solve, RowsScaledTowardsOverflowAndUnderflow) {
  sweep(20, [&](Trial& trial) {
    const Index n = trial.size(200);
    TriangularSystem system(trial, precision_of<T>, n, trial.size(100));
    const int most = system.precision.single ? 90 : 950;
    for (Index i = 0; i < n && !system.unit; ++i) {
      const double scale = std::ldexp(1, trial.between(-most, most));
      for (Index j = 0; j < n; ++j) system.matrix(i, j) *= scale;
      for (Index k = 0; k < system.b.columns; ++k) system.b(i, k) *= scale;
    }
    try_solve<T>(device, trial, system);
  });
}

SCALAR_TEST(Solve, PivotsWhoseReciprocalsOverflow) {
  const double tiny = std::numeric_limits<decltype(std::abs(T{}))>::min() / 64;
  sweep(6, [&](Trial& trial) {
    const Index n = trial.size(200);
    const Index sides = trial.size(100);
    trial.note("n {}, {} sides", n, sides);
    Table diagonal(n, n);
    for (Index i = 0; i < n; ++i) diagonal(i, i) = tiny;
    const auto x = solve(lower(Placed<T>(device, diagonal).in()), Placed<T>(device, Table(n, sides, 2 * tiny)).in());
    Sums want(n, sides);
    want.add(2, Table(n, sides, 1));
    trial.expect(want.match(to_table(x), precision_of<T>));
  });
}

SCALAR_TEST(Solve, NamesAZeroOnTheDiagonal) {
  sweep(20, [&](Trial& trial) {
    const Index n = trial.size(700);
    TriangularSystem system(trial, precision_of<T>, n, trial.size(300));
    if (system.unit) return;
    const Index zero = trial.between(0, n - 1);
    system.matrix(zero, zero) = 0;
    const Placed<T> matrix(device, system.matrix, Placement::input(trial, "T"));
    const Placed<T> b(device, system.b);
    const TriangularView<T> t{matrix.in(), system.lower ? Triangle::lower : Triangle::upper};
    trial.expect(refuses([&] { (void)solve(t, b.in()); }, ErrorCode::singular, fmt::format("T({0}, {0}) is 0", zero)));
  });
}

DEVICE_TEST(Solve, ReportsAQueuedFaultOnceAtTheNextWait) {
  const Matrix<double> t(device, {{1, 0}, {1, 0}});
  Vector<double> x(device, {1, 2});
  solve(lower(t), x, x);
  EXPECT_REFUSAL(x.to_host(), singular, "T(1, 1)");
  solve(lower(t), x, x);
  EXPECT_REFUSAL(device.synchronize(), singular, "T(1, 1)");
  EXPECT_EQ(solve(lower(t, Diagonal::unit), Vector<double>(device, {1, 3})).to_host(), (std::vector<double>{1, 2}));
}

SCALAR_TEST(Solve, FindsTheTriangle) {
  sweep(30, [&](Trial& trial) {
    const Index n = 1 + trial.size(400);
    const Index i = trial.between(1, n - 1);
    const Index j = trial.between(0, i - 1);
    const bool below = trial.one_in(2);
    trial.note("n {}, one non-zero at ({}, {}), below {}", n, i, j, below);
    Table values(n, n);
    (below ? values(i, j) : values(j, i)) = trial.among<Value>({1, not_a_number});
    const Triangle found = triangular(Placed<T>(device, values, Placement::input(trial, "a")).in()).triangle;
    trial.expect(testing::AssertionResult(below == (found == Triangle::lower)) << "wrong side");
  });
}

DEVICE_TEST(Solve, ReadsOnlyWhatItNeeds) {
  const auto blank = Matrix<double>::uninitialized(device, 2, 2);
  EXPECT_EQ(solve(lower(blank), blank.column(0), {.alpha = 0}).to_host(), (std::vector<double>{0, 0}));
  EXPECT_EQ(solve(lower(Matrix<double>(device, 0, 0)), Matrix<double>(device, 0, 3)).columns(), 3);
  // x lies in the unread triangle.
  Matrix<double> a(device, {{7, 0}, {2, 7}});
  solve(lower(a, Diagonal::unit), Vector<double>(device, {1, 5}), a.column(1));
  EXPECT_EQ(a.column(1).to_host(), (std::vector<double>{1, 3}));
}

DEVICE_TEST(Solve, RefusesMistakes) {
  Matrix<double> t(device, {{1, 2}, {3, 4}});
  Matrix<double> b(device, 2, 3);
  Vector<double> v(device, 3);
  EXPECT_REFUSAL(triangular(t), invalid_structure, "a(1, 0) below the diagonal and a(0, 1) above");
  EXPECT_REFUSAL(solve(lower(b), t), shape_mismatch, "T is 2 x 3, but must be square");
  EXPECT_REFUSAL(solve(lower(t), v), shape_mismatch, "b is 3 x 1, but must be 2 x 1");
  EXPECT_REFUSAL(solve(lower(t), b, {.side = Side::right}), shape_mismatch, "as many columns as T");
  EXPECT_REFUSAL(solve(lower(t), t, b), shape_mismatch, "x is 2 x 3");
  EXPECT_REFUSAL(solve(lower(t), Vector<double>::uninitialized(device, 2)), never_written, "b was never written");
  EXPECT_REFUSAL(solve(lower(Matrix<double>::uninitialized(device, 2, 2)), b), never_written, "T was never written");
  EXPECT_REFUSAL(solve(lower(t), b.column(0), t.column(1)), overlap, "x[1] lies on T(1, 1)");
  EXPECT_REFUSAL(solve(lower(t), v.segment(0, 2), v.segment(1, 2)), overlap, "x[0] lies on b[1]");
}

}  // namespace
}  // namespace plumbline::test
