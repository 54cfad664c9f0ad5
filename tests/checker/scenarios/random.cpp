// cuRAND as a writer of memory.
#include <curand.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "scenario.hpp"

namespace {

constexpr int drawn = 10000;

curandGenerator_t generator(bool on_host = false, cudaStream_t stream = nullptr) {
  curandGenerator_t made = nullptr;
  (on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&made, CURAND_RNG_PSEUDO_DEFAULT);
  if (!on_host) curandSetStream(made, stream);
  return made;
}

double first_drawn(unsigned long long seed) {
  curandGenerator_t on_host = generator(true);
  curandSetPseudoRandomGeneratorSeed(on_host, seed);
  Doubles numbers(drawn);
  curandGenerateUniformDouble(on_host, numbers.data(), drawn);
  return numbers[0];
}

}  // namespace

FAULT(half_drawn_at_random, "uninitialized-input", "cublasDasum", "only the first half") {
  double* x = allocate(drawn);
  curandGenerateUniformDouble(generator(), x, faulty ? drawn / 2 : drawn);
  double sum = 0;
  cublasDasum(blas, drawn, x, 1, &sum);  // <- here
  if (!faulty) expect_near(std::round(10 * sum / drawn), 5);
}

FAULT(odd_count_of_normals, "invalid-argument", "curandGenerateNormalDouble", "pass n = 4") {
  const int status = curandGenerateNormalDouble(generator(), allocate(4), faulty ? 3 : 4, 0, 1);  // <- here
  expect_near(status, faulty ? CURAND_STATUS_LENGTH_NOT_MULTIPLE : 0);
}

FAULT(normals_from_an_odd_element, "misaligned", "curandGenerateNormalDouble", "two at a time") {
  curandGenerateNormalDouble(generator(), allocate(4) + (faulty ? 1 : 2), 2, 0, 1);  // <- here
}

LEGAL(a_first_draw_waits_for_the_device) {
  double* x = random_array(drawn);
  cublasDscal(blas, drawn, &one, x, 1);
  curandGenerateUniformDouble(generator(false, new_stream()), x, drawn);
}

FAULT(drawn_in_another_stream, "stream-race", "cublasDscal", "curandGenerateUniformDouble may be writing") {
  cudaStream_t stream = new_stream();
  double* x = random_array(drawn);
  cudaDeviceSynchronize();
  curandGenerateUniformDouble(generator(false, stream), x, drawn);
  if (!faulty) cublasSetStream(blas, stream);
  cublasDscal(blas, drawn, &one, x, 1);  // <- here
}

FAULT(drawn_into_freed_memory, "use-after-free", "curandGenerateUniformDouble", "which was freed") {
  curandGenerator_t source = generator();
  double* x = allocate(drawn);
  double* neighbour = allocate(drawn);
  curandGenerateUniformDouble(source, neighbour, drawn);
  if (faulty) cudaFree(x);
  curandGenerateUniformDouble(source, x, drawn);  // <- here
}

FAULT(drawn_from_a_destroyed_generator, "use-after-free", "curandGenerateUniformDouble", "which was destroyed") {
  curandGenerator_t source = generator();
  double* x = allocate(drawn);
  if (faulty) curandDestroyGenerator(source);
  curandGenerateUniformDouble(source, x, drawn);  // <- here
  double sum = 0;
  cublasDasum(blas, drawn, x, 1, &sum);
}

FAULT(host_array_for_the_device, "wrong-memory-space", "curandGenerateUniformDouble", "curandCreateGeneratorHost") {
  static Doubles x(drawn);
  curandGenerateUniformDouble(generator(!faulty), x.data(), drawn);  // <- here
}

FAULT(host_generator_past_pinned_memory, "out-of-bounds", "curandGenerateUniformDouble", "past the end of outputPtr") {
  double* x = nullptr;
  cudaMallocHost(&x, 7 * sizeof(double));
  curandGenerateUniformDouble(generator(true), x, faulty ? 8 : 7);  // <- here
}

LEGAL(drawing_in_and_behind_a_host_function) {
  cudaStream_t stream = new_stream(cudaStreamDefault);
  curandGenerator_t source = generator(false, stream);
  double* x = allocate(2 * drawn);
  static double in_function = 0;
  const auto slow = [](void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    in_function = first_drawn(1);
  };
  cudaLaunchHostFunc(stream, slow, nullptr);
  for (const int seed : {1, 2}) {
    curandSetPseudoRandomGeneratorSeed(source, seed);
    curandSetGeneratorOffset(source, 0);
    curandGenerateUniformDouble(source, seed == 1 ? x : x + drawn, drawn);
  }
  curandDestroyGenerator(source);
  cudaDeviceSynchronize();
  expect_near(first_of(x), in_function);
  expect_near(first_of(x + drawn), first_drawn(2));
}

LEGAL(a_generator_leaves_the_stream_of_its_draw) {
  cudaStream_t stream = new_stream();
  curandGenerator_t source = generator(false, stream);
  double* x = allocate(drawn);
  curandSetPseudoRandomGeneratorSeed(source, 1);
  cudaLaunchHostFunc(stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }, nullptr);
  curandGenerateUniformDouble(source, x, drawn);
  curandSetStream(source, nullptr);
  curandSetPseudoRandomGeneratorSeed(source, 2);
  curandDestroyGenerator(source);
  cudaDeviceSynchronize();
  expect_near(first_of(x), first_drawn(1));
}

LEGAL(a_seed_is_set_while_the_stream_waits_for_the_host) {
  cudaStream_t stream = new_stream();
  curandGenerator_t source = generator(false, stream);
  curandGenerateUniformDouble(source, allocate(drawn), drawn);
  static std::atomic<bool> is_set = false;
  cudaLaunchHostFunc(stream, [](void*) { is_set.wait(false); }, nullptr);
  expect_near(curandSetPseudoRandomGeneratorSeed(source, 2), 0);
  is_set = true;
  is_set.notify_all();
  cudaDeviceSynchronize();
}
