// Checked calls on the CPU device, which also stands in for the CUDA runtime.
#pragma once

#include "checker/devices/target.hpp"

namespace plumbline::devices::cpu {

class CpuTarget : public Target {
 public:
  CpuTarget();

  void admit(const protocol::Vendor& caller) override;
  void enter() override;
  bool take(const Route& route, Frame& frame) override;
  void run(const Route& route, Frame& frame, std::string_view obstacle) override;
  void run_unusable(const Route& route, Frame& frame) override;
  void run_checked(const Route& route, Frame& frame, std::span<Arguments> parts, const state::Stream& stream) override;
  void leave(const Route& route, const Frame& frame) override;

  Checker* checker() override { return &checker_; }
  [[nodiscard]] bool inspects_every_call() const override { return true; }
  /// The contract's own figures are this device's.
  void add_workspace_sizes(Arguments& /*arguments*/, bool /*ask*/) override {}
  std::string version(const contracts::Call& /*call*/) override { return "the CPU device"; }

 private:
  Checker checker_;
};

/// One whose memory the host cannot touch. Call it once.
Target& start();

}  // namespace plumbline::devices::cpu
