// Streams that are destroyed, GPUs that are reset, and the memory that the library keeps meanwhile.
#include "library/cuda/with_gpu.hpp"

#include <future>

namespace plumbline::test {
namespace {

using GpuLifetime = WithGpu;

/// With enough right-hand sides to need cuBLAS.
Table every_operation(Device device) {
  Workload workload(device, 600, 6000);
  workload.queue();
  EXPECT_EQ(least_squares(Matrix<double>(device, {{1, 0}, {1, 1}, {1, 2}}), Vector<double>(device, {1, 3, 5})).rank, 2);
  return workload.take_result();
}

TEST_F(GpuLifetime, StreamsMayBeDestroyedWhileTheyWork) {
  const Index n = 4000;
  Random random(1);
  Table triangle = Table::random(random, precision_of<double>, n, n);
  for (Index i = 0; i < n; ++i) triangle(i, i) = n;
  const Placed<double> t(Device::gpu(), triangle);
  const Placed<double> b(Device::gpu(), Table::random(random, precision_of<double>, n, 16));
  Matrix<double> x(Device::gpu(), n, 16);
  const auto solve_column = [&](Device device, Index j) {
    solve(lower(t.in().on(device)), b.in().column(j).on(device), x.column(j).on(device));
  };
  for (Index j = 0; j < x.columns(); ++j) solve_column(Device::gpu(), j);
  const Table want = to_table(x);
  for (Index j = 0; j < x.columns(); ++j) {
    cudaStream_t stream = new_stream();
    for (int k = 0; k < 10; ++k) solve_column(Device::gpu(0, stream), j);
    EXPECT_CUDA(cudaStreamDestroy(stream));
  }
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_TRUE(identical(to_table(x), want));
}

TEST_F(GpuLifetime, TheLibraryWorksAfterAReset) {
  const Device device = Device::gpu();
  const Table want = every_operation(device);
  for (int round = 0; round < 2; ++round) {
    auto old = std::make_unique<Vector<double>>(device, Values{1, 2});
    const auto sparse = CsrMatrix<double>::from_triplets(device, 2, 2, {{0, 1, 1}, {1, 0, 1}});
    StreamingLeastSquares<double> streamed(device, 1);
    streamed.add_rows(Matrix<double>(device, {{1}, {2}}), *old);
    solve(lower(Matrix<double>(device, 2, 2)), *old, *old);
    EXPECT_CUDA(cudaDeviceReset());
    if (round == 1) std::async(std::launch::async, [&] { device.synchronize(); }).get();

    Vector<double> fresh(device, {3, 4});
    EXPECT_REFUSAL(old->to_host(), device_failure, "cudaDeviceReset");
    EXPECT_REFUSAL(copy(fresh, *old), device_failure, "cudaDeviceReset");
    EXPECT_REFUSAL(multiply(sparse.with_values(fresh), fresh), device_failure, "cudaDeviceReset");
    EXPECT_REFUSAL(streamed.solve(), device_failure, "cudaDeviceReset");
    // Its address may be the new array's.
    old.reset();
    const Vector<double> another(device, {5, 6});
    EXPECT_EQ(fresh.to_host(), (Values{3, 4}));
    EXPECT_EQ(Device::gpu(), device);
    EXPECT_TRUE(identical(every_operation(device), want));
    EXPECT_TRUE(identical(every_operation(Device::gpu(0, nullptr)), want));
    EXPECT_REFUSAL(solve(lower(Matrix<double>(device, 2, 2)), fresh), singular, "T(0, 0)");
  }
}

TEST_F(GpuLifetime, AResetDoesNotMakeTheLibraryFreeTheUsersMemory) {
  const Device device = Device::gpu();
  const Index count = 1 << 20;
  auto old = std::make_unique<Vector<double>>(device, count);
  std::ignore = Vector<double>(device, count);
  EXPECT_CUDA(cudaDeviceReset());
  std::vector<void*> own(8);
  for (void*& memory : own) EXPECT_CUDA(cudaMalloc(&memory, count * sizeof(double)));
  old.reset();
  device.release_cached_memory();
  for (void* memory : own) EXPECT_CUDA(cudaFree(memory));
}

TEST_F(GpuLifetime, AGraphReportsTheFaultOfEachLaunch) {
  cudaStream_t stream = new_stream();
  const Device device = Device::gpu(0, stream);
  Matrix<double> t(device, {{1, 0}, {1, 1}});
  const Vector<double> b(device, {1, 1});
  Vector<double> x(device, 2);
  std::ignore = Vector<double>(device, 1 << 20);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  EXPECT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  solve(lower(t), b, x.view().on(Device::gpu(0, stream)));
  device.release_cached_memory();  // The pool may free memory at any time.
  EXPECT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
  const auto launch = [&](double pivot) {
    t.view() = Matrix<double>(device, {{pivot, 0}, {1, pivot}});
    EXPECT_CUDA(cudaGraphLaunch(replay, stream));
    device.synchronize();
    return x.to_host();
  };
  EXPECT_REFUSAL(launch(0), singular, "T(0, 0)");
  EXPECT_EQ(launch(1), (Values{1, 0}));
  EXPECT_REFUSAL(std::async(std::launch::async, launch, 1e-200).get(), non_finite, "x overflows");
  EXPECT_CUDA(cudaGraphExecDestroy(replay));
  EXPECT_CUDA(cudaGraphDestroy(graph));
  EXPECT_CUDA(cudaStreamDestroy(stream));
}

TEST_F(GpuLifetime, ArraysOfNearbySizesShareABlockAndKeepTheirBounds) {
  const Device device = Device::gpu();
  device.release_cached_memory();
  const double* const block = Vector<double>(device, 1'000'000).data();
  Vector<double> smaller(device, 700'000);
  EXPECT_EQ(smaller.data(), block);
  EXPECT_REFUSAL(view(device, smaller.data(), 700'001), out_of_bounds, "holds 5600000");
}

TEST_F(GpuLifetime, TheCpuRefusesOnlyMemoryThatItCannotRead) {
  Vector<double> on_gpu(Device::gpu(), 4);
  const auto refused = [&] {
    EXPECT_REFUSAL(view(Device::cpu(), on_gpu.data() + 1, 3), device_mismatch, "pass Device::gpu(0)");
    EXPECT_REFUSAL(BandMatrix<double>::view(Device::cpu(), on_gpu.data(), 4, 4, {}, Order::column_major, 1),
                   device_mismatch, "memory of gpu 0");
  };
  refused();
  std::async(std::launch::async, refused).get();
  void* managed = nullptr;
  void* pinned = nullptr;
  EXPECT_CUDA(cudaMallocManaged(&managed, sizeof(double)));
  EXPECT_CUDA(cudaMallocHost(&pinned, sizeof(double)));
  for (void* memory : {managed, pinned}) EXPECT_NO_THROW(view(Device::cpu(), static_cast<double*>(memory), 1));
  EXPECT_CUDA(cudaFree(managed));
  EXPECT_CUDA(cudaFreeHost(pinned));
}

}  // namespace
}  // namespace plumbline::test
