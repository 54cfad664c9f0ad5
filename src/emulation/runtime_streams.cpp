// The runtime's streams, events and captured graphs. Work has always finished; only its order is recorded.
#include "emulation/replacements.hpp"
#include "state/channel.hpp"

namespace plumbline::emulation {
namespace {

struct Event {
  std::uint64_t time = 0;
  std::weak_ptr<Graph> capture{};  ///< In which it was last recorded.
};

Event& event_of(cudaEvent_t event) { return *reinterpret_cast<Event*>(event); }
Address key_of(cudaEvent_t event) { return reinterpret_cast<Address>(event); }
Queue& queue_of(cudaStream_t stream) { return CpuDevice::queue(handle_of(stream)); }
state::Stream describe(cudaStream_t stream) { return cpu_device().stream(handle_of(stream)); }

/// Streams that joined a capture by waiting for one of its events.
std::vector<Queue*>& joined() {
  static auto& queues = *new std::vector<Queue*>;
  return queues;
}

/// Handles may outlive their stream, so a destroyed one keeps its memory until another is made.
std::vector<Queue*>& retired() {
  static auto& queues = *new std::vector<Queue*>;
  return queues;
}

cudaError_t create_stream(cudaStream_t* stream, unsigned flags, int priority) {
  const LockedTracker tracker;
  Queue* queue = retired().empty() ? new Queue : retired().back();
  if (!retired().empty()) retired().pop_back();
  *queue = {flags, priority};
  tracker->created(reinterpret_cast<Address>(queue));
  return give(stream, reinterpret_cast<cudaStream_t>(queue));
}

cudaError_t synchronize_stream(cudaStream_t stream) {
  if (describe(stream).capturing) return fail(cudaErrorStreamCaptureUnsupported);
  LockedTracker()->order.synchronize_stream(describe(stream));
  return cudaSuccess;
}

cudaError_t create_event(cudaEvent_t* event) { return give(event, reinterpret_cast<cudaEvent_t>(new Event)); }

cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
  if (event == nullptr) return fail(cudaErrorInvalidResourceHandle);
  const LockedTracker tracker;
  event_of(event) = {state::now(), queue_of(stream).capture};
  if (!describe(stream).capturing) tracker->order.record_event(key_of(event), describe(stream));
  return cudaSuccess;
}

cudaError_t wait_for(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (event == nullptr) return fail(cudaErrorInvalidResourceHandle);
  const LockedTracker tracker;
  if (const auto capture = event_of(event).capture.lock(); capture && !describe(stream).capturing) {
    queue_of(stream).capture = capture;
    joined().push_back(&queue_of(stream));
  }
  if (!describe(stream).capturing) tracker->order.wait_for_event(describe(stream), key_of(event));
  return cudaSuccess;
}

cudaError_t synchronize_event(cudaEvent_t event) {
  LockedTracker()->order.synchronize_event(key_of(event));
  return cudaSuccess;
}

cudaError_t call_back(cudaStream_t stream, const std::function<void()>& function) {
  cpu_device().submit(handle_of(stream), [=](const state::Stream& running_in) {
    LockedTracker()->launched(running_in);
    function();
  });
  return cudaSuccess;
}

cudaError_t begin_capture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (describe(stream).key == 0) return fail(cudaErrorStreamCaptureUnsupported);
  if (describe(stream).capturing) return fail(cudaErrorIllegalState);
  queue_of(stream).capture = std::make_shared<Graph>();
  return cudaSuccess;
}

cudaError_t end_capture(cudaStream_t stream, cudaGraph_t* graph) {
  const LockedTracker locked;
  const std::shared_ptr<Graph> capture = std::exchange(queue_of(stream).capture, nullptr);
  if (!capture) return fail(cudaErrorIllegalState);
  for (Queue* queue : joined())
    if (queue->capture == capture) queue->capture = nullptr;
  std::erase_if(joined(), [](const Queue* queue) { return queue->capture == nullptr; });
  return give(graph, reinterpret_cast<cudaGraph_t>(new Graph(std::move(*capture))));
}

cudaError_t instantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  if (graph == nullptr) return fail(cudaErrorInvalidValue);
  return give(executable, reinterpret_cast<cudaGraphExec_t>(new Graph(*reinterpret_cast<Graph*>(graph))));
}

template <class Handle> cudaError_t destroy_graph(Handle graph) {
  delete reinterpret_cast<Graph*>(graph);
  return cudaSuccess;
}

