// Tells the tracker of the program's allocations, copies, launches and waits. CUPTI reports them at the driver's level,
// so a static runtime, a shared one and the driver API look alike.
#include <cupti.h>
#include <dlfcn.h>

#include <array>

#include "layer/gpu/gpu_device.hpp"

namespace plumbline::layer::gpu {
namespace {

using model::Footprint;
using state::MemoryKind;

/// A driver call that has just succeeded.
struct Event {
  GpuDevice& gpu;
  const void* parameters;
  bool per_thread;
  bool async;

  template <class Parameters> [[nodiscard]] const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters);
  }

  [[nodiscard]] state::Stream stream(CUstream handle) const {
    return gpu.stream(handle == nullptr && per_thread ? state::per_thread_stream : reinterpret_cast<Address>(handle));
  }
  /// For calls whose asynchronous form has one more parameter, which the other form's must not be read for.
  [[nodiscard]] state::Stream stream_if_async(const CUstream& handle) const { return stream(async ? handle : nullptr); }
};

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

Footprint rows_at(Address address, std::size_t width, std::size_t height = 1, std::size_t pitch = 0) {
  return {address, 1, static_cast<Index>(width), static_cast<Index>(height), 1, static_cast<Index>(pitch)};
}

void allocated(const Event& e, Address start, std::size_t size, MemoryKind kind,
               std::optional<state::Stream> stream = {}) {
  const model::ByteRange bytes{start, start + size};
  const state::Site site = state::current_stack();
  if (bytes.empty() || (!OnProgramsBehalf::active && state::is_vendors(site))) {
    e.gpu.tracker.memory.forget(bytes);
    return;
  }
  if (const auto word = e.gpu.tracker.allocated(bytes, kind, site, stream)) e.gpu.poison(bytes, kind, *word, stream);
}

void allocated_in_stream(const Event& e, const CUdeviceptr* start, std::size_t size, CUstream stream) {
  allocated(e, *start, size, MemoryKind::stream_ordered, e.stream(stream));
}

void copied(const Event& e, const Footprint& to, const Footprint& from, const CUstream& handle) {
  state::Tracker& tracker = e.gpu.tracker;
  const auto is_on_device = [&](const Footprint& cells) {
    const auto allocation = tracker.locate(cells.address, true).allocation;
    return allocation && allocation->kind != MemoryKind::pinned && allocation->kind != MemoryKind::registered;
  };
  const bool between_devices = is_on_device(to) && is_on_device(from);
  // A plain copy between two GPUs waits for both.
  if (!e.async && between_devices && e.gpu.has_several_contexts()) {
    tracker.launched(std::nullopt);
    return;
  }
  const bool to_pageable = !tracker.locate(to.address, true).allocation && state::is_readable(to.address);
  tracker.copied(to, from, e.stream_if_async(handle), e.async ? to_pageable : !between_devices);
}

/// All the linear copies have this layout.
void on_copy(const Event& e) {
  const auto& p = e.as<cuMemcpyAsync_params>();
  copied(e, rows_at(p.dst, p.ByteCount), rows_at(p.src, p.ByteCount), p.hStream);
}

void on_copy_2d(const Event& e) {
  const CUDA_MEMCPY2D& p = *e.as<cuMemcpy2DAsync_v2_params>().pCopy;
  const auto side = [&](CUmemorytype type, const void* host, Address device, std::size_t x, std::size_t y,
                        std::size_t pitch) {
    if (type == CU_MEMORYTYPE_ARRAY) return Footprint{};
    return rows_at((type == CU_MEMORYTYPE_HOST ? address_of(host) : device) + y * pitch + x, p.WidthInBytes, p.Height,
                   pitch);
  };
  copied(e, side(p.dstMemoryType, p.dstHost, p.dstDevice, p.dstXInBytes, p.dstY, p.dstPitch),
         side(p.srcMemoryType, p.srcHost, p.srcDevice, p.srcXInBytes, p.srcY, p.srcPitch),
         e.as<cuMemcpy2DAsync_v2_params>().hStream);
}

