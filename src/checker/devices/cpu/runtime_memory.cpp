// The runtime's allocations, copies and fills. As on a GPU, one that leaves its allocation fails and does nothing.
#include <atomic>
#include <cstring>

#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::devices::cpu {
namespace {

using model::Footprint;
using state::Completion;
using state::MemoryKind;
using state::rows_of;
using std::size_t;

constexpr size_t pitch_alignment = 512;

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// Whether what is queued now runs only later.
bool is_put_off(const state::Stream& stream) {
  return stream.capturing || !cpu_device().scheduler.ahead_of(stream).empty();
}

/// For work that runs `later`, a launch may have made a graph's memory again by then.
std::optional<state::Allocation> usable_allocation(Address address, bool later) {
  const LockedTracker tracker;
  const state::Allocation* known = tracker->memory.outermost(address);
  if (known == nullptr || (known->freed && !(later && known->of_graph))) return std::nullopt;
  state::Allocation usable = *known;
  usable.freed.reset();
  return usable;
}

std::optional<state::Allocation> live_allocation(const void* pointer) {
  return usable_allocation(address_of(pointer), false);
}

void poison(model::ByteRange bytes, std::optional<std::uint32_t> word) {
  if (word) std::fill_n(reinterpret_cast<std::uint32_t*>(bytes.begin), bytes.size() / 4, *word);
}

void allocate_for_launch(model::ByteRange bytes, const state::Stream& stream) {
  const LockedTracker tracker;
  if (!usable_allocation(bytes.begin, false)) cpu_device().arena.reclaim(bytes);
  poison(bytes, tracker->allocated_by_graph(bytes, stream));
}

cudaError_t allocate(void** pointer, size_t bytes, MemoryKind kind, std::optional<state::Stream> stream = {}) {
  if (pointer == nullptr || bytes == 0) return give(pointer, nullptr);
  // A pool's memory may be the host's.
  const model::ByteRange range = cpu_device().arena.allocate(bytes, kind == MemoryKind::device);
  if (range.empty()) return fail(cudaErrorMemoryAllocation);
  const auto word = LockedTracker()->allocated(range, kind, state::current_stack(), stream);
  poison(range, word);
  if (stream && stream->capturing)
    cpu_device().submit(
        stream->handle, [=](const state::Stream& running_in) { allocate_for_launch(range, running_in); },
        cudaGraphNodeTypeMemAlloc);
  return give(pointer, reinterpret_cast<void*>(range.begin));
}

void release_now(model::ByteRange bytes, const std::optional<state::Stream>& stream) {
  const LockedTracker tracker;
  if (!usable_allocation(bytes.begin, false)) return;
  tracker->freed(bytes.begin, stream);
  cpu_device().arena.release(bytes);
}

cudaError_t release(void* pointer, bool pinned, std::optional<state::Stream> stream = {}) {
  if (pointer == nullptr) return cudaSuccess;
  const bool later = stream && is_put_off(*stream);
  const auto allocation = usable_allocation(address_of(pointer), later);
  if (!allocation || allocation->bytes.begin != address_of(pointer) || !cpu_device().arena.owns(address_of(pointer)) ||
      pinned != (allocation->kind == MemoryKind::pinned))
    return fail(cudaErrorInvalidValue);
  const model::ByteRange bytes = allocation->bytes;
  if (stream) {
    cpu_device().submit(
        stream->handle, [=](const state::Stream& running_in) { release_now(bytes, running_in); },
        cudaGraphNodeTypeMemFree);
    return cudaSuccess;
  }
  if (allocation->kind != MemoryKind::stream_ordered) synchronize_device();
  release_now(bytes, std::nullopt);
  return cudaSuccess;
}

cudaError_t validate(const Footprint& cells, bool must_be_device, const state::Stream& stream) {
  const auto allocation = usable_allocation(cells.address, is_put_off(stream));
  const bool may_be_pageable = !allocation && !must_be_device && !cpu_device().arena.owns(cells.address);
  if (state::flaw_of(cells, allocation, may_be_pageable) == state::Flaw::none) return cudaSuccess;
  return state::has_short_pitch(cells) ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue;
}

template <class Word> bool move_word(const Footprint& to, Address from) {
  if (to.rows != sizeof(Word) || to.columns != 1 || (to.address | from) % sizeof(Word) != 0) return false;
  std::atomic_ref(*reinterpret_cast<Word*>(to.address)) = std::atomic_ref(*reinterpret_cast<Word*>(from)).load();
  return true;
}

/// One aligned word may be a flag that the host polls. It must change once and whole, after the stream's earlier work.
bool move_flag(const Footprint& to, Address from) {
  return move_word<std::uint8_t>(to, from) || move_word<std::uint16_t>(to, from) ||
         move_word<std::uint32_t>(to, from) || move_word<std::uint64_t>(to, from);
}

void move_rows(const Footprint& to, const Footprint& from) {
  if (move_flag(to, from.address)) return;
  for (Index j = 0; j < to.columns; ++j)
    std::memmove(reinterpret_cast<void*>(to.at(0, j)), reinterpret_cast<const void*>(from.at(0, j)), to.rows);
}

void fill_rows(const Footprint& to, Pattern pattern) {
  alignas(std::uint64_t) std::array<char, sizeof(std::uint64_t)> word{};
  for (size_t at = 0; at < word.size(); at += pattern.bytes) std::memcpy(&word[at], &pattern.value, pattern.bytes);
  if (move_flag(to, address_of(word.data()))) return;
  for (Index j = 0; j < to.columns; ++j) {
    auto* row = reinterpret_cast<char*>(to.at(0, j));
    std::memset(row, word[0], to.rows);
    for (Index at = 0; pattern.bytes > 1 && at < to.rows; ++at) row[at] = word[at % word.size()];
  }
}

/// Queues the work, and returns when the GPU's runtime would.
cudaError_t perform(const state::Stream& stream, Completion completion, cudaGraphNodeType type, Work work) {
  if (completion == Completion::queued) {
    cpu_device().submit(stream.handle, std::move(work), type);
  } else {
    cpu_device().scheduler.run(stream, std::move(work)).wait();
    cpu_device().outcome.deliver();
  }
  return cudaSuccess;
}

cudaError_t allocate_in_stream(void** pointer, size_t bytes, cudaStream_t stream) {
  return allocate(pointer, bytes, MemoryKind::stream_ordered, describe(stream));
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
  REPLACE(cudaFreeAsync, [](void* p, cudaStream_t stream) { return release(p, false, describe(stream)); });
  REPLACE(cudaHostRegister, [](void* p, size_t bytes, unsigned) {
    if (p == nullptr || live_allocation(p)) return fail(cudaErrorInvalidValue);
    LockedTracker()->allocated({address_of(p), address_of(p) + bytes}, MemoryKind::registered, state::current_stack());
    return cudaSuccess;
  });
  REPLACE(cudaHostUnregister, [](void* p) {
    const auto allocation = live_allocation(p);
    if (!allocation || allocation->kind != MemoryKind::registered) return fail(cudaErrorHostMemoryNotRegistered);
    synchronize_device();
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
                      "cudaMemPoolSetAccess", "cudaMemPrefetchBatchAsync", "cudaMemAdvise", "cudaMemAdvise_v2"});
  REPLACE(cudaStreamAttachMemAsync, [](cudaStream_t stream, void*, size_t, unsigned) { return take_turn(stream); });
}

void add_copies(Replacements& table) {
  using Kind = cudaMemcpyKind;
  REPLACE(cudaMemcpy, [](void* to, const void* from, size_t bytes, Kind kind) {
    return copy(state::linear_copy("cudaMemcpy", to, from, bytes, kind));
  });
  REPLACE(cudaMemcpyAsync, [](void* to, const void* from, size_t bytes, Kind kind, cudaStream_t stream) {
    return copy(state::linear_copy("cudaMemcpyAsync", to, from, bytes, kind), stream);
  });
  REPLACE(cudaMemcpy2D,
          [](void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t height, Kind kind) {
            return copy(state::pitched_copy("cudaMemcpy2D", to, to_pitch, from, pitch, width, height, kind));
          });
  REPLACE(cudaMemcpy2DAsync, [](void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t height,
                                Kind kind, cudaStream_t stream) {
    return copy(state::pitched_copy("cudaMemcpy2DAsync", to, to_pitch, from, pitch, width, height, kind), stream);
  });
  REPLACE(cudaMemcpyPeer, [](void* to, int to_device, const void* from, int device, size_t bytes) {
    if (to_device != 0 || device != 0) return fail(cudaErrorInvalidDevice);
    return copy(state::linear_copy("cudaMemcpyPeer", to, from, bytes, cudaMemcpyDeviceToDevice));
  });
  REPLACE(cudaMemcpyPeerAsync,
          [](void* to, int to_device, const void* from, int device, size_t bytes, cudaStream_t in) {
            if (to_device != 0 || device != 0) return fail(cudaErrorInvalidDevice);
            return copy(state::linear_copy("cudaMemcpyPeerAsync", to, from, bytes, cudaMemcpyDeviceToDevice), in);
          });
  REPLACE(cudaMemset, [](void* to, int value, size_t bytes) {
    return fill({"cudaMemset", rows_of(to, bytes)}, Pattern::of_byte(value));
  });
  REPLACE(cudaMemsetAsync, [](void* to, int value, size_t bytes, cudaStream_t stream) {
    return fill({"cudaMemsetAsync", rows_of(to, bytes)}, Pattern::of_byte(value), stream);
  });
  REPLACE(cudaMemset2D, [](void* to, size_t pitch, int value, size_t width, size_t height) {
    return fill({"cudaMemset2D", rows_of(to, width, height, pitch)}, Pattern::of_byte(value));
  });
  REPLACE(cudaMemset2DAsync, [](void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    return fill({"cudaMemset2DAsync", rows_of(to, width, height, pitch)}, Pattern::of_byte(value), stream);
  });
}

}  // namespace

