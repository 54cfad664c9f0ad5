#include "checker/devices/gpu/target.hpp"

#include <cstdlib>

#include "checker/devices/gpu/gpu_device.hpp"
#include "checker/devices/gpu/prober.hpp"

namespace plumbline::devices::gpu {
namespace {

class GpuTarget : public Target {
 public:
  GpuTarget() {
    device_.watch([this] { checker_.collect(); });
  }

  /// The vendor answers a size query, and a query is never blamed.
  void plan(Route& route) override {
    static constexpr contracts::Helper plain;
    if (route.routine == nullptr || route.routine->step != contracts::Step::size_query) return;
    route.routine = nullptr;
    route.helper = &plain;
  }

  bool take(const Route& route, Frame& frame) override {
    if (route.helper == nullptr || !route.helper->is_allocator) return false;
    const OnProgramsBehalf behalf;
    run(route, frame, {});
    return true;
  }

  Checker* checker() override { return &checker_; }
  explain::Gpu* gpu() override { return prober(); }

 private:
  GpuDevice device_;
  Checker checker_{device_.tracker, *this};
};

}  // namespace

Target& start() {
  static auto& target = *new GpuTarget;
  std::atexit([] { target.checker()->collect(); });
  return target;
}

}  // namespace plumbline::devices::gpu
