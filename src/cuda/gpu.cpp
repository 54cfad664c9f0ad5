#include "cuda/gpu.hpp"

#include "cuda/shared_library.hpp"
#include "cuda/status.hpp"
#include "cuda/tuning.hpp"

#include <cuda.h>
#include <fmt/core.h>

#include <iterator>

namespace plumbline::backend::cuda {
namespace {

struct Allocation {
  unsigned memory_type = 0;  // A CUmemorytype; 0 for memory that CUDA does not know.
  int gpu = 0;
  unsigned managed = 0;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
};

/// For mapped address ranges, such as those of a growing pool, the extent is that of the whole reservation.
Allocation find_allocation(CUdeviceptr address) {
  static auto* const query = PLUMBLINE_FIND(SharedLibrary("libcuda.so.1"), cuPointerGetAttributes);
  Allocation found;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                 CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* values[] = {&found.memory_type, &found.gpu, &found.managed, &found.start, &found.bytes};
  // The runtime's codes have the driver's numbers.
  check(static_cast<cudaError_t>(query(std::size(names), names, values, address)), "describe a pointer");
  return found;
}

}  // namespace

Gpu::Gpu(int number, const cudaDeviceProp& properties)
    : index(number),
      name(fmt::format("gpu {} ({})", number, static_cast<const char*>(properties.name))),
      multiprocessors(properties.multiProcessorCount),
      shared_limit(static_cast<int>(properties.sharedMemPerBlockOptin)),
      reaches_pageable_memory(properties.pageableMemoryAccess != 0),
      pool(number, properties.totalGlobalMem / tuning::memory::cache_fraction) {}

bool Gpu::holds(const void* pointer) {
  const Allocation allocation = find_allocation(reinterpret_cast<CUdeviceptr>(pointer));
  return allocation.managed || allocation.memory_type == CU_MEMORYTYPE_DEVICE;
}

void Gpu::check_reachable(const void* first, std::ptrdiff_t lowest, std::ptrdiff_t end) const {
  const auto address = reinterpret_cast<CUdeviceptr>(first);
  const Allocation allocation = find_allocation(address);
  if (allocation.memory_type == 0) {
    if (reaches_pageable_memory) return;
    throw Error(ErrorCode::device_mismatch,
                fmt::format("{} is host memory or has been freed, so {} cannot reach it; view it on Device::cpu() and "
                            "copy it, or pass memory from cudaMalloc",
                            first, name));
  }
  if (allocation.memory_type == CU_MEMORYTYPE_HOST) return;  // Neighbouring ranges may have been pinned one by one.
  if (!allocation.managed && allocation.gpu != index)
    throw Error(ErrorCode::device_mismatch, fmt::format("{} is memory of gpu {}, not of gpu {}; pass Device::gpu({})",
                                                        first, allocation.gpu, index, allocation.gpu));
  const auto offset = static_cast<std::ptrdiff_t>(address - allocation.start);
  if (lowest < -offset || end > static_cast<std::ptrdiff_t>(allocation.bytes) - offset)
    throw Error(ErrorCode::out_of_bounds,
                fmt::format("the view spans bytes {} to {} of an allocation that holds {}; check its sizes and "
                            "strides, and that the allocation was counted in bytes",
                            offset + lowest, offset + end, allocation.bytes));
}

}  // namespace plumbline::backend::cuda
