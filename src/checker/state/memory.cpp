#include "checker/state/memory.hpp"

#include <algorithm>

#include "checker/state/poison.hpp"

namespace plumbline::state {
namespace {

/// A use after free is recognised for this many further releases, at about 10 MB of records.
constexpr std::size_t freed_remembered = 1 << 16;

const Allocation* last_up_to(const std::map<Address, Allocation>& level, Address address) {
  const auto next = level.upper_bound(address);
  return next == level.begin() ? nullptr : &std::prev(next)->second;
}

Allocation* holder_in(std::map<Address, Allocation>& level, Address address) {
  auto* candidate = const_cast<Allocation*>(last_up_to(level, address));
  return candidate != nullptr && address < candidate->bytes.end ? candidate : nullptr;
}

}  // namespace

void Memory::add(const Allocation& allocation) {
  forget_from(allocation.depth, allocation.bytes);
  if (levels_.size() == allocation.depth) levels_.emplace_back();
  levels_[allocation.depth].emplace(allocation.bytes.begin, allocation).first->second.unseen_before = unseen_work_;
}

Allocation* Memory::add_piece(ByteRange bytes, Site made, std::string_view pool) {
  for (std::size_t depth = levels_.size(); !bytes.empty() && depth-- > 0;) {
    const Allocation* outer = holder_in(levels_[depth], bytes.begin);
    if (outer == nullptr || outer->freed || outer->pool == pool || !outer->bytes.contains(bytes)) continue;
    add({.bytes = bytes,
         .kind = outer->kind,
         .made = made,
         .context = outer->context,
         .depth = static_cast<std::uint8_t>(depth + 1),
         .pool = pool});
    return holder_in(levels_[depth + 1], bytes.begin);
  }
  if (!bytes.empty()) forget_from(1, bytes);
  return nullptr;
}

Allocation* Memory::piece_at(Address start, std::string_view pool) {
  for (auto& level : levels_)
    if (const auto found = level.find(start); found != level.end() && found->second.pool == pool)
      return found->second.freed ? nullptr : &found->second;
  return nullptr;
}

void Memory::mark_freed(Allocation& allocation, Site site) {
  allocation.freed = site;
  forget_from(allocation.depth + 1, allocation.bytes);
  freed_.emplace_back(allocation.depth, allocation.bytes.begin);
  if (freed_.size() <= freed_remembered) return;
  auto& level = levels_[freed_.front().first];
  const auto oldest = level.find(freed_.front().second);
  if (oldest != level.end() && oldest->second.freed) level.erase(oldest);
  freed_.pop_front();
}

void Memory::forget(ByteRange bytes) { forget_from(0, bytes); }

void Memory::forget_from(std::size_t depth, ByteRange bytes) {
  for (; depth < levels_.size(); ++depth) {
    auto& level = levels_[depth];
    auto first = level.lower_bound(bytes.begin);
    if (first != level.begin() && std::prev(first)->second.bytes.end > bytes.begin) --first;
    const auto last = level.lower_bound(bytes.end);
    if (first == last) continue;
    // An allocation that only overlaps the bytes goes as a whole, and all its pieces with it.
    bytes = {std::min(bytes.begin, first->first), std::max(bytes.end, std::prev(last)->second.bytes.end)};
    level.erase(first, last);
  }
}

std::vector<Allocation*> Memory::ending_with(Address context) {
  std::vector<Allocation*> found;
  for (auto& [start, allocation] : levels_.front()) {
    // Pools and reservations belong to the device and the process.
    const bool outlasts = allocation.kind == MemoryKind::stream_ordered || allocation.kind == MemoryKind::mapped;
    if (allocation.context == context && !allocation.freed && !outlasts) found.push_back(&allocation);
  }
  return found;
}

Allocation Memory::with_neighbours(Allocation reservation) const {
  if (reservation.depth > 0) return reservation;
  ByteRange& bytes = reservation.bytes;
  const auto is_reserved = [](const Allocation* other) {
    return other != nullptr && other->kind == MemoryKind::mapped;
  };
  for (const Allocation* next = nullptr;
       is_reserved(next = last_up_to(levels_.front(), bytes.end)) && next->bytes.begin == bytes.end;)
    bytes.end = next->bytes.end;
  for (const Allocation* last = nullptr;
       is_reserved(last = last_up_to(levels_.front(), bytes.begin - 1)) && last->bytes.end == bytes.begin;)
    bytes.begin = last->bytes.begin;
  return reservation;
}

Allocation* Memory::find(Address address) {
  for (std::size_t depth = levels_.size(); depth-- > 0;)
    if (Allocation* holder = holder_in(levels_[depth], address)) return holder;
  return nullptr;
}

Allocation* Memory::outermost(Address address) { return holder_in(levels_.front(), address); }

const Allocation* Memory::before(Address address) const {
  const Allocation* last = nullptr;
  for (const auto& level : levels_)
    if (const Allocation* other = last_up_to(level, address);
        other != nullptr && (last == nullptr || other->bytes.begin >= last->bytes.begin))
      last = other;
  return last;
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
