// The runtime's errors and device queries, and the table of all replacements. There is one device.
#include <cstring>

#include "emulation/replacements.hpp"

namespace plumbline::emulation {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

cudaError_t only_device(int device) { return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice); }

int attribute(cudaDeviceAttr which) {
  switch (which) {
    case cudaDevAttrComputeCapabilityMajor:
      return 9;
    case cudaDevAttrWarpSize:
      return 32;
    case cudaDevAttrMaxThreadsPerBlock:
      return 1024;
    case cudaDevAttrMultiProcessorCount:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrMemoryPoolsSupported:
      return 1;
    default:
      return 0;
  }
}

cudaError_t properties(cudaDeviceProp* result, int device) {
  cudaDeviceProp p{};
  std::strcpy(p.name, "Plumbline CPU device");
  p.totalGlobalMem = Arena::capacity();
  p.major = attribute(cudaDevAttrComputeCapabilityMajor);
  p.warpSize = attribute(cudaDevAttrWarpSize);
  p.maxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock);
  p.multiProcessorCount = p.canMapHostMemory = p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess =
      p.hostRegisterSupported = p.memoryPoolsSupported = 1;
  return device == 0 ? give(result, p) : only_device(device);
}

int succeed() { return 0; }

}  // namespace

thread_local bool per_thread_default = false;

cudaError_t fail(cudaError_t error) { return last_error = error; }

void add_ignored(Replacements& table, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) table[name] = reinterpret_cast<void*>(succeed);
}

void add_devices(Replacements& table) {
  REPLACE(cudaGetLastError, [] { return std::exchange(last_error, cudaSuccess); });
  REPLACE(cudaPeekAtLastError, [] { return last_error; });
  REPLACE(cudaGetDeviceCount, [](int* count) { return give(count, 1); });
  REPLACE(cudaGetDevice, [](int* device) { return give(device, 0); });
  REPLACE(cudaSetDevice, only_device);
  REPLACE(cudaGetDeviceFlags, [](unsigned* flags) { return give(flags, cudaDeviceMapHost); });
  REPLACE(cudaGetDeviceProperties, properties);
  table["cudaGetDeviceProperties_v2"] = table["cudaGetDeviceProperties"];  // Its name in CUDA 12.
  REPLACE(cudaDeviceGetAttribute, [](int* value, cudaDeviceAttr which, int device) {
    return device == 0 ? give(value, attribute(which)) : only_device(device);
  });
  REPLACE(cudaDeviceCanAccessPeer, [](int* can, int, int) { return give(can, 0); });
  REPLACE(cudaDriverGetVersion, [](int* version) { return give(version, CUDART_VERSION); });
  REPLACE(cudaDeviceSynchronize, synchronize_device);
  REPLACE(cudaDeviceReset, reset_device);
  table["cudaThreadSynchronize"] = table["cudaDeviceSynchronize"];
  add_ignored(table, {"cudaInitDevice", "cudaSetDeviceFlags", "cudaDeviceSetLimit", "cudaDeviceSetCacheConfig",
                      "cudaProfilerStart", "cudaProfilerStop"});
}

void* find_replacement(std::string_view name) {
  static const Replacements& all = *[] {
    auto* table = new Replacements;
    for (const auto add : {add_devices, add_memory, add_streams, add_handles}) add(*table);
    return table;
  }();
  const auto found = all.find(name);
  return found == all.end() ? nullptr : found->second;
}

}  // namespace plumbline::emulation