void filled(const Event& e, const Footprint& to, const CUstream& handle) {
  const state::Stream stream = e.stream_if_async(handle);
  e.gpu.tracker.filled(to, stream);
  // A plain memset returns early only if its target is device memory.
  const auto allocation = e.gpu.tracker.locate(to.address, true).allocation;
  if (!e.async && allocation && allocation->host_can_read()) e.gpu.tracker.order.synchronize_stream(stream);
}

template <std::size_t width> void on_fill(const Event& e) {
  const auto& p = e.as<cuMemsetD32Async_params>();
  filled(e, rows_at(p.dstDevice, p.N * width), p.hStream);
}

template <std::size_t width> void on_fill_2d(const Event& e) {
  const auto& p = e.as<cuMemsetD2D32Async_params>();
  filled(e, rows_at(p.dstDevice, p.Width * width, p.Height, p.dstPitch), p.hStream);
}

void on_free(const Event& e) {
  const Address start = e.as<cuMemFree_v2_params>().dptr;
  if (start != 0) e.gpu.tracker.freed(start);
}

void on_unmap(const Event& e) {
  const Address start = e.as<cuMemAddressFree_params>().ptr;
  e.gpu.tracker.memory.forget({start, start + e.as<cuMemAddressFree_params>().size});
}

/// Every way to make a stream gives it through the first parameter.
void on_new_stream(const Event& e) { e.gpu.tracker.created(address_of(*e.as<cuStreamCreate_params>().phStream)); }

void on_stream_end(const Event& e) {
  const Address handle = address_of(e.as<cuStreamDestroy_v2_params>().hStream);
  if (handle > state::per_thread_stream) e.gpu.tracker.stream_ended(handle);
}

bool shares_events = false;

void on_record(const Event& e) {
  const auto& p = e.as<cuEventRecord_params>();
  const state::Stream stream = e.stream(p.hStream);
  if (!stream.capturing) e.gpu.tracker.order.record_event(address_of(p.hEvent), stream);
  if (shares_events) e.gpu.tracker.launched(stream);  // Another process may wait for it, and tell this one.
}

void on_stream_wait(const Event& e) {
  const auto& p = e.as<cuStreamWaitEvent_params>();
  if (const state::Stream stream = e.stream(p.hStream); !stream.capturing)
    e.gpu.tracker.order.wait_for_event(stream, address_of(p.hEvent));
}

void on_stream_done(const Event& e) {
  e.gpu.tracker.order.synchronize_stream(e.stream(e.as<cuStreamQuery_params>().hStream));
}
void on_event_done(const Event& e) {
  e.gpu.tracker.order.synchronize_event(address_of(e.as<cuEventQuery_params>().hEvent));
}
template <class Parameters> void on_launch(const Event& e) {
  e.gpu.tracker.launched(e.stream(e.as<Parameters>().hStream));
}
void on_anything(const Event& e) { e.gpu.tracker.launched(std::nullopt); }

using Handler = void (*)(const Event&);

struct Watch {
  std::string_view name;  ///< Without version and stream suffixes, or "Async". A final * matches the rest.
  Handler handler;
};

