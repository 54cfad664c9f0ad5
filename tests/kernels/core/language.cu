// The ways in which programs spell kernels, launches and variables. NOLINTBEGIN: they are not all good ones.
#include <device_launch_parameters.h>

#include "expect.h"

// clang-format off
namespace outer::inner {
namespace {
__global__ void sum(int* sum, int, const int add = 7) { *sum += add; }
}
__global__ void overloaded(int* out, float) { *out = 1; }
__global__ void overloaded(int* out, const char* none) { *out = none == nullptr ? 2 : -1; }
}  // namespace outer::inner

template <class T, int count, typename = void, bool = (count > 1)>
__global__ void __launch_bounds__(count * 2, 1) fill(T* __restrict__ out, T value) { out[threadIdx.x] = value * count; }
template <> __global__ void fill<char, 1>(char* __restrict__ out, char) { *out = 'x'; }
template __global__ void fill<long, 2>(long* __restrict__, long);
template <class... Values> static __global__ void add_all(int* out, Values... values) { *out = (0 + ... + values); }
template <class A, class B> struct Pair { A a; B b; };
template <template <class, class> class Both> __global__ void rows(int (*table)[2], Both<int, unsigned> pair, long long[]) {
  table[1][1] = pair.a + pair.b;
}
extern "C" __global__ void by_reference(int& out, unsigned long) { out = 9; }
__global__ void nothing(void) {}
template <class F> __global__ void apply(F f) { f(threadIdx.x); }
struct Stream {};
template <class T> Stream operator<<(Stream s, T) { return s; }
template Stream operator<< <int>(Stream, int);

void launches() {
  int* out = managed(64);
  outer::inner::sum<<<1, 1>>>(out, 0);
#ifndef __clang__  // Clang, which lints this file, is stricter than nvcc.
  ::outer::inner::sum << <1, dim3{1, 1} >> > (out, 0,
                                              3);
#endif
  if (out != nullptr) outer::inner::overloaded<<<1, 1, 0, 0>>>(out + 1, 1.0F);
  else nothing<<<1, 1>>>();
  outer::inner::overloaded<<<(2 >> 1), 1>>>(out + 2, nullptr);
  fill<int, 2><<<1, 2>>>(out + 3, 4);
  fill<char, 1><<<1, 1>>>(reinterpret_cast<char*>(out + 5), 0);
  add_all<<<1, 1>>>(out + 6, 1, 2L, '\3');
  rows<Pair><<<1, 1>>>(reinterpret_cast<int (*)[2]>(out + 4), {5, 6}, NULL);
  by_reference<<<1, 1>>>(out[8], 0);
  void (*table[])(int*, int) = {fill<int, 3>, fill<int, 4>};
  table[0]<<<1, 1>>>(out + 9, 1);
  for (int i = 1; i < 2; ++i) (*table[i])<<<1, 1>>>(out + 10, (nothing<<<1, 1>>>(), 1));
  apply<<<1, 2>>>([=] __device__(int i) { out[11 + i] = blockDim.x + i; });
  FINISH();
  const int wanted[] = {10, 1, 2, 8, 8, 'x', 6, 11, 9, 3, 4, 2, 3};
  for (int i = 0; i < 13; ++i) EXPECT(out[i], wanted[i]);
  EXPECT(sizeof("k<<<1, 1>>>() __global__"), 25);
  EXPECT(sizeof(R"x(" <<< )" {)x"), 11);
}

int destroyed = 0;
struct Owner {
  explicit Owner(int* p) : array{p} {}
  Owner(const Owner& other) : array(other.array) {}
  ~Owner() { ++destroyed; }
  int* array;
};
__global__ void own(Owner owner) { owner.array += threadIdx.x; *owner.array = 1; }

void arguments_are_bytes() {
  int* out = managed(64);
  own<<<1, 64>>>(Owner(out));
  FINISH();
  EXPECT(out[0] + out[63], 2);
  EXPECT(destroyed < 8, true);
}

__constant__ float weights[4];
__device__ int counter = 5, others[2] = {1, 2};
__device__ __managed__ int both;
__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;
extern __shared__ int pool[];
extern __shared__ int pool[];
template <class T> struct Shared {
  __device__ operator T*() { extern __shared__ __align__(16) unsigned char bytes[]; return reinterpret_cast<T*>(bytes); }
};
struct Base { __device__ virtual int get() const = 0; __device__ virtual ~Base() {} };
struct Derived : Base { using Base::operator=; Derived(char) {} Derived() = default; __device__ int get() const override { return 3; } };

__noinline__ __device__ int recursive(int n) { return n == 0 ? 0 : 1 + recursive(n - 1); }

