// The kernels under least squares, called directly, since refinement would hide a small fault in any of them.
// The data are integers: every result must then be the exact one, rounded once.
#include "library/backend/buffer.hpp"
#include "library/backend/least_squares.hpp"
#include "library/support/placed.hpp"

namespace plumbline::test {
namespace {

using backend::Wide;
__extension__ using Integer = __int128;

struct Gaussian {
  Integer re = 0;
  Integer im = 0;

  static Gaussian of(Value value) {
    return {static_cast<std::int64_t>(value.real()), static_cast<std::int64_t>(value.imag())};
  }
  void add_product(Gaussian a, Gaussian b) {
    re += a.re * b.re - a.im * b.im;
    im += a.re * b.im + a.im * b.re;
  }
  [[nodiscard]] Value rounded() const { return {static_cast<double>(re), static_cast<double>(im)}; }
};

Table integers(Random& random, bool complex, Index rows, Index columns, int bits) {
  const auto next = [&] { return static_cast<double>(random.between(-(Index{1} << bits), Index{1} << bits)); };
  Table table(rows, columns);
  for (Value& cell : table.cells) cell = {next(), complex ? next() : 0};
  return table;
}

/// a^H b, for a column-major b with a's rows.
Table adjoint_product(const Table& a, const std::vector<Gaussian>& b) {
  Table product(a.columns, std::ssize(b) / a.rows);
  for (Index j = 0; j < product.columns; ++j) {
    for (Index i = 0; i < a.columns; ++i) {
      Gaussian sum;
      for (Index k = 0; k < a.rows; ++k) sum.add_product(Gaussian::of(std::conj(a(k, i))), b[k + j * a.rows]);
      product(i, j) = sum.rounded();
    }
  }
  return product;
}

std::vector<Gaussian> exactly(const Table& table) {
  std::vector<Gaussian> cells(table.cells.size());
  std::ranges::transform(table.cells, cells.begin(), Gaussian::of);
  return cells;
}

testing::AssertionResult are_squares(const std::vector<double>& got, const Table& table) {
  Sums sums(table.columns, 1);
  Table found(table.columns, 1);
  for (Index j = 0; j < table.columns; ++j) {
    found(j, 0) = got[j];
    for (Index i = 0; i < table.rows; ++i) sums.add(j, 0, std::norm(table(i, j)));
  }
  return sums.match(found, precision_of<double>);
}

Table without_lower_triangle(Table table) {
  for (Index j = 0; j < std::min(table.rows, table.columns); ++j)
    for (Index i = j + 1; i < table.rows; ++i) table(i, j) = 0;
  return table;
}

/// A tall or wide A and right-hand sides, with about `work` products in all.
struct Problem {
  Problem(Trial& trial, Precision precision, Index work, Index most_columns, int bits)
      : n(trial.size(most_columns)),
        k(trial.one_in(2) ? trial.between(1, 4) : trial.size(150)),
        m(trial.size(std::max<Index>(2, work / n / k))),
        a(integers(trial, precision.complex, m, n, bits)),
        b(integers(trial, precision.complex, m, k, bits)),
        placement{.order = trial.among({Order::column_major, Order::row_major}),
                  .padding = trial.among<Index>({0, 0, 1, 5}),
                  .conjugated = precision.complex && trial.one_in(3)} {
    trial.note("{} x {}, {} right-hand sides, by rows {}, padding {}, conjugated {}", m, n, k,
               placement.order == Order::row_major, placement.padding, placement.conjugated);
  }

