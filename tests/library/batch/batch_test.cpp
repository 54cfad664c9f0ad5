// The batch and its views.
#include "library/support/suite.hpp"

#include <numeric>

namespace plumbline::test {
namespace {

using Values = std::vector<double>;

Values counting(Index size) {
  Values values(size);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

DEVICE_TEST(Batch, HoldsItsMembersInEitherOrder) {
  const Batch<double> a(device, 2, 2, 3, counting(12), Order::row_major);
  EXPECT_EQ(a[1].to_host(Order::row_major), (Values{7, 8, 9, 10, 11, 12}));
  EXPECT_EQ(a.to_host(Order::column_major), (Values{1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 12}));
  EXPECT_EQ(transposed(a).to_host(Order::column_major), counting(12));
  EXPECT_EQ(a.view().segment(1, 1).block(0, 1, 2, 1).to_host(Order::row_major), (Values{8, 11}));
  EXPECT_EQ(Batch<double>(device, 2, 1, 2).to_host(Order::row_major), Values(4));
  EXPECT_EQ(Batch<double>(Device::cpu(), a).to_host(Order::row_major), counting(12));
  EXPECT_EQ(repeated(Vector<double>(device, {1, 2}), 2).to_host(Order::row_major), (Values{1, 2, 1, 2}));
  EXPECT_TRUE(Batch<double>(device, 0, 3, 3).to_host(Order::row_major).empty());
  EXPECT_EQ(Batch<double>(device, 3, 0, 3)[2].size(), 0);
}

DEVICE_TEST(Batch, CopiesOwnTheirElements) {
  Batch<double> a(device, 2, 1, 1, counting(2), Order::row_major);
  const Batch<double> copied = a;
  a[1] = Matrix<double>(device, {{9}});
  EXPECT_EQ(a.to_host(Order::row_major), (Values{1, 9}));
  EXPECT_EQ(copied.to_host(Order::row_major), (Values{1, 2}));

  using Complex = std::complex<float>;
  const Batch<Complex> z(device, 1, 1, 2, std::vector<Complex>{{1, 2}, {3, 4}}, Order::row_major);
  EXPECT_EQ(adjoint(z).to_host(Order::row_major), (std::vector<Complex>{{1, -2}, {3, -4}}));
}

DEVICE_TEST(Batch, ViewsTakeAnyStrides) {
  const Vector<double> memory(device, counting(1000));
  sweep(100, [&](Trial& trial) {
    const Index count = trial.between(1, 5);
    const Index rows = trial.between(1, 4);
    const Index columns = trial.between(1, 4);
    const auto stride = [&] { return trial.among<Index>({0, 1, -1, rows, columns, rows * columns, count, -17}); };
    const BatchStrides strides{stride(), stride(), stride()};
    Values expected;
    for (Index m = 0; m < count; ++m)
      for (Index i = 0; i < rows; ++i)
        for (Index j = 0; j < columns; ++j)
          expected.push_back(static_cast<double>(501 + m * strides.member + i * strides.row + j * strides.column));
    EXPECT_EQ(view(device, memory.data() + 500, count, rows, columns, strides).to_host(Order::row_major), expected);
  });
}

DEVICE_TEST(Batch, RefusesMistakes) {
  Batch<double> a(device, 3, 2, 2);
  EXPECT_REFUSAL(a[3], out_of_bounds, "member 3 is outside the batch of 3");
  EXPECT_REFUSAL(a.view().segment(2, 2), out_of_bounds, "2 members from 2");
  EXPECT_REFUSAL(Batch<double>(device, -1, 2, 2), invalid_argument, "members is -1");
  EXPECT_REFUSAL(Batch<double>(device, Index{1} << 40, 1 << 20, 1 << 20), out_of_memory, "check the sizes");
  EXPECT_REFUSAL(Batch<double>(device, 2, 2, 2, counting(7), Order::row_major), shape_mismatch, "need 8");
  EXPECT_REFUSAL(Batch<double>::uninitialized(device, 1, 1, 1).to_host(Order::row_major), never_written, "never");
  EXPECT_REFUSAL(view(device, static_cast<double*>(nullptr), 1, 1, 1, Order::row_major), invalid_argument, "null");
  EXPECT_REFUSAL(copy(a, Batch<double>(device, 2, 2, 2)), shape_mismatch, "target has 2 members");
  EXPECT_REFUSAL(copy(a.view().segment(0, 2), a.view().segment(1, 2)), overlap, "overlaps");
  EXPECT_REFUSAL(copy(Batch<double>(a), view(device, a.data(), 3, 2, 2, BatchStrides{3, 1, 2})), overlap, "share");
}

}  // namespace
}  // namespace plumbline::test