__global__ void variables(int* out) {
  static __shared__ volatile int a[2][3], b;
  __shared__ struct { int x; } c;
  static const int table[] = {4, 5};
  pool[0] = a[1][2] = b = c.x = 6;
  const auto bump = [=] { ++a[1][2]; };
  bump();
  both = weights[3] + chosen(counter++) + others[1];
  int* heap = static_cast<int*>(malloc(8));
  memset(heap, 0, 8);
  memcpy(heap, &table[blockDim.x], 4);
  Base* object = new Derived;
  int* dynamic = Shared<int>();
#pragma unroll 2
  for (int i = 0; i < 2; ++i) *out += heap[i];
  *out += a[1][2] + b + c.x + *dynamic + object->get() + recursive(4);
  delete object;
  free(heap);
}

__device__ int plain_total;
template <class T> __device__ T typed_total;
__noinline__ __device__ void count_one(int* total) { atomicAdd(total, 1); }

__global__ void count_in_both(int* out) {
  count_one(&plain_total);
  count_one(&typed_total<int>);
  *out = plain_total + typed_total<int> + printf("%s%.0d", "", 0) * 10;
}

void variable_template_and_printf() {
  int* out = managed(1);
  count_in_both<<<1, 1>>>(out);
  FINISH();
  EXPECT(*out, 22);
}

void symbols() {
  int* out = managed(1);
  const float weight = 30;
  EXPECT(cudaMemcpyToSymbol(weights, &weight, sizeof weight, 3 * sizeof weight), cudaSuccess);
  variables<<<1, 1, sizeof(int)>>>(out);
  FINISH();
  EXPECT(both, 42);
  EXPECT(*out, 5 + 7 + 6 + 6 + 6 + 3 + 4);
  int value = 0;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  EXPECT(value, 6);
  int* address = nullptr;
  size_t size = 0;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&address), others);
  cudaGetSymbolSize(&size, others);
  cudaMemcpy(&value, address + 1, sizeof value, cudaMemcpyDeviceToHost);
  EXPECT(value + size, 10);
}

struct Arena { __device__ void* malloc(int) { return this; } __device__ void* get() { return malloc(1); } };
struct Pooled {
  __device__ void* operator new(size_t bytes) { return ::malloc(bytes); }
  __device__ void operator delete(void* start) { free(start); }
  int value = 2;
};
__device__ int returns_nothing(int* out) { ++*out; }
__global__ void locals(int* out) {
  int a[2] = {1, 2}, b[2][2] = {{3, 4}, {5, 6}}, *end = &a[2];
  for (int* a = out; a != nullptr; a = nullptr) a[3] = 7;
  { int* b[3] = {a, end - 1, a}; *out = b[2][1] * a[b[0][0]]; }
  *out += b[blockDim.x][1] + [&] { return a[1]; }();
  Pooled* object = new Pooled;
  Arena arena;
  *out += object->value * (arena.get() == &arena);
  delete object;
  returns_nothing(out);
  __shared__ int shared;
  out[1] = 1000 * __isGlobal(out) + 100 * __isConstant(weights) + 10 * __isLocal(a) + __isGlobal(&shared);
}

void local_variables() {
  int* out = managed(4);
  locals<<<1, 1>>>(out);
  FINISH();
  EXPECT(out[0], 4 + 6 + 2 + 2 + 1);
  EXPECT(out[1], 1110);
}

#if !defined(__clang__) && (!defined(__CUDACC__) || !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12)
#error "the compiler's macros are missing"
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define SIDE 2
__device__ int generation() { return 70; }
#else
#define SIDE 1
__device__ int generation() { return 35; }
#endif
#ifndef __CUDA_ARCH__
static int only_on_host() { return 1; }
#endif
#ifdef __CUDA_ARCH__
#define CALLABLE __host__ __device__
#else
#define CALLABLE
#endif
struct Marked { CALLABLE int get() const; CALLABLE static int own() { return SIDE; } };
CALLABLE int Marked::get() const { return 10 * SIDE + own(); }
struct Sides {
  __host__ __device__ static int side() {
#ifdef __CUDA_ARCH__
    return 2;
#else
    asm("nop");
    return only_on_host();
#endif
  }
  __device__ static int declared_apart();
};
#ifndef __clang__
int Sides::declared_apart() { return SIDE; }
#endif
__global__ void __launch_bounds__(32 * SIDE) sides(int* out) {
  *out = 1000 * Sides::declared_apart() + 100 * Sides::side() + generation();
  if (*out == 0) asm volatile("trap;");
}

void host_and_device_texts() {
  int* out = managed(2);
  sides<<<1, 1>>>(out);
  apply<<<1, 1>>>([=] __device__(int) { out[1] = 100 * SIDE + Marked().get(); });
  FINISH();
  EXPECT(out[0], 2270);
  EXPECT(out[1], 222);
  EXPECT(Marked().get(), 11);
  EXPECT(10 * SIDE + Sides::side(), 11);
}
// clang-format on

int main() {
  launches();
  arguments_are_bytes();
  symbols();
  variable_template_and_printf();
  local_variables();
  host_and_device_texts();
  return verdict();
}
// NOLINTEND
