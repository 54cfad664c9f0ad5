// Runs in a process of its own, since it loads a stand-in for CUDA's driver.
#include "library/support/suite.hpp"

#include <dlfcn.h>

namespace plumbline::test {
namespace {

TEST(FakeDriver, IsAskedOnlyOnceTheProgramHasLoadedIt) {
  double on_host = 0;
  std::ignore = view(Device::cpu(), &on_host, 1);
  ASSERT_EQ(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);

  void* driver = dlopen(PLUMBLINE_FAKE_DRIVER, RTLD_LAZY);
  ASSERT_NE(driver, nullptr);
  auto* on_gpu = static_cast<double*>(dlsym(driver, "fake_gpu_memory"));
  EXPECT_NO_THROW(view(Device::cpu(), on_gpu, 1));
  *static_cast<int*>(dlsym(driver, "fake_driver_started")) = 1;
  EXPECT_REFUSAL(view(Device::cpu(), on_gpu, 1), device_mismatch, "memory of gpu 0");
  EXPECT_NO_THROW(view(Device::cpu(), &on_host, 1));
}

}  // namespace
}  // namespace plumbline::test
