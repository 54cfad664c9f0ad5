// What a batched solve promises besides its bounds: causes and positions, outputs, and every size class.
#include "library/support/placed.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

constexpr BatchOptions marking{.on_failure = OnFailure::mark};

Batch<double> by_rows(Device device, Index rows, Index columns, const std::vector<double>& values) {
  return {device, std::ssize(values) / rows / columns, rows, columns, values, Order::row_major};
}

std::string listed(const BatchInfo& info) {
  std::string text;
  for (const BatchFailure& f : info.failures)
    text +=
        fmt::format("{}: {} at {}({}, {}); ", f.index, static_cast<int>(f.code), f.in_b ? 'b' : 'A', f.row, f.column);
  return text;
}

DEVICE_TEST(BatchSolve, OneBadMemberSpoilsNoOther) {
  const auto a = by_rows(device, 2, 2, {0,      2, 4, 0, /**/ 1, 2, 2, 4, /**/ 1, NAN, 0, 1, /**/ 1, 0, 0, 1,  //
                                        1e-200, 0, 0, 1, /**/ 1, 1, 1, -1});
  const auto b = by_rows(device, 2, 1, {2, 8, /**/ 1, 2, /**/ 1, 1, /**/ 1, INFINITY, /**/ 1e200, 1, /**/ 0, 0});
  const BatchResult<double> result = solve(a, b, marking);
  EXPECT_EQ(listed(result), "1: 7 at A(-1, -1); 2: 8 at A(0, 1); 3: 8 at b(1, 0); 4: 8 at A(-1, -1); ");
  EXPECT_EQ(result.x[0].to_host(Order::row_major), (std::vector<double>{2, 1}));
  EXPECT_EQ(result.x[5].to_host(Order::row_major), (std::vector<double>{0, 0}));
  EXPECT_TRUE(std::isnan(result.x[4].to_host(Order::row_major)[1]));
  EXPECT_LT(result.error_bounds.to_host()[0], 1e-15);
  EXPECT_EQ(result.error_bound, INFINITY);
  EXPECT_REFUSAL(solve(a, b), singular, "in member 1, A is singular");
  EXPECT_REFUSAL(solve(a.view().segment(2, 4), b.view().segment(2, 4)), non_finite, "A(0, 1) is NaN or Inf");
}

DEVICE_TEST(BatchSolve, ChecksWhatIsSaidOfTheMembers) {
  const auto a = by_rows(device, 2, 2, {2, 1, 1,           2, /**/ 1, 2, 2, 1, /**/ 2, 1, 0, 2, /**/ -1, 0, 0, 0,  //
                                        2, 1, 1 + 0x1p-52, 2});
  const auto b = repeated(Vector<double>(device, {3, 3}), 5);
  EXPECT_EQ(listed(solve(positive_definite(a), b, marking)), "1: 13 at A(1, 1); 2: 6 at A(1, 0); 3: 13 at A(0, 0); ");
  EXPECT_EQ(listed(solve(upper(a), b, marking)), "3: 7 at A(1, 1); ");
  EXPECT_EQ(solve(lower(a, Diagonal::unit), b).x[1].to_host(Order::row_major), (std::vector<double>{3, -3}));
  EXPECT_EQ(solve(transposed(upper(a)), b, marking).x[2].to_host(Order::row_major), (std::vector<double>{1.5, 0.75}));
}

DEVICE_TEST(BatchSolve, VouchesWhereAnUnknownCancelsInAVeryShortColumn) {
  // The last unknown is 0 only because x[0] = x[1] = 1 / 3 exactly. The other side holds what must not be read.
  const auto a = by_rows(device, 3, 3, {3, NAN, NAN, /**/ 3, 6, NAN, /**/ 5, -5, 0x1p-300});
  const BatchResult<double> result = solve(lower(a), by_rows(device, 3, 1, {1, 3, 0}));
  EXPECT_LT(result.error_bound, 1e-14);
  const std::vector<double> x = result.x.to_host(Order::row_major);
  EXPECT_NEAR(x[0], 1.0 / 3, 1e-14);
  EXPECT_NEAR(x[2], 0, 1e-14);
}

