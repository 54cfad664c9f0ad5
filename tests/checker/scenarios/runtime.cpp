// What the program does with the runtime around its calls: resets, failed copies, graphs, and streams that it holds up.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "scenario.hpp"

namespace {

constexpr int large = 1 << 17;

void scale_by_in(cudaStream_t stream, double* x, double factor = 1) {
  cublasSetStream(blas, stream);
  cublasDscal(blas, 4, &factor, x, 1);
}

double* pinned(const Doubles& values) {
  double* array = nullptr;
  cudaMallocHost(&array, values.size() * sizeof(double));
  std::ranges::copy(values, array);
  return array;
}

/// Holds a stream until it is opened, and fails if the program was kept from opening it.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) {
    const cudaHostFn_t wait = [](void* open) {
      while (!*static_cast<std::atomic<bool>*>(open)) std::this_thread::yield();
    };
    cudaLaunchHostFunc(stream, wait, &open_);
  }

  void open() {
    expect_near(std::chrono::steady_clock::now() - closed_ < std::chrono::seconds(3), true);
    open_ = true;
    cudaDeviceSynchronize();
  }

 private:
  std::atomic<bool> open_ = false;
  std::chrono::steady_clock::time_point closed_ = std::chrono::steady_clock::now();
};

template <class Queue> cudaGraphExec_t captured(cudaStream_t stream, Queue queue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  queue();
  cudaStreamEndCapture(stream, &graph);
  expect_near(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
  return executable;
}

}  // namespace

FAULT(handle_after_reset, "use-after-free", "cublasDscal", "cudaDeviceReset at runtime.cpp") {
  cudaDeviceReset();
  if (!faulty) cublasCreate(&blas);
  cublasDscal(blas, 4, &one, random_array(4), 1);  // <- here
}

FAULT(memory_after_reset, "use-after-free", "cublasDscal", "cudaDeviceReset freed that") {
  double* x = random_array(large) + large / 2;
  cudaDeviceReset();
  cublasCreate(&blas);
  if (!faulty) x = random_array(4);
  cublasDscal(blas, 4, &one, x, 1);  // <- here
}

LEGAL(what_outlasts_a_reset) {
  double* pooled = nullptr;
  cudaMallocAsync(&pooled, 4 * sizeof(double), nullptr);
  cudaMemset(pooled, 0, 4 * sizeof(double));
  cudaDeviceReset();
  cublasCreate(&blas);
  scale_by_in(new_stream(), pooled);
}

FAULT(pageable_upload, "stream-race", "cublasDscal", "warning[stream-race]") {
  cublasSetStream(blas, new_stream());
  double* x = random_array(large);
  if (!faulty) cudaStreamSynchronize(nullptr);
  cublasDscal(blas, large, &one, x, 1);  // <- here
}

FAULT(copy_too_long, "out-of-bounds", "cudaMemcpy", "spans 40 bytes; the allocation holds 32") {
  double* x = allocate(4);
  cudaMemcpy(x, random_values(5).data(), (faulty ? 5 : 4) * sizeof(double), cudaMemcpyHostToDevice);  // <- here
  cublasDscal(blas, 4, &one, x, 1);
}

FAULT(copy_from_freed_memory, "use-after-free", "cudaMemcpyAsync", "source that was freed") {
  double* x = random_array(4);
  double* y = random_array(4);
  scale_by_in(nullptr, y);
  if (faulty) cudaFree(x);
  cudaMemcpyAsync(y, x, 4 * sizeof(double), cudaMemcpyDeviceToDevice);  // <- here
}

FAULT(copy_to_the_pointers_address, "wrong-memory-space", "cudaMemcpy", "not its address") {
  double* x = random_array(4);
  scale_by_in(nullptr, x);
  void* to = faulty ? static_cast<void*>(&x) : x;
  cudaMemcpy(to, random_array(1), sizeof(double), cudaMemcpyDeviceToDevice);  // <- here
}

FAULT(pitch_in_elements, "invalid-argument", "cudaMemcpy2D", "The pitch is 2 bytes") {
  double* x = allocate(4);
  cudaMemcpy2D(x, faulty ? 2 : 16, random_values(4).data(), 16, 16, 2, cudaMemcpyHostToDevice);  // <- here
  scale_by_in(nullptr, x);
}

FAULT(fill_of_nothing, "invalid-argument", "cudaMemset", "null pointer") {
  double* x = random_array(4);
  cudaMemset(faulty ? nullptr : x, 0, 4 * sizeof(double));  // <- here
  scale_by_in(nullptr, x);
}

FAULT(race_with_a_flag_to_poll, "stream-race", "cublasDscal", "warning[stream-race]") {
  double* x = random_array(4);
  double* flag = pinned({0});
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  scale_by_in(first, x);
  cudaMemcpyAsync(flag, x, sizeof(double), cudaMemcpyDeviceToHost, first);
  while (std::atomic_ref(*flag) == 0) continue;
  if (!faulty) cudaStreamSynchronize(first);
  cublasSetStream(blas, second);
  cublasDscal(blas, 4, &one, x, 1);  // <- here
}

