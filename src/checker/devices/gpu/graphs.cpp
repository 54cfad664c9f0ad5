#include "checker/devices/gpu/graphs.hpp"

namespace plumbline::devices::gpu {
namespace {

constexpr std::array gates{CU_GRAPH_NODE_TYPE_HOST, CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP};

}  // namespace

void Graphs::read(CUgraph graph, Effects& effects) {
  std::size_t count = 0;
  DRIVER(cuGraphGetNodes)(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || DRIVER(cuGraphGetNodes)(graph, nodes.data(), &count) != CUDA_SUCCESS) return;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    DRIVER(cuGraphNodeGetType)(node, &type);
    if (std::ranges::count(gates, type) > 0) {
      effects.hold = state::Hold::gate;
    } else if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
      DRIVER(cuGraphEventWaitNodeGetEvent)(node, &effects.awaited.emplace_back());
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      if (DRIVER(cuGraphChildGraphNodeGetGraph)(node, &child) == CUDA_SUCCESS) read(child, effects);
    } else if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
      CUDA_MEM_ALLOC_NODE_PARAMS allocation{};
      DRIVER(cuGraphMemAllocNodeGetParams)(node, &allocation);
      Block& block = effects.blocks[allocation.dptr];
      block = {std::max(block.bytes, allocation.bytesize), block.balance + 1};
    } else if (type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
      CUdeviceptr start = 0;
      DRIVER(cuGraphMemFreeNodeGetParams)(node, &start);
      --effects.blocks[start].balance;
    }
  }
}

void Graphs::instantiated(CUgraphExec executable, CUgraph graph) {
  const OwnWork own;
  read(graph, effects_[executable] = {});
}

void Graphs::changed(CUgraphExec executable) {
  Effects& effects = effects_[executable];
  effects.awaits_unknown = !effects.awaited.empty();
}

// An event that the graph records needs nothing: all that precedes the launch counts as ended for every stream.
void Graphs::launched(CUgraphExec executable, const state::Stream& stream) {
  if (stream.capturing) return;
  const Effects& effects = effects_[executable];
  for (CUevent event : effects.awaited) tracker_.order.wait_for_event(stream, reinterpret_cast<Address>(event));
  if (effects.awaits_unknown) tracker_.order.excuse_all();
  tracker_.launched(stream, effects.hold);
  if (effects.blocks.empty()) return;
  // What outlives the launch comes last, since it may lie where a temporary did.
  for (const bool outlives : {false, true})
    for (const auto& [start, block] : effects.blocks) {
      if (outlives != (block.balance > 0)) continue;
      if (block.bytes > 0) tracker_.allocated_by_graph({start, start + block.bytes}, stream);
      if (!outlives) tracker_.freed(start, stream);
    }
  tracker_.launched(stream);
}

}  // namespace plumbline::devices::gpu