cudaError_t refuse_transfer(const state::FailedTransfer& transfer) {
  LockedTracker()->failed(transfer);
  return fail(transfer.status);
}

cudaError_t copy(const state::Transfer& transfer, GivenStream given) {
  const Footprint& to = transfer.to;
  const Footprint& from = transfer.from;
  const cudaMemcpyKind kind = transfer.kind;
  if (to.rows == 0 || to.columns == 0) return cudaSuccess;
  const state::Stream stream = describe(given.value_or(nullptr));
  for (const cudaError_t status :
       {static_cast<unsigned>(kind) > cudaMemcpyDefault ? cudaErrorInvalidMemcpyDirection : cudaSuccess,
        validate(to, state::writes_device(kind), stream), validate(from, state::reads_device(kind), stream)})
    if (status != cudaSuccess) return refuse_transfer({transfer, status});
  const Completion completion =
      stream.capturing ? Completion::queued : LockedTracker()->completion_of_copy(to, from, given.has_value());
  // The program may reuse pageable memory as soon as the call returns.
  Footprint source = from;
  std::shared_ptr<char[]> staged;
  if (completion == Completion::queued && !stream.capturing && !usable_allocation(from.address, true)) {
    staged = std::make_shared_for_overwrite<char[]>(from.rows * from.columns);
    source = rows_of(staged.get(), from.rows, from.columns, from.rows);
    move_rows(source, from);
  }
  return perform(stream, completion, cudaGraphNodeTypeMemcpy,
                 [=, kept = std::move(staged)](const state::Stream& running_in) {
                   LockedTracker()->copied(to, from, running_in, completion);
                   move_rows(to, source);
                 });
}

cudaError_t fill(const state::Transfer& transfer, Pattern pattern, GivenStream given) {
  const Footprint& to = transfer.to;
  if (to.rows == 0 || to.columns == 0) return cudaSuccess;
  const state::Stream stream = describe(given.value_or(nullptr));
  if (const cudaError_t status = validate(to, true, stream); status != cudaSuccess)
    return refuse_transfer({transfer, status});
  const Completion completion =
      stream.capturing ? Completion::queued : LockedTracker()->completion_of_fill(to, given.has_value());
  return perform(stream, completion, cudaGraphNodeTypeMemset, [=](const state::Stream& running_in) {
    LockedTracker()->filled(to, running_in, completion);
    fill_rows(to, pattern);
  });
}

cudaError_t allocate_device_memory(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::device);
}

cudaError_t free_device_memory(void* pointer) { return release(pointer, false); }

void add_memory(Replacements& table) {
  add_allocations(table);
  add_queries(table);
  add_copies(table);
  add_volumes(table);
}

}  // namespace plumbline::devices::cpu
