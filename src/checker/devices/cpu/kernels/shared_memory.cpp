#include "checker/devices/cpu/kernels/shared_memory.hpp"

#include <bit>

#include "checker/devices/cpu/kernels/findings.hpp"
#include "checker/devices/cpu/properties.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::devices::cpu::kernels {
namespace {

/// Each variable starts in the middle of a slot, whose rest is the gap before and after it.
constexpr std::size_t slot_bytes = 2 * std::bit_ceil(most_shared_bytes);
constexpr std::size_t most_variables = 2048;
/// Variables that start at the same offset in a page would compete for the same lines of the cache.
constexpr std::size_t stagger = 1024;
/// A wider access is followed in words of this size.
constexpr std::size_t word_bytes = 4;

}  // namespace

void* SharedMemory::place_of(const void* key, const char* name, std::size_t bytes) {
  if (const auto known = starts_.find(key); known != starts_.end()) return reinterpret_cast<void*>(known->second);
  const Worker::Unwatched unwatched(worker_);
  const std::size_t count = starts_.size();
  if (count == most_variables || bytes > most_shared_bytes)
    refuse(worker_, count == most_variables ? "more than 2048 __shared__ variables"
                                            : "a __shared__ variable larger than a GPU's shared memory");
  if (addresses_.empty()) addresses_ = reserve_addresses(most_variables * slot_bytes);
  const Address start = addresses_.begin + count * slot_bytes + slot_bytes / 2 + count % 4 * stagger;
  starts_[key] = start;
  variables_.try_emplace(start, SharedVariable{start, key != nullptr ? bytes : most_shared_bytes, name});
  if (key == nullptr) dynamic_start_ = start;
  return reinterpret_cast<void*>(start);
}

SharedVariable* SharedMemory::nearest(Address address) {
  if (!holds(address)) return nullptr;
  const auto found = variables_.lower_bound(address - (address - addresses_.begin) % slot_bytes);
  return found != variables_.end() ? &found->second : &variables_.rbegin()->second;
}

ByteRange SharedMemory::bytes_of(const SharedVariable& variable) const {
  return {variable.start, variable.start + (is_dynamic(variable) ? worker_.run->launch.dynamic_bytes : variable.size)};
}

void SharedMemory::begin_block(bool seek_races) {
  seeks_races_ = seek_races;
  note_barrier();
}

void SharedMemory::note_warp_meeting(unsigned warp, unsigned lanes) {
  ++time_;
  for (; seeks_races_ && lanes != 0; lanes &= lanes - 1)
    met_[warp * kernel::warp_size + std::countr_zero(lanes)] = time_;
}

/// Any two meetings count, even if they were not the same one: a finding needs the lack of every order.
bool SharedMemory::races_with(const SharedVariable::Stamp& earlier, unsigned thread) const {
  if (earlier.time < barrier_ || earlier.thread == thread) return false;
  const auto has_met = [&](unsigned rank) { return met_[rank] > earlier.time; };
  // One lane may signal or wait for its whole warp.
  const auto has_signalled = [&](unsigned rank) {
    return (has_met(rank) ? warp_signalled_[rank / kernel::warp_size] : signalled_[rank]) > earlier.time;
  };
  const bool same_warp = earlier.thread / kernel::warp_size == thread / kernel::warp_size;
  return !(same_warp && has_met(earlier.thread) && has_met(thread)) &&
         !(has_signalled(earlier.thread) && has_signalled(thread));
}

void SharedMemory::note_access(SharedVariable& variable, const kernel::Access& access) {
  const std::size_t offset = access.address - variable.start;
  if (variable.history.size() < offset + access.bytes) {
    const Worker::Unwatched unwatched(worker_);
    variable.history.resize(bytes_of(variable).size());
  }
  const unsigned thread = worker_.variables.state->rank;
  for (std::size_t at = offset; at < offset + access.bytes; at += word_bytes) {
    auto& [write, read] = variable.history[at];
    // Threads may all store one value, and each read it back.
    const bool was_read_back = write.time >= barrier_ && write.thread == read.thread;
    const SharedVariable::Stamp& earlier = access.writes ? read : write;
    if (races_with(earlier, thread) && !(access.writes && was_read_back)) {
      seeks_races_ = false;
      report_shared_race(worker_, access, variable, earlier);
      return;
    }
    (access.writes ? write : read) = {time_, access.site, thread};
  }
}

}  // namespace plumbline::devices::cpu::kernels
