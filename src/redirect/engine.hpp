// The library's kernels under the vendor's contracts. The engine is a module of its own, which the layer loads for
// `plumbline run` only.
#pragma once

#include "contracts/call.hpp"
#include "redirect/gain.hpp"
#include "report/verdict.hpp"

namespace plumbline::redirect {

using model::Address;
using model::Element;
using model::Footprint;
using model::Index;
using report::Verdict;

/// A stream of the thread's current context.
struct Queue {
  int gpu = -1;  ///< -1 for the CPU device.
  Address stream = 0;
  bool capturing = false;
};

/// y = alpha A x + beta y for a CSR matrix. The arrays' sizes agree, none is empty, and y overlaps no other.
struct SparseProduct {
  Element element;
  int base;
  Footprint offsets;
  Footprint indices;
  Footprint values;
  Footprint x;
  Footprint y;
  Address alpha;
  Address beta;
  bool device_scalars;
};

/// Any verdict but `replaced` leaves the program's memory as it was. If a failure makes that impossible, these throw.
struct Engine {
  /// Does the slow part of a first call in advance. It queues nothing on the program's streams.
  void (*prepare)(int gpu, contracts::Library library);
  /// For a call without violations. A scalar that it has no value for is on the GPU.
  Verdict (*dense)(Operation operation, const contracts::Call& call, const Queue& queue);
  /// `always`: whatever the rows' lengths.
  Verdict (*sparse)(const SparseProduct& product, const Queue& queue, bool always);
};

}  // namespace plumbline::redirect
