// The CPU device's own forms of the CUDA runtime's functions. Those of the libraries' are in vendors/NAME/live.
#pragma once

#include <cuda_runtime_api.h>

#include "checker/bridge/vendor.hpp"
#include "checker/devices/cpu/cpu_device.hpp"

namespace plumbline::devices::cpu {

using bridge::add_ignored;
using bridge::Replacements;

/// The CPU device's form of one of the runtime's functions.
#define OWN(function) reinterpret_cast<decltype(&(function))>(bridge::find_stand_in(#function))

/// Whether the current call came through an entry point with the suffix _ptsz or _ptds, for which stream 0 is the
/// thread's own.
extern thread_local bool per_thread_default;

/// What cublasGetError will return.
extern thread_local int legacy_status;

void add_memory(Replacements& table);
void add_volumes(Replacements& table);
void add_streams(Replacements& table);
void add_events(Replacements& table);
void add_graphs(Replacements& table);
void add_graph_nodes(Replacements& table);
void add_graph_edges(Replacements& table);
void add_devices(Replacements& table);
namespace kernels {
void add_launches(Replacements& table);
void add_symbols(Replacements& table);
void add_services(Replacements& table);
}  // namespace kernels
/// Comes last, since it adapts what the others have added.
void add_releases(Replacements& table);

/// As cudaRuntimeGetVersion gives it.
int runtime_version();
inline constexpr int cuda_13 = 13000;

/// Keeps the error for cudaGetLastError.
cudaError_t fail(cudaError_t error);
Address handle_of(cudaStream_t stream);
inline Queue& queue_of(cudaStream_t stream) { return CpuDevice::queue(handle_of(stream)); }
inline state::Stream describe(cudaStream_t stream) { return cpu_device().stream(handle_of(stream)); }

cudaError_t synchronize_device();
cudaError_t reset_device();

/// Stores a result, as most of these functions do.
template <class T, class Value> cudaError_t give(T* result, Value value) {
  if (result == nullptr) return fail(cudaErrorInvalidValue);
  *result = static_cast<T>(value);
  return cudaSuccess;
}

/// The tracker, locked for the rest of the expression.
struct LockedTracker {
  std::scoped_lock<std::recursive_mutex> lock{cpu_device().tracker.mutex};
  state::Tracker* operator->() const { return &cpu_device().tracker; }
};

/// For work that does nothing on the CPU device. In the legacy default stream, it still orders the blocking streams.
inline cudaError_t take_turn(cudaStream_t handle) {
  if (const state::Stream stream = describe(handle); !stream.capturing)
    cpu_device().scheduler.run(stream,
                               [](const state::Stream& running_in) { LockedTracker()->order.enqueue(running_in); });
  return cudaSuccess;
}

/// Only the asynchronous entry points take one.
using GivenStream = std::optional<cudaStream_t>;
cudaError_t copy(const state::Transfer& transfer, GivenStream given = {});
/// What a fill repeats: the first bytes of a value.
struct Pattern {
  static Pattern of_byte(int value) { return {static_cast<unsigned>(value), 1}; }

  unsigned value;
  unsigned bytes;
};
cudaError_t fill(const state::Transfer& transfer, Pattern pattern, GivenStream given = {});
/// Tells the rules, and fails.
cudaError_t refuse_transfer(const state::FailedTransfer& transfer);

cudaError_t allocate_device_memory(void** pointer, std::size_t bytes);
cudaError_t free_device_memory(void* pointer);

}  // namespace plumbline::devices::cpu
