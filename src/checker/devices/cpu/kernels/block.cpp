// Starting, switching and ending a block's threads.
#include "checker/devices/cpu/kernels/block.hpp"

#include <bit>

#include "checker/devices/cpu/kernels/findings.hpp"
#include "checker/devices/cpu/kernels/reach.hpp"

namespace plumbline::devices::cpu::kernels {
namespace {

using kernel::warp_size;

/// A warp that reads the same volatile variables for this long, and writes none, is taken to be waiting for another
/// thread.
constexpr unsigned most_idle_rounds = 1024;
/// A block that polls for this long may be waiting for one that has yet to start.
constexpr std::chrono::milliseconds patience_before_help{5};
/// The same for one that gives way without polling one address, as many do that wait for nothing.
constexpr std::chrono::milliseconds patience_in_doubt{100};
/// Lanes that pause this often while the others wait for them are taken to be waiting for those, at a lock.
constexpr unsigned most_stalls = 256;
/// The host and the other streams go on only when the launch has ended, so waiting for them has no end.
constexpr std::chrono::seconds patience_with_polling{20};

}  // namespace

void Block::run() {
  count_ = volume(worker_.run->launch.block);
  warps_ = std::span(all_warps_).first((count_ + warp_size - 1) / warp_size);
  std::ranges::fill(warps_, Warp{.alive = ~0U});
  if (const unsigned rest = count_ % warp_size; rest != 0) warps_.back().alive = (1U << rest) - 1;
  started_ = votes_ = 0;
  waits_for_grid_ = false;
  partial_barriers_.clear();
  barrier_lines_.clear();
  bypass_.reset();
  minds_exits_ = worker_.shared->seeks_races();
  polled_ = last_polled_ = 0;
  has_paused_ = false;
  helped_at_.reset();

  while (!worker_.run->is_abandoned()) {
    bool has_run = false;
    for (unsigned number = 0; number < warps_.size(); ++number) has_run = run_warp(number) || has_run;
    if (std::ranges::all_of(warps_, [](const Warp& warp) { return warp.alive == 0; })) break;
    if (std::exchange(has_paused_, false) || polled_ != 0) mind_waiting();
    if (!release_barrier() && !has_run) judge_deadlock();
  }
  if (worker_.run->is_abandoned()) {
    fibres_.forget_all();
    idle_fibres_.clear();
  } else if (bypass_ && bypass_->barrier != 0) {
    report_bypassed_barrier(worker_, {bypass_->waiter, bypass_->barrier}, {bypass_->thread, 0});
  }
}

bool Block::run_warp(unsigned number) {
  Warp& warp = warps_[number];
  warp.ready |= std::exchange(warp.paused, 0);
  bool has_run = start_lanes(number);
  for (idle_rounds_ = 0; idle_rounds_ < most_idle_rounds; has_run = true) {
    if (worker_.run->is_abandoned()) return true;
    if (warp.ready == 0 && !release_exchanges(number)) {
      if (waits_for_paused_lanes(warp)) return true;
      if (!release_converging(number, std::nullopt)) return has_run;
    }
    run_ready_lanes(number);
  }
  // What it waits for may be the work of any other lane, so each gets a step.
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if ((warp.converging >> lane & 1) != 0) release_converging(number, lane);
    run_ready_lanes(number);
  }
  return true;
}

/// A lane that has given way is still on its way to the others' volatile access, unless it may be waiting for them.
bool Block::waits_for_paused_lanes(Warp& warp) const {
  std::atomic<bool>& has_locks = worker_.run->has_locks_in_warps;
  if (warp.paused == 0 || warp.converging == 0 || warp.has_polled || has_locks.load(std::memory_order_relaxed))
    return false;
  if (++warp.stalls == most_stalls) has_locks = true;
  return true;
}

