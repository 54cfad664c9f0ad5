// What the tests that call the CUDA runtime themselves share.
#pragma once

#include "library/support/workload.hpp"

#include <cuda_runtime_api.h>

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)
#define EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)

namespace plumbline::test {

using Values = std::vector<double>;

class WithGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (Device::gpu_count() == 0) GTEST_SKIP() << "no GPU";
  }
};

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  EXPECT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

}  // namespace plumbline::test
