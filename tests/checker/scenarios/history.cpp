// Faults that depend on what came before.
#include <thread>

#include "scenario.hpp"

namespace {

void scale_in(cudaStream_t stream, double* x, int count = 100) {
  cublasSetStream(blas, stream);
  cublasDscal(blas, count, &one, x, 1);
}

}  // namespace

FAULT(two_streams, "stream-race", "cublasDaxpy", "cudaStreamWaitEvent") {
  double* x = random_array(100);
  double* y = random_array(100);
  cudaStream_t producer = new_stream();
  cudaStream_t consumer = new_stream();
  scale_in(producer, x);
  if (!faulty) cudaStreamWaitEvent(consumer, record(producer));
  cublasSetStream(blas, consumer);
  cublasDaxpy(blas, 100, &one, x, 1, y, 1);  // <- here
}

FAULT(event_recorded_too_early, "stream-race", "cublasDscal", "cublasDscal may be writing") {
  double* x = random_array(100);
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  cudaEvent_t early = record(first);
  scale_in(first, x);
  cudaStreamWaitEvent(second, faulty ? early : record(first));
  cublasSetStream(blas, second);
  cublasDscal(blas, 100, &one, x, 1);  // <- here
}

FAULT(upload_in_another_stream, "stream-race", "cublasDscal", "a copy may be writing") {
  double* x = allocate(100);
  double* pinned = nullptr;
  cudaMallocHost(&pinned, 800);
  std::fill_n(pinned, 100, 1);
  cudaStream_t copying = new_stream();
  cudaMemcpyAsync(x, pinned, 800, cudaMemcpyHostToDevice, copying);
  if (!faulty) cudaStreamSynchronize(copying);
  cublasDscal(blas, 100, &one, x, 1);  // <- here
}

FAULT(download_too_early, "stream-race", "cublasDscal", "a copy may be reading") {
  double* x = random_array(100);
  cublasSetStream(blas, new_stream(faulty ? cudaStreamNonBlocking : cudaStreamDefault));
  cublasDscal(blas, 100, &one, x, 1);  // <- here
  first_of(x);
}

LEGAL(every_kind_of_order) {
  double* x = random_array(100);
  cudaStream_t a = new_stream();
  cudaStream_t b = new_stream();
  cudaStream_t c = new_stream();
  scale_in(a, x, 50);
  scale_in(b, x + 50, 50);
  cudaDeviceSynchronize();
  scale_in(a, x);
  cudaEventSynchronize(record(a));
  scale_in(b, x);
  while (cudaStreamQuery(b) != cudaSuccess) continue;
  scale_in(a, x);
  cudaStreamWaitEvent(c, record(a));
  cudaStreamWaitEvent(b, record(c));
  scale_in(b, x);
  double norm = 0;
  cublasDnrm2(blas, 100, x, 1, &norm);
  scale_in(a, x);
  cudaFree(allocate(1));
  std::thread(scale_in, cudaStreamPerThread, x, 100).join();
  scale_in(nullptr, x);
  scale_in(new_stream(cudaStreamDefault), x);
  scale_in(nullptr, x);
}

LEGAL(graph_with_two_branches) {
  double* x = upload(Doubles(2, 1));
  double* alpha = allocate(1);
  cudaStream_t trunk = new_stream();
  cudaStream_t branch = new_stream();
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal);
  cudaStreamWaitEvent(branch, record(trunk));
  for (cudaStream_t stream : {trunk, branch}) {
    cublasSetStream(blas, stream);
    cublasDscal(blas, 1, alpha, stream == trunk ? x : x + 1, 1);
  }
  cudaStreamWaitEvent(trunk, record(branch));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamEndCapture(trunk, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (const double value : {3.0, 5.0}) {
    cudaMemcpyAsync(alpha, &value, sizeof value, cudaMemcpyHostToDevice, trunk);
    cudaGraphLaunch(executable, trunk);
    cudaStreamSynchronize(trunk);
  }
  expect_near(first_of(x + 1), 15);
}

FAULT(fault_under_capture, "out-of-bounds", "cublasDscal", "holds 10 doubles") {
  double* x = random_array(10);
  cudaStream_t stream = new_stream();
  cublasSetStream(blas, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cublasDscal(blas, faulty ? 11 : 10, &one, x, 1);  // <- here
  cudaGraph_t graph = nullptr;
  expect_near(cudaStreamEndCapture(stream, &graph), cudaSuccess);
}

FAULT(info_never_read, "ignored-failure", "cusolverDnDgetrs", "pivot 2 is exactly zero") {
  double* a = upload(Doubles{1, 2, 2, 4});
  int* pivots = allocate<int>(2);
  int* info = allocate<int>(1);
  getrf(2, a, pivots, info);
  if (!faulty && first_of(info) != 0) return;
  cusolverDnDgetrs(solver, N, 2, 1, a, 2, pivots, random_array(2), 2, info);  // <- here
}

FAULT(info_unread_at_exit, "ignored-failure", "cublasDtrsv", "is not positive definite") {
  double* a = upload(symmetric(3, -1));
  int* info = allocate<int>(1);
  potrf(lower, 3, a, info);
  double* x = random_array(3);
  cublasDtrsv(blas, lower, N, non_unit, 3, a, 3, x, 1);  // <- here
  cublasDtrsv(blas, lower, T, non_unit, 3, a, 3, x, 1);
  if (!faulty) first_of(info);
}

LEGAL(info_that_the_host_can_read) {
  double* a = upload(Doubles{1, 2, 2, 4});
  int* pivots = allocate<int>(2);
  int* info = nullptr;
  cudaMallocManaged(&info, sizeof(int));
  getrf(2, a, pivots, info);
  cusolverDnDgetrs(solver, N, 2, 1, a, 2, pivots, random_array(2), 2, allocate<int>(1));
  cudaDeviceSynchronize();
  expect_near(*info, 2);
}
