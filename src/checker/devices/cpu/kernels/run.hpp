// One execution of device code, and what the threads of the host that carry it out have in common.
#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "checker/devices/cpu/kernels/footprints.hpp"
#include "checker/devices/cpu/kernels/registry.hpp"
#include "checker/state/order.hpp"

namespace plumbline::devices::cpu::kernels {

constexpr std::uint64_t volume(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

/// What the program has asked for. A graph runs it many times.
struct Launch {
  std::string_view name;  ///< Lives as long as the process.
  state::Site site;
  const kernel::Kernel* kernel = nullptr;  ///< Null for host code within an OnDevice.
  dim3 grid{};
  dim3 block{};
  std::size_t dynamic_bytes = 0;
  bool is_cooperative = false;
  std::vector<char> values{};
  std::vector<void*> arguments{};  ///< Into `values`.

  /// Every aligned word of the arguments: any may be a pointer.
  [[nodiscard]] std::vector<Address> words() const;
};

class Run {
 public:
  Run(const Launch& wanted, const state::Stream& stream);

  /// Runs all blocks, on this thread and on others.
  void execute();
  /// Tells the tracker what was touched, and keeps the output and any error for the host's next wait.
  void conclude();

  /// The next block that no thread has taken.
  std::optional<std::uint64_t> take_block();
  /// Adds a thread, if blocks are left: a running block may be waiting for one of them.
  void add_helper();
  /// For each block of a cooperative launch, at the grid's barrier and at its own end.
  void wait_for_grid();
  void leave_grid();

  void print(std::uint64_t block, const char* text);
  /// No thread goes further. False if that had been decided already.
  bool abandon(cudaError_t error);
  [[nodiscard]] bool is_abandoned() const { return error_.load(std::memory_order_relaxed) != cudaSuccess; }

  const Launch& launch;
  Footprints footprints;
  std::atomic<bool> has_locks_in_warps = false;  ///< So a warp's lanes no longer wait for those that give way.

 private:
  void work();
  void open_grid_if_full();

  state::Stream stream_;
  std::atomic<std::uint64_t> next_block_ = 0;
  std::atomic<cudaError_t> error_ = cudaSuccess;

  std::mutex mutex_;
  std::vector<std::thread> helpers_;
  std::map<std::uint64_t, std::string> printed_;
  std::condition_variable grid_opened_;
  std::uint64_t blocks_in_grid_;
  std::uint64_t blocks_waiting_ = 0;
  std::uint64_t grid_phase_ = 0;
};

}  // namespace plumbline::devices::cpu::kernels
