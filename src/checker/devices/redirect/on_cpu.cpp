// `plumbline run` on the CPU device, which checks and runs what is not replaced.
#include "checker/devices/cpu/cpu_device.hpp"
#include "checker/devices/cpu/target.hpp"
#include "checker/devices/redirect/redirector.hpp"

namespace plumbline::devices::redirect {
namespace {

class CpuRedirector : public Redirector {
 public:
  using Redirector::Redirector;

 private:
  /// The CPU device's graphs and queues hold only its own calls.
  std::optional<model::offer::Queue> queue_of(Address stream) override {
    const state::Stream queue = device_.stream(stream);
    if (queue.capturing || !device_.scheduler.ahead_of(queue).empty())
      throw contracts::Unsupported("a call that runs later");
    return model::offer::Queue{};
  }

  bool may_reach(const model::Footprint& cells) override {
    const std::scoped_lock lock(device_.tracker.mutex);
    const auto allocation = device_.tracker.locate(cells.range().begin, false).allocation;
    return allocation && !allocation->freed && allocation->bytes.contains(cells.range());
  }

  [[nodiscard]] bool host_reads_device() const override { return true; }
  bool has_gemm() override { return true; }

  cpu::CpuDevice& device_ = cpu::cpu_device();
};

class OnCpu : public cpu::CpuTarget {
 public:
  explicit OnCpu(bool always) : redirector_(*this, always) {}

  bool take(const Route& route, Frame& frame) override {
    return redirector_.replace(route, frame) || CpuTarget::take(route, frame);
  }

 private:
  CpuRedirector redirector_;
};

}  // namespace

Target& start_on_cpu(bool always) { return *new OnCpu(always); }

}  // namespace plumbline::devices::redirect
