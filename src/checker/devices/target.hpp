// Where a call runs: on the GPU, on the CPU device, or under `plumbline run` on Plumbline's own kernels.
//
// layer/dispatch.cpp takes every call through these steps, in the order in which they are declared. Unless a target
// says otherwise, the vendor's own function runs.
#pragma once

#include <atomic>

#include "checker/devices/checker.hpp"
#include "checker/protocol/vendors.hpp"

namespace plumbline::devices {

/// What is known of one symbol. It is put together at the first call.
struct Route {
  std::string name;  ///< As in source.
  /// At most one of these two is set.
  const contracts::Routine* routine = nullptr;
  const contracts::Helper* helper = nullptr;
  const bridge::Hooks* hooks = nullptr;  ///< Of their library.
  bridge::Observer observer = nullptr;
  void* stand_in = nullptr;
  bool per_thread = false;  ///< Stream 0 means the thread's own.
  /// For `plumbline run`: the counter of each verdict that it has given.
  mutable std::array<std::atomic<std::atomic<std::uint64_t>*>, model::verdict_count> verdicts{};
};

class Target : public explain::Libraries {
 public:
  /// May change a new route.
  virtual void plan(Route& /*route*/) {}
  /// The call comes from one of NVIDIA's libraries, and will be passed on as it is. May end the run instead.
  virtual void admit(const protocol::Vendor& /*caller*/) {}

  virtual void enter() {}
  /// True if it has run the call in a way of its own, with nothing left to check. Unlike the next three, it is not
  /// called Inside.
  virtual bool take(const Route& /*route*/, Frame& /*frame*/) { return false; }
  /// Runs a helper, or a call that is not checked. `obstacle` says why, if its routine has a contract.
  virtual void run(const Route& route, Frame& frame, std::string_view obstacle);
  /// For a call whose handle, descriptor or stream is known to be unusable.
  virtual void run_unusable(const Route& route, Frame& frame) { run(route, frame, {}); }
  /// Takes a decoded call through checker(). It has several parts if its routine splits it. Throws Unsupported.
  virtual void run_checked(const Route& route, Frame& frame, std::span<Arguments> parts, const state::Stream& stream);
  /// The call's results are in the frame.
  virtual void leave(const Route& /*route*/, const Frame& /*frame*/) {}

  /// Null if calls are not checked here.
  virtual Checker* checker() { return nullptr; }
  /// True if reading an operand's contents costs no wait, so that no call need go without.
  [[nodiscard]] virtual bool inspects_every_call() const { return false; }
  /// Tells the contract which workspaces this device needs. The vendor's size query is made only if `ask`.
  virtual void add_workspace_sizes(Arguments& arguments, bool ask) { bridge::add_workspace_sizes(arguments, ask); }

  explain::Settings settings(const contracts::Call& call) override;
  std::string version(const contracts::Call& call) override;
  explain::Gpu* gpu() override { return nullptr; }
};

}  // namespace plumbline::devices
