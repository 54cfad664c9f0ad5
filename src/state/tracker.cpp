#include "state/tracker.hpp"

#include "state/channel.hpp"

namespace plumbline::state {
namespace {

constexpr std::size_t most_tainted_ranges = 1024;
constexpr std::size_t most_endings = 1 << 16;

Footprint all_of(ByteRange bytes) {
  return model::bytes(reinterpret_cast<const void*>(bytes.begin), static_cast<Index>(bytes.size()));
}

}  // namespace

void Taint::add(ByteRange bytes) {
  if (bytes.empty() || std::ranges::any_of(ranges_, [&](ByteRange known) { return known.contains(bytes); })) return;
  if (ranges_.size() == most_tainted_ranges) ranges_.erase(ranges_.begin());
  ranges_.push_back(bytes);
}

void Taint::clear(ByteRange bytes) {
  std::erase_if(ranges_, [&](ByteRange known) { return bytes.contains(known); });
}

bool Taint::touches(ByteRange bytes) const {
  return std::ranges::any_of(ranges_, [&](ByteRange known) { return known.intersects(bytes); });
}

Tracker::Tracker(Device& running_on) : device(running_on), poison_(setting("NO_POISON").empty()) {}

std::optional<std::uint32_t> Tracker::allocated(ByteRange bytes, MemoryKind kind, Site site,
                                                std::optional<Stream> stream) {
  memory.add({bytes, kind, site});
  announce({Traffic::Kind::allocation, all_of(bytes), {}, stream});
  if (!poison_ || kind == MemoryKind::registered || kind == MemoryKind::mapped) return std::nullopt;
  return poison_word(memory.origin_number(site));
}

void Tracker::freed(Address address, std::optional<Stream> stream) {
  if (!stream) order.synchronize_all();  // cudaFree waits for the device.
  Allocation* allocation = memory.find(address);
  if (allocation == nullptr || allocation->freed || allocation->bytes.begin != address) return;
  const ByteRange bytes = allocation->bytes;
  // Unregistered memory is still good host memory, and a graph frees its memory anew at each launch.
  const bool lives_on = allocation->kind == MemoryKind::registered || (stream && stream->capturing);
  lives_on ? memory.forget(bytes) : memory.mark_freed(*allocation, current_stack());
  announce({Traffic::Kind::release, all_of(bytes), {}, stream});
}

void Tracker::copied(const Footprint& to, const Footprint& from, const Stream& stream, bool waits) {
  if (stream.capturing) return;
  const bool tainted = taint.touches(from.range());
  announce({Traffic::Kind::copy, to, from, stream});
  taint.escaped = taint.escaped || tainted;
  if (tainted) taint.add(to.range());
  if (waits) order.synchronize_stream(stream);
}

void Tracker::filled(const Footprint& to, const Stream& stream) {
  if (!stream.capturing) announce({Traffic::Kind::fill, to, {}, stream});
}

void Tracker::launched(std::optional<Stream> stream) {
  if (stream && stream->capturing) return;
  stream ? order.synchronize_stream(*stream) : order.synchronize_all();
  taint.escaped = taint.escaped || !taint.empty();
  for (Listener* listener : listeners_) listener->on_opaque_work();
}

void Tracker::created(Address handle) {
  endings_.erase(handle);
  for (Listener* listener : listeners_) listener->on_created(handle);
}

void Tracker::ended(Address handle, const Ending& ending) {
  if (endings_.size() == most_endings) endings_.clear();
  endings_[handle] = ending;
}

const Ending* Tracker::ending(Address handle) const {
  const auto known = endings_.find(handle);
  return known == endings_.end() ? nullptr : &known->second;
}

Place Tracker::locate(Address address, bool expect_host) {
  const Allocation* known = memory.find(address);
  if (known != nullptr && !known->freed) return {*known};
  if (expect_host && known == nullptr && device.is_tracked()) return {.pageable = true};
  // Freed addresses may have gone since to a module's variables, or to the host's allocator.
  if (known != nullptr && known->kind == MemoryKind::stream_ordered) return {*known};
  if (const auto allocation = device.query(address)) return {allocation};
  if (known != nullptr && !(expect_host && device.is_pageable(address))) return {*known};
  return {.pageable = expect_host || device.is_pageable(address)};
}

void Tracker::announce(Traffic traffic) {
  if (traffic.stream && traffic.stream->capturing) traffic.stream.reset();
  if (traffic.stream) traffic.moment = order.enqueue(*traffic.stream);
  if (Allocation* target = memory.find(traffic.to.address)) ++target->uploads;
  taint.clear(traffic.to.range());
  for (Listener* listener : listeners_) listener->on_traffic(traffic);
}

}  // namespace plumbline::state