void Block::mind_waiting() {
  const Clock::time_point now = Clock::now();
  const Address polled = std::exchange(polled_, 0);
  if (polled != 0 && polled != std::exchange(last_polled_, polled)) polled_since_ = now;
  if (polled != 0 && now - polled_since_ > patience_with_polling)
    refuse(worker_,
           "a kernel that waits for the host or for later work: this one has polled one address for 20 seconds");
  if (!helped_at_) helped_at_ = now;
  if (now - *helped_at_ < (polled != 0 ? patience_before_help : patience_in_doubt)) return;
  worker_.run->add_helper();
  std::this_thread::yield();
  helped_at_ = now;
}

void Block::visit(std::size_t fibre) {
  fibres_.switch_to(fibre);
  worker_.variables.state->windows = nullptr;
}

bool Block::start_lanes(unsigned warp) {
  const unsigned before = started_;
  while (started_ < std::min(count_, (warp + 1) * warp_size) && !worker_.run->is_abandoned()) {
    if (idle_fibres_.empty()) idle_fibres_.push_back(fibres_.add([this] { serve(); }));
    const std::size_t fibre = idle_fibres_.back();
    idle_fibres_.pop_back();
    visit(fibre);
  }
  return started_ > before;
}

void Block::run_ready_lanes(unsigned warp) {
  while (warps_[warp].ready != 0 && !worker_.run->is_abandoned()) visit(thread_at(warp, warps_[warp].ready).fibre);
}

/// The life of a fibre.
void Block::serve() {
  for (;;) {
    floor_ = __builtin_frame_address(0);
    // Threads start in order, and a warp only when the one before it can do no more.
    while (run_row() && started_ < count_ &&
           (started_ % warp_size != 0 || warps_[started_ / warp_size - 1].alive == 0)) {
    }
    worker_.variables.state->windows = nullptr;
    idle_fibres_.push_back(fibres_.running());
    fibres_.switch_to(Fibres::home);
  }
}

/// Runs new threads that differ only in x, up to the end of their warp. False if one had to wait, and others have
/// started meanwhile. For a short kernel, this loop is a good part of the time.
bool Block::run_row() {
  const Launch& launch = worker_.run->launch;
  const auto call = launch.kernel->call;
  const void* address = launch.kernel->description.address;
  void* const* arguments = launch.arguments.data();
  kernel::ThreadState& state = *worker_.variables.state;
  unsigned& x = worker_.variables.thread_index->x;

  const unsigned first = started_;
  const unsigned row = first / launch.block.x;
  const unsigned end = std::min((row + 1) * launch.block.x, (first / warp_size + 1) * warp_size);
  Warp& warp = warps_[first / warp_size];
  enter_thread(first, {first % launch.block.x, row % launch.block.y, row / launch.block.y});
  for (unsigned rank = first; rank < end; ++x) {
    running_ = state.rank = rank;
    started_ = ++rank;
    call(address, arguments);
    warp.alive &= ~(1U << (rank - 1) % warp_size);
    if (minds_exits_ || (!bypass_ && state.ran_to_end)) mind_exit();
    state.ran_to_end = false;
    state.last_site = 0;
    state.polls = {};
    if (started_ != rank) return false;
  }
  return true;
}

void Block::mind_exit() {
  const kernel::ThreadState& state = *worker_.variables.state;
  worker_.shared->note_warp_meeting(running_ / warp_size, 1U << running_ % warp_size);
  if (!bypass_) {
    if (state.ran_to_end) bypass_ = {running_, state.last_site};
  } else if (bypass_->barrier != 0 && state.last_site > bypass_->barrier && state.last_site == bypass_->last_site) {
    // The other thread has run code that comes after the barrier.
    report_bypassed_barrier(worker_, {bypass_->waiter, bypass_->barrier}, {bypass_->thread, bypass_->last_site});
    bypass_.reset();
  }
}

void Block::pause(Address polled) {
  if (polled != 0) {
    polled_ = polled;
    warps_[running_ / warp_size].has_polled = true;
  }
  has_paused_ = true;
  worker_.shared->note_signal(running_);
  wait_in(&Warp::paused, 0);
  worker_.shared->note_signal(running_);  // The read that ends a wait may come only now.
}

void Block::stop_thread() {
  for (;;) fibres_.switch_to(Fibres::home);
}

}  // namespace plumbline::devices::cpu::kernels
