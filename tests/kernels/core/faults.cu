// `faults NAME` makes one mistake, and `faults` alone does all the same things without them. A comment on the line to
// blame gives the name, the severity, the rule, the routine and words of the report. For a refusal it gives the name
// and words.
#include <cooperative_groups.h>
#include <cublas_v2.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>

#include <map>
#include <string>
#include <vector>

// clang-format off
namespace {

bool faulty = true;

int* allocate(int count) {
  int* array = nullptr;
  cudaMalloc(&array, count * sizeof(int));
  cudaMemset(array, 0, count * sizeof(int));
  return array;
}

__device__ void store(int* to, int value) {
  *to = value;  // <- overrun: error out-of-bounds fill: block (1,0,0), thread (4,1,0) writes 4 bytes at offset 400
}
__global__ void fill(int* x) { store(x + (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, 1); }
__global__ void before(int* x, int i) { *x = x[i]; }  // <- underrun: error out-of-bounds before: element -1 of 8
__global__ void stale(int* x) { *x += 1; }  // <- freed: error use-after-free stale: which was freed at faults.cu
__global__ void from_heap(int* x) { *x = 1; }  // <- heap: error wrong-memory-space from_heap: would write host memory
__global__ void from_data(int* x) { *x = 1; }  // <- global: error wrong-memory-space from_data: would write host memory
__global__ void null(int* x) { x[3] = 1; }  // <- null: error out-of-bounds null: through a null pointer
__global__ void count(int* x) { atomicAdd(x + threadIdx.x, 1); }  // <- atomic: error out-of-bounds count: element 8 of 8
__global__ void clear(int* x, int bytes) { memset(x, 0, bytes); }  // <- memset: error out-of-bounds clear: writes 33 bytes
__global__ void wide(int4* to, const int* x) {
  *to = *reinterpret_cast<const int4*>(x);  // <- vector: error misaligned wide: 8 bytes past a multiple of 16
}

int on_host[4];
__constant__ int table[5];
__global__ void look_up(int* x) { *x = table[threadIdx.x]; }  // <- constant: error out-of-bounds look_up: past the end of table
__device__ int resident[4];
void pass_variable(int* address) {
  cudaGetSymbolAddress(reinterpret_cast<void**>(&address), resident);
  if (faulty) from_data<<<1, 1>>>(resident + 1);  // <- variable: warning wrong-memory-space from_data: variable resident
  int* resident = address;
  cudaMemset(&resident[1], 0, sizeof(int));
  from_data<<<1, 1>>>(resident);
}
__global__ void local(int* x, int count) {
  int first = 0, values[4];  // NOLINT(readability-isolate-declaration): the rewriter must find the second.
  for (int i = 0; i < count; ++i) values[i] = i;  // <- local: error out-of-bounds local: uses element 4 of 4
  *x = values[first];
}

__global__ void tile(int* x) {
  __shared__ int first[32], second[32];
  second[threadIdx.x % 32] = 0;
  first[threadIdx.x] = 1;  // <- shared: error out-of-bounds tile: the shared variable first
  __syncthreads();
  *x = first[0] + second[0];
}
__global__ void dynamic() {
  extern __shared__ int memory[];
  memory[threadIdx.x] = 1;  // <- dynamic: error out-of-bounds dynamic: the 32 bytes that the launch asks for
}
__global__ void rotate(int* x, bool waits) {
  __shared__ int values[64];
  values[threadIdx.x] = 1;
  if (waits) __syncthreads();
  x[threadIdx.x] = values[threadIdx.x / 2];  // <- race: warning shared-race rotate: which thread (0,0,0) writes
}

__global__ void two_barriers(unsigned limit) {
  if (threadIdx.x < limit) __syncthreads();  // <- barriers: warning divergent-barrier two_barriers: thread (16,0,0) waits at
  __syncthreads();
}
__global__ void bypass(int* x, unsigned limit, unsigned size) {
  if (threadIdx.x >= size) return;
  if (threadIdx.x < limit) __syncthreads();  // <- bypass: warning divergent-barrier bypass: goes round it, and runs
  x[threadIdx.x] = 1;
}
__global__ void half_a_warp(int* x, unsigned mask) {
  int value = 1;
  if (threadIdx.x < 16) value = __shfl_sync(mask, value, 0);  // <- mask: error divergent-barrier half_a_warp: 0xffffffff
  __syncthreads();
  *x = value;
}

__global__ void nothing() {}
void too_large() { nothing<<<1, faulty ? 1025 : 1024>>>(); }  // <- launch: warning invalid-argument nothing: 1025 x 1 x 1

__global__ void ptx(bool runs) { if (runs) asm volatile("membar.gl;"); }  // <- ptx: refused: inline PTX
#ifndef __clang__  // Clang, which lints this file, has neither without options.
__global__ void parent(bool runs) { if (runs) nothing<<<1, 1>>>(); }  // <- child: refused: dynamic parallelism
__global__ void cluster(bool runs) { if (runs) cooperative_groups::this_cluster().sync(); }  // <- cluster: refused: clusters
#else
__global__ void parent(bool runs);
__global__ void cluster(bool runs);
#endif
__global__ void divide(int* x, int by) { *x = 1 / by; }  // <- zero: refused: division by zero
__constant__ const int fixed[2] = {};
void to_const() { if (faulty) cudaMemcpyToSymbol(fixed, on_host, 8); }  // <- const: refused: declared const
void array() {
  cudaArray_t made = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  if (faulty) cudaMallocArray(&made, &format, 4);  // <- array: refused: textures
}

__global__ void every_other(float* x) { x[2 * threadIdx.x] = 1; }
struct TwoStreams {
  cublasHandle_t blas = nullptr;  // On the default stream.
  cudaStream_t other = nullptr;
  float* x = reinterpret_cast<float*>(allocate(4096));
  float sum = 0;

  TwoStreams() {
    cublasCreate(&blas);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaDeviceSynchronize();
  }
};

void race_with_call() {
  auto [blas, other, x, sum] = TwoStreams();
  every_other<<<1, 32, 0, other>>>(x + 1000);
  cublasSasum(blas, 8, x + (faulty ? 1030 : 1031), 2, &sum);  // <- streams: warning stream-race cublasSasum: every_other
}

void race_with_thrust() {
  auto [blas, other, x, sum] = TwoStreams();
  thrust::fill(thrust::cuda::par_nosync.on(faulty ? other : nullptr), x, x + 4096, 1.0F);
  cublasSasum(blas, 4096, x, 1, &sum);  // <- thrust: warning stream-race cublasSasum: the kernel thrust::fill may be writing
}

__global__ void produce(int* x) { x[threadIdx.x] = 1; }
__global__ void consume(int* to, const int* x) { *to = x[5]; }
void race_with(bool copy) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, faulty ? cudaStreamNonBlocking : cudaStreamDefault);
  int* x = allocate(9);
  cudaDeviceSynchronize();
  produce<<<1, 8, 0, stream>>>(x);  // <- download: warning stream-race produce: while a copy may be reading it
  int value = 0;
  if (copy) cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost);
  consume<<<1, 1>>>(x + 8, x);  // <- kernels: warning stream-race consume: the kernel produce may be writing it
}

