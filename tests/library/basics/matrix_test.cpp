// Owning, viewing and printing, and devices.
#include "library/support/suite.hpp"

#include <iomanip>
#include <sstream>

namespace plumbline::test {
namespace {

using Values = std::vector<double>;

template <class A> std::string printed(const A& a) {
  std::ostringstream out;
  out << std::setprecision(3) << a;
  return out.str();
}

// What can only be read is no output.
static_assert(Output<Matrix<double>&, double, 2> && Output<MatrixView<double>, double, 2>);
static_assert(!Output<const Matrix<double>&, double, 2> && !Output<MatrixView<const double>, double, 2>);
static_assert(!Output<Matrix<float>&, double, 2> && !Output<Vector<double>&, double, 2>);

SCALAR_TEST(Matrix, IsBornWithZerosInReusedMemory) {
  const std::vector<T> ones(1001, 1);
  std::ignore = Vector<T>(device, ones);
  EXPECT_EQ(Matrix<T>(device, 7, 143).to_host(Order::row_major), std::vector<T>(1001));
}

DEVICE_TEST(Matrix, CopiesOwnAndViewsShare) {
  Matrix<double> a(device, {{1, 2, 3}, {4, 5, 6}});
  const Matrix<double> before = a;
  const auto corner = a.block(0, 1, 2, 2);
  copy(a.column(0), corner.column(1));
  EXPECT_EQ(a.to_host(Order::row_major), (Values{1, 2, 1, 4, 5, 4}));
  EXPECT_EQ(before.to_host(Order::column_major), (Values{1, 4, 2, 5, 3, 6}));
  a = Matrix<double>(device, 0, 0);
  EXPECT_EQ(corner.row(1).to_host(), (Values{5, 4}));
}

DEVICE_TEST(Matrix, CountsAsWrittenAfterAWriteOrAMutablePointer) {
  auto v = Vector<double>::uninitialized(device, 2);
  std::ignore = std::as_const(v).data();
  EXPECT_REFUSAL(v.segment(0, 1).to_host(), never_written, "uninitialized()");
  EXPECT_REFUSAL(Vector<double>(device, v), never_written, "uninitialized()");
  copy(Vector<double>(device, {1, 2}), view(device, v.data(), 2));
  EXPECT_EQ(v.to_host(), (Values{1, 2}));
  EXPECT_EQ(view(device, v.data() + 1, 2, -1).to_host(), (Values{2, 1}));
}

DEVICE_TEST(Matrix, PrintsAsOnPaper) {
  EXPECT_EQ(printed(Matrix<double>(device, {{1, -20}, {1.0 / 3, 4}})), "    1  -20\n0.333    4");
  EXPECT_EQ(printed(adjoint(Matrix<std::complex<float>>(device, {{{1, 2}, {3, -4}}}))), "1-2i\n3+4i");
  EXPECT_EQ(printed(Matrix<double>(device, 0, 3)), "(empty, 0 x 3)");
  EXPECT_EQ(printed(Matrix<double>(device, 1, 1000)), "0  0  0  0  ...  0  0  0  0");
  EXPECT_EQ(std::ranges::count(printed(Matrix<double>(device, 500, 500)), '\n'), 8);
}

DEVICE_TEST(Matrix, RefusesMistakes) {
  Matrix<double> a(device, 2, 3);
  const Values five(5);
  EXPECT_REFUSAL(Matrix<double>(device, -1, 2), invalid_argument, "rows is -1");
  EXPECT_REFUSAL(Matrix<double>(device, {{1, 2}, {3}}), shape_mismatch, "row 1 has 1 elements");
  EXPECT_REFUSAL(Matrix<double>(device, 2, 3, five, Order::row_major), shape_mismatch, "values has 5 elements");
  EXPECT_REFUSAL(a.block(1, 0, 2, 2), out_of_bounds, "2 x 2 block at (1, 0)");
  EXPECT_REFUSAL(a.column(3), out_of_bounds, "outside the 2 x 3");
  EXPECT_REFUSAL(a.row(-1), out_of_bounds, "count from 0");
  EXPECT_REFUSAL(view(device, a.data(), 2, 3, Order::row_major, 2), invalid_argument, "must be at least 3");
  EXPECT_REFUSAL(view(device, static_cast<double*>(nullptr), 2), invalid_argument, "data is null");
  EXPECT_REFUSAL(view(device, a.data(), 3, Index{1} << 62), out_of_bounds, "address space");
  auto* const odd = reinterpret_cast<double*>(reinterpret_cast<float*>(a.data()) + 1);
  EXPECT_REFUSAL(view(device, odd, 2), invalid_argument, "aligned to 8 bytes");
}

DEVICE_TEST(Matrix, RunsOutOfMemoryAndGoesOn) {
  EXPECT_REFUSAL(Matrix<double>(device, Index{1} << 40, Index{1} << 40), out_of_memory, "more than any memory");
  EXPECT_REFUSAL(Matrix<double>(device, Index{1} << 25, Index{1} << 25), out_of_memory, "memory");
  device.release_cached_memory();
  EXPECT_EQ(Vector<double>(device, 2).to_host(), (Values{0, 0}));
}

TEST(Device, SaysWhatItIs) {
  EXPECT_EQ(Device::cpu().name(), "cpu");
  EXPECT_EQ(Device::cpu().index(), -1);
  EXPECT_EQ(Device::automatic().is_gpu(), Device::gpu_count() > 0);
  EXPECT_REFUSAL(Device::gpu(Device::gpu_count()), no_device, "Device::gpu");
  EXPECT_REFUSAL(Device::gpu(-1), no_device, "-1");
}

}  // namespace
}  // namespace plumbline::test