// clang-format off
constexpr Watch watches[]{
    {"cuMemAlloc", [](const Event& e) {
       const auto& p = e.as<cuMemAllocAsync_params>();
       e.async ? allocated_in_stream(e, p.dptr, p.bytesize, p.hStream) : allocated(e, *p.dptr, p.bytesize, MemoryKind::device); }},
    {"cuMemAllocFromPool", [](const Event& e) {
       const auto& p = e.as<cuMemAllocFromPoolAsync_params>();
       allocated_in_stream(e, p.dptr, p.bytesize, p.hStream); }},
    {"cuMemAllocPitch", [](const Event& e) {
       const auto& p = e.as<cuMemAllocPitch_v2_params>();
       allocated(e, *p.dptr, *p.pPitch * p.Height, MemoryKind::device); }},
    {"cuMemAllocManaged", [](const Event& e) {
       const auto& p = e.as<cuMemAllocManaged_params>();
       allocated(e, *p.dptr, p.bytesize, MemoryKind::managed); }},
    {"cuMemAllocHost", [](const Event& e) {
       const auto& p = e.as<cuMemAllocHost_v2_params>();
       allocated(e, address_of(*p.pp), p.bytesize, MemoryKind::pinned); }},
    {"cuMemHostAlloc", [](const Event& e) {
       const auto& p = e.as<cuMemHostAlloc_params>();
       allocated(e, address_of(*p.pp), p.bytesize, MemoryKind::pinned); }},
    {"cuMemHostRegister", [](const Event& e) {
       const auto& p = e.as<cuMemHostRegister_v2_params>();
       allocated(e, address_of(p.p), p.bytesize, MemoryKind::registered); }},
    {"cuMemAddressReserve", [](const Event& e) {
       const auto& p = e.as<cuMemAddressReserve_params>();
       allocated(e, *p.ptr, p.size, MemoryKind::mapped); }},
    {"cuMemAddressFree", on_unmap},
    {"cuMemFree", [](const Event& e) {
       const auto& p = e.as<cuMemFreeAsync_params>();
       e.async ? e.gpu.tracker.freed(p.dptr, e.stream(p.hStream)) : on_free(e); }},
    {"cuMemFreeHost", on_free}, {"cuMemHostUnregister", on_free},
    {"cuMemcpy", on_copy}, {"cuMemcpyHtoD", on_copy}, {"cuMemcpyDtoH", on_copy}, {"cuMemcpyDtoD", on_copy},
    {"cuMemcpy2D", on_copy_2d}, {"cuMemcpy2DUnaligned", on_copy_2d},
    {"cuMemsetD8", on_fill<1>}, {"cuMemsetD16", on_fill<2>}, {"cuMemsetD32", on_fill<4>},
    {"cuMemsetD2D8", on_fill_2d<1>}, {"cuMemsetD2D16", on_fill_2d<2>}, {"cuMemsetD2D32", on_fill_2d<4>},
    {"cuEventRecord", on_record}, {"cuEventRecordWithFlags", on_record}, {"cuStreamWaitEvent", on_stream_wait},
    {"cuEventCreate", [](const Event& e) { e.gpu.tracker.order.forget_event(address_of(*e.as<cuEventCreate_params>().phEvent)); }},
    {"cuIpcGetEventHandle", [](const Event&) { shares_events = true; }},
    {"cuStreamCreate*", on_new_stream}, {"cuGreenCtxStreamCreate", on_new_stream}, {"cuStreamDestroy", on_stream_end},
    {"cuStreamSynchronize", on_stream_done}, {"cuStreamQuery", on_stream_done},
    {"cuEventSynchronize", on_event_done}, {"cuEventQuery", on_event_done},
    {"cuEventElapsedTime", [](const Event& e) {
       const auto& p = e.as<cuEventElapsedTime_params>();
       for (CUevent event : {p.hStart, p.hEnd}) e.gpu.tracker.order.synchronize_event(address_of(event)); }},
    {"cuCtxSynchronize", [](const Event& e) { e.gpu.tracker.order.synchronize_all(); }},
    {"cuLaunchKernel", on_launch<cuLaunchKernel_params>},
    {"cuLaunchCooperativeKernel", on_launch<cuLaunchCooperativeKernel_params>},
    {"cuLaunchKernelEx", [](const Event& e) { e.gpu.tracker.launched(e.stream(e.as<cuLaunchKernelEx_params>().config->hStream)); }},
    {"cuLaunchHostFunc", on_launch<cuLaunchHostFunc_params>},
    {"cuStreamAddCallback", on_launch<cuStreamAddCallback_params>},
    {"cuGraphLaunch", on_launch<cuGraphLaunch_params>},
    // Whatever else can copy, launch or order work.
    {"cuMemcpy*", on_anything}, {"cuLaunch*", on_anything}, {"cuStreamWaitValue*", on_anything},
    {"cuStreamWriteValue*", on_anything}, {"cuStreamBatchMemOp", on_anything}, {"cuCtxRecordEvent", on_anything},
    {"cuCtxWaitEvent", on_anything}, {"cuSignalExternal*", on_anything}, {"cuGreenCtxRecordEvent", on_anything},
    {"cuGreenCtxWaitEvent", on_anything}, {"cuDevicePrimaryCtxReset", on_anything}, {"cuCtxDestroy", on_anything},
};
// clang-format on

