#include "checker/devices/gpu/driver_calls.hpp"

namespace plumbline::devices::gpu {
namespace {

using model::Footprint;
using state::Hold;
using state::MemoryKind;
using state::rows_of;

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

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
  const state::Completion completion = tracker.completion_of_copy(to, from, e.async);
  // A plain copy between two GPUs waits for both.
  if (!e.async && completion == state::Completion::queued && e.gpu.has_several_contexts()) {
    tracker.launched(std::nullopt);
    return;
  }
  tracker.copied(to, from, e.stream_if_async(handle), completion);
}

/// All the linear copies have this layout.
void on_copy(const Event& e) {
  const auto& p = e.as<cuMemcpyAsync_params>();
  copied(e, rows_of(p.dst, p.ByteCount), rows_of(p.src, p.ByteCount), p.hStream);
}

void on_copy_2d(const Event& e) {
  const CUDA_MEMCPY2D& p = *e.as<cuMemcpy2DAsync_v2_params>().pCopy;
  const auto side = [&](CUmemorytype type, const void* host, Address device, std::size_t x, std::size_t y,
                        std::size_t pitch) {
    if (type == CU_MEMORYTYPE_ARRAY) return Footprint{};
    return rows_of((type == CU_MEMORYTYPE_HOST ? address_of(host) : device) + y * pitch + x, p.WidthInBytes, p.Height,
                   pitch);
  };
  copied(e, side(p.dstMemoryType, p.dstHost, p.dstDevice, p.dstXInBytes, p.dstY, p.dstPitch),
         side(p.srcMemoryType, p.srcHost, p.srcDevice, p.srcXInBytes, p.srcY, p.srcPitch),
         e.as<cuMemcpy2DAsync_v2_params>().hStream);
}

void filled(const Event& e, const Footprint& to, const CUstream& handle) {
  e.gpu.tracker.filled(to, e.stream_if_async(handle), e.gpu.tracker.completion_of_fill(to, e.async));
}

template <std::size_t width> void on_fill(const Event& e) {
  const auto& p = e.as<cuMemsetD32Async_params>();
  filled(e, rows_of(p.dstDevice, p.N * width), p.hStream);
}

template <std::size_t width> void on_fill_2d(const Event& e) {
  const auto& p = e.as<cuMemsetD2D32Async_params>();
  filled(e, rows_of(p.dstDevice, p.Width * width, p.Height, p.dstPitch), p.hStream);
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
void on_new_stream(const Event& e) {
  e.gpu.tracker.created(address_of(*e.as<cuStreamCreate_params>().phStream), state::Resource::stream);
}

void on_stream_end(const Event& e) {
  const Address handle = address_of(e.as<cuStreamDestroy_v2_params>().hStream);
  if (handle > state::per_thread_stream) e.gpu.tracker.stream_ended(handle);
}

void end_context(const Event& e, CUcontext context, std::string_view routine) {
  e.gpu.tracker.context_ended(address_of(context), routine);
  e.gpu.libraries_own.clear();
  e.gpu.kernels.forget();
}

void on_reset(const Event& e) {
  const CUdevice device = e.as<cuDevicePrimaryCtxReset_v2_params>().dev;
  unsigned flags = 0;
  int active = 0;
  CUcontext primary = nullptr;
  DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
  if (active == 0 || DRIVER(cuDevicePrimaryCtxRetain)(&primary, device) != CUDA_SUCCESS) return;
  DRIVER(cuDevicePrimaryCtxRelease)(device);
  end_context(e, primary, state::device_resetter);
}

void on_context_end(const Event& e) { end_context(e, e.as<cuCtxDestroy_v2_params>().ctx, "cuCtxDestroy"); }

/// Calls can be captured on a node's memory before its graph has ever run.
void on_allocation_node(const Event& e, const CUDA_MEM_ALLOC_NODE_PARAMS& node) {
  allocated(e, node.dptr, node.bytesize, MemoryKind::stream_ordered, state::Stream{.capturing = true});
}

bool shares_events = false;
bool has_foreign_events = false;

void on_record(const Event& e) {
  const auto& p = e.as<cuEventRecord_params>();
  const state::Stream stream = e.stream(p.hStream);
  if (!stream.capturing) e.gpu.tracker.order.record_event(address_of(p.hEvent), stream);
  if (shares_events) e.gpu.tracker.launched(stream);  // Another process may wait for it, and tell this one.
}

void on_stream_wait(const Event& e) {
  const auto& p = e.as<cuStreamWaitEvent_params>();
  const state::Stream stream = e.stream(p.hStream);
  if (stream.capturing) return;
  e.gpu.tracker.order.wait_for_event(stream, address_of(p.hEvent));
  if (has_foreign_events) e.gpu.tracker.order.enqueue(stream, Hold::kernel);
}

void on_stream_done(const Event& e) {
  e.gpu.tracker.order.synchronize_stream(e.stream(e.as<cuStreamQuery_params>().hStream));
}
void on_event_done(const Event& e) {
  e.gpu.tracker.order.synchronize_event(address_of(e.as<cuEventQuery_params>().hEvent));
}
template <class Parameters> void on_host_function(const Event& e) {
  e.gpu.tracker.launched(e.stream(e.as<Parameters>().hStream), Hold::gate);
}
void on_kernel(const Event& e, const Launch& launch, CUstream stream) {
  e.gpu.kernels.launched(launch, e.symbol, e.stream(stream));
}
/// Work that changes no value. In the legacy default stream, it still orders the blocking streams.
void take_turn(const Event& e, CUstream handle) {
  if (const state::Stream stream = e.stream(handle); !stream.capturing) e.gpu.tracker.order.enqueue(stream);
}
void on_prefetch(const Event& e) {
  struct WithFlags {  // cuMemPrefetchAsync_v2_params, which headers before CUDA 12.2 lack.
    CUdeviceptr start;
    std::size_t bytes;
    std::array<int, 2> location;
    unsigned flags;
    CUstream stream;
  };
  take_turn(e, e.second_version ? e.as<WithFlags>().stream : e.as<cuMemPrefetchAsync_params>().hStream);
}
void on_unload(const Event& e) { e.gpu.kernels.forget(); }
void on_anything(const Event& e) { e.gpu.tracker.launched(std::nullopt); }

/// What the stream waits for may come from any other.
void waits_for_signal(const Event& e, CUstream handle) {
  const state::Stream stream = e.stream(handle);
  e.gpu.tracker.launched(stream, Hold::gate);
  if (!stream.capturing) on_anything(e);
}
/// The stream is the first parameter of all the memory operations.
void on_wait_for_value(const Event& e) { waits_for_signal(e, e.as<cuStreamBatchMemOp_v2_params>().stream); }

void on_graph_change(const Event& e) { e.gpu.graphs.changed(e.as<cuGraphExecDestroy_params>().hGraphExec); }

struct Watch {
  std::string_view name;  ///< Without version and stream suffixes, or "Async". A final * matches the rest.
  Handler handler;
  /// An end is recorded before it happens, because another thread may be given the address at once.
  CUpti_ApiCallbackSite site = CUPTI_API_EXIT;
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
    {"cuMemAddressFree", on_unmap, CUPTI_API_ENTER},
    {"cuMemFree", [](const Event& e) {
       const auto& p = e.as<cuMemFreeAsync_params>();
       e.async ? e.gpu.tracker.freed(p.dptr, e.stream(p.hStream)) : on_free(e); }, CUPTI_API_ENTER},
    {"cuMemFreeHost", on_free, CUPTI_API_ENTER}, {"cuMemHostUnregister", on_free, CUPTI_API_ENTER},
    {"cuDevicePrimaryCtxReset", on_reset, CUPTI_API_ENTER}, {"cuCtxDestroy", on_context_end, CUPTI_API_ENTER},
    {"cuMemcpy", on_copy}, {"cuMemcpyHtoD", on_copy}, {"cuMemcpyDtoH", on_copy}, {"cuMemcpyDtoD", on_copy},
    {"cuMemcpy2D", on_copy_2d}, {"cuMemcpy2DUnaligned", on_copy_2d},
    {"cuMemsetD8", on_fill<1>}, {"cuMemsetD16", on_fill<2>}, {"cuMemsetD32", on_fill<4>},
    {"cuMemsetD2D8", on_fill_2d<1>}, {"cuMemsetD2D16", on_fill_2d<2>}, {"cuMemsetD2D32", on_fill_2d<4>},
    {"cuMemPrefetch", on_prefetch},
    {"cuStreamAttachMem", [](const Event& e) { take_turn(e, e.as<cuStreamAttachMemAsync_params>().hStream); }},
    {"cuEventRecord", on_record}, {"cuEventRecordWithFlags", on_record}, {"cuStreamWaitEvent", on_stream_wait},
    {"cuEventCreate", [](const Event& e) { e.gpu.tracker.order.forget_event(address_of(*e.as<cuEventCreate_params>().phEvent)); }},
    {"cuIpcGetEventHandle", [](const Event&) { shares_events = true; }},
    {"cuIpcOpenEventHandle", [](const Event&) { has_foreign_events = true; }},
    {"cuStreamCreate*", on_new_stream}, {"cuGreenCtxStreamCreate", on_new_stream},
    {"cuStreamDestroy", on_stream_end, CUPTI_API_ENTER},
    {"cuStreamSynchronize", on_stream_done}, {"cuStreamQuery", on_stream_done},
    {"cuEventSynchronize", on_event_done}, {"cuEventQuery", on_event_done},
    {"cuEventElapsedTime", [](const Event& e) {
       const auto& p = e.as<cuEventElapsedTime_params>();
       for (CUevent event : {p.hStart, p.hEnd}) e.gpu.tracker.order.synchronize_event(address_of(event)); }},
    {"cuCtxSynchronize", [](const Event& e) { e.gpu.tracker.order.synchronize_all(); }},
    {"cuLaunchKernel", [](const Event& e) {
       const auto& p = e.as<cuLaunchKernel_params>();
       on_kernel(e, {p.f, p.kernelParams, p.extra}, p.hStream); }},
    {"cuLaunchCooperativeKernel", [](const Event& e) {
       const auto& p = e.as<cuLaunchCooperativeKernel_params>();
       on_kernel(e, {p.f, p.kernelParams}, p.hStream); }},
    {"cuLaunchKernelEx", [](const Event& e) {
       const auto& p = e.as<cuLaunchKernelEx_params>();
       on_kernel(e, {p.f, p.kernelParams, p.extra}, p.config->hStream); }},
    {"cuModuleUnload", on_unload, CUPTI_API_ENTER}, {"cuLibraryUnload", on_unload, CUPTI_API_ENTER},
    {"cuLaunchHostFunc", on_host_function<cuLaunchHostFunc_params>},
    {"cuStreamAddCallback", on_host_function<cuStreamAddCallback_params>},
    {"cuStreamWaitValue*", on_wait_for_value}, {"cuStreamBatchMemOp", on_wait_for_value},
    {"cuWaitExternalSemaphores", [](const Event& e) { waits_for_signal(e, e.as<cuWaitExternalSemaphoresAsync_params>().stream); }},
    {"cuGraphInstantiate*", [](const Event& e) {
       const auto& p = e.as<cuGraphInstantiateWithFlags_params>();
       e.gpu.graphs.instantiated(*p.phGraphExec, p.hGraph); }},
    {"cuGraphExecUpdate", [](const Event& e) {
       const auto& p = e.as<cuGraphExecUpdate_v2_params>();
       e.gpu.graphs.instantiated(p.hGraphExec, p.hGraph); }},
    {"cuGraphExecEventWaitNodeSetEvent", on_graph_change}, {"cuGraphExecChildGraphNodeSetParams", on_graph_change},
    {"cuGraphExecNodeSetParams", on_graph_change},
    {"cuGraphExecDestroy", [](const Event& e) { e.gpu.graphs.destroyed(e.as<cuGraphExecDestroy_params>().hGraphExec); },
     CUPTI_API_ENTER},
    {"cuGraphAddMemAllocNode", [](const Event& e) { on_allocation_node(e, *e.as<cuGraphAddMemAllocNode_params>().nodeParams); }},
    {"cuGraphLaunch", [](const Event& e) {
       const auto& p = e.as<cuGraphLaunch_params>();
       e.gpu.graphs.launched(p.hGraph, e.stream(p.hStream)); }},
    // Whatever else can copy, launch or order work.
    {"cuMemcpy*", on_anything}, {"cuLaunch*", on_anything}, {"cuStreamWriteValue*", on_anything},
    {"cuCtxRecordEvent", on_anything}, {"cuCtxWaitEvent", on_anything}, {"cuSignalExternal*", on_anything},
    {"cuGreenCtxRecordEvent", on_anything}, {"cuGreenCtxWaitEvent", on_anything},
};
// clang-format on

}  // namespace

Subscription subscription_for(std::string_view name) {
  Subscription found{.per_thread = name.ends_with("_ptsz") || name.ends_with("_ptds")};
  found.second_version = name.find("_v2") != std::string_view::npos;
  name = name.substr(0, name.find('_'));
  found.async = name.ends_with("Async");
  if (found.async) name.remove_suffix(5);
  found.allocates = name == "cuMemAlloc";
  found.frees = name == "cuMemFree";
  const auto* watch = std::ranges::find_if(watches, [&](const Watch& w) {
    return w.name.ends_with('*') ? name.starts_with(w.name.substr(0, w.name.size() - 1)) : name == w.name;
  });
  if (watch != std::end(watches)) std::tie(found.handler, found.site) = std::tie(watch->handler, watch->site);
  return found;
}

}  // namespace plumbline::devices::gpu
