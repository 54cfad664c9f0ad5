// Calls into the vendor's libraries, or into the CPU device's replacements for them.
#pragma once

#include "checker/contracts/routine.hpp"
#include "checker/layer/preload/frame.hpp"

namespace plumbline::layer {

using contracts::Address;
using contracts::Arguments;
using contracts::Index;

/// Set once, as the layer starts.
struct Setup {
  FindReal find_real = nullptr;
  bool on_gpu = false;
};
inline Setup setup;

/// While one exists, whatever this thread calls in CUDA is a library's doing or the layer's, not the program's.
class Inside {
 public:
  Inside() { ++depth_; }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() { --depth_; }

  static bool now() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

/// Throws contracts::Unsupported if the library has no such function.
void* vendor_function(const char* name);

/// VENDOR(cublasGetStream_v2)(handle, &stream). The look-up happens once.
#define VENDOR(function)                                                                            \
  ([] {                                                                                             \
    static const auto loaded = reinterpret_cast<decltype(&(function))>(vendor_function(#function)); \
    return loaded;                                                                                  \
  }())

extern "C" void plumbline_forward(Frame* frame, void* function);

/// The n-th argument of a function that takes only integers and pointers.
inline std::uint64_t word(const Frame& frame, int n) { return n < 6 ? frame.integers[n] : frame.stack[n - 6]; }

Arguments decode(const contracts::Routine& routine, const Frame& frame);

/// Calls the vendor's `routine`, taking each parameter from the argument of the same name. Not for the legacy API.
int call_vendor(const contracts::Routine& routine, const Arguments& arguments);

}  // namespace plumbline::layer
