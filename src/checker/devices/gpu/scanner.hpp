// The host's side of the scan kernel, in one context.
#pragma once

#include "checker/devices/gpu/driver.hpp"
#include "checker/devices/gpu/scan_job.hpp"
#include "checker/devices/gpu/waiter.hpp"

namespace plumbline::devices::gpu {

/// Lives as long as the process, since its context may end at any time and its results are read at exit.
class Scanner {
 public:
  explicit Scanner(CUstream own_stream);

  /// Hold the tracker's mutex.
  std::vector<state::Sighting> scan(const contracts::Call& call, state::Phase phase, Waiter& waiter);
  /// False if there is nothing to scan.
  bool launch(const contracts::Call& call, state::Phase phase, CUstream stream, std::size_t ticket);
  void collect(std::map<std::size_t, std::vector<state::Sighting>>& found);
  /// Null if it could not be loaded.
  [[nodiscard]] CUfunction keep_kernel() const { return keep_kernel_; }

 private:
  /// In pinned host memory. The last ticket is for scans that are waited for.
  struct alignas(4096) Results {
    /// Of each operand as an input and an output.
    ScanResult slots[state::Device::tickets + 1][contracts::most_operands][2];
    std::uint64_t alarms[2];
  };

  std::vector<state::Sighting> take(std::size_t ticket);

  CUstream stream_;
  CUfunction kernel_ = nullptr;
  CUfunction keep_kernel_ = nullptr;
  int blocks_ = 0;
  std::unique_ptr<Results> results_;
  Results* results_on_device_ = nullptr;
};

}  // namespace plumbline::devices::gpu
