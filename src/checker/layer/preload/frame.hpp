// What the preloaded stubs and the layer share. stubs.S and forward.S know these layouts.
#pragma once

#include <csignal>
#include <cstdint>

namespace plumbline::report {
struct Shared;
}

namespace plumbline::layer {

/// One for each vendor function that has a stub.
struct Entry {
  const char* name;
  void* stub;
  void* real;   ///< The vendor's function, once it has been looked up.
  void* route;  ///< The layer's own record of what to do with it.
};

/// A call in flight, by the System V x86-64 convention.
struct Frame {
  std::uint64_t integers[6];
  std::uint64_t floats[8];
  std::uint64_t* stack;  ///< The other arguments. The return address is just below.
  Entry* entry;
  std::uint64_t integer_result;
  std::uint64_t float_results[2];
};

static_assert(sizeof(Entry) == 32 && sizeof(Frame) == 152);

/// Stack words that forward.S passes on: more than any routine takes.
inline constexpr int stack_words = 32;

/// Gives a function to jump to with the same arguments, or null once the results are in the frame.
using Dispatch = void* (*)(Frame & frame);
/// The vendor's function of that name, in any loaded library, or null.
using FindReal = void* (*)(const char* name);
/// Runs in the handler of a segmentation fault. `handled`: the program has a handler of its own, which runs next.
using FaultObserver = void (*)(const siginfo_t& fault, const ucontext_t& context, bool handled);

/// What the preloaded library gives the layer.
struct Preload {
  FindReal find_real;
  report::Shared* session;
  void (*watch_faults)(FaultObserver observer);
};

/// The layer's one exported function, "plumbline_start_layer".
using StartLayer = Dispatch (*)(const Preload& preload);

}  // namespace plumbline::layer
