// `plumbline run`: offers a call to the library's kernels. Whatever is in doubt is left to the vendor.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "checker/gain/gain.hpp"
#include "checker/layer/vendor.hpp"
#include "checker/state/tracker.hpp"
#include "model/offer.hpp"

namespace plumbline::layer {

/// A routine that may be replaced, and the counts of its calls.
class Candidate {
 public:
  /// Null unless the routine is one.
  static Candidate* make(const contracts::Routine* routine);
  void count(model::Verdict verdict);

  const contracts::Routine& routine;
  const redirect::Operation operation;

 private:
  explicit Candidate(const contracts::Routine& replaceable)
      : routine(replaceable), operation(redirect::operation_of(replaceable)) {}

  std::array<std::atomic<std::atomic<std::uint64_t>*>, model::verdict_count> counters_{};
};

/// Hold an Inside to use it.
class Redirector {
 public:
  /// `emulated` is the CPU device's tracker, or null on a GPU.
  Redirector(bool always, state::Tracker* emulated) : always_(always), emulated_(emulated) {}

  /// True if the call has been run, and its status is in the frame.
  bool replace(Candidate& candidate, Frame& frame);
  /// After the helper routine `name` has succeeded. If that made a handle, this does the slow part of a first call.
  void prepare_after(std::string_view name);

 private:
  class Scalars;

  model::Verdict offer_dense(const Candidate& candidate, const Frame& frame);
  model::Verdict offer_sparse(const Frame& frame);
  /// Nothing if the library cannot work in that stream.
  std::optional<model::offer::Queue> queue_of(Address stream);
  /// The current GPU, if the library can work in its current context.
  std::optional<int> current_gpu();
  /// False only if the cells are known to be out of the device's reach. On a GPU, the library finds that out.
  bool may_reach(const model::Footprint& cells);

  bool always_;
  state::Tracker* emulated_;
  std::mutex mutex_;
  /// For each GPU, the one context in which the library keeps memory.
  std::map<int, unsigned long long> contexts_;
  std::set<std::pair<int, contracts::Library>> prepared_;
};

}  // namespace plumbline::layer
