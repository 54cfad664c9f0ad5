// What a graph's launch does to the order of streams and to memory. Its nodes are read when it is instantiated.
#pragma once

#include "checker/devices/gpu/driver.hpp"
#include "checker/state/tracker.hpp"

namespace plumbline::devices::gpu {

/// Hold the tracker's mutex to use it.
class Graphs {
 public:
  explicit Graphs(state::Tracker& tracker) : tracker_(tracker) {}

  /// Also for an update from another graph.
  void instantiated(CUgraphExec executable, CUgraph graph);
  /// One of its nodes was changed, so it may now wait for other events.
  void changed(CUgraphExec executable);
  void destroyed(CUgraphExec executable) { effects_.erase(executable); }
  void launched(CUgraphExec executable, const state::Stream& stream);

 private:
  /// The nodes that allocate and free at one address.
  struct Block {
    std::size_t bytes = 0;
    int balance = 0;  ///< Allocations less frees.
  };

  struct Effects {
    std::vector<CUevent> awaited;
    bool awaits_unknown = false;
    std::map<Address, Block> blocks;
    state::Hold hold = state::Hold::kernel;
  };

  static void read(CUgraph graph, Effects& effects);

  state::Tracker& tracker_;
  std::map<CUgraphExec, Effects> effects_;
};

}  // namespace plumbline::devices::gpu
