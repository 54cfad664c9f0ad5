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

/// Whole numbers, so that b = A x is exact. The dominant entries of a general matrix lie off the diagonal.
struct WholeSystem {
  WholeSystem(Random& random, Precision precision, Index n, int kind) : a(n, n), x(n, 2), b(n, 2) {
    const auto whole = [&] { return Value(random.between(-1, 1), precision.complex ? random.between(-1, 1) : 0); };
    for (Index j = 0; j < n; ++j)
      for (Index i = j + 1; i < n; ++i) {
        a(i, j) = whole();
        if (kind != 2) a(j, i) = kind == 1 ? std::conj(a(i, j)) : whole();
      }
    for (Index j = 0; j < n; ++j) a(kind == 0 ? (j + n / 2) % n : j, j) = 2 * static_cast<double>(n);
    for (Value& value : x.cells) value = whole() + 2.0;
    for (Index k = 0; k < 2 * n; ++k)
      for (Index j = 0; j < n; ++j) b.cells[k] += a(k % n, j) * x(j, k / n);
  }

  Table a;
  Table x;
  Table b;
};

SCALAR_TEST(BatchSolve, TakesEveryOrder) {
  Random random(1);
  for (const Index n : {1, 2, 3, 4, 5, 8, 9, 13, 16, 17, 25, 32, 33, 49, 64, 65, 80, 96, 97, 128, 129, 200}) {
    for (int kind = 0; kind < 3; ++kind) {
      SCOPED_TRACE(fmt::format("order {}, kind {}", n, kind));
      const WholeSystem system(random, precision_of<T>, n, kind);
      const Index count = n <= 32 ? 37 : n == 129 ? 4 : 2;
      Batch<T> a(device, repeated(Placed<T>(device, system.a).in(), count));
      const Placed<T> sides(device, system.b);
      const auto b = repeated(sides.in(), count);
      a[0].block(n - 1, 0, 1, 1) = Matrix<T>(device, {{T(NAN)}});
      const BatchResult<T> result = kind == 0   ? solve(a, b, marking)
                                    : kind == 1 ? solve(positive_definite(a), b, marking)
                                                : solve(lower(a), b, marking);
      EXPECT_EQ(listed(result), fmt::format("0: 8 at A({}, 0); ", n - 1));
      const double bound = result.error_bounds.to_host().back();
      EXPECT_LE(bound, 8 * precision_of<T>.epsilon());
      const Table x = to_table(result.x[count - 1]);
      EXPECT_TRUE(identical(to_table(result.x[1]), x));
      Index wrong = 0;
      for (Index k = 0; k < 2 * n; ++k) wrong += std::abs(x.cells[k] - system.x.cells[k]) <= 4 * bound ? 0 : 1;
      EXPECT_EQ(wrong, 0);
    }
  }
}

}  // namespace
}  // namespace plumbline::test
