#include "library/support/product.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

using Numbers = std::vector<double>;

/// A Hermitian matrix with a dominant diagonal, whose rows are then scaled like its columns. Entries may come in any
/// order and in two halves, and one row may be full.
struct DefiniteSystem {
  DefiniteSystem(Trial& trial, Precision precision, Index most, int spread) : order(trial.size(most)), b(order, 1) {
    const Index links = trial.size(20) * order / 4;
    const bool has_full_row = trial.one_in(3);
    const bool is_tidy = trial.one_in(2);
    const Index hub = trial.between(0, order - 1);
    trial.note("order {}, {} links, full row {}, tidy {}, spread {}", order, links, has_full_row, is_tidy, spread);
    Numbers diagonal(order, 0.125);
    Numbers scales(order);
    for (double& scale : scales) scale = std::ldexp(1.0, static_cast<int>(trial.between(-spread, spread)));
    const auto put = [&](Index i, Index j, Value value) {
      const int pieces = is_tidy || trial.one_in(2) ? 1 : 2;
      for (int k = 0; k < pieces; ++k) entries.push_back({i, j, value * (scales[i] * scales[j] / pieces)});
    };
    for (Index k = has_full_row ? -order : 0; k < links; ++k) {
      const Index i = k < 0 ? hub : trial.between(0, order - 1);
      const Index j = k < 0 ? order + k : trial.between(0, order - 1);
      const Value value = precision.random(trial);
      if (i == j) continue;
      put(i, j, value);
      put(j, i, std::conj(value));
      diagonal[i] += std::abs(value) * 1.0625;
      diagonal[j] += std::abs(value) * 1.0625;
    }
    for (Index i = 0; i < order; ++i) {
      put(i, i, precision.round(diagonal[i]));
      b(i, 0) = precision.random(trial) * scales[i];
    }
    std::ranges::stable_sort(entries, {}, [&](const auto& e) { return e.row * order + (is_tidy ? e.column : 0); });
  }

  void scale(Precision precision, int of_a, int of_b) {
    for (auto& entry : entries) entry.value = precision.round(entry.value * std::ldexp(1.0, of_a));
    for (Value& cell : b.cells) cell = precision.round(cell * std::ldexp(1.0, of_b));
  }

  [[nodiscard]] double relative_residual(const Table& x, bool of_adjoint) const {
    std::vector<Exact> r(b.cells.begin(), b.cells.end());
    for (const auto& [i, j, value] : entries)
      r[of_adjoint ? j : i] -= Exact(of_adjoint ? std::conj(value) : value) * Exact(x(of_adjoint ? i : j, 0));
    long double left = 0;
    long double whole = 0;
    for (Index i = 0; i < order; ++i) {
      left += std::norm(r[i]);
      whole += std::norm(Exact(b(i, 0)));
    }
    return static_cast<double>(std::sqrt(left / whole));
  }

  template <class T, class I> [[nodiscard]] CsrMatrix<T> matrix(Device device, I base) const {
    std::vector<I> offsets(order + 1, base);
    std::vector<I> columns;
    std::vector<T> values;
    for (const auto& [i, j, value] : entries) {
      columns.push_back(j + base);
      values.push_back(narrow<T>(value));
      offsets[i + 1] = base + columns.size();
    }
    return CsrMatrix<T>::from_arrays(device, order, order, offsets, columns, values, static_cast<IndexBase>(base));
  }

  Index order;
  Entries entries;
  Table b;
};

template <class T> void try_system(Device device, Trial& trial, const DefiniteSystem& system) {
  const double tolerance = trial.among({30.0, 1e3, 1e4}) * precision_of<T>.epsilon();
  CsrMatrix<T> a = trial.one_in(2) ? system.matrix<T>(device, std::int32_t{1}) : system.matrix<T>(device, Index{0});
  // Rounding may have made it differ from A.
  const bool is_adjoint = trial.one_in(4);
  if (is_adjoint) a = adjoint(a);
  const Placed<T> b(device, system.b, Placement::input(trial, "b"));
  const Placed<T> x(device, Table(system.order, 1, not_a_number), Placement::output(trial, "x"));
  const auto info = conjugate_gradient(a, b.in().column(0), x.out().column(0), {.tolerance = tolerance});
  const double residual = system.relative_residual(x.read(trial), is_adjoint);
  // The reference has 11 bits more than double.
  const bool is_true = std::abs(residual - info.relative_residual) <= 1e-5 * residual + 1e-17;
  trial.expect(testing::AssertionResult(info.relative_residual <= tolerance && is_true && info.iterations < 300)
               << "residual " << residual << ", said to be " << info.relative_residual << " after " << info.iterations);
  trial.expect(identical(to_table(conjugate_gradient(a, b.in().column(0), {.tolerance = tolerance}).x), x.read(trial)));
  const auto again = conjugate_gradient(a, b.in().column(0), {tolerance, 0, x.in().column(0)});
  trial.expect(identical(to_table(again.x), x.read(trial)) << " from the solution as the guess");
}

