// The runtime's allocations, copies and fills. As on a GPU, one that leaves its allocation fails and does nothing.
#include <cstring>

#include "emulation/replacements.hpp"

namespace plumbline::emulation {
namespace {

using model::Footprint;
using state::MemoryKind;
using std::size_t;

constexpr size_t pitch_alignment = 512;

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

std::optional<state::Allocation> live_allocation(const void* pointer) {
  const auto allocation = LockedTracker()->locate(address_of(pointer), true).allocation;
  return allocation && !allocation->freed ? allocation : std::nullopt;
}

cudaError_t allocate(void** pointer, size_t bytes, MemoryKind kind, std::optional<state::Stream> stream = {}) {
  if (pointer == nullptr || bytes == 0) return give(pointer, nullptr);
  const model::ByteRange range = cpu_device().arena.allocate(bytes);
  if (range.empty()) return fail(cudaErrorMemoryAllocation);
  if (const auto poison = LockedTracker()->allocated(range, kind, state::current_stack(), stream))
    std::fill_n(reinterpret_cast<std::uint32_t*>(range.begin), bytes / 4, *poison);
  return give(pointer, reinterpret_cast<void*>(range.begin));
}

cudaError_t release(void* pointer, bool pinned, std::optional<state::Stream> stream = {}) {
  if (pointer == nullptr) return cudaSuccess;
  const auto allocation = live_allocation(pointer);
  if (!allocation || allocation->bytes.begin != address_of(pointer) || allocation->kind == MemoryKind::registered ||
      pinned != (allocation->kind == MemoryKind::pinned))
    return fail(cudaErrorInvalidValue);
  if (stream && stream->capturing) return cudaSuccess;  // The graph's launches need it.
  LockedTracker()->freed(allocation->bytes.begin, stream);
  cpu_device().arena.release(allocation->bytes);
  return cudaSuccess;
}

Footprint rows_of(const void* pointer, size_t pitch, size_t width, size_t height) {
  return model::dense(pointer, 1, static_cast<Index>(width), static_cast<Index>(height), 1, static_cast<Index>(pitch));
}

bool is_usable(const Footprint& cells, bool must_be_device) {
  const auto allocation = live_allocation(reinterpret_cast<const void*>(cells.address));
  if (cells.columns > 1 && cells.column_stride < cells.rows) return false;
  if (allocation) return allocation->kind == MemoryKind::registered || allocation->bytes.contains(cells.range());
  return !must_be_device && cells.address != 0 && !cpu_device().arena.owns(cells.address);
}

bool is_on_device(const Footprint& cells) {
  const auto allocation = live_allocation(reinterpret_cast<const void*>(cells.address));
  return allocation && allocation->kind != MemoryKind::pinned && allocation->kind != MemoryKind::registered;
}

cudaError_t copy(const Footprint& to, const Footprint& from, cudaMemcpyKind kind, cudaStream_t stream, bool async) {
  if (to.empty()) return cudaSuccess;
  const bool both = kind == cudaMemcpyDeviceToDevice;
  if (!is_usable(to, both || kind == cudaMemcpyHostToDevice) ||
      !is_usable(from, both || kind == cudaMemcpyDeviceToHost))
    return fail(cudaErrorInvalidValue);
  const bool to_pageable = !live_allocation(reinterpret_cast<const void*>(to.address));
  const bool waits = async ? to_pageable : !(is_on_device(to) && is_on_device(from));
  cpu_device().submit(handle_of(stream), [=](const state::Stream& running_in) {
    LockedTracker()->copied(to, from, running_in, waits);
    for (Index j = 0; j < to.columns; ++j)
      std::memmove(reinterpret_cast<void*>(to.at(0, j)), reinterpret_cast<const void*>(from.at(0, j)), to.rows);
  });
  return cudaSuccess;
}

cudaError_t fill(const Footprint& to, int value, cudaStream_t stream) {
  if (to.empty()) return cudaSuccess;
  if (!is_usable(to, true)) return fail(cudaErrorInvalidValue);
  cpu_device().submit(handle_of(stream), [=](const state::Stream& running_in) {
    LockedTracker()->filled(to, running_in);
    for (Index j = 0; j < to.columns; ++j) std::memset(reinterpret_cast<void*>(to.at(0, j)), value, to.rows);
  });
  return cudaSuccess;
}

Footprint line(const void* pointer, size_t bytes) { return rows_of(pointer, bytes, bytes, 1); }

cudaError_t allocate_in_stream(void** pointer, size_t bytes, cudaStream_t stream) {
  return allocate(pointer, bytes, MemoryKind::stream_ordered, cpu_device().stream(handle_of(stream)));
}

cudaError_t attributes(cudaPointerAttributes* result, const void* pointer) {
  cudaPointerAttributes found{};
  found.hostPointer = const_cast<void*>(pointer);
  if (const auto allocation = live_allocation(pointer)) {
    found.devicePointer = found.hostPointer;
    found.type = allocation->kind == MemoryKind::managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
    if (!allocation->host_can_read())
      std::tie(found.type, found.hostPointer) = std::pair{cudaMemoryTypeDevice, nullptr};
  }
  return give(result, found);
}

void add_allocations(Replacements& table) {
  REPLACE(cudaMalloc, allocate_device_memory);
  REPLACE(cudaFree, free_device_memory);
  REPLACE(cudaMallocManaged, [](void** p, size_t bytes, unsigned) { return allocate(p, bytes, MemoryKind::managed); });
  REPLACE(cudaMallocHost, [](void** p, size_t bytes) { return allocate(p, bytes, MemoryKind::pinned); });
  REPLACE(cudaHostAlloc, [](void** p, size_t bytes, unsigned) { return allocate(p, bytes, MemoryKind::pinned); });
  REPLACE(cudaFreeHost, [](void* p) { return release(p, true); });
  REPLACE(cudaMallocPitch, [](void** p, size_t* pitch, size_t width, size_t height) {
    const size_t padded = (width + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
    return give(pitch, padded) == cudaSuccess ? allocate_device_memory(p, padded * height) : cudaErrorInvalidValue;
  });
  REPLACE(cudaMallocAsync, allocate_in_stream);
  REPLACE(cudaMallocFromPoolAsync, [](void** p, size_t bytes, cudaMemPool_t, cudaStream_t stream) {
    return allocate_in_stream(p, bytes, stream);
  });
  REPLACE(cudaFreeAsync,
          [](void* p, cudaStream_t stream) { return release(p, false, cpu_device().stream(handle_of(stream))); });
  REPLACE(cudaHostRegister, [](void* p, size_t bytes, unsigned) {
    if (p == nullptr || live_allocation(p)) return fail(cudaErrorInvalidValue);
    LockedTracker()->allocated({address_of(p), address_of(p) + bytes}, MemoryKind::registered, state::current_stack());
    return cudaSuccess;
  });
  REPLACE(cudaHostUnregister, [](void* p) {
    const auto allocation = live_allocation(p);
    if (!allocation || allocation->kind != MemoryKind::registered) return fail(cudaErrorHostMemoryNotRegistered);
    LockedTracker()->freed(address_of(p));
    return cudaSuccess;
  });
}

void add_queries(Replacements& table) {
  REPLACE(cudaHostGetDevicePointer, [](void** on_device, void* p, unsigned) {
    return live_allocation(p) ? give(on_device, p) : fail(cudaErrorInvalidValue);
  });
  REPLACE(cudaPointerGetAttributes, attributes);
  REPLACE(cudaMemGetInfo, [](size_t* available, size_t* total) {
    give(available, cpu_device().arena.available());
    return give(total, Arena::capacity());
  });
  // Every pool is the arena.
  static constexpr auto give_pool = [](cudaMemPool_t* pool) {
    return give(pool, reinterpret_cast<cudaMemPool_t>(&cpu_device()));
  };
  REPLACE(cudaDeviceGetDefaultMemPool, [](cudaMemPool_t* pool, int) { return give_pool(pool); });
  REPLACE(cudaDeviceGetMemPool, [](cudaMemPool_t* pool, int) { return give_pool(pool); });
  REPLACE(cudaMemPoolCreate, [](cudaMemPool_t* pool, const cudaMemPoolProps*) { return give_pool(pool); });
  add_ignored(table, {"cudaMemPoolSetAttribute", "cudaMemPoolTrimTo", "cudaMemPoolDestroy", "cudaDeviceSetMemPool",
                      "cudaMemPrefetchAsync", "cudaMemPrefetchAsync_v2", "cudaMemAdvise", "cudaMemAdvise_v2",
                      "cudaStreamAttachMemAsync"});
}

void add_copies(Replacements& table) {
  using Kind = cudaMemcpyKind;
  REPLACE(cudaMemcpy, [](void* to, const void* from, size_t bytes, Kind kind) {
    return copy(line(to, bytes), line(from, bytes), kind, nullptr, false);
  });
  REPLACE(cudaMemcpyAsync, [](void* to, const void* from, size_t bytes, Kind kind, cudaStream_t stream) {
    return copy(line(to, bytes), line(from, bytes), kind, stream, true);
  });
  REPLACE(cudaMemcpy2D, [](void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t height,
                           Kind kind) {
    return copy(rows_of(to, to_pitch, width, height), rows_of(from, pitch, width, height), kind, nullptr, false);
  });
  REPLACE(cudaMemcpy2DAsync, [](void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t height,
                                Kind kind, cudaStream_t stream) {
    return copy(rows_of(to, to_pitch, width, height), rows_of(from, pitch, width, height), kind, stream, true);
  });
  REPLACE(cudaMemset, [](void* to, int value, size_t bytes) { return fill(line(to, bytes), value, nullptr); });
  REPLACE(cudaMemsetAsync,
          [](void* to, int value, size_t bytes, cudaStream_t stream) { return fill(line(to, bytes), value, stream); });
  REPLACE(cudaMemset2D, [](void* to, size_t pitch, int value, size_t width, size_t height) {
    return fill(rows_of(to, pitch, width, height), value, nullptr);
  });
  REPLACE(cudaMemset2DAsync, [](void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    return fill(rows_of(to, pitch, width, height), value, stream);
  });
}

}  // namespace

cudaError_t allocate_device_memory(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::device);
}

cudaError_t free_device_memory(void* pointer) { return release(pointer, false); }

void add_memory(Replacements& table) {
  add_allocations(table);
  add_queries(table);
  add_copies(table);
}

}  // namespace plumbline::emulation
