#include <plumbline/dlpack.hpp>

#include <gtest/gtest.h>

#include <array>

namespace plumbline {
namespace {

using Doubles = std::vector<double>;
constexpr DLDataType float64{kDLFloat, 64, 1};

void expect_views_in_place(Device device, DLDeviceType type) {
  Vector<double> values(device, {0, 1, 2, 3, 4, 5, 6});
  std::array<std::int64_t, 2> shape{2, 3};
  std::array<std::int64_t, 2> strides{1, 2};
  DLTensor tensor{values.data(), {type, 0}, 2, float64, shape.data(), nullptr, sizeof(double)};
  EXPECT_EQ(view_matrix<const double>(tensor).device(), device);
  EXPECT_EQ(view_matrix<const double>(tensor).to_host(Order::row_major), (Doubles{1, 2, 3, 4, 5, 6}));
  tensor.strides = strides.data();
  EXPECT_EQ(view_matrix<double>(tensor).to_host(Order::row_major), (Doubles{1, 3, 5, 2, 4, 6}));

  tensor.ndim = 1;
  strides[0] = 4;
  copy(Vector<double>(device, {-1, -5}), view_vector<double>(tensor));
  EXPECT_EQ(values.to_host(), (Doubles{0, -1, 2, 3, 4, -5, 6}));
}

TEST(DLPack, HostTensors) { expect_views_in_place(Device::cpu(), kDLCPU); }

TEST(DLPack, GpuTensors) {
  if (Device::gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  expect_views_in_place(Device::gpu(), kDLCUDA);
}

TEST(DLPack, RefusesAnotherTypeRankOrDevice) {
  double value = 1;
  std::int64_t size = 1;
  DLTensor tensor{&value, {kDLCPU, 0}, 1, float64, &size, nullptr, 0};
  EXPECT_THROW(view_vector<std::complex<float>>(tensor), Error);
  EXPECT_THROW(view_vector<float>(tensor), Error);
  EXPECT_THROW(view_matrix<double>(tensor), Error);
  tensor.device.device_type = kDLROCM;
  EXPECT_THROW(view_vector<double>(tensor), Error);
}

}  // namespace
}  // namespace plumbline