SCALAR_TEST(ConjugateGradient, ReportsTheTrueResidual) {
  sweep(25, [&](Trial& trial) {
    const auto spread = trial.among({0, 0, 1});
    try_system<T>(device, trial, DefiniteSystem(trial, precision_of<T>, trial.one_in(4) ? 5000 : 300, spread));
  });
}

SCALAR_TEST(ConjugateGradient, TakesAnyScales) {
  using Limits = std::numeric_limits<decltype(std::abs(T{}))>;
  constexpr int top = Limits::max_exponent - 12;
  sweep(25, [&](Trial& trial) {
    DefiniteSystem system(trial, precision_of<T>, 60, 0);
    // Down among the subnormal numbers, but such that x is normal.
    const int of_a = trial.among({top, -top - 24, 0, static_cast<int>(trial.between(-top, top))});
    const int of_b = std::clamp(of_a + trial.among({0, top - 30, 30 - top}), -top - 24, top);
    trial.note("A near 2^{}, b near 2^{}", of_a, of_b);
    system.scale(precision_of<T>, of_a, of_b);
    try_system<T>(device, trial, system);
  });
}

CsrMatrix<double> second_differences(Device device, Index n, double diagonal = 2) {
  std::vector<Triplet<double>> triplets;
  for (Index i = 0; i < n; ++i)
    for (Index j = std::max<Index>(i - 1, 0); j < std::min(i + 2, n); ++j)
      triplets.push_back({i, j, i == j ? diagonal : -1});
  return CsrMatrix<double>::from_triplets(device, n, n, triplets);
}

Vector<double> roots(Device device, Index n) {
  Numbers values(n);
  for (Index i = 0; i < n; ++i) values[i] = std::sqrt(i + 1);
  return {device, values};
}

DEVICE_TEST(ConjugateGradient, StartsAgainWhenTheRecurrenceDrifts) {
  // The residual of the rounded solution is 9e-12, and one run of the recurrence ends several times above that.
  const auto a = second_differences(device, 1000);
  const auto b = roots(device, 1000);
  const auto result = conjugate_gradient(a, b, {.tolerance = 2e-11});
  EXPECT_LE(result.relative_residual, 2e-11);
  EXPECT_GT(result.iterations, 1000);
  EXPECT_REFUSAL(conjugate_gradient(a, b, {.tolerance = 1e-13}), not_converged, "1e-13 cannot be reached");
  EXPECT_REFUSAL(conjugate_gradient(a, b, {.tolerance = 0}), not_converged, "cannot be reached");
}

DEVICE_TEST(ConjugateGradient, GoesOnForThousandsOfIterations) {
  const Index n = device.is_gpu() ? 10'000 : 1500;
  const auto result = conjugate_gradient(second_differences(device, n), roots(device, n), {.tolerance = 1e-6});
  EXPECT_EQ(result.iterations, n);
}

DEVICE_TEST(ConjugateGradient, SolvesALargeSystem) {
  const Index n = device.is_gpu() ? 1'000'003 : 50'003;
  const auto a = second_differences(device, n, 4);
  const auto b = roots(device, n);
  const auto result = conjugate_gradient(a, b, {.tolerance = 1e-12});
  Vector<double> r(b);
  multiply(a, result.x, r, {.alpha = -1, .beta = 1});
  EXPECT_NEAR(norm(r) / norm(b), result.relative_residual, 1e-15);
  EXPECT_LE(result.iterations, 22);
}

DEVICE_TEST(ConjugateGradient, TakesDegenerateSystems) {
  using Csr = CsrMatrix<double>;
  EXPECT_EQ(conjugate_gradient(Csr::from_triplets(device, 0, 0, {}), Vector<double>(device, 0)).x.size(), 0);
  const auto a = Csr::from_triplets(device, 3, 3, {{0, 0, 0x1p1000}, {1, 1, 3}, {2, 2, 0x1p-1060}});
  const Vector<double> far(device, {1e300, 1, 1});
  const auto zero = conjugate_gradient(a, Vector<double>(device, 3), {.initial_guess = far});
  EXPECT_EQ(zero.x.to_host(), Numbers(3));
  EXPECT_EQ(zero.relative_residual, 0);
  Vector<double> b(device, {0x1p500, 6, 0x1p-530});
  EXPECT_EQ(conjugate_gradient(a, b, b, {.tolerance = 0, .initial_guess = far}).iterations, 1);
  EXPECT_EQ(b.to_host(), (Numbers{0x1p-500, 2, 0x1p530}));
  EXPECT_REFUSAL(conjugate_gradient(a, Vector<double>(device, {0, 0, 1})), non_finite, "x[2] overflows");
  EXPECT_REFUSAL(conjugate_gradient(a, Vector<double>(device, {0x1p-100, 0, 0})), not_converged, "x underflows");
}