DEVICE_TEST(BatchSolve, WritesAnOutputOnlyIfItDoesNotThrow) {
  const auto a = by_rows(device, 1, 1, {2, 0});
  auto x = by_rows(device, 1, 2, {2, 4, 6, 8});
  EXPECT_REFUSAL(solve(a, x, x), singular, "1 of 2 members failed");
  EXPECT_EQ(x.to_host(Order::row_major), (std::vector<double>{2, 4, 6, 8}));
  EXPECT_EQ(solve(repeated(a[0], 2), x, x).failures.size(), 0);
  EXPECT_EQ(x.to_host(Order::row_major), (std::vector<double>{1, 2, 3, 4}));
  auto y = Batch<double>::uninitialized(device, 2, 2, 1);
  EXPECT_EQ(solve(lower(a), x, transposed(y), marking).failures.size(), 1);
  EXPECT_EQ(y[0].to_host(Order::row_major), (std::vector<double>{0.5, 1}));
}

DEVICE_TEST(BatchSolve, RefusesOperandsThatDoNotFit) {
  Batch<double> a(device, 2, 2, 2);
  const Batch<double> b(device, 2, 2, 1);
  EXPECT_REFUSAL(solve(b, b), shape_mismatch, "2 x 1, but must be square");
  EXPECT_REFUSAL(solve(a, b.view().segment(0, 1)), shape_mismatch, "b has 1 members, but A has 2");
  EXPECT_REFUSAL(solve(a, transposed(b)), shape_mismatch, "b is 1 x 2");
  EXPECT_REFUSAL(solve(a, b, a.view().block(0, 0, 2, 1)), overlap, "overlaps the input A");
  EXPECT_REFUSAL(solve(Batch<double>::uninitialized(device, 2, 2, 2), b), never_written, "A was never written");
  EXPECT_EQ(solve(Batch<double>(device, 0, 2, 2), Batch<double>(device, 0, 2, 1)).error_bound, 0);
  EXPECT_EQ(solve(Batch<double>(device, 2, 0, 0), Batch<double>(device, 2, 0, 1)).error_bounds.to_host(),
            std::vector<double>(2));
}

enum class Kind { general, definite, triangular };
constexpr std::array kinds{Kind::general, Kind::definite, Kind::triangular};

/// Whole numbers, so that b = A x is exact. The dominant entries of a general matrix lie off the diagonal.
struct WholeSystem {
  WholeSystem(Random& random, Precision precision, Index n, Index sides, Kind kind)
      : a(n, n), x(n, sides), b(n, sides) {
    const auto whole = [&] { return Value(random.between(-1, 1), precision.complex ? random.between(-1, 1) : 0); };
    for (Index j = 0; j < n; ++j)
      for (Index i = j + 1; i < n; ++i) {
        a(i, j) = whole();
        if (kind != Kind::triangular) a(j, i) = kind == Kind::definite ? std::conj(a(i, j)) : whole();
      }
    for (Index j = 0; j < n; ++j) a(kind == Kind::general ? (j + n / 2) % n : j, j) = 2 * static_cast<double>(n);
    for (Value& value : x.cells) value = whole() + 2.0;
    for (Index k = 0; k < sides * n; ++k)
      for (Index j = 0; j < n; ++j) b.cells[k] += a(k % n, j) * x(j, k / n);
  }

  Table a;
  Table x;
  Table b;
};

template <class T> BatchResult<T> solve_as(Kind kind, const Batch<T>& a, const BatchView<const T>& b) {
  if (kind == Kind::general) return solve(a, b, marking);
  return kind == Kind::definite ? solve(positive_definite(a), b, marking) : solve(lower(a), b, marking);
}

