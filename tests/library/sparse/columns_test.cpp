// Large sparse products in whole numbers, for which every order of summation gives the same bits.
#include "library/support/placed.hpp"

#include <numeric>

namespace plumbline::test {
namespace {

template <class T> std::vector<T> small_integers(Random& random, Index count) {
  std::vector<T> values(count);
  for (T& value : values) {
    const std::uint64_t bits = random.bits();
    value = narrow<T>({static_cast<double>(bits % 7) - 3, static_cast<double>(bits / 7 % 5) - 2});
  }
  return values;
}

/// 's' a stencil; 'r' random columns; 'h' the same, with a few huge rows.
template <class T> CsrMatrix<T> whole_sparse(Device device, Trial& trial, char kind, Index n, Index length) {
  const Index period = trial.between(n / 40, n / 16);
  const Index base = trial.between(0, 1);
  std::vector<Index> offsets{base};
  std::vector<Index> columns;
  for (Index i = 0; i < n; ++i) {
    Index count = kind == 's' ? 0 : length + i % 2;
    if (kind == 'h' && trial.one_in(n / 3)) count = trial.size(4 * n);
    for (Index k = 0; k < count; ++k) columns.push_back(base + trial.between(0, n - 1));
    for (const Index j : {i - period, i - 1, i, i + 1, i + period})
      if (kind == 's' && j >= 0 && j < n) columns.push_back(base + j);
    offsets.push_back(base + std::ssize(columns));
  }
  trial.note("kind {}, order {}, {} entries, period {}", kind, n, columns.size(), period);
  const std::vector<T> values = small_integers<T>(trial, std::ssize(columns));
  const auto make = [&]<class I>(const std::vector<I>& first, const std::vector<I>& second) {
    return CsrMatrix<T>::from_arrays(device, n, n, first, second, values, static_cast<IndexBase>(base));
  };
  if (trial.one_in(3)) return make(offsets, columns);
  return make(std::vector<std::int32_t>(offsets.begin(), offsets.end()), {columns.begin(), columns.end()});
}

SCALAR_TEST(SparseColumns, AgreeWithOneAtATime) {
  sweep(device.is_gpu() ? 30 : 5, [&](Trial& trial) {
    const Index n = trial.between(4000, device.is_gpu() ? 14'000 : 6000);
    const auto a = whole_sparse<T>(device, trial, trial.among({'s', 'r', 'h'}), n, trial.size(20));
    const Index k = trial.one_in(2) ? 4 * trial.size(10) : 1 + trial.size(40);
    const auto order = [&] { return trial.among({Order::row_major, Order::column_major}); };
    const Matrix<T> x(device, n, k, small_integers<T>(trial, n * k), order());
    Matrix<T> y(device, n, k, small_integers<T>(trial, n * k), order());
    trial.note("{} columns, strides {} and {}", k, x.column_stride(), y.column_stride());
    const Scaling<T> scaling{trial.among<T>({1, -2}), trial.among<T>({0, 3})};
    Matrix<T> want(y);
    for (Index j = 0; j < k; ++j) multiply(a, x.column(j), want.column(j), scaling);
    multiply(a, x, y, scaling);
    trial.expect(testing::AssertionResult(norm(add(1, y, -1, want)) == 0));
  });
}

DEVICE_TEST(SparseProduct, ReadsClustersOfColumnsThatLieFarApart) {
  // A GPU keeps the columns of each stretch of entries in 16 bits if they lie in three windows of 2^14.
  sweep(device.is_gpu() ? 60 : 3, [&](Trial& trial) {
    const auto span = trial.among<Index>({65'535, 65'536, 65'537, trial.between(60'000, 200'000)});
    const Index rows = 900;
    std::vector<Triplet<double>> triplets;
    std::vector<double> want(rows);
    for (Index i = 0; i < rows; ++i) {
      const Index reach = 8192 + (trial.one_in(300) ? trial.between(-1, 2) : -trial.between(2, 8192));
      for (const Index j : {Index{0}, 2 * reach, span / 2 - reach, span / 2 + reach, span - 2 * reach, span}) {
        triplets.push_back({i, j, static_cast<double>(trial.between(1, 9))});
        want[i] += triplets.back().value * static_cast<double>(j);
      }
    }
    std::vector<double> x(span + 1);
    std::iota(x.begin(), x.end(), 0);
    const auto a = CsrMatrix<double>::from_triplets(device, rows, span + 1, triplets);
    trial.expect(testing::AssertionResult(multiply(a, Vector<double>(device, x)).to_host() == want) << span);
  });
}

SCALAR_TEST(TransposedCsr, SeesEveryChangeToScatteredValues) {
  sweep(1, [&](Trial& trial) {
    const Index n = 3000;
    const auto pattern = whole_sparse<T>(device, trial, 'r', 120'000, 9);
    const Index count = pattern.entries();
    const Matrix<T> x(device, pattern.rows(), 2, small_integers<T>(trial, 2 * pattern.rows()), Order::column_major);
    // More arrays than the pattern keeps copies for.
    std::vector<Vector<T>> arrays(3, Vector<T>(device, pattern.values()));
    const auto check = [&](const Vector<T>& values) {
      const auto a = adjoint(pattern.with_values(values));
      const auto want = multiply(a.straightened(), x);
      trial.expect(testing::AssertionResult(norm(add(1, multiply(a, x), -1, want)) == 0));
      trial.expect(testing::AssertionResult(norm(add(1, multiply(a, x.column(0)), -1, want.column(0))) == 0));
    };
    for (Vector<T>& values : arrays) {
      check(values);
      copy(Vector<T>(device, small_integers<T>(trial, n)), values.segment(trial.between(0, count - n), n));
      copy(Vector<T>(device, {9}), values.segment(count - 1, 1));
      check(values);
    }
  });
}

}  // namespace
}  // namespace plumbline::test
