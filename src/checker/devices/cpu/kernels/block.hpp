// Runs the threads of one block, warp by warp. A fibre runs one thread after another until one has to wait, and only
// then does the next thread need a fibre of its own. So a kernel without barriers makes no switch.
#pragma once

#include <bit>

#include "checker/devices/cpu/kernels/fibres.hpp"
#include "checker/devices/cpu/kernels/reach.hpp"

namespace plumbline::devices::cpu::kernels {

class Block {
 public:
  explicit Block(Worker& worker) : worker_(worker) {}

  /// Until its threads have all exited, or the run is abandoned.
  void run();
  [[nodiscard]] ByteRange stacks() const { return fibres_.stacks(); }

  // For the running thread, as kernel::Services describes them.
  unsigned barrier(bool vote, int line, Address site) noexcept;
  void grid_barrier(Address site);
  void partial_barrier(unsigned number, unsigned threads, Address site);
  const kernel::Exchange& exchange(unsigned mask, unsigned long long value, Address site) noexcept;
  unsigned converge(const void* frame, const kernel::Access& access);
  void pause(Address polled);
  /// The run has been abandoned.
  [[noreturn]] void stop_thread();

 private:
  using Clock = std::chrono::steady_clock;
  /// Return addresses, from the kernel's inwards. In code that keeps the source's order, the lesser comes first.
  using Position = std::array<Address, 6>;

  struct Thread {
    std::size_t fibre;
    Address site;  ///< Where it waits.
    int line;      ///< Of its barrier.
    unsigned mask;
    unsigned long long value;
    Position position;
    bool reads_volatile;
    Address last_volatile;
  };

  /// Sets of lanes. One that is alive has yet to start, is running, or is in one of the other sets.
  struct Warp {
    unsigned alive = 0;
    unsigned ready = 0;
    unsigned at_barrier = 0;
    unsigned at_partial_barrier = 0;
    unsigned exchanging = 0;
    unsigned converging = 0;
    unsigned paused = 0;

    // Since its lanes were last in step.
    unsigned stalls = 0;  ///< The passes in which the converging lanes have waited for paused ones.
    bool has_polled = false;
  };

  /// A thread that went round a barrier, and on to the end of the kernel.
  struct Bypass {
    unsigned thread;
    Address last_site;  ///< Of its last access.
    unsigned waiter = 0;
    Address barrier = 0;
  };

  void enter_thread(unsigned rank, const uint3& index);
  void wait_in(unsigned Warp::* set, Address site);

  // block.cpp
  void serve();
  bool run_row();
  void mind_exit();
  void visit(std::size_t fibre);
  bool start_lanes(unsigned warp);
  void run_ready_lanes(unsigned warp);
  bool run_warp(unsigned number);
  bool waits_for_paused_lanes(Warp& warp) const;
  void mind_waiting();

  // meetings.cpp
  bool release_exchanges(unsigned number);
  bool release_converging(unsigned number, std::optional<unsigned> with_lane);
  bool release_barrier();
  void judge_barrier();
  void judge_deadlock();
  Thread& thread_at(unsigned warp, unsigned lanes);

  Worker& worker_;
  Fibres fibres_;
  std::vector<std::size_t> idle_fibres_;

  std::array<Thread, most_threads_in_block> threads_{};
  std::array<Warp, most_threads_in_block / kernel::warp_size> all_warps_{};
  std::span<Warp> warps_;
  std::array<kernel::Exchange, most_threads_in_block / kernel::warp_size> exchanges_{};
  unsigned count_ = 0;
  unsigned started_ = 0;
  unsigned running_ = 0;         ///< The rank of the running thread.
  const void* floor_ = nullptr;  ///< The frame below the kernel's, in the running fibre.

  unsigned votes_ = 0;
  unsigned last_votes_ = 0;
  bool waits_for_grid_ = false;
  std::map<unsigned, std::vector<unsigned>> partial_barriers_;
  std::vector<int> barrier_lines_;  ///< That the block has passed.
  std::optional<Bypass> bypass_;
  bool minds_exits_ = false;  ///< Races are sought, or a barrier has been bypassed.

  unsigned idle_rounds_ = 0;  ///< In which the running warp has only read volatile variables.
  Address polled_ = 0;        ///< In this pass over the warps.
  bool has_paused_ = false;   ///< Likewise, for whatever reason.
  Address last_polled_ = 0;
  Clock::time_point polled_since_;
  std::optional<Clock::time_point> helped_at_;
};

[[gnu::always_inline]] inline void Block::enter_thread(unsigned rank, const uint3& index) {
  kernel::ThreadState& state = *worker_.variables.state;
  state.windows = worker_.reach->windows();
  state.last_site = 0;
  state.polls = {};
  running_ = state.rank = rank;
  *worker_.variables.thread_index = index;
}

/// Inline, since the processor mispredicts every return between a switch and the kernel.
[[gnu::always_inline]] inline void Block::wait_in(unsigned Warp::* set, Address site) {
  const unsigned rank = running_;
  const unsigned lane = rank % kernel::warp_size;
  const uint3 index = *worker_.variables.thread_index;
  const void* floor = floor_;
  kernel::Polls polls = worker_.variables.state->polls;
  if (set != &Warp::converging && set != &Warp::paused) polls.idle = 0;
  threads_[rank].fibre = fibres_.running();
  threads_[rank].site = site;
  Warp& warp = warps_[rank / kernel::warp_size];
  warp.*set |= 1U << lane;
  const unsigned next = rank - lane + std::countr_zero(warp.ready);
  fibres_.switch_to(warp.ready != 0 ? threads_[next].fibre : Fibres::home);
  floor_ = floor;
  warp.ready &= ~(1U << lane);
  enter_thread(rank, index);
  worker_.variables.state->polls = polls;
}

}  // namespace plumbline::devices::cpu::kernels