const std::map<std::string, void (*)()> mistakes{  // NOLINT(bugprone-throwing-static-initialization)
    {"overrun", [] { fill<<<2, dim3(32, 2)>>>(allocate(faulty ? 100 : 128)); }},
    {"underrun", [] { before<<<1, 1>>>(allocate(8), faulty ? -1 : 7); }},
    {"freed", [] { int* x = allocate(1); if (faulty) cudaFree(x); stale<<<1, 1>>>(x); }},
    {"heap", [] { std::vector<int> x(1); if (!faulty) cudaHostRegister(x.data(), 4, 0); from_heap<<<1, 1>>>(x.data()); cudaHostUnregister(x.data()); }},
    {"global", [] { from_data<<<1, 1>>>(faulty ? on_host : allocate(1)); }},
    {"null", [] { null<<<1, 1>>>(faulty ? nullptr : allocate(4)); }},
    {"atomic", [] { count<<<1, faulty ? 9 : 8>>>(allocate(8)); }},
    {"memset", [] { clear<<<1, 1>>>(allocate(8), faulty ? 33 : 32); }},
    {"vector", [] { wide<<<1, 1>>>(reinterpret_cast<int4*>(allocate(4)), allocate(8) + (faulty ? 2 : 4)); }},
    {"constant", [] { look_up<<<1, faulty ? 6 : 5>>>(allocate(1)); }},
    {"variable", [] { pass_variable(nullptr); }},
    {"local", [] { local<<<1, 1>>>(allocate(1), faulty ? 40 : 4); }},
    {"shared", [] { tile<<<1, faulty ? 64 : 32>>>(allocate(1)); }},
    {"dynamic", [] { dynamic<<<1, 32, faulty ? 32 : 128>>>(); }},
    {"race", [] { rotate<<<1, 64>>>(allocate(64), !faulty); }},
    {"barriers", [] { two_barriers<<<1, 64>>>(faulty ? 16 : 64); }},
    {"bypass", [] { bypass<<<1, 64>>>(allocate(64), 16, faulty ? 64 : 16); }},
    {"mask", [] { half_a_warp<<<1, 32>>>(allocate(1), faulty ? ~0U : 0xffff); }},
    {"launch", too_large},
    {"ptx", [] { ptx<<<1, 1>>>(faulty); }},
    {"child", [] { parent<<<1, 1>>>(faulty); }},
    {"cluster", [] { cluster<<<1, 1>>>(faulty); }},
    {"zero", [] { divide<<<1, 1>>>(allocate(1), faulty ? 0 : 1); }},
    {"const", to_const},
    {"array", array},
    {"streams", race_with_call},
    {"thrust", race_with_thrust},
    {"download", [] { race_with(true); }},
    {"kernels", [] { race_with(false); }},
};

}  // namespace
// clang-format on

int main(int argc, char** argv) {
  faulty = argc == 2;
  if (faulty) {
    mistakes.at(argv[1])();
  } else {
    for (const auto& [name, make] : mistakes) make();
  }
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
