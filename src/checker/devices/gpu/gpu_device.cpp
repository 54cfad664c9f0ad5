#include "checker/devices/gpu/gpu_device.hpp"

#include <dlfcn.h>

#include <array>
#include <cstring>

#include "checker/state/channel.hpp"

namespace plumbline::devices::gpu {
namespace {

using state::MemoryKind;

/// Filling more would move the whole allocation to the GPU, which may not have room for it.
constexpr std::size_t most_managed_poison = std::size_t{1} << 30;

bool is_in_reservation(Address address) {
  CUmemGenericAllocationHandle memory = 0;
  return DRIVER(cuMemRetainAllocationHandle)(&memory, reinterpret_cast<void*>(address)) == CUDA_SUCCESS &&
         DRIVER(cuMemRelease)(memory) == CUDA_SUCCESS;
}

/// Reservations that adjoin may be used as one array.
Address end_of_reservations(Address end) {
  for (Address start = 0, size = 0; is_in_reservation(end); end = start + size)
    if (DRIVER(cuPointerGetAttribute)(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, end) != CUDA_SUCCESS ||
        DRIVER(cuPointerGetAttribute)(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, end) != CUDA_SUCCESS ||
        start + size <= end)
      break;
  return end;
}

}  // namespace

void* find_driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return driver != nullptr ? dlsym(driver, name) : nullptr;
}

void* driver_function(const char* name) {
  void* function = find_driver_function(name);
  if (function == nullptr)
    state::stop(std::string("checking on a GPU needs a driver for CUDA 12 or later, with ") + name);
  return function;
}

void GpuDevice::watch(std::function<void()> after_wait) {
  on_wait = std::move(after_wait);
  const auto obstacle = subscribe(*this);
  tracked_ = !obstacle;
  const char* injected = std::getenv("CUDA_INJECTION64_PATH");
  if (tracked_ && (injected == nullptr || std::strstr(injected, "libplumbline_preload") == nullptr))
    state::send_limitation(
        "another tool holds the driver's injection, so uninitialized-input does not cover what was allocated before "
        "the first library call");
  if (obstacle)
    state::send_limitation(*obstacle +
                           ", so these rules are off: uninitialized-input, stream-race, ignored-failure, and "
                           "use-after-free of memory");
}

