// What differs between CUDA 12 and 13. One build serves the programs of both, whichever headers it was made with.
#include <cublas_v2.h>
#include <cusparse.h>

#include <cstring>

#include "checker/devices/cpu/loaded.hpp"

namespace plumbline::emulation {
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

/// In the form of CUBLAS_VERSION and CUSPARSE_VERSION, which differ in the weight of the major number.
template <class GetProperty> int version_from(GetProperty get, int major_step) {
  const auto part = [&](libraryPropertyType which) {
    int value = 0;
    get(which, &value);
    return value;
  };
  return part(MAJOR_VERSION) * major_step + part(MINOR_VERSION) * 100 + part(PATCH_LEVEL);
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
  REPLACE(cublasGetVersion_v2, [](cublasHandle_t, int* version) {
    *version = version_from(LOADED(cublasGetProperty), 10000);
    return CUBLAS_STATUS_SUCCESS;
  });
  REPLACE(cusparseGetVersion, [](cusparseHandle_t, int* version) {
    *version = version_from(LOADED(cusparseGetProperty), 1000);
    return CUSPARSE_STATUS_SUCCESS;
  });

  // CUDA 12's other names for the same signatures.
  table["cudaEventElapsedTime_v2"] = table.at("cudaEventElapsedTime");
  table["cudaThreadSynchronize"] = table.at("cudaDeviceSynchronize");
  table["cudaThreadExit"] = table.at("cudaDeviceReset");
  add_ignored(table, {"cudaThreadSetLimit", "cudaThreadSetCacheConfig"});
}

}  // namespace plumbline::emulation
