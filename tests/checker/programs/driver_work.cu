// What needs a real GPU: kernels that wait for the host or take long, and reserved addresses. Usage: driver_work WHAT
#include <cublas_v2.h>
#include <cuda.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <string_view>
#include <vector>

#define SYMBOL(function) #function
#define DRIVER(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), SYMBOL(function)))

namespace {

constexpr double minus_one = -1;
constexpr int calls = 301;

/// Gives up after some seconds, and lets the other blocks go too: a GPU that spins for ever holds up other processes.
__global__ void spin(volatile int* flag) {
  constexpr long long most_cycles = 6'000'000'000;
  for (const long long start = clock64(); threadIdx.x == 0 && *flag == 0;)
    if (clock64() - start > most_cycles) *flag = 1;
  __syncthreads();
}

__global__ void dawdle(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

double* upload(const std::vector<double>& values) {
  double* array = nullptr;
  cudaMalloc(&array, values.size() * sizeof(double));
  cudaMemcpy(array, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  return array;
}

/// Prints how long the calls took to queue, and their result.
void hold(cublasHandle_t blas, cudaStream_t stream, std::string_view how) {
  double* x = upload(std::vector<double>(calls, 1));
  int* flag = nullptr;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 1;
  spin<<<1, 1, 0, stream>>>(flag);
  // To load a kernel may wait for the device, so the library has seen every size before.
  for (int n = 1; n <= calls; ++n) cublasDscal(blas, n, &minus_one, x, 1);
  cudaDeviceSynchronize();
  *flag = 0;
  if (how == "value") {
    DRIVER(cuStreamWaitValue32)(stream, reinterpret_cast<CUdeviceptr>(flag), 1, CU_STREAM_WAIT_VALUE_EQ);
  } else {
    spin<<<how == "spin" ? 1 : 1 << 12, 1024, 0, stream>>>(flag);
  }
  const auto start = std::chrono::steady_clock::now();
  void* more = nullptr;
  for (int n = 1; n <= calls; ++n) {
    cublasDscal(blas, n, &minus_one, x, 1);
    if (n % 100 == 0) cudaMalloc(&more, 1 << 20);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  *flag = 1;
  double first = 0;
  cudaStreamSynchronize(stream);
  cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("%.3f %g\n", time.count(), first);
}

void solve_after_slow_kernel(cublasHandle_t blas, cudaStream_t stream) {
  double* upper = upload({1, 0, 0, 2, 1, 0, 3, 4, 1});
  double* x = upload({1, 2, 3});
  const auto solve = [&](const double* a) {
    cublasDtrsv(blas, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, 3, a, 3, x, 1);
  };
  solve(upload(std::vector<double>(9, 1)));
  dawdle<<<1, 1, 0, stream>>>(2'000'000'000);  // A second or more.
  solve(upper);
  cudaFree(upper);
}

/// Scales the last element of one reservation, and `beyond` elements more than the next one holds.
void span_reservations(cublasHandle_t blas, int beyond) {
  constexpr std::size_t piece = std::size_t{32} << 20;
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr start = 0;
  DRIVER(cuMemAddressReserve)(&start, 3 * piece, 0, 0, 0);
  DRIVER(cuMemAddressFree)(start, 3 * piece);
  for (const CUdeviceptr wanted : {start, start + piece}) {
    CUdeviceptr given = 0;
    CUmemGenericAllocationHandle memory = 0;
    DRIVER(cuMemAddressReserve)(&given, piece, 0, wanted, 0);
    if (given != wanted) return;
    DRIVER(cuMemCreate)(&memory, piece, &properties, 0);
    DRIVER(cuMemMap)(given, piece, 0, memory, 0);
    DRIVER(cuMemSetAccess)(given, piece, &access, 1);
    cudaMemset(reinterpret_cast<void*>(given), 0, piece);
  }
  cudaDeviceSynchronize();
  const int count = piece / sizeof(double);
  cublasDscal(blas, count + 1 + beyond, &minus_one, reinterpret_cast<double*>(start) + count - 1, 1);
  cudaDeviceSynchronize();
}

/// The first work in the stream is queued while another context is current.
void use_from_two_contexts(cublasHandle_t blas, cudaStream_t stream) {
  double* x = nullptr;
  double* pinned = nullptr;
  cudaMalloc(&x, sizeof(double));
  cudaHostAlloc(&pinned, sizeof(double), cudaHostAllocPortable);
  *pinned = 1;
  CUcontext other = nullptr;
#if CUDA_VERSION >= 13000
  DRIVER(cuCtxCreate)(&other, nullptr, 0, 0);
#else
  DRIVER(cuCtxCreate)(&other, 0, 0);
#endif
  DRIVER(cuMemcpyHtoDAsync)(reinterpret_cast<CUdeviceptr>(x), pinned, sizeof(double), stream);
  DRIVER(cuCtxPopCurrent)(&other);
  cublasDscal(blas, 1, &minus_one, x, 1);
  cudaMemcpyAsync(pinned, x, sizeof(double), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  std::printf("%g\n", *pinned);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view what = argc == 2 ? argv[1] : "";
  cublasHandle_t blas = nullptr;
  cudaStream_t stream = nullptr;
  cublasCreate(&blas);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasSetStream(blas, stream);
  if (what == "spin" || what == "spin-everywhere" || what == "value") hold(blas, stream, what);
  if (what == "slow-kernel") solve_after_slow_kernel(blas, stream);
  if (what == "reservations" || what == "past-reservations") span_reservations(blas, what == "reservations" ? 0 : 1);
  if (what == "contexts") use_from_two_contexts(blas, stream);
  if (what == "failed-copy") cudaMemcpy(upload({1}), upload({1, 2}), 2 * sizeof(double), cudaMemcpyDefault);
}