SCALAR_TEST(BatchSolve, TakesEveryOrder) {
  Random random(1);
  for (const Index n : {1,
                        2,
                        3,
                        4,
                        5,
                        8,
                        9,
                        13,
                        16,
                        17,
                        25,
                        32,
                        33,
                        48,
                        64,
                        65,
                        97,
                        129,
                        device.is_gpu() ? 512 : 40,
                        device.is_gpu() ? 513 : 257}) {
    const Index sides = n > 65 ? 2 : random.among<Index>({1, 2, 5, 12, 33});
    for (const Kind kind : kinds) {
      SCOPED_TRACE(fmt::format("order {}, {} sides, kind {}", n, sides, static_cast<int>(kind)));
      const WholeSystem system(random, precision_of<T>, n, sides, kind);
      const Index count = std::clamp<Index>(600 / n, 3, 37);
      Batch<T> a(device, repeated(Placed<T>(device, system.a).in(), count));
      const Placed<T> given(device, system.b);
      const auto b = repeated(given.in(), count);
      a[0].block(n - 1, 0, 1, 1) = Matrix<T>(device, {{T(NAN)}});
      const BatchResult<T> result = solve_as<T>(kind, a, b);
      EXPECT_EQ(listed(result),
                n > 512 && kind != Kind::triangular ? "0: 8 at A(-1, -1); " : fmt::format("0: 8 at A({}, 0); ", n - 1));
      const double bound = result.error_bounds.to_host().back();
      EXPECT_LE(bound, 8 * precision_of<T>.epsilon());
      const Table x = to_table(result.x[count - 1]);
      EXPECT_TRUE(identical(to_table(result.x[1]), x));
      Index wrong = 0;
      for (Index k = 0; k < sides * n; ++k) wrong += std::abs(x.cells[k] - system.x.cells[k]) <= 4 * bound ? 0 : 1;
      EXPECT_EQ(wrong, 0);
    }
  }
}

/// Enough members that a GPU's blocks each take several, and its groups of lanes are at their narrowest.
DEVICE_TEST(BatchSolve, MembersOfALargeBatchAreIndependent) {
  Random random(2);
  for (const auto& [n, sides] : {std::pair<Index, Index>{6, 1}, {19, 5}, {35, 1}, {35, 9}}) {
    for (const Kind kind : kinds) {
      SCOPED_TRACE(fmt::format("order {}, {} sides, kind {}", n, sides, static_cast<int>(kind)));
      const WholeSystem system(random, precision_of<double>, n, sides, kind);
      const Index count = device.is_gpu() ? 1500000 / n / sides : 101;
      Batch<double> a(device, repeated(Placed<double>(device, system.a).in(), count));
      const Placed<double> given(device, system.b);
      const auto b = repeated(given.in(), count);
      a[7] = Matrix<double>(device, n, n);
      const BatchResult<double> result = solve_as<double>(kind, a, b);
      ASSERT_EQ(result.failures.size(), 1);
      EXPECT_EQ(result.failures[0].index, 7);
      const std::vector<double> x = result.x.to_host(Order::column_major);
      Index wrong = 0;
      for (Index k = 0; k < std::ssize(x); ++k)
        if (k / (n * sides) != 7) wrong += std::abs(x[k] - system.x.cells[k % (n * sides)]) < 1e-15 ? 0 : 1;
      EXPECT_EQ(wrong, 0);
    }
  }
}

/// As in a product that was not computed by halves.
SCALAR_TEST(BatchSolve, BoundsADefiniteMemberAsItIsStored) {
  Random random(3);
  for (const Index n : {7, 40}) {
    WholeSystem system(random, precision_of<T>, n, 1, Kind::definite);
    const double gap = 4 * static_cast<double>(n) * precision_of<T>.epsilon();
    // Row 0 keeps its product with x, since the two unknowns are made equal.
    system.a(0, n - 1) += gap;
    system.a(0, n - 2) -= gap;
    system.x(n - 1, 0) = system.x(n - 2, 0);
    for (Index i = 0; i < n; ++i) system.b(i, 0) = 0;
    for (Index j = 0; j < n; ++j)
      for (Index i = 0; i < n; ++i)
        system.b(i, 0) += (i == 0 ? std::conj(system.a(j, 0)) : system.a(i, j)) * system.x(j, 0);
    const Placed<T> a(device, system.a);
    const Placed<T> b(device, system.b);
    const BatchResult<T> result = solve(positive_definite(repeated(a.in(), 2)), repeated(b.in(), 2));
    EXPECT_LE(result.error_bound, 8 * precision_of<T>.epsilon());
    const Table x = to_table(result.x[1]);
    for (Index i = 0; i < n; ++i) EXPECT_LE(std::abs(x(i, 0) - system.x(i, 0)), 4 * result.error_bound);
  }
}

}  // namespace
}  // namespace plumbline::test
