#include "checker/devices/checker.hpp"

#include <cstring>
#include <set>

#include "checker/devices/target.hpp"

namespace plumbline::devices {
namespace {

using rules::Depth;
using rules::Inspection;
using state::Phase;

/// Rules look beyond an operand for evidence, so an allocation of up to this size is kept whole.
constexpr Address largest_kept_whole = Address{64} << 10;

/// Reads scalars and pointer arrays, in stream order, and only from memory that is there.
class StreamLoader : public contracts::Loader {
 public:
  StreamLoader(state::Tracker& tracker, const state::Stream& stream) : tracker_(tracker), stream_(stream) {}

  bool read(void* to, Address from, Index bytes, contracts::Space space) override {
    const bool on_host = space == contracts::Space::host;
    if (from == 0 || (!on_host && !wait())) return false;
    const std::scoped_lock lock(tracker_.mutex);
    const auto allocation = tracker_.locate(from, on_host).allocation;
    if (allocation && (allocation->freed || !allocation->bytes.contains({from, from + bytes}))) return false;
    if (!on_host) return allocation && tracker_.device.read(to, from, bytes, 1, 0);
    if (allocation && !allocation->host_can_read()) return false;
    std::memcpy(to, reinterpret_cast<const void*>(from), bytes);
    return true;
  }

  bool wait(bool program_waits = false) {
    if (!waited_) waited_ = !stream_.capturing && tracker_.device.wait(stream_, program_waits);
    return *waited_;
  }
  [[nodiscard]] bool has_tried() const { return waited_.has_value(); }