struct Subscription {
  Handler handler = nullptr;
  bool per_thread = false;
  bool async = false;
  bool allocates = false;
  bool frees = false;
};

std::array<Subscription, 2048> subscriptions;

Subscription subscription_for(std::string_view name) {
  Subscription found{.per_thread = name.ends_with("_ptsz") || name.ends_with("_ptds")};
  name = name.substr(0, name.find('_'));
  found.async = name.ends_with("Async");
  if (found.async) name.remove_suffix(5);
  found.allocates = name == "cuMemAlloc";
  found.frees = name == "cuMemFree";
  const auto* watch = std::ranges::find_if(watches, [&](const Watch& w) {
    return w.name.ends_with('*') ? name.starts_with(w.name.substr(0, w.name.size() - 1)) : name == w.name;
  });
  if (watch != std::end(watches)) found.handler = watch->handler;
  return found;
}

void CUPTIAPI on_driver_call(void* device, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId id, const void* data) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const Subscription& subscription = subscriptions[id];
  // A free is recorded before it happens, because another thread may be given the address at once.
  const bool is_free = subscription.frees || subscription.handler == on_free || subscription.handler == on_stream_end;
  if (call.callbackSite != (is_free ? CUPTI_API_ENTER : CUPTI_API_EXIT)) return;
  if (!is_free && *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) return;
  if (Inside::now() && !subscription.allocates && !subscription.frees) return;

  const Event event{*static_cast<GpuDevice*>(device), call.functionParams, subscription.per_thread, subscription.async};
  const std::scoped_lock lock(event.gpu.tracker.mutex);
  if (subscription.frees) event.gpu.libraries_own.erase(event.as<cuMemFree_v2_params>().dptr);
  if (Inside::now()) {
    if (subscription.allocates) event.gpu.libraries_own.insert(*event.as<cuMemAlloc_v2_params>().dptr);
    return;
  }
  const Inside inside;
  event.gpu.on_wait();
  subscription.handler(event);
}

/// The program's own copy if it has one, since two cannot run side by side; otherwise one that suits the driver.
void* load_cupti() {
  int version = 0;
  DRIVER(cuDriverGetVersion)(&version);
  for (const int mode : {RTLD_NOLOAD, 0})
    for (int major = version / 1000; major >= 12; --major)
      for (const std::string& folder :
           {std::string(), std::string(PLUMBLINE_CUPTI_DIR "/"), std::string("/usr/local/cuda/lib64/"),
            std::string("/usr/local/cuda/extras/CUPTI/lib64/")})
        if (void* library = dlopen((folder + "libcupti.so." + std::to_string(major)).c_str(), RTLD_NOW | mode))
          return library;
  return nullptr;
}

}  // namespace

#define CUPTI(function) reinterpret_cast<decltype(&(function))>(dlsym(cupti, #function))

std::optional<std::string> subscribe(GpuDevice& device) {
  void* cupti = load_cupti();
  if (cupti == nullptr) return "CUPTI (libcupti.so) was not found on the library path";
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult result = CUPTI(cuptiSubscribe)(&subscriber, on_driver_call, &device);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return "CUPTI is taken by a profiler or debugger";
  if (result != CUPTI_SUCCESS) return "CUPTI did not start (error " + std::to_string(result) + ")";
  // Functions are found by name, so that those of a newer driver are watched as well.
  for (CUpti_CallbackId id = 1; id < subscriptions.size(); ++id) {
    const char* name = nullptr;
    if (CUPTI(cuptiGetCallbackName)(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || name == nullptr)
      continue;
    subscriptions[id] = subscription_for(name);
    if (subscriptions[id].handler != nullptr) CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  return std::nullopt;
}

}  // namespace plumbline::layer::gpu
