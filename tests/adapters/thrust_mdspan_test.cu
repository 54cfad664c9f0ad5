// Both libraries come with the CUDA toolkit. This is also where nvcc compiles the public headers.
#include <plumbline/mdspan.hpp>
#include <plumbline/thrust.hpp>

#include <gtest/gtest.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <cuda/std/mdspan>

namespace plumbline {
namespace {

using Doubles = std::vector<double>;
using Extents = cuda::std::dextents<int, 2>;

TEST(Mdspan, EveryStridedLayoutIsViewedInPlace) {
  Doubles values{1, 2, 3, 4, 5, 6};
  const cuda::std::mdspan<const double, Extents> by_rows(values.data(), 2, 3);
  const cuda::std::mdspan<double, Extents, cuda::std::layout_left> by_columns(values.data(), 2, 3);
  static_assert(std::same_as<decltype(view(Device::cpu(), by_rows)), MatrixView<const double>>);
  EXPECT_EQ(view(Device::cpu(), by_rows).to_host(Order::row_major), values);
  EXPECT_EQ(view(Device::cpu(), by_columns).to_host(Order::column_major), values);

  const cuda::std::layout_stride::mapping every_other(cuda::std::extents<int, 3>(), cuda::std::array{2});
  copy(Vector<double>(Device::cpu(), 3), view(Device::cpu(), cuda::std::mdspan(values.data(), every_other)));
  EXPECT_EQ(values, (Doubles{0, 2, 0, 4, 0, 6}));
}

TEST(Thrust, HostVectorsAndThrustsComplexNumbers) {
  const thrust::host_vector<thrust::complex<float>> values(2, {1, 2});
  EXPECT_EQ(view(Device::cpu(), values).to_host(), std::vector<std::complex<float>>(2, {1, 2}));
  EXPECT_THROW(view(Device::cpu(), values, 2, 2, Order::row_major), Error);
}

TEST(Thrust, DeviceVectors) {
  if (Device::gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  const Device gpu = Device::gpu();
  const Doubles values{1, 2, 3, 4, 5, 6};
  const thrust::device_vector<double> a(values.begin(), values.end());
  thrust::device_vector<double> result(values.begin(), values.end());
  transpose(view(gpu, a, 2, 3, Order::row_major), view(gpu, result, 3, 2, Order::row_major));
  Doubles back(values.size());
  thrust::copy(result.begin(), result.end(), back.begin());
  EXPECT_EQ(back, (Doubles{1, 4, 2, 5, 3, 6}));

  // A raw pointer is checked against its allocation.
  EXPECT_THROW(view(gpu, view(gpu, a).data(), 7), Error);
}

}  // namespace
}  // namespace plumbline
