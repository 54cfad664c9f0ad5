// Orders beyond the oracle's reach, where a GPU factors in many blocks and slabs. Whole numbers make the solution
// exact.
#include "library/support/placed.hpp"

namespace plumbline::test {
namespace {

template <class T> Matrix<T> whole_matrix(Random& random, Device device, Index rows, Index columns, Order order) {
  std::vector<T> values(rows * columns);
  for (T& value : values) {
    const std::uint64_t bits = random.bits();
    value = narrow<T>({static_cast<double>(bits % 9) - 4, static_cast<double>((bits >> 32) % 9) - 4});
  }
  return {device, rows, columns, values, order};
}

template <class T> void expect_recovered(const SolveResult<Matrix<T>>& result, const Matrix<T>& wanted) {
  const Table got = to_table(result.x);
  const Table exact = to_table(wanted);
  int outside = 0;
  for (std::size_t k = 0; k < got.cells.size(); ++k)
    outside += std::abs(got.cells[k] - exact.cells[k]) > 4 * result.error_bound;
  EXPECT_EQ(outside, 0) << "elements are outside the bound, at order " << got.rows;
  // Sixteen right-hand sides or more may get residuals from matrix products.
  EXPECT_LE(result.error_bound, (got.columns < 16 ? 8 : 64) * precision_of<T>.epsilon()) << "at order " << got.rows;
}

std::vector<Index> orders_for(Device device) {
  if (!device.is_gpu()) return {97, 260};
  return {7, 31, 33, 64, 97, 256, 511, 513, 700, 1025, 1601};
}

SCALAR_TEST(SquareLarge, GeneralInEveryForm) {
  Random random(1);
  for (const Index n : orders_for(device)) {
    const Matrix<T> a = whole_matrix<T>(random, device, n, n, n % 2 == 0 ? Order::row_major : Order::column_major);
    const Matrix<T> x = whole_matrix<T>(random, device, n, n % 3 == 0 ? 70 : 2, Order::column_major);
    const auto result = solve(a, multiply(a, x));
    expect_recovered(result, x);
    EXPECT_TRUE(identical(to_table(solve(a, multiply(a, x)).x), to_table(result.x)));
    const Factors<T> factors = lu(a);
    expect_recovered(solve(factors, multiply(a, x)), x);
    expect_recovered(solve(transposed(factors), multiply(transposed(a), x)), x);
    expect_recovered(solve(adjoint(factors), multiply(adjoint(a), x)), x);
    expect_recovered(solve(transposed(adjoint(factors)), multiply(transposed(adjoint(a)), x)), x);
  }
}

SCALAR_TEST(SquareLarge, PositiveDefinite) {
  Random random(2);
  for (const Index n : orders_for(device)) {
    const Matrix<T> root = whole_matrix<T>(random, device, n + 9, n, Order::column_major);
    const Matrix<T> a = multiply(adjoint(root), root);
    const Matrix<T> x = whole_matrix<T>(random, device, n, 3, Order::row_major);
    expect_recovered(solve(positive_definite(a), multiply(a, x)), x);
    expect_recovered(solve(transposed(cholesky(a)), multiply(transposed(a), x)), x);
  }
}

SCALAR_TEST(SquareLarge, RefusesWhatIsWrongFarInside) {
  Random random(3);
  const Index n = device.is_gpu() ? 700 : 130;
  const Matrix<T> root = whole_matrix<T>(random, device, n + 9, n, Order::column_major);
  const Matrix<T> gram = multiply(adjoint(root), root);
  const auto with = [&](Index i, Index j, T value) {
    Matrix<T> a = gram;
    a.block(i, j, 1, 1) = Matrix<T>(device, {{value}});
    return a;
  };
  EXPECT_REFUSAL(lu(with(101, 67, NAN)), non_finite, "A(101, 67) is nan");
  EXPECT_REFUSAL(cholesky(with(67, 101, INFINITY)), non_finite, "A(67, 101) is inf");
  EXPECT_REFUSAL(cholesky(with(67, 101, 10000.5F)), invalid_structure, "A(67, 101) is 10000.5");
  EXPECT_REFUSAL(cholesky(with(99, 99, 1)), not_positive_definite, "(99, 99)");
  Matrix<T> twins = gram;
  twins.row(n - 5) = gram.row(40);
  EXPECT_REFUSAL(solve(twins, twins.column(0)), singular, "least_squares");
  EXPECT_REFUSAL(lu(Matrix<T>(device, n, n)), singular, "least_squares");
}

/// A GPU then passes pivots through global memory, and cuts Cholesky's columns into slabs.
SCALAR_TEST(SquareLarge, BeyondOneClusterAndOneSlab) {
  Random random(5);
  const Index n = device.is_gpu() ? 4613 : 150;
  const Matrix<T> root = whole_matrix<T>(random, device, n + 99, n, Order::column_major);
  const Matrix<T> x = whole_matrix<T>(random, device, n, 1, Order::column_major);
  const MatrixView<const T> general = root.block(0, 0, n, n);
  expect_recovered(solve(general, multiply(general, x)), x);
  Matrix<T> gram = multiply(adjoint(root), root);
  expect_recovered(solve(positive_definite(gram), multiply(gram, x)), x);
  gram.block(n - 50, n - 50, 1, 1) = Matrix<T>(device, {{1}});
  EXPECT_REFUSAL(cholesky(gram), not_positive_definite, fmt::format("({0}, {0})", n - 50));
}

SCALAR_TEST(SquareLarge, FindsOneBadSideAmongThousands) {
  using Limits = std::numeric_limits<decltype(std::abs(T{}))>;
  Random random(6);
  const Matrix<T> a(device, {{0.25, 0}, {1, 64}});
  const Matrix<T> x = whole_matrix<T>(random, device, 2, 9000, Order::row_major);
  Matrix<T> b = multiply(a, x);
  expect_recovered(solve(a, b), x);
  b.column(8000) = Vector<T>(device, {1, NAN});
  EXPECT_REFUSAL(solve(a, b), non_finite, "b(1, 8000) is nan");
  b.column(8000) = Vector<T>(device, {Limits::max(), 0});
  EXPECT_REFUSAL(solve(a, b), non_finite, "column 8000 of x overflows");
  b.column(8000) = Vector<T>(device, {0, Limits::denorm_min()});
  EXPECT_REFUSAL(solve(a, b), singular, "column 8000 of x underflows");
}

}  // namespace
}  // namespace plumbline::test