FAULT(race_behind_one_gate, "stream-race", "cublasDscal", "error[stream-race]") {
  double* x = random_array(4);
  cudaStream_t first = new_stream(cudaStreamDefault);
  cudaStream_t second = faulty ? new_stream(cudaStreamDefault) : first;
  scale_by_in(nullptr, x, 2);
  Gate gate(nullptr);
  for (cudaStream_t stream : {first, second}) {
    cublasSetStream(blas, stream);
    cublasDscal(blas, 4, Doubles{2}.data(), x, 1);  // <- here
  }
  gate.open();
}

FAULT(graph_waits_for_another_event, "stream-race", "cublasDscal", "cublasDscal may be writing") {
  double* x = random_array(4);
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  cudaEvent_t event = record(first);
  cudaGraphExec_t graph = captured(second, [&] { cudaStreamWaitEvent(second, event, cudaEventWaitExternal); });
  scale_by_in(first, x);
  if (!faulty) cudaEventRecord(event, first);
  cudaGraphLaunch(graph, second);
  cublasSetStream(blas, second);
  cublasDscal(blas, 4, &one, x, 1);  // <- here
}

FAULT(graph_memory_between_launches, "use-after-free", "cublasDscal", "That was freed") {
  cudaStream_t stream = new_stream();
  double* x = nullptr;
  cudaGraphExec_t making = captured(stream, [&] {
    cudaMallocAsync(&x, 4 * sizeof(double), stream);
    cudaMemsetAsync(x, 0, 4 * sizeof(double), stream);
  });
  cudaGraphLaunch(making, stream);
  scale_by_in(stream, x);
  cudaFreeAsync(x, stream);
  cudaGraphExec_t using_it = captured(stream, [&] { scale_by_in(stream, x); });
  cudaGraphLaunch(making, stream);
  cudaGraphLaunch(using_it, stream);
  if (faulty) cudaFreeAsync(x, stream);
  cublasDscal(blas, 4, &one, x, 1);  // <- here
}

LEGAL(many_calls_behind_a_gate) {
  constexpr int calls = 501;
  double* x = upload(Doubles(4, 1));
  double* on_host = pinned(Doubles(4, 1));
  double* managed = nullptr;
  cudaMallocManaged(&managed, 4 * sizeof(double));
  std::fill_n(managed, 4, 1);
  cudaStream_t stream = new_stream();
  scale_by_in(stream, x, 2);
  Gate gate(stream);
  for (double* array : {on_host, managed}) scale_by_in(stream, array, 2);
  for (int i = 0; i < calls; ++i) scale_by_in(stream, x, -1);
  expect_near(cudaStreamQuery(stream), cudaErrorNotReady);
  allocate(large);
  gate.open();
  expect_near(first_of(x) * *on_host * *managed, -8);
}

// This info only judges the arguments, and is the program's again as soon as the call returns.
LEGAL(host_info_behind_a_gate) {
  double* a = upload(Doubles{2});
  double* b = upload(Doubles{6});
  double** as = upload(std::vector{a});
  double** bs = upload(std::vector{b});
  int* pivots = upload(Ints{1});
  int info = -9;
  cublasDgetrsBatched(blas, N, 1, 1, as, 1, pivots, bs, 1, &info, 1);
  Gate gate(nullptr);
  info = -9;
  cublasDgetrsBatched(blas, N, 1, 1, as, 1, pivots, bs, 1, &info, 1);
  expect_near(std::exchange(info, 77), 0);
  gate.open();
  expect_near(info * first_of(b), 77 * 1.5);
}

FAULT(wrong_triangle_behind_a_gate, "wrong-triangle", "cublasDtrsv", "the data is in the upper one") {
  double* a = upload(Doubles{1, 0, 0, 2, 1, 0, 3, 4, 1});
  double* x = random_array(3);
  for (const auto fill : {lower, upper}) cublasDtrsv(blas, fill, N, non_unit, 3, upload(symmetric(3, 4)), 3, x, 1);
  Gate gate(nullptr);
  cublasDtrsv(blas, faulty ? lower : upper, N, non_unit, 3, a, 3, x, 1);  // <- here
  cudaMemsetAsync(a, 0, 9 * sizeof(double));
  gate.open();
}

FAULT(unwritten_behind_a_gate, "uninitialized-input", "cublasDscal", "never written") {
  double* x = allocate(4);
  scale_by_in(nullptr, random_array(4), 2);
  Gate gate(nullptr);
  if (!faulty) cudaMemsetAsync(x, 0, 4 * sizeof(double));
  cublasDscal(blas, 4, Doubles{2}.data(), x, 1);  // <- here
  gate.open();
}
