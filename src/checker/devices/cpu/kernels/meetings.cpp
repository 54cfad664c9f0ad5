// Where a block's threads wait for each other. As on a GPU, a thread that has exited counts as having arrived.
#include <bit>

#include "checker/devices/cpu/kernels/block.hpp"
#include "checker/devices/cpu/kernels/findings.hpp"
#include "checker/devices/cpu/kernels/shared_memory.hpp"
#include "checker/machine/stack.hpp"

namespace plumbline::devices::cpu::kernels {
namespace {

unsigned lowest_of(unsigned lanes) { return lanes & -lanes; }

}  // namespace

/// The first of the lanes.
Block::Thread& Block::thread_at(unsigned warp, unsigned lanes) {
  return threads_[warp * kernel::warp_size + std::countr_zero(lanes)];
}

unsigned Block::barrier(bool vote, int line, Address site) noexcept {
  votes_ += vote ? 1 : 0;
  threads_[running_].line = line;
  wait_in(&Warp::at_barrier, site);
  return last_votes_;
}

void Block::grid_barrier(Address site) {
  if (!worker_.run->launch.is_cooperative)
    refuse(worker_, "a barrier over the grid in a kernel that cudaLaunchCooperativeKernel has not launched");
  waits_for_grid_ = true;
  barrier(false, 0, site);
}

bool Block::release_barrier() {
  if (!std::ranges::all_of(warps_, [](const Warp& warp) { return warp.at_barrier == warp.alive; })) return false;
  judge_barrier();
  if (std::exchange(waits_for_grid_, false)) worker_.run->wait_for_grid();
  for (Warp& warp : warps_) warp.ready = std::exchange(warp.at_barrier, 0);
  last_votes_ = std::exchange(votes_, 0);
  worker_.shared->note_barrier();
  return true;
}

void Block::judge_barrier() {
  std::optional<unsigned> first;
  for (unsigned rank = 0; rank < count_; ++rank) {
    const Thread& thread = threads_[rank];
    if ((warps_[rank / kernel::warp_size].alive >> rank % kernel::warp_size & 1) == 0 || thread.line == 0) continue;
    if (!first) first = rank;
    if (thread.line == threads_[*first].line) continue;
    report_different_barriers(worker_, {*first, threads_[*first].site}, {rank, thread.site});
    break;
  }
  // Threads may leave a loop with a barrier in it one after another.
  const bool is_new = first && std::ranges::count(barrier_lines_, threads_[*first].line) == 0;
  if (is_new) barrier_lines_.push_back(threads_[*first].line);
  if (!bypass_ || bypass_->barrier != 0) return;
  if (is_new) {
    minds_exits_ = true;
    bypass_->waiter = *first;
    bypass_->barrier = threads_[*first].site;
  } else {
    bypass_.reset();
  }
}

void Block::partial_barrier(unsigned number, unsigned threads, Address site) {
  {
    const Worker::Unwatched unwatched(worker_);
    std::vector<unsigned>& waiting = partial_barriers_[number];
    worker_.shared->note_signal(running_);
    if (waiting.size() + 1 >= threads) {
      for (const unsigned rank : std::exchange(waiting, {})) {
        Warp& warp = warps_[rank / kernel::warp_size];
        warp.at_partial_barrier &= ~(1U << rank % kernel::warp_size);
        warp.paused |= 1U << rank % kernel::warp_size;
        worker_.shared->note_signal(rank);
      }
    } else {
      waiting.push_back(running_);
    }
    threads = waiting.size();
  }
  wait_in(threads == 0 ? &Warp::paused : &Warp::at_partial_barrier, site);
}

const kernel::Exchange& Block::exchange(unsigned mask, unsigned long long value, Address site) noexcept {
  threads_[running_].mask = mask | 1U << running_ % kernel::warp_size;
  threads_[running_].value = value;
  wait_in(&Warp::exchanging, site);
  return exchanges_[running_ / kernel::warp_size];
}

/// Releases one group. Its lanes all run, and read the result, before the warp's next release.
bool Block::release_exchanges(unsigned number) {
  Warp& warp = warps_[number];
  for (unsigned untried = warp.exchanging; untried != 0;) {
    const unsigned wanted = thread_at(number, untried).mask & warp.alive;
    unsigned agreed = 0;
    for (unsigned rest = untried; rest != 0; rest &= rest - 1)
      if ((thread_at(number, rest).mask & warp.alive) == wanted) agreed |= lowest_of(rest);
    untried &= ~agreed;
    if (agreed != wanted) continue;
    kernel::Exchange& result = exchanges_[number];
    result.lanes = warp.ready = agreed;
    for (unsigned rest = agreed; rest != 0; rest &= rest - 1)
      result.values[std::countr_zero(rest)] = thread_at(number, rest).value;
    warp.exchanging &= ~agreed;
    worker_.shared->note_warp_meeting(number, agreed);
    return true;
  }
  return false;
}

unsigned Block::converge(const void* frame, const kernel::Access& access) {
  if (access.address - stacks().begin < stacks().size()) return 0;  // No other thread sees a local variable.
  Thread& thread = threads_[running_];
  // The outermost calls decide, so the innermost are the ones to be left out.
  const auto* innermost = static_cast<const machine::StackLink*>(frame);
  std::size_t depth = 0;
  for (const machine::StackLink* at = innermost; at->caller > at && at->caller < floor_; at = at->caller) ++depth;
  thread.position = {};
  for (const machine::StackLink* at = innermost; depth > 0; at = at->caller)
    if (--depth < thread.position.size()) thread.position[depth] = at->return_address;
  if (access.bytes > 0 && (std::exchange(thread.last_volatile, access.address) != access.address || access.writes))
    idle_rounds_ = 0;
  thread.reads_volatile = access.bytes > 0 && !access.writes;
  if (thread.reads_volatile && idle_rounds_ > 0) polled_ = access.address;
  wait_in(&Warp::converging, 0);
  if (access.bytes > 0) worker_.shared->note_signal(running_);  // The access comes only now.
  return thread.mask;
}

/// The lanes that are furthest behind go first, and those ahead wait for them, as a GPU's do after a branch.
bool Block::release_converging(unsigned number, std::optional<unsigned> with_lane) {
  Warp& warp = warps_[number];
  if (warp.converging == 0) return false;
  const Position* chosen = &thread_at(number, with_lane ? 1U << *with_lane : warp.converging).position;
  for (unsigned rest = warp.converging; rest != 0; rest &= rest - 1) {
    const Position& position = thread_at(number, rest).position;
    const auto [own, others] = std::ranges::mismatch(position, *chosen);
    if (own == position.end()) {
      warp.ready |= lowest_of(rest);
    } else if (!with_lane && *own < *others) {
      chosen = &position;
      warp.ready = lowest_of(rest);
    }
  }
  for (unsigned rest = warp.ready; rest != 0; rest &= rest - 1) thread_at(number, rest).mask = warp.ready;
  warp.converging &= ~warp.ready;
  if (warp.converging == 0 && warp.paused == 0) {
    warp.stalls = 0;
    warp.has_polled = false;
  }
  worker_.shared->note_warp_meeting(number, warp.ready);
  if (thread_at(number, warp.ready).reads_volatile) ++idle_rounds_;
  return true;
}

/// Every thread that is alive waits, and not all at the block's barrier.
void Block::judge_deadlock() {
  if (worker_.run->is_abandoned()) return;
  const auto stuck = std::ranges::find_if(warps_, [](const Warp& warp) { return warp.at_barrier != warp.alive; });
  const unsigned number = stuck - warps_.begin();
  const auto waiter = [&](unsigned lanes) {
    return Waiter{number * kernel::warp_size + std::countr_zero(lanes), thread_at(number, lanes).site};
  };
  if (stuck->exchanging == 0) {
    report_deadlock(worker_, waiter(stuck->at_partial_barrier), 0, std::nullopt);
    return;
  }
  const unsigned mask = thread_at(number, stuck->exchanging).mask;
  unsigned absent = mask & stuck->alive;
  while ((stuck->exchanging & lowest_of(absent)) != 0 && ((thread_at(number, absent).mask ^ mask) & stuck->alive) == 0)
    absent &= absent - 1;
  report_deadlock(worker_, waiter(stuck->exchanging), mask, waiter(absent));
}

}  // namespace plumbline::devices::cpu::kernels
