#include "checker/state/tracker.hpp"

#include "checker/state/channel.hpp"

namespace plumbline::state {
namespace {

/// They are searched one by one. Forgetting the oldest can only repeat a finding.
constexpr std::size_t most_tainted_ranges = 1024;
/// So that a program that creates and destroys without end does not fill memory.
constexpr std::size_t most_endings = 1 << 16;
/// The driver sends an upload of up to this size along with its command, and not through a staging buffer.
/// On an H100, another stream saw none of 300 such uploads late, and 220 of 300 at 256 KiB.
constexpr Index largest_inline_upload = Index{64} << 10;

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
  const Allocation allocation{.bytes = bytes,
                              .kind = kind,
                              .made = site,
                              .context = device.current_context(),
                              .of_graph = stream && stream->capturing};
  memory.add(allocation);
  can_signal_ = can_signal_ || allocation.host_can_read();
  announce({Traffic::Kind::allocation, all_of(bytes), {}, stream});
  if (!poison_ || kind == MemoryKind::registered || kind == MemoryKind::mapped) return std::nullopt;
  return poison_word(memory.origin_number(site));
}

std::optional<std::uint32_t> Tracker::allocated_by_graph(ByteRange bytes, const Stream& stream) {
  const Allocation* known = memory.outermost(bytes.begin);
  const Site site = known != nullptr && known->of_graph && known->bytes == bytes ? known->made : current_stack();
  const auto word = allocated(bytes, MemoryKind::stream_ordered, site, stream);
  memory.find(bytes.begin)->of_graph = true;
  return word;
}

void Tracker::freed(Address address, std::optional<Stream> stream) {
  Allocation* allocation = memory.outermost(address);
  // cudaFree waits for the device, though it does not promise to for memory from a pool.
  const bool is_pooled = allocation != nullptr && allocation->kind == MemoryKind::stream_ordered;
  if (!stream) is_pooled ? order.excuse_all() : order.synchronize_all();
  if (allocation == nullptr || allocation->freed || allocation->bytes.begin != address) return;
  if (stream && stream->capturing) return;  // The graph frees it, at each launch.
  const ByteRange bytes = allocation->bytes;
  // Unregistered memory is still good host memory.
  allocation->kind == MemoryKind::registered ? memory.forget(bytes) : memory.mark_freed(*allocation, current_stack());
  announce({Traffic::Kind::release, all_of(bytes), {}, stream});
}

void Tracker::handed_out(const protocol::Piece& piece, Site site) {
  Allocation* added = memory.add_piece({piece.start, piece.start + piece.bytes}, site, piece.pool);
  if (added != nullptr)
    added->spare = piece.requested > 0 ? std::optional(piece.bytes - piece.requested) : std::nullopt;
}

void Tracker::taken_back(const protocol::Piece& piece, Site site) {
  if (Allocation* known = memory.piece_at(piece.start, piece.pool)) memory.mark_freed(*known, site);
}

void Tracker::begin_test() {
  taint = {};
  forget_findings();
  for (Listener* listener : listeners_) listener->on_new_test();
}

Tracker::Side Tracker::side_of(const Footprint& cells) {
  const auto allocation = locate(cells.address, true).allocation;
  // What the tracker has not heard of may be a module's variable, an array or another process's memory.
  if (!allocation) return device.is_pageable(cells.address) ? Side::pageable : Side::device;
  if (allocation->kind == MemoryKind::managed) return Side::managed;
  return allocation->host_can_read() ? Side::pinned : Side::device;
}

// The cases are those of "API synchronization behavior" in the runtime's manual.
Completion Tracker::completion_of_copy(const Footprint& to, const Footprint& from, bool async) {
  const Side target = side_of(to);
  const Side source = side_of(from);
  const auto is_host = [](Side side) { return side == Side::pinned || side == Side::pageable; };
  if (target == Side::pageable || (is_host(target) && is_host(source))) return Completion::done;
  if (async || (target == Side::device && source == Side::device)) return Completion::queued;
  const bool is_staged =
      source == Side::pageable && target == Side::device && to.rows * to.columns > largest_inline_upload;
  return is_staged ? Completion::staged : Completion::done;
}

Completion Tracker::completion_of_fill(const Footprint& to, bool async) {
  return async || side_of(to) == Side::device ? Completion::queued : Completion::done;
}

void Tracker::copied(const Footprint& to, const Footprint& from, const Stream& stream, Completion completion) {
  if (stream.capturing) return;
  const bool tainted = taint.touches(from.range());
  announce({.kind = Traffic::Kind::copy,
            .to = to,
            .from = from,
            .stream = stream,
            .staged = completion == Completion::staged});
  taint.escaped = taint.escaped || tainted;
  if (tainted) taint.add(to.range());
  if (completion == Completion::done) order.synchronize_stream(stream);
}

void Tracker::filled(const Footprint& to, const Stream& stream, Completion completion) {
  if (stream.capturing) return;
  announce({Traffic::Kind::fill, to, {}, stream});
  if (completion == Completion::done) order.synchronize_stream(stream);
}

void Tracker::failed(const FailedTransfer& transfer) {
  for (Listener* listener : listeners_) listener->on_failed_transfer(transfer);
}

void Tracker::launched(std::optional<Stream> stream, Hold hold) {
  if (stream && stream->capturing) return;
  stream ? order.excuse(order.enqueue(*stream, hold).lane) : order.excuse_all();
  memory.note_unseen_work();
  announce_opaque_work(stream);
}

void Tracker::launched(const KernelLaunch& kernel, const Stream& stream) {
  if (stream.capturing) return;
  const Moment moment = order.enqueue(stream, Hold::kernel);
  kernel.may_signal ? order.excuse(moment.lane) : order.shield(moment.lane);
  if (!kernel.may_signal)
    for (Listener* listener : listeners_) listener->on_kernel(kernel, moment);
  for (const KernelAccess& access : kernel.accesses)
    if (Allocation* array = access.writes ? memory.find(access.bytes.begin) : nullptr) array->written = true;
  announce_opaque_work(stream);
}

void Tracker::announce_opaque_work(const std::optional<Stream>& stream) {
  can_signal_ = can_signal_ || (stream && stream->key != 0);
  taint.escaped = taint.escaped || !taint.empty();
  for (Listener* listener : listeners_) listener->on_opaque_work();
}

void Tracker::created(Address handle, Resource resource) {
  endings_.erase(handle);
  owned_.erase(handle);
  if (resource != Resource::descriptor) owned_[handle] = {device.current_context(), resource};
  can_signal_ = can_signal_ || resource == Resource::stream;
  for (Listener* listener : listeners_) listener->on_created(handle);
}

void Tracker::ended(Address handle, const Ending& ending) {
  if (endings_.size() == most_endings) endings_.clear();
  endings_[handle] = ending;
  owned_.erase(handle);
}

std::vector<ByteRange> Tracker::context_ended(Address context, std::string_view routine) {
  const Site site = current_stack();
  order.synchronize_all();
  for (const auto& [handle, owned] : std::map(owned_))
    if (owned.context == context) ended(handle, {routine, site, 0, owned.resource == Resource::stream, true});
  std::vector<ByteRange> released;
  for (Allocation* allocation : memory.ending_with(context)) {
    if (allocation->kind != MemoryKind::registered) released.push_back(allocation->bytes);
    allocation->ended_by = routine;
    const ActingFor acting(site);
    freed(allocation->bytes.begin);
  }
  return released;
}

const Ending* Tracker::ending(Address handle) const {
  const auto known = endings_.find(handle);
  return known == endings_.end() ? nullptr : &known->second;
}

Place Tracker::locate(Address address, bool expect_host) {
  const Allocation* known = memory.find(address);
  if (known != nullptr && known->kind == MemoryKind::mapped) return {memory.with_neighbours(*known)};
  if (known != nullptr && !known->freed) return {*known};
  if (expect_host && known == nullptr && device.is_tracked()) return {.pageable = true};
  if (known != nullptr && known->depth > 0) return {*known};  // To CUDA, its pool is still there.
  // Freed addresses may have gone since to a module's variables, or to the host's allocator.
  if (known != nullptr && known->kind == MemoryKind::stream_ordered) return {*known};
  if (const auto allocation = device.query(address)) return {allocation};
  if (known != nullptr && !(expect_host && device.is_pageable(address))) return {*known};
  return {.pageable = expect_host || device.is_pageable(address)};
}

void Tracker::announce(Traffic traffic) {
  if (traffic.stream && traffic.stream->capturing) traffic.stream.reset();
  if (traffic.stream && traffic.staged) order.synchronize_stream(*traffic.stream);
  if (traffic.stream) traffic.moment = order.enqueue(*traffic.stream);
  Allocation* target = memory.find(traffic.to.address);
  if (target != nullptr) memory.note_upload(*target);
  if (target != nullptr && traffic.kind != Traffic::Kind::allocation) target->written = true;
  const bool is_seen_by_host = traffic.stream && target != nullptr && target->host_can_read();
  taint.clear(traffic.to.range());
  for (Listener* listener : listeners_) listener->on_traffic(traffic);
  if (is_seen_by_host) order.signal(traffic.moment.lane);
}

}  // namespace plumbline::state
