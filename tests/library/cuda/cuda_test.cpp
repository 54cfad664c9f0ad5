// What only a GPU has: the user's streams, graphs and allocations.
#include "library/cuda/with_gpu.hpp"

namespace plumbline::test {
namespace {

class GpuRuntime : public WithGpu {
 protected:
  void SetUp() override {
    WithGpu::SetUp();
    if (!IsSkipped()) stream = new_stream();
  }
  void TearDown() override {
    if (stream == nullptr) return;
    ASSERT_CUDA(cudaStreamDestroy(stream));
  }

  [[nodiscard]] Device on_stream() const { return Device::gpu(0, stream); }

  cudaStream_t stream = nullptr;
};

TEST_F(GpuRuntime, UsersStreamGivesTheSameBits) {
  EXPECT_EQ(on_stream(), on_stream());
  EXPECT_EQ(on_stream().stream(), stream);
  Workload ours(Device::gpu(), 1500, 20);
  Workload theirs(on_stream(), 1500, 20);
  for (int k = 0; k < 10; ++k) {
    ours.queue();
    theirs.queue();
  }
  EXPECT_TRUE(identical(theirs.take_result(), ours.take_result()));
}

TEST_F(GpuRuntime, WarmOperationsReplayFromAGraph) {
  for (const auto& [n, sides] : {std::pair<Index, Index>{20, 2}, {30, 3000}, {1500, 20}, {1100, 700}}) {
    SCOPED_TRACE(fmt::format("n {}, {} sides", n, sides));
    Workload workload(on_stream(), n, sides);
    workload.queue();
    const Table want = workload.take_result();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(workload.queue());
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    // The graph must own its scratch memory.
    on_stream().release_cached_memory();
    for (int k = 0; k < 3; ++k) {
      ASSERT_CUDA(cudaGraphLaunch(replay, stream));
      EXPECT_TRUE(identical(workload.take_result(), want)) << "launch " << k;
    }
    ASSERT_CUDA(cudaGraphExecDestroy(replay));
    ASSERT_CUDA(cudaGraphDestroy(graph));
  }
}

TEST_F(GpuRuntime, MixedDevicesAreRefused) {
  const Vector<double> host(Device::cpu(), {1, 2});
  const Vector<double> ours(Device::gpu(), host);
  const Vector<double> theirs(on_stream(), ours);
  EXPECT_REFUSAL(add(1, host, 1, ours), device_mismatch, "a is on cpu, but b is on gpu 0");
  EXPECT_REFUSAL(add(1, ours, 1, theirs), device_mismatch, "different streams");
  EXPECT_REFUSAL(ours.view().on(Device::cpu()), device_mismatch, "only changes the stream");
  EXPECT_REFUSAL(solve(lower(Matrix<double>(Device::cpu(), 2, 2)), ours), device_mismatch, "T is on cpu");
  EXPECT_REFUSAL(multiply(CsrMatrix<double>::from_triplets(Device::gpu(), 2, 2, {}), host), device_mismatch,
                 "x is on cpu");
  EXPECT_EQ(add(1, ours.view().on(on_stream()), 1, theirs).to_host(), (Values{2, 4}));
}

TEST_F(GpuRuntime, ViewsAreCheckedAgainstTheirAllocation) {
  const Device device = Device::gpu();
  void* memory = nullptr;
  ASSERT_CUDA(cudaMalloc(&memory, 100 * sizeof(double)));
  auto* const data = static_cast<double*>(memory);
  EXPECT_REFUSAL(view(device, data, 101), out_of_bounds, "data");
  EXPECT_REFUSAL(view(device, data, 10, 10, Order::column_major, 11), out_of_bounds, "data");
  EXPECT_REFUSAL(view(device, data + 1, 3, -1), out_of_bounds, "data");
  // The library's stream is ordered with the default one.
  ASSERT_CUDA(cudaMemsetAsync(data, 0, 100 * sizeof(double)));
  EXPECT_EQ(view(device, data + 99, 100, -1).to_host(), Values(100));
  ASSERT_CUDA(cudaFree(memory));
}

}  // namespace
}  // namespace plumbline::test