  Index n;
  Index k;
  Index m;
  Table a;
  Table b;
  Placement placement;
};

template <class E> backend::Strided<E> operand(const MatrixView<E>& view) {
  const bool conjugated = view.dense().conjugated && backend::is_complex<E>;
  return {view.data(), view.rows(), view.columns(), view.row_stride(), view.column_stride(), conjugated};
}

SCALAR_TEST(BuildingBlocks, GramMatrixIsExactOnIntegers) {
  sweep(40, [&](Trial& trial) {
    const Problem problem(trial, precision_of<T>, 300'000, 200, 16);
    const Placed<T> a(device, problem.a, problem.placement);
    const Placed<Wide<T>> b(device, problem.b, {.padding = 1});
    const Placed<Wide<T>> gram(device, Table(problem.n, problem.n + problem.k, not_a_number), {.padding = 1});
    const backend::Buffer<double> squares(device.backend(), problem.k);
    backend::gram<T>(device.backend(), operand(a.in()), operand(b.in()), operand(gram.out()), squares.data());
    std::vector<Gaussian> both = exactly(problem.a);
    std::ranges::copy(exactly(problem.b), std::back_inserter(both));
    trial.expect(
        identical(without_lower_triangle(gram.read(trial)), without_lower_triangle(adjoint_product(problem.a, both))));
    trial.expect(are_squares(squares.to_host(), problem.b));
  });
}

SCALAR_TEST(BuildingBlocks, ResidualsKeepTwiceThePrecision) {
  constexpr Precision precision = precision_of<T>;
  sweep(60, [&](Trial& trial) {
    const Problem problem(trial, precision, 1'500'000, trial.one_in(4) ? 20'000 : 300, precision.single ? 8 : 16);
    const Table values = integers(trial, precision.complex, problem.n, problem.k, precision.single ? 18 : 42);
    std::vector<Gaussian> exact = exactly(problem.b);
    Table rounded(problem.m, problem.k);
    for (Index cell = 0; cell < std::ssize(exact); ++cell) {
      for (Index j = 0; j < problem.n; ++j)
        exact[cell].add_product(Gaussian::of(problem.a(cell % problem.m, j)),
                                Gaussian::of(-values(j, cell / problem.m)));
      rounded.cells[cell] = exact[cell].rounded();
    }

    const Placed<T> a(device, problem.a, problem.placement);
    const Placed<Wide<T>> x(device, values, {.padding = 2});
    const Placed<Wide<T>> b(device, problem.b, {.padding = 1});
    const Placed<Wide<T>> g(device, Table(problem.n, problem.k, not_a_number), {.padding = 1});
    const backend::Buffer<double> squares(device.backend(), problem.k);
    backend::normal_residual<T>(device.backend(), operand(a.in()), nullptr, operand(x.in()), operand(b.in()),
                                operand(g.out()), squares.data());
    trial.expect(identical(g.read(trial), adjoint_product(problem.a, exact)));
    trial.expect(are_squares(squares.to_host(), rounded));
    backend::residual<T>(device.backend(), operand(a.in()), operand(x.in()), operand(b.in()), operand(b.out()));
    trial.expect(identical(b.read(trial), rounded));
  });
}

template <class W> void try_cholesky(Device device, Trial& trial) {
  const Index n = trial.size(300);
  const bool definite = !trial.one_in(4);
  trial.note("order {}, definite {}", n, definite);
  // With powers of two on the diagonal, every step of the factorisation is exact.
  Table r = without_lower_triangle(integers(trial, precision_of<W>.complex, n, n, 2));
  for (Index i = 0; i < n; ++i) r(i, i) = trial.among({256.0, 512.0});
  Table square = adjoint_product(r, exactly(r));
  constexpr double shift = 3;
  for (Index j = 0; j < n; ++j) {
    square(j, j) -= shift;
    for (Index i = j + 1; i < n; ++i) square(i, j) = not_a_number;
  }
  if (const Index spoilt = trial.between(0, n - 1); !definite) square(spoilt, spoilt) -= std::norm(r(spoilt, spoilt));
  const Placed<W> a(device, square, {.padding = 1});
  EXPECT_EQ(backend::cholesky<W>(device.backend(), operand(a.out()), shift), definite);
  const Table factor = a.read(trial);
  if (definite) trial.expect(identical(factor, r));
}

DEVICE_TEST(BuildingBlocks, CholeskyFindsAnExactFactorOrSaysThereIsNone) {
  sweep(15, [&](Trial& trial) { try_cholesky<double>(device, trial); });
  sweep(15, [&](Trial& trial) { try_cholesky<std::complex<double>>(device, trial); });
}

}  // namespace
}  // namespace plumbline::test