SCALAR_TEST(ConjugateGradient, NamesTheOneBadEntry) {
  sweep(30, [&](Trial& trial) {
    DefiniteSystem system(trial, precision_of<T>, 1500, 0);
    auto& [i, j, value] = system.entries[trial.between(0, std::ssize(system.entries) - 1)];
    ErrorCode code = i == j ? ErrorCode::not_positive_definite : ErrorCode::invalid_structure;
    if (trial.one_in(3)) code = ErrorCode::non_finite;
    value = i == j ? -1e6 : 2;
    if (code == ErrorCode::non_finite) value = trial.among({not_a_number.real(), HUGE_VAL});
    const auto a = system.matrix<T>(device, std::int32_t{0});
    const Placed<T> b(device, system.b);
    trial.expect(refuses([&] { std::ignore = conjugate_gradient(a, b.in().column(0)); }, code,
                         fmt::format("A({}, {}) is", i, j)));
  });
}

DEVICE_TEST(ConjugateGradient, RefusesMistakesAndLeavesXAlone) {
  using Csr = CsrMatrix<double>;
  Vector<double> values(device, {2, 1, 1 + 0x1p-52, 2});
  const auto a = second_differences(device, 2).with_values(values);
  const Vector<double> b(device, {1, 0});
  Vector<double> x(device, {7, 8});
  EXPECT_EQ(conjugate_gradient(a, b).iterations, 2);
  EXPECT_REFUSAL(conjugate_gradient(a, b, x, {.max_iterations = 1}), not_converged, "relative residual is 0.5,");
  EXPECT_REFUSAL(conjugate_gradient(a, b, x, {.max_iterations = -1}), invalid_argument, "max_iterations is -1");
  EXPECT_REFUSAL(conjugate_gradient(a, b, x, {.tolerance = NAN}), invalid_argument, "tolerance is nan");
  const Vector<double> bad(device, {1, HUGE_VAL});
  EXPECT_REFUSAL(conjugate_gradient(a, bad, x), non_finite, "b[1]");
  EXPECT_REFUSAL(conjugate_gradient(a, b, x, {.initial_guess = bad}), non_finite, "initial_guess[1]");
  EXPECT_REFUSAL(conjugate_gradient(a, b, x, {.initial_guess = values}), shape_mismatch, "initial_guess is 4 x 1");
  EXPECT_REFUSAL(conjugate_gradient(a, b, values.segment(1, 2)), overlap, "overlaps the input A");
  EXPECT_REFUSAL(conjugate_gradient(Csr::from_triplets(device, 2, 3, {}), b, x), shape_mismatch, "must be square");
  EXPECT_REFUSAL(conjugate_gradient(Csr::from_triplets(device, 2, 2, {}), b, x), not_positive_definite, "A(0, 0) is 0");
  EXPECT_REFUSAL(conjugate_gradient(Csr::from_triplets(device, 2, 2, {{0, 0, 2}, {1, 0, 1}, {1, 1, 2}}), b, x),
                 invalid_structure, "A(1, 0) is 1, but A(0, 1) is 0; store both triangles");
  copy(Vector<double>(device, {1, 2, 2, 1}), values);
  EXPECT_REFUSAL(conjugate_gradient(a, b, x), not_positive_definite, "iteration 2 has a curvature p^H A p that is neg");
  EXPECT_EQ(x.to_host(), (Numbers{7, 8}));

  using Z = std::complex<double>;
  const auto symmetric =
      CsrMatrix<Z>::from_triplets(device, 2, 2, {{0, 0, 2}, {0, 1, {0, 1}}, {1, 0, {0, 1}}, {1, 1, 2}});
  EXPECT_REFUSAL(conjugate_gradient(symmetric, Vector<Z>(device, 2)), invalid_structure, "not Hermitian: A(0, 1)");
  EXPECT_REFUSAL(conjugate_gradient(CsrMatrix<Z>::from_triplets(device, 1, 1, {{0, 0, {2, 1}}}), Vector<Z>(device, 1)),
                 invalid_structure, "the diagonal must be real");
}

}  // namespace
}  // namespace plumbline::test