GpuDevice::Context* GpuDevice::context() {
  unsigned long long id = 0;  // Unlike its address, a context's id is not used again after a reset.
  if (DRIVER(cuCtxGetId)(nullptr, &id) != CUDA_SUCCESS) return nullptr;
  const std::scoped_lock lock(tracker.mutex);
  Context& found = contexts_[id];
  if (found.stream == nullptr) {
    const OwnWork own;
    if (DRIVER(cuStreamCreate)(&found.stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS)
      found.waiter = std::make_unique<Waiter>(tracker, found.stream);
  }
  return found.stream != nullptr ? &found : nullptr;
}

Scanner* GpuDevice::scanner() {
  Context* current = context();
  if (current == nullptr) return nullptr;
  const std::scoped_lock lock(tracker.mutex);
  if (!current->scanner) current->scanner = std::make_unique<Scanner>(current->stream);
  return current->scanner.get();
}

bool GpuDevice::reaches_pageable_memory() {
  CUdevice device = 0;
  int reaches = 0;
  DRIVER(cuCtxGetDevice)(&device);
  DRIVER(cuDeviceGetAttribute)(&reaches, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device);
  return reaches != 0;
}

bool GpuDevice::is_out_of_reach(Address address) {
  if (!several_contexts_) return false;
  CUdevice current = 0;
  int owner = 0;
  CUdeviceptr reachable = 0;
  return DRIVER(cuCtxGetDevice)(&current) == CUDA_SUCCESS &&
         DRIVER(cuPointerGetAttribute)(&owner, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) == CUDA_SUCCESS &&
         owner != current &&
         DRIVER(cuPointerGetAttribute)(&reachable, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address) ==
             CUDA_ERROR_INVALID_VALUE;
}

std::optional<state::Allocation> GpuDevice::query(Address address) {
  unsigned type = 0;
  unsigned managed = 0;
  Address start = 0;
  std::size_t size = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 4> answers{&type, &managed, &start, &size};
  DRIVER(cuPointerGetAttributes)(attributes.size(), attributes.data(), answers.data(), address);
  if (type == 0 || libraries_own.contains(start)) return std::nullopt;
  if (address - start >= size) return std::nullopt;
  if (managed != 0) return state::Allocation{{start, start + size}, MemoryKind::managed};
  if (type == CU_MEMORYTYPE_HOST) return state::Allocation{{start, start + size}, MemoryKind::registered};
  const OwnWork own;
  return state::Allocation{{start, end_of_reservations(start + size)}, MemoryKind::mapped};
}

Address GpuDevice::current_context() {
  CUcontext current = nullptr;
  DRIVER(cuCtxGetCurrent)(&current);
  return reinterpret_cast<Address>(current);
}

// Loading a kernel may wait for all that is running.
void GpuDevice::prepare() {
  const std::scoped_lock lock(tracker.mutex);
  if (tracker.order.hold_anywhere() == state::Hold::none) scanner();
}

state::Stream GpuDevice::stream(Address handle) {
  state::Stream stream{handle, state::stream_key(handle)};
  CUcontext current = nullptr;
  DRIVER(cuCtxGetCurrent)(&current);
  // A new thread has no context until its first call has bound one.
  Address first = 0;
  stream.context = reinterpret_cast<Address>(current);
  if (!first_context_.compare_exchange_strong(first, stream.context) && current == nullptr) stream.context = first;
  if (first != 0 && stream.context != first) several_contexts_ = true;

  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult asked = DRIVER(cuStreamIsCapturing)(handle_of(stream), &capture);
  stream.capturing = capture != CU_STREAM_CAPTURE_STATUS_NONE || asked == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  if (handle > state::per_thread_stream && !stream.capturing) {  // These two queries would invalidate a capture.
    unsigned flags = 0;
    DRIVER(cuStreamGetFlags)(handle_of(stream), &flags);
    stream.blocking = (flags & CU_STREAM_NON_BLOCKING) == 0;
    // A stream keeps its context, whichever is current.
    if (DRIVER(cuStreamGetCtx)(handle_of(stream), &current) == CUDA_SUCCESS)
      stream.context = reinterpret_cast<Address>(current);
  }
  return stream;
}

bool GpuDevice::wait(const state::Stream& stream, bool program_waits) {
  const Context* current = context();
  return current != nullptr && current->waiter->wait(stream, program_waits);
}

bool GpuDevice::has_room(const state::Stream& stream) {
  const Context* current = context();
  return current != nullptr && current->waiter->has_room(stream);
}

std::shared_ptr<const state::Keepsake> GpuDevice::keep(const std::vector<model::ByteRange>& ranges,
                                                       const state::Stream& stream) {
  const Scanner* current = scanner();
  return current != nullptr ? context()->waiter->keep(ranges, stream, current->keep_kernel()) : nullptr;
}

bool GpuDevice::read(void* to, Address from, Index width, Index count, Index pitch) {
  const std::scoped_lock lock(tracker.mutex);
  // The driver would not return from a copy between host memories while the stream is held up.
  if (const state::Allocation* source = tracker.memory.find(from);
      source != nullptr && !source->freed && source->is_host_memory()) {
    state::read_on_host(to, from, width, count, pitch);
    return true;
  }
  const OwnWork own;
  const Context* current = context();
  if (current == nullptr || !current->waiter->can_read(from)) return false;
  CUDA_MEMCPY2D copy{};  // NOLINT(*-invalid-enum-default-initialization): both memory types are set below.
  copy.srcMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = from;
  copy.srcPitch = pitch;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = to;
  copy.dstPitch = copy.WidthInBytes = width;
  copy.Height = count;
  const CUresult queued = count == 1
                              ? DRIVER(cuMemcpyAsync)(reinterpret_cast<CUdeviceptr>(to), from, width, current->stream)
                              : DRIVER(cuMemcpy2DAsync)(&copy, current->stream);
  return queued == CUDA_SUCCESS && DRIVER(cuStreamSynchronize)(current->stream) == CUDA_SUCCESS;
}

std::vector<state::Sighting> GpuDevice::scan(const contracts::Call& call, state::Phase phase) {
  Scanner* current = scanner();
  const std::scoped_lock lock(tracker.mutex);
  return current != nullptr ? current->scan(call, phase, *context()->waiter) : std::vector<state::Sighting>{};
}

void GpuDevice::scan_later(const contracts::Call& call, state::Phase phase, const state::Stream& stream,
                           std::size_t ticket) {
  const auto is_wanted = [&](const contracts::Operand& operand) { return state::is_scanned(call, operand, phase); };
  if (Scanner* current = std::ranges::any_of(call.operands, is_wanted) ? scanner() : nullptr)
    current->launch(call, phase, handle_of(stream), ticket);
}

std::map<std::size_t, std::vector<state::Sighting>> GpuDevice::collect() {
  std::map<std::size_t, std::vector<state::Sighting>> found;
  const std::scoped_lock lock(tracker.mutex);
  for (const auto& [id, known] : contexts_)
    if (known.scanner) known.scanner->collect(found);
  return found;
}

void GpuDevice::poison(model::ByteRange bytes, MemoryKind kind, std::uint32_t word,
                       const std::optional<state::Stream>& stream) {
  const std::size_t words = bytes.size() / 4;
  if (kind == MemoryKind::pinned) {
    std::fill_n(reinterpret_cast<std::uint32_t*>(bytes.begin), words, word);
    return;
  }
  if ((stream && stream->capturing) || (kind == MemoryKind::managed && bytes.size() > most_managed_poison)) return;
  const OwnWork own;
  const Context* current = context();
  if (current == nullptr) return;
  if (!stream && !current->waiter->can_fill(current->scanner ? current->scanner->keep_kernel() : nullptr)) return;
  DRIVER(cuMemsetD32Async)(bytes.begin, word, words, stream ? handle_of(*stream) : current->stream);
  if (!stream) DRIVER(cuStreamSynchronize)(current->stream);
}

}  // namespace plumbline::devices::gpu
