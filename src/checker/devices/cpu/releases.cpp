// What differs between CUDA 12 and 13. One build serves the programs of both, whichever headers it was made with.
#include <cstring>

#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::devices::cpu {
namespace {

decltype(&cudaPointerGetAttributes) describe_pointer = nullptr;

/// CUDA 13 appended reserved words, which CUDA 12's structure has no room for.
cudaError_t pointer_attributes(cudaPointerAttributes* result, const void* pointer) {
  if (result == nullptr) return fail(cudaErrorInvalidValue);
  cudaPointerAttributes found{};
  const cudaError_t status = describe_pointer(&found, pointer);
  std::memcpy(result, &found, offsetof(cudaPointerAttributes, hostPointer) + sizeof found.hostPointer);
  return status;
}

cudaError_t prefetch(const void* /*start*/, size_t /*bytes*/, Address /*location*/, unsigned /*flags*/,
                     cudaStream_t stream) {
  return take_turn(stream);
}

/// CUDA 12 has no flags before the stream.
cudaError_t prefetch_of_either(const void* /*start*/, size_t /*bytes*/, Address /*location*/, cudaStream_t in_12,
                               cudaStream_t in_13) {
  return take_turn(runtime_version() < cuda_13 ? in_12 : in_13);
}

}  // namespace

int runtime_version() {
  int version = CUDART_VERSION;
  if (const auto get = LOADED(cudaRuntimeGetVersion)) get(&version);
  return version;
}

void add_releases(Replacements& table) {
  describe_pointer = reinterpret_cast<decltype(describe_pointer)>(table.at("cudaPointerGetAttributes"));
  REPLACE(cudaPointerGetAttributes, pointer_attributes);
  REPLACE(cudaDriverGetVersion, [](int* version) { return give(version, runtime_version()); });
  table["cudaMemPrefetchAsync"] = reinterpret_cast<void*>(prefetch_of_either);
  table["cudaMemPrefetchAsync_v2"] = reinterpret_cast<void*>(prefetch);

  // CUDA 12's other names for the same signatures.
  table["cudaEventElapsedTime_v2"] = table.at("cudaEventElapsedTime");
  table["cudaThreadSynchronize"] = table.at("cudaDeviceSynchronize");
  table["cudaThreadExit"] = table.at("cudaDeviceReset");
  add_ignored(table, {"cudaThreadSetLimit", "cudaThreadSetCacheConfig"});
}

}  // namespace plumbline::devices::cpu
