#include "library/support/workload.hpp"

#include <future>

namespace plumbline::test {
namespace {

DEVICE_TEST(Threads, ShareADevice) {
  const auto repeat = [device](int times) {
    Workload workload(device, 700, 5);
    for (int k = 0; k < times; ++k) workload.queue();
    return workload.take_result();
  };
  const Table want = repeat(1);
  std::vector<std::future<Table>> results(4);
  for (auto& result : results) result = std::async(std::launch::async, repeat, 10);
  for (auto& result : results) EXPECT_TRUE(identical(result.get(), want));
}

DEVICE_TEST(Threads, ShareASparseMatrixAndItsTranspose) {
  const auto a = CsrMatrix<double>::from_triplets(device, 2, 2, {{0, 1, 2}, {1, 1, 3}});
  const Vector<double> x(device, {1, 10});
  std::vector<std::future<std::vector<double>>> results(4);
  for (auto& result : results)
    result = std::async(std::launch::async, [&] { return multiply(transposed(a), x).to_host(); });
  for (auto& result : results) EXPECT_EQ(result.get(), (std::vector<double>{0, 32}));
}

}  // namespace
}  // namespace plumbline::test
