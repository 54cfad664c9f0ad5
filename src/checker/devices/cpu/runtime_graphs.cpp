// The runtime's graphs. The nodes run in the order in which they were added, which their dependencies always allow.
#include "checker/devices/cpu/event.hpp"
#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::devices::cpu {
namespace {

/// What a cudaGraphExec_t points to.
struct Executable {
  Graph nodes;
  Event last_launch{};  ///< Each launch follows the one before it, in whatever stream.
};

Graph& graph_of(cudaGraph_t graph) { return *reinterpret_cast<Graph*>(graph); }
Executable& executable_of(cudaGraphExec_t graph) { return *reinterpret_cast<Executable*>(graph); }

cudaError_t give_graph(cudaGraph_t* graph, Graph nodes) {
  if (graph == nullptr) return fail(cudaErrorInvalidValue);
  return give(graph, reinterpret_cast<cudaGraph_t>(new Graph(std::move(nodes))));
}

/// Streams that joined a capture by waiting for one of its events.
std::vector<Queue*>& joined() {
  static auto& queues = *new std::vector<Queue*>;
  return queues;
}

cudaError_t begin_capture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  const LockedTracker locked;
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
  return give_graph(graph, std::move(*capture));
}

cudaError_t instantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  if (executable == nullptr || graph == nullptr) return fail(cudaErrorInvalidValue);
  return give(executable, reinterpret_cast<cudaGraphExec_t>(new Executable{graph_of(graph)}));
}

cudaError_t update(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
  if (executable == nullptr || graph == nullptr || result == nullptr) return fail(cudaErrorInvalidValue);
  Graph& nodes = executable_of(executable).nodes;
  const bool fits = nodes.size() == graph_of(graph).size();
  *result = {fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  if (!fits) return fail(cudaErrorGraphExecUpdateFailure);
  nodes = graph_of(graph);
  return cudaSuccess;
}

cudaError_t issue_all(const Graph& nodes, cudaStream_t stream) {
  for (const Node& node : nodes) cpu_device().issue(handle_of(stream), node);
  return cudaSuccess;
}

cudaError_t launch(cudaGraphExec_t graph, cudaStream_t stream) {
  if (graph == nullptr) return fail(cudaErrorInvalidValue);
  Executable& executable = executable_of(graph);
  const state::Stream in = describe(stream);
  if (!in.capturing) executable.last_launch.hold_back(in);
  issue_all(executable.nodes, stream);
  if (!in.capturing) executable.last_launch.record_in(in);
  return cudaSuccess;
}

/// Adds what `issue` queues in the stream that it is given, by capturing that.
template <class Issue> cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, Issue issue) {
  if (node == nullptr || graph == nullptr) return fail(cudaErrorInvalidValue);
  Queue queue{cudaStreamNonBlocking, 0, std::make_shared<Graph>()};
  if (const cudaError_t status = issue(reinterpret_cast<cudaStream_t>(&queue)); status != cudaSuccess) return status;
  graph_of(graph).emplace_back([parts = std::move(*queue.capture)](const state::Stream& stream) {
    for (const Node& part : parts) part(stream);
  });
  return give(node, reinterpret_cast<cudaGraphNode_t>(graph_of(graph).size()));
}

/// The CPU device's form of one of the runtime's functions.
#define OWN(function) reinterpret_cast<decltype(&(function))>(bridge::find_stand_in(#function))

void add_nodes(Replacements& table) {
  REPLACE(cudaGraphAddEmptyNode, [](auto* node, auto graph, auto, auto) {
    return add_node(node, graph, [](cudaStream_t) { return cudaSuccess; });
  });
  REPLACE(cudaGraphAddChildGraphNode, [](auto* node, auto graph, auto, auto, cudaGraph_t child) {
    if (child == nullptr) return fail(cudaErrorInvalidValue);
    return add_node(node, graph, [&](cudaStream_t in) { return issue_all(graph_of(child), in); });
  });
  REPLACE(cudaGraphAddEventRecordNode, [](auto* node, auto graph, auto, auto, cudaEvent_t event) {
    return add_node(node, graph,
                    [&](cudaStream_t in) { return OWN(cudaEventRecordWithFlags)(event, in, cudaEventRecordExternal); });
  });
  REPLACE(cudaGraphAddEventWaitNode, [](auto* node, auto graph, auto, auto, cudaEvent_t event) {
    return add_node(node, graph,
                    [&](cudaStream_t in) { return OWN(cudaStreamWaitEvent)(in, event, cudaEventWaitExternal); });
  });
  REPLACE(cudaGraphAddHostNode, [](auto* node, auto graph, auto, auto, const cudaHostNodeParams* p) {
    return add_node(node, graph, [&](cudaStream_t in) { return OWN(cudaLaunchHostFunc)(in, p->fn, p->userData); });
  });
  REPLACE(cudaGraphAddMemcpyNode1D, [](auto* node, auto graph, auto, auto, void* to, const void* from,
                                       std::size_t bytes, cudaMemcpyKind kind) {
    return add_node(node, graph, [&](cudaStream_t in) { return OWN(cudaMemcpyAsync)(to, from, bytes, kind, in); });
  });
  REPLACE(cudaGraphAddMemAllocNode, [](auto* node, auto graph, auto, auto, cudaMemAllocNodeParams* p) {
    return add_node(node, graph, [&](cudaStream_t in) { return OWN(cudaMallocAsync)(&p->dptr, p->bytesize, in); });
  });
  REPLACE(cudaGraphAddMemFreeNode, [](auto* node, auto graph, auto, auto, void* pointer) {
    return add_node(node, graph, [&](cudaStream_t in) { return OWN(cudaFreeAsync)(pointer, in); });
  });
}

}  // namespace

void join_capture(cudaStream_t stream, const std::shared_ptr<Graph>& capture) {
  Queue& queue = queue_of(stream);
  if (queue.capture) return;
  queue.capture = capture;
  joined().push_back(&queue);
}

void add_graphs(Replacements& table) {
  REPLACE(cudaStreamBeginCapture, begin_capture);
  REPLACE(cudaStreamEndCapture, end_capture);
  REPLACE(cudaStreamIsCapturing, [](cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return give(status, describe(stream).capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone);
  });
  REPLACE(cudaGraphCreate, [](cudaGraph_t* graph, unsigned) { return give_graph(graph, {}); });
  REPLACE(cudaGraphClone, [](cudaGraph_t* clone, cudaGraph_t graph) {
    return graph != nullptr ? give_graph(clone, graph_of(graph)) : fail(cudaErrorInvalidValue);
  });
  REPLACE(cudaGraphInstantiate, instantiate);
  REPLACE(cudaGraphInstantiateWithFlags, instantiate);
  REPLACE(cudaGraphExecUpdate, update);
  REPLACE(cudaGraphLaunch, launch);
  REPLACE(cudaGraphGetNodes, [](cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
    return nodes == nullptr ? give(count, graph_of(graph).size()) : fail(cudaErrorNotSupported);
  });
  REPLACE(cudaGraphDestroy, [](cudaGraph_t graph) {
    delete reinterpret_cast<Graph*>(graph);
    return cudaSuccess;
  });
  REPLACE(cudaGraphExecDestroy, [](cudaGraphExec_t graph) {
    delete reinterpret_cast<Executable*>(graph);
    return cudaSuccess;
  });
  add_nodes(table);
  add_ignored(table, {"cudaGraphUpload", "cudaThreadExchangeStreamCaptureMode", "cudaDeviceGraphMemTrim"});
}

}  // namespace plumbline::devices::cpu
