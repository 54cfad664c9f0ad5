// Graphs with branches, external events and memory of their own.
#include "program.hpp"

namespace generator {
namespace {

constexpr int most_steps = 4;
constexpr int most_launches = 3;

}  // namespace

cudaGraph_t Program::capture(const std::function<void(Lane&)>& queue) {
  Lane& trunk = lanes_[Equipment::lanes - 2];
  cudaGraph_t graph = nullptr;
  MUST(cudaStreamBeginCapture(trunk.stream, coin() ? cudaStreamCaptureModeThreadLocal : cudaStreamCaptureModeRelaxed));
  queue(trunk);
  MUST(cudaStreamEndCapture(trunk.stream, &graph));
  return graph;
}

cudaGraphExec_t Program::instantiate(cudaGraph_t graph) {
  MUST(cudaGraphInstantiate(&graphs_.emplace_back(), graph, 0));
  MUST(cudaGraphDestroy(graph));
  return graphs_.back();
}

void Program::launch(cudaGraphExec_t graph, const Lane& lane) {
  MUST(cudaGraphLaunch(graph, lane.stream));
  lanes_[&lane - lanes_.data()].has_run_graph = true;
}

void Program::hand_by_waiting_graph(Lane& from, Lane& to) {
  cudaEvent_t event = new_event();
  cudaGraph_t graph = nullptr;
  if (coin()) {
    graph = capture([&](Lane& lane) { MUST(cudaStreamWaitEvent(lane.stream, event, cudaEventWaitExternal)); });
  } else {
    cudaGraphNode_t node = nullptr;
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphAddEventWaitNode(&node, graph, nullptr, 0, event));
  }
  cudaGraphExec_t waiting = instantiate(graph);
  MUST(cudaEventRecord(event, from.stream));
  launch(waiting, to);
}

void Program::hand_by_recording_graph(Lane& from, Lane& to) {
  cudaEvent_t event = new_event();
  cudaGraph_t graph =
      capture([&](Lane& lane) { MUST(cudaEventRecordWithFlags(event, lane.stream, cudaEventRecordExternal)); });
  launch(instantiate(graph), from);
  MUST(cudaStreamWaitEvent(to.stream, event));
}

void Program::run_graph() {
  std::vector<Step> steps(1 + below(most_steps));
  for (Step& step : steps) step = any_step();
  cudaGraphExec_t graph = instantiate(capture([&](Lane& trunk) {
    const auto link = [&](const Lane& from, const Lane& to) {
      cudaEvent_t event = new_event();
      MUST(cudaEventRecord(event, from.stream));
      MUST(cudaStreamWaitEvent(to.stream, event));
    };
    for (const Step& step : steps) {
      const Lane& lane = coin() ? trunk : lanes_.back();
      link(trunk, lane);
      step.queue(lane);
      link(lane, trunk);
    }
  }));
  Step whole{{},
             [&](const Lane& lane) { launch(graph, lane); },
             [&] {
               for (const Step& step : steps) step.apply();
             }};
  for (const Step& step : steps) whole.arrays.insert(whole.arrays.end(), step.arrays.begin(), step.arrays.end());
  for (int left = 1 + below(most_launches); left > 0; --left) {
    perform(whole, any_lane());
    if (coin()) run_step();
  }
}

/// Adds x to y by way of a copy in the graph's own memory, which the graph or else the program frees.
void Program::run_allocating_graph() {
  static constexpr double one = 1;
  Array& x = operand();
  Array& y = operand(&x);
  const bool frees_itself = coin();
  double* copy = nullptr;
  const auto use_and_free = [&](const Lane& lane) {
    MUST(cublasDaxpy(lane.blas, count(), &one, copy, 1, y.data, 1));
    MUST(cudaFreeAsync(copy, lane.stream));
  };
  open_gates();  // To map a graph's memory may wait for the device.
  cudaGraphExec_t graph = instantiate(capture([&](Lane& lane) {
    MUST(cudaMallocAsync(&copy, bytes(), lane.stream));
    MUST(cudaMemcpyAsync(copy, x.data, bytes(), cudaMemcpyDefault, lane.stream));
    if (frees_itself) use_and_free(lane);
  }));
  const auto queue = [&](const Lane& lane) {
    launch(graph, lane);
    if (!frees_itself) use_and_free(lane);
  };
  const auto apply = [&] {
    for (int i = 0; i < count(); ++i) y.values[i] += x.values[i];
  };
  for (int left = 1 + below(most_launches); left > 0; --left) perform({{&x, &y}, queue, apply}, any_lane());
}

}  // namespace generator
