#include "library/cuda/gpu.hpp"

#include "library/cuda/shared_library.hpp"
#include "library/cuda/status.hpp"
#include "library/cuda/tuning.hpp"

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
  unsigned long long id = 0;
};

const SharedLibrary& driver() {
  static const SharedLibrary library("libcuda.so.1");
  return library;
}

/// The runtime's codes have the driver's numbers.
void check_driver(CUresult status, const char* action) { check(static_cast<cudaError_t>(status), action); }

/// For mapped address ranges, such as those of a growing pool, the extent is that of the whole reservation.
CUresult describe(CUdeviceptr address, Allocation& found) {
  static auto* const query = PLUMBLINE_FIND(driver(), cuPointerGetAttributes);
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                 CU_POINTER_ATTRIBUTE_IS_MANAGED,  CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE,  CU_POINTER_ATTRIBUTE_BUFFER_ID};
  void* values[] = {&found.memory_type, &found.gpu, &found.managed, &found.start, &found.bytes, &found.id};
  return query(std::size(names), names, values, address);
}

Allocation find_allocation(CUdeviceptr address) {
  Allocation found;
  check_driver(describe(address, found), "describe a pointer");
  return found;
}

}  // namespace

Gpu::Gpu(int number, const cudaDeviceProp& properties)
    : index(number),
      name(fmt::format("gpu {} ({})", number, static_cast<const char*>(properties.name))),
      multiprocessors(properties.multiProcessorCount),
      shared_limit(static_cast<int>(properties.sharedMemPerBlockOptin)),
      reaches_pageable_memory(properties.pageableMemoryAccess != 0),
      pool(number, properties.totalGlobalMem / tuning::memory::cache_fraction),
      get_context_id_(PLUMBLINE_FIND(driver(), cuCtxGetId)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): open() has found the driver's function.
bool Gpu::has_marker() const noexcept {
  Allocation found;
  // An error is that of a GPU which has failed, and the next call reports it.
  return describe(marker_, found) != CUDA_SUCCESS || (found.memory_type != 0 && found.id == marker_id_);
}

std::uint64_t Gpu::generation() noexcept {
  unsigned long long current = closed;
  if (context_id_ == closed || (get_context_id_(nullptr, &current) == CUDA_SUCCESS && current == context_id_))
    return pool.generation();
  const std::scoped_lock lock(mutex_);
  if (context_id_ != closed && !has_marker()) {
    pool.forget();
    stream_ = nullptr;
    context_id_ = closed;
  }
  return pool.generation();
}

void Gpu::open() {
  generation();
  if (context_id_ != closed) return;
  const std::scoped_lock lock(mutex_);
  if (context_id_ != closed) return;
  const CurrentGpu current(index);
  const OutsideCapture outside;
  void* memory = nullptr;
  check(cudaMalloc(&memory, 1), "start the GPU");
  marker_ = reinterpret_cast<CUdeviceptr>(memory);
  marker_id_ = find_allocation(marker_).id;
  unsigned long long id = closed;
  check_driver(get_context_id_(nullptr, &id), "identify its context");
  context_id_ = id;
}

cudaStream_t Gpu::stream() {
  open();
  if (cudaStream_t made = stream_) return made;
  const std::scoped_lock lock(mutex_);
  if (stream_ == nullptr) {
    const CurrentGpu current(index);
    const OutsideCapture outside;
    cudaStream_t made = nullptr;
    check(cudaStreamCreate(&made), "create a stream");
    stream_ = made;
  }
  return stream_;
}

bool Gpu::holds(const void* pointer) {
  const Allocation allocation = find_allocation(reinterpret_cast<CUdeviceptr>(pointer));
  return allocation.managed || allocation.memory_type == CU_MEMORYTYPE_DEVICE;
}

void Gpu::check_reachable(const void* first, std::ptrdiff_t lowest, std::ptrdiff_t end) {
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
  // One of the pool's blocks may be larger than its array.
  generation();
  const std::size_t bytes = pool.used_bytes(reinterpret_cast<void*>(allocation.start)).value_or(allocation.bytes);
  if (lowest < -offset || end > static_cast<std::ptrdiff_t>(bytes) - offset)
    throw Error(ErrorCode::out_of_bounds,
                fmt::format("the view spans bytes {} to {} of an allocation that holds {}; check its sizes and "
                            "strides, and that the allocation was counted in bytes",
                            offset + lowest, offset + end, bytes));
}

}  // namespace plumbline::backend::cuda