void add_events(Replacements& table) {
  REPLACE(cudaEventCreate, create_event);
  REPLACE(cudaEventCreateWithFlags, [](cudaEvent_t* event, unsigned) { return create_event(event); });
  REPLACE(cudaEventDestroy, [](cudaEvent_t event) {
    LockedTracker()->order.forget_event(key_of(event));
    delete reinterpret_cast<Event*>(event);
    return cudaSuccess;
  });
  REPLACE(cudaEventRecord, record);
  REPLACE(cudaEventRecordWithFlags,
          [](cudaEvent_t event, cudaStream_t stream, unsigned) { return record(event, stream); });
  REPLACE(cudaStreamWaitEvent, wait_for);
  REPLACE(cudaEventSynchronize, synchronize_event);
  REPLACE(cudaEventQuery, synchronize_event);
  REPLACE(cudaEventElapsedTime, [](float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    if (start == nullptr || end == nullptr) return fail(cudaErrorInvalidResourceHandle);
    for (cudaEvent_t event : {start, end}) synchronize_event(event);
    return give(milliseconds, static_cast<double>(static_cast<Index>(event_of(end).time - event_of(start).time)) / 1e6);
  });
}

void add_graphs(Replacements& table) {
  REPLACE(cudaStreamBeginCapture, begin_capture);
  REPLACE(cudaStreamEndCapture, end_capture);
  REPLACE(cudaStreamIsCapturing, [](cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return give(status, describe(stream).capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone);
  });
  REPLACE(cudaGraphInstantiate, instantiate);
  REPLACE(cudaGraphInstantiateWithFlags, instantiate);
  REPLACE(cudaGraphLaunch, [](cudaGraphExec_t graph, cudaStream_t stream) {
    if (graph == nullptr) return fail(cudaErrorInvalidValue);
    for (const Work& work : *reinterpret_cast<Graph*>(graph)) cpu_device().submit(handle_of(stream), work);
    return cudaSuccess;
  });
  REPLACE(cudaGraphGetNodes, [](cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
    return nodes == nullptr ? give(count, reinterpret_cast<Graph*>(graph)->size()) : fail(cudaErrorNotSupported);
  });
  REPLACE(cudaGraphDestroy, destroy_graph);
  REPLACE(cudaGraphExecDestroy, destroy_graph);
  add_ignored(table, {"cudaGraphUpload", "cudaThreadExchangeStreamCaptureMode"});
}

}  // namespace

Address handle_of(cudaStream_t stream) {
  return stream == nullptr && per_thread_default ? state::per_thread_stream : reinterpret_cast<Address>(stream);
}

void add_streams(Replacements& table) {
  REPLACE(cudaStreamCreate, [](cudaStream_t* stream) { return create_stream(stream, 0, 0); });
  REPLACE(cudaStreamCreateWithFlags,
          [](cudaStream_t* stream, unsigned flags) { return create_stream(stream, flags, 0); });
  REPLACE(cudaStreamCreateWithPriority, create_stream);
  REPLACE(cudaStreamDestroy, [](cudaStream_t stream) {
    const LockedTracker tracker;
    if (handle_of(stream) <= state::per_thread_stream || std::ranges::count(retired(), &queue_of(stream)) > 0)
      return fail(cudaErrorInvalidResourceHandle);
    retired().push_back(&queue_of(stream));
    tracker->stream_ended(handle_of(stream));
    return cudaSuccess;
  });
  REPLACE(cudaStreamGetFlags, [](cudaStream_t stream, unsigned* flags) { return give(flags, queue_of(stream).flags); });
  REPLACE(cudaStreamGetPriority,
          [](cudaStream_t stream, int* priority) { return give(priority, queue_of(stream).priority); });
  REPLACE(cudaDeviceGetStreamPriorityRange, [](int* least, int* greatest) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = -1;
    return cudaSuccess;
  });
  REPLACE(cudaStreamSynchronize, synchronize_stream);
  REPLACE(cudaStreamQuery, synchronize_stream);
  REPLACE(cudaLaunchHostFunc, [](cudaStream_t stream, cudaHostFn_t function, void* data) {
    return call_back(stream, [=] { function(data); });
  });
  REPLACE(cudaStreamAddCallback, [](cudaStream_t stream, cudaStreamCallback_t function, void* data, unsigned) {
    return call_back(stream, [=] { function(stream, cudaSuccess, data); });
  });
  add_events(table);
  add_graphs(table);
}

}  // namespace plumbline::emulation