 private:
  state::Tracker& tracker_;
  const state::Stream& stream_;
  std::optional<bool> waited_;
};

/// What rules may read of the call's inputs, the smallest first. A matrix comes with its padding and other triangle.
std::vector<model::ByteRange> inputs_of(const Inspection& inspection) {
  std::vector<model::ByteRange> ranges;
  for (const contracts::Operand& operand : inspection.call.operands) {
    if (!operand.reads() || operand.parts() != 1 || operand.indirect || operand.space != contracts::Space::device)
      continue;
    const auto allocation = inspection.place(operand, 0).allocation;
    if (!allocation) continue;
    const model::Footprint& cells = operand.cells;
    const Address padded = operand.pointer + (std::abs(cells.column_stride) + 1) * cells.columns * cells.element_bytes;
    const model::ByteRange hull{std::max(allocation->bytes.begin, std::min(operand.pointer, cells.range().begin)),
                                std::min(allocation->bytes.end, std::max(padded, cells.range().end))};
    if (allocation->kind == state::MemoryKind::mapped) {
      ranges.push_back(cells.range());  // The rest of a reservation may have no memory behind it.
    } else {
      ranges.push_back(allocation->bytes.size() <= largest_kept_whole ? allocation->bytes : hull);
    }
  }
  std::ranges::sort(ranges, {}, &model::ByteRange::size);
  return ranges;
}

/// Notes which allocations now have values, and whether the host can watch that happen.
void note_outputs(const Inspection& inspection) {
  for (const contracts::Operand& operand : inspection.call.operands)
    for (Index part = 0; operand.writes() && part < operand.parts(); ++part) {
      auto* array = inspection.program.memory.find(operand.part_pointer(part));
      if (array == nullptr) continue;
      array->written = true;
      if (array->host_can_read()) inspection.program.order.signal(inspection.moment.lane);
    }
}

}  // namespace

Checker::Checker(state::Tracker& program, Target& target)
    : tracker(program), target_(target), checks_(explain::requested_checks(target)) {
  std::ranges::move(rules::all_checks(program), std::back_inserter(checks_));
  unfinished_.reserve(state::Device::tickets);
}

contracts::Call Checker::preview(Arguments arguments) {
  const state::Stream closed{.capturing = true};
  StreamLoader loader(tracker, closed);
  return contracts::describe(std::move(arguments), &loader);
}

int Checker::check(Arguments arguments, const state::Stream& stream, state::Site site, const Run& run) {
  const rules::Culprit culprit{arguments.routine, site, state::now()};
  const Key key(arguments, site);
  std::unique_lock lock(tracker.mutex);
  const bool due = target_.inspects_every_call() || schedule_.is_due(arguments, key, tracker.memory);
  lock.unlock();
  if (arguments.routine->size_query != nullptr) target_.add_workspace_sizes(arguments, due && !stream.capturing);

  StreamLoader loader(tracker, stream);
  const contracts::Call call = contracts::describe(std::move(arguments), &loader);
  Inspection inspection(call, tracker, stream, culprit);
  inspection.release = [&call] { return bridge::hooks_of(call.routine().library).version(call); };
  const bool has_contents = call.operation != contracts::Operation::transfer && !stream.capturing;
  inspection.due = has_contents && (due || loader.has_tried());
  const Depth depth = has_contents ? depth_of(inspection, key, loader.has_tried()) : Depth::scanned;
  inspection.thorough = depth == Depth::thorough && loader.wait(call.blocking);
  inspection.due = inspection.due || inspection.thorough;

  inspect_before(inspection);
  inspection.status = run_and_scan(inspection, run, key, depth);
  if (!stream.capturing) inspect_after(inspection, key);
  return inspection.status;
}

Depth Checker::depth_of(const Inspection& inspection, Key key, bool has_waited) {
  const std::scoped_lock lock(tracker.mutex);
  const auto needs_contents = [&](const auto& check) { return check->needs_contents(inspection.call); };
  if (target_.inspects_every_call() || has_waited || std::ranges::any_of(checks_, needs_contents))
    return Depth::thorough;
  return inspection.due ? schedule_.depth_of(inspection, key) : Depth::scanned;
}

void Checker::inspect_after(Inspection& inspection, Key key) {
  const contracts::Call& call = inspection.call;
  const std::scoped_lock lock(tracker.mutex);
  for (const auto& check : checks_) check->after(inspection);
  inspection.spread_taint();
  note_outputs(inspection);
  const bool downloads =
      call.operation == contracts::Operation::transfer && call.operands.back().space == contracts::Space::any;
  if (call.blocking || (downloads && inspection.place(call.operands.back(), 0).pageable))
    tracker.order.synchronize_stream(inspection.stream);
  if (inspection.faulty && !target_.inspects_every_call()) schedule_.suspect(key);
}

void Checker::inspect_before(Inspection& inspection) {
  const std::scoped_lock lock(tracker.mutex);
  collect();
  if (inspection.call.follows_all_streams) tracker.order.excuse_all();
  if (!inspection.stream.capturing) inspection.moment = tracker.order.enqueue(inspection.stream);
  for (const auto& check : checks_)
    if (!inspection.refused) check->before(inspection);
  if (inspection.call.operation != contracts::Operation::transfer) return;
  for (const contracts::Operand& operand : inspection.call.operands)
    if (auto* allocation = operand.writes() ? tracker.memory.find(operand.pointer) : nullptr)
      tracker.memory.note_upload(*allocation);
}

int Checker::run_call(Inspection& inspection, const Run& run) {
  for (const auto& check : checks_)
    if (const auto status = check->replace(inspection)) return *status;
  return run(inspection);
}

int Checker::run_and_scan(Inspection& inspection, const Run& run, Key key, Depth depth) {
  const contracts::Call& call = inspection.call;
  const state::Stream& stream = inspection.stream;
  state::Device& device = tracker.device;
  if (inspection.refused || stream.capturing || call.operation == contracts::Operation::transfer)
    return run_call(inspection, run);
  if (inspection.thorough) {
    const int status = run_call(inspection, run);
    inspection.thorough = device.wait(stream, call.blocking);
    if (inspection.thorough && status == 0) inspection.add_sightings(device.scan(call, Phase::outputs));
    return status;
  }

  if (!call.blocking && !device.has_room(stream)) return run_call(inspection, run);
  if (depth == Depth::sampled && !inspection.faulty) sample(inspection, key);
  std::unique_lock lock(tracker.mutex);
  if (depth == Depth::thorough) postpone(inspection, key);  // Its stream could not be waited for.
  const std::size_t ticket = next_ticket_++ % state::Device::tickets;
  if (unfinished_.size() <= ticket) unfinished_.emplace_back();
  // A script's lines say enough. Otherwise the return address alone may lie in a helper or a library.
  const bool has_script = inspection.culprit().site.script != nullptr;
  unfinished_[ticket] = keep(inspection, has_script ? inspection.culprit() : inspection.culprit_with_stack(), key);
  lock.unlock();
  // Once a blocking call has returned, the program is free to change or release its operands.
  device.scan_later(call, call.blocking ? Phase::inputs : Phase::overwritten_inputs, stream, ticket);
  const int status = run_call(inspection, run);
  if (!call.blocking && status == 0) device.scan_later(call, Phase::outputs_and_kept_inputs, stream, ticket);
  return status;
}

Checker::Unfinished Checker::keep(const Inspection& inspection, const rules::Culprit& culprit, Key key) {
  return {keeper_.keep(inspection.call.arguments, key.shape), inspection.stream, culprit, key, inspection.spoiled};
}

void Checker::postpone(Inspection& inspection, Key key) {
  schedule_.postpone(key);
  if (inspection.faulty || inspection.spoiled || inspection.call.routine().step != contracts::Step::compute) return;
  if (auto inputs = tracker.device.keep(inputs_of(inspection), inspection.stream))
    postponed_.push_back(
        {keep(inspection, inspection.culprit_with_stack(), key), std::move(inputs),
         [this, missed = inspection.missed_contents](Inspection& later) { judge_inputs(later, missed); }});
}

/// Waits only if the program is about to, or if there is no room for the copies.
void Checker::sample(Inspection& inspection, Key key) {
  const bool blocking = inspection.call.blocking;
  std::unique_lock lock(tracker.mutex);
  rules::Sampling sampling = rules::sampling_for_types(inspection);
  if (auto copies = blocking ? nullptr : tracker.device.keep(sampling.ranges, inspection.stream)) {
    postponed_.push_back(
        {keep(inspection, inspection.culprit_with_stack(), key), std::move(copies), std::move(sampling.judge)});
    return;
  }
  lock.unlock();
  inspection.thorough = tracker.device.wait(inspection.stream, blocking);
  lock.lock();
  inspection.thorough ? sampling.judge(inspection) : schedule_.postpone(key);
  inspection.thorough = false;
}

void Checker::collect() {
  const std::scoped_lock lock(tracker.mutex);
  // A call's copies are ahead of its scans in the stream, so those of every scan taken here have arrived.
  const auto found = tracker.device.collect();
  collect_postponed();
  judge_scans(found);
}

void Checker::settle(bool afresh) {
  state::Device& device = tracker.device;
  std::unique_lock lock(tracker.mutex);
  std::set<Address> handles;
  const std::size_t waiting =
      std::min(next_ticket_ - std::exchange(settled_tickets_, next_ticket_), unfinished_.size());
  const Address context = waiting > 0 ? device.current_context() : 0;
  for (std::size_t ticket = next_ticket_ - waiting; ticket < next_ticket_; ++ticket) {
    const state::Stream& stream = unfinished_[ticket % state::Device::tickets].stream;
    const bool exists = stream.key == 0 || (device.is_tracked() && !rules::is_destroyed(stream.handle, tracker));
    if (exists && stream.context == context) handles.insert(stream.handle);
  }
  lock.unlock();
  for (const Address handle : handles)
    if (const state::Stream stream = device.stream(handle); !stream.capturing) device.wait(stream, false);
  lock.lock();
  collect();
  if (!afresh) return;
  schedule_.clear();
  tracker.begin_test();
}

void Checker::collect_postponed() {
  std::erase_if(postponed_, [&](const Postponed& postponed) {
    if (!postponed.inputs->is_ready()) return false;
    const contracts::Call call = contracts::describe(postponed.call.arguments.restored());
    Inspection inspection(call, tracker, postponed.call.stream, postponed.call.culprit);
    inspection.late = inspection.thorough = true;
    inspection.kept = postponed.inputs.get();
    postponed.judge(inspection);
    if (inspection.faulty) {
      inspection.spread_taint();
      schedule_.suspect(postponed.call.key);
    }
    return true;
  });
}

void Checker::judge_inputs(Inspection& inspection, bool with_triangles) {
  rules::check_kept_contents(inspection, with_triangles);
  for (const auto& check : checks_)
    if (check->reads_sightings() && !inspection.sightings().empty()) check->before(inspection);
}

void Checker::judge_scans(const std::map<std::size_t, std::vector<state::Sighting>>& found) {
  std::vector<std::size_t> tickets;
  tickets.reserve(found.size());
  for (const auto& [ticket, sightings] : found) tickets.push_back(ticket);
  std::ranges::sort(tickets, {}, [&](std::size_t ticket) { return unfinished_[ticket].culprit.time; });
  for (const std::size_t ticket : tickets) {
    Unfinished& earlier = unfinished_[ticket];
    if (earlier.explained) continue;
    std::ranges::copy(found.at(ticket), std::back_inserter(earlier.seen));
    schedule_.suspect(earlier.key);
    const contracts::Call call = contracts::describe(earlier.arguments.restored());
    Inspection inspection(call, tracker, earlier.stream, earlier.culprit);
    inspection.late = true;
    inspection.add_sightings(earlier.seen);
    for (const auto hook : {&rules::Check::before, &rules::Check::after})
      for (const auto& check : checks_)
        if (check->reads_sightings()) (*check.*hook)(inspection);
    earlier.explained = inspection.faulty;
    if (inspection.faulty) inspection.spread_taint();
  }
}

}  // namespace plumbline::devices
