// What the preloaded library and the layer give each other.
#pragma once

#include <csignal>

#include "checker/machine/frame.hpp"
#include "checker/protocol/pools.hpp"

namespace plumbline::protocol {
struct Shared;
}

namespace plumbline::layer {

/// Gives a function to jump to with the same arguments, or null once the results are in the frame.
using Dispatch = void* (*)(machine::Frame & frame);
/// Runs in the handler of a segmentation fault. `handled`: the program has a handler of its own, which runs next.
using FaultObserver = void (*)(const siginfo_t& fault, const ucontext_t& context, bool handled);

struct Preload {
  /// The vendor's function of that name, in any loaded library, or null.
  void* (*find_real)(const char* name);
  protocol::Shared* session;
  void (*watch_faults)(FaultObserver observer);
};

/// Under `plumbline run` there is only the first.
struct Services {
  Dispatch dispatch = nullptr;
  void (*on_piece)(const protocol::Piece& piece) = nullptr;
  /// Reports all that the calls so far have to show. `afresh`: a new test begins.
  void (*settle)(bool afresh) = nullptr;
};

/// The layer's one exported function, "plumbline_start_layer".
using StartLayer = Services (*)(const Preload& preload);

}  // namespace plumbline::layer
