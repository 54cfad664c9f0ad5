// Operands of more than 2^31 elements. They need up to 30 GB, so they run only with PLUMBLINE_TEST_HUGE=1.
// All values are small integers, so results are exact; they are checked at both ends and where 32-bit offsets wrap.
#include "library/support/suite.hpp"

#include <bit>
#include <cstdlib>

#define SKIP_UNLESS_ASKED() \
  if (std::getenv("PLUMBLINE_TEST_HUGE") == nullptr) GTEST_SKIP() << "set PLUMBLINE_TEST_HUGE=1"

namespace plumbline::test {
namespace {

constexpr Index limit = Index{1} << 31;
constexpr Index period = Index{1} << 16;

float pattern(Index k) { return static_cast<float>(k % period % 13 + k / period % 11 - 11); }

/// pattern(0), pattern(1) and so on, made on the device as the sum of a column and a row.
Vector<float> patterned(Device device, Index count) {
  const Index columns = count / period + 1;
  std::vector<float> down(period);
  std::vector<float> across(columns);
  for (Index i = 0; i < period; ++i) down[i] = pattern(i);
  for (Index j = 0; j < columns; ++j) across[j] = pattern(j * period) - pattern(0);
  const Vector<float> column(device, down);
  const Vector<float> row(device, across);
  auto result = Vector<float>::uninitialized(device, period * columns);
  add(1, view(device, column.data(), period, columns, Strides{1, 0}), 1,
      view(device, row.data(), period, columns, Strides{0, 1}),
      view(device, result.data(), period, columns, Order::column_major));
  return result;
}

testing::AssertionResult holds(Device device, const float* data, Index count, const std::function<float(Index)>& want) {
  constexpr Index window = 4096;
  for (const Index centre : {Index{0}, count / 3, limit / 2, limit, count}) {
    const Index first = std::clamp<Index>(centre - window / 2, 0, count - window);
    const std::vector<float> got = view(device, data + first, window).to_host();
    for (Index k = first; k < first + window; ++k)
      if (got[k - first] != want(k))
        return testing::AssertionFailure() << fmt::format("[{}] is {}, not {}", k, got[k - first], want(k));
  }
  return testing::AssertionSuccess();
}

void expect_transposes(Device device, bool in_place) {
  using Shape = std::pair<Index, Index>;
  for (const Shape& shape : {Shape{46'400, 46'400}, {40'002, 53'784}, {3, limit / 3 + 99}, {limit / 3 + 99, 3}}) {
    const Index rows = shape.first;
    const Index columns = shape.second;
    Vector<float> memory = patterned(device, rows * columns);
    const auto a = view(device, memory.data(), rows, columns, Order::column_major);
    const MatrixView<float> result = in_place ? transpose_in_place(a) : transpose(a).view();
    const auto want = [=](Index k) { return pattern(k / columns + k % columns * rows); };
    EXPECT_TRUE(holds(device, result.data(), rows * columns, want)) << rows << " x " << columns;
  }
}

DEVICE_TEST(Huge, Transpose) {
  SKIP_UNLESS_ASKED();
  expect_transposes(device, false);
}

DEVICE_TEST(Huge, TransposeInPlace) {
  SKIP_UNLESS_ASKED();
  expect_transposes(device, true);
}

DEVICE_TEST(Huge, BandProduct) {
  SKIP_UNLESS_ASKED();
  for (const Index half : {0, 8, 300}) {
    const Index width = 2 * half + 1;
    const Index n = limit / width + 5000;
    const Vector<float> memory = patterned(device, n * width);
    for (const Order order : {Order::column_major, Order::row_major}) {
      const auto a = BandMatrix<float>::view(device, memory.data(), n, n, {half, half}, order, width);
      const auto want = [=](Index i) {
        float sum = 0;
        for (Index j = std::max<Index>(0, i - half); j < std::min(n, i + half + 1); ++j)
          sum += pattern(j) * pattern(half + (order == Order::row_major ? j - i + i * width : i - j + j * width));
        return sum;
      };
      EXPECT_TRUE(holds(device, multiply(a, memory.segment(0, n)).data(), n, want)) << width << " diagonals";
    }
  }
}

DEVICE_TEST(Huge, Solve) {
  SKIP_UNLESS_ASKED();
  for (const auto& [order, sides] : {std::pair<Index, Index>{32, limit / 32 + 999}, {46'400, 1}, {46'400, 20}}) {
    const Index n = order;
    // With -1 below a unit diagonal, the solution is the running sum of b.
    Matrix<float> t(device, n, n);
    copy(Vector<float>(device, std::vector<float>(n - 1, -1)), view(device, t.data() + 1, n - 1, n + 1));
    Vector<float> memory = patterned(device, n * sides);
    const auto b = view(device, memory.data(), n, sides, Order::column_major);
    solve(lower(t, Diagonal::unit), b, b);
    const auto want = [=](Index k) {
      float sum = 0;
      for (Index before = k - k % n; before <= k; ++before) sum += pattern(before);
      return sum;
    };
    EXPECT_TRUE(holds(device, memory.data(), n * sides, want)) << n << " x " << sides;
  }
}

DEVICE_TEST(Huge, CsrProduct) {
  SKIP_UNLESS_ASKED();
  constexpr Index length = 250;
  constexpr Index rows = limit / length + 5000;
  // Every row has the columns 0, 3, 6 and so on. The library copies doubles bit for bit, so they can carry indices.
  const auto multiples = [&](Index count, Index step) {
    std::vector<double> bits(count);
    for (Index k = 0; k < count; ++k) bits[k] = std::bit_cast<double>(k * step);
    return Vector<double>(device, bits);
  };
  const Vector<double> offsets = multiples(rows + 1, length);
  auto indices = Matrix<double>::uninitialized(device, rows, length, Order::row_major);
  copy(view(device, multiples(length, 3).data(), rows, length, Strides{0, 1}), indices);
  const Vector<float> values = patterned(device, rows * length);
  const auto a = CsrMatrix<float>::view(device, rows, 3 * length, rows * length,
                                        reinterpret_cast<const std::int64_t*>(offsets.data()),
                                        reinterpret_cast<const std::int64_t*>(indices.data()), values.data());
  const auto want = [](Index i) {
    float sum = 0;
    for (Index k = 0; k < length; ++k) sum += pattern(i * length + k) * pattern(3 * k);
    return sum;
  };
  EXPECT_TRUE(holds(device, multiply(a, values.segment(0, 3 * length)).data(), rows, want));
}

}  // namespace
}  // namespace plumbline::test
