#include "checker/state/memory.hpp"

#include <algorithm>

#include "checker/state/poison.hpp"

namespace plumbline::state {
namespace {

constexpr std::size_t freed_remembered = 1 << 16;

}  // namespace

void Memory::add(const Allocation& allocation) {
  forget(allocation.bytes);
  allocations_.emplace(allocation.bytes.begin, allocation);
}

void Memory::mark_freed(Allocation& allocation, Site site) {
  allocation.freed = site;
  freed_.push_back(allocation.bytes.begin);
  if (freed_.size() <= freed_remembered) return;
  const auto oldest = allocations_.find(freed_.front());
  if (oldest != allocations_.end() && oldest->second.freed) allocations_.erase(oldest);
  freed_.pop_front();
}

void Memory::forget(ByteRange bytes) {
  auto first = allocations_.lower_bound(bytes.begin);
  if (first != allocations_.begin() && std::prev(first)->second.bytes.end > bytes.begin) --first;
  allocations_.erase(first, allocations_.lower_bound(bytes.end));
}

std::vector<Allocation*> Memory::ending_with(Address context) {
  std::vector<Allocation*> found;
  for (auto& [start, allocation] : allocations_) {
    // Pools and reservations belong to the device and the process.
    const bool outlasts = allocation.kind == MemoryKind::stream_ordered || allocation.kind == MemoryKind::mapped;
    if (allocation.context == context && !allocation.freed && !outlasts) found.push_back(&allocation);
  }
  return found;
}

Allocation Memory::with_neighbours(Allocation reservation) const {
  ByteRange& bytes = reservation.bytes;
  const auto is_reserved = [](const Allocation* other) {
    return other != nullptr && other->kind == MemoryKind::mapped;
  };
  for (const Allocation* next = nullptr; is_reserved(next = before(bytes.end)) && next->bytes.begin == bytes.end;)
    bytes.end = next->bytes.end;
  for (const Allocation* last = nullptr; is_reserved(last = before(bytes.begin - 1)) && last->bytes.end == bytes.begin;)
    bytes.begin = last->bytes.begin;
  return reservation;
}

Allocation* Memory::find(Address address) {
  auto* candidate = const_cast<Allocation*>(before(address));
  return candidate != nullptr && address < candidate->bytes.end ? candidate : nullptr;
}

const Allocation* Memory::before(Address address) const {
  const auto next = allocations_.upper_bound(address);
  return next == allocations_.begin() ? nullptr : &std::prev(next)->second;
}

std::uint32_t Memory::origin_number(Site site) {
  const auto number = static_cast<std::uint32_t>(std::ranges::find(origins_, site) - origins_.begin());
  if (number == origins_.size() && number + 1 < poison_origins) origins_.push_back(site);
  return number;
}

std::optional<Site> Memory::origin(std::uint32_t number) const {
  return number < origins_.size() ? std::optional(origins_[number]) : std::nullopt;
}

}  // namespace plumbline::state
