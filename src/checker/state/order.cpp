#include "checker/state/order.hpp"

#include "checker/contracts/digest.hpp"

namespace plumbline::state {

void Order::join(Clock& clock, const Clock& other) {
  if (clock.size() < other.size()) clock.resize(other.size());
  for (std::size_t i = 0; i < other.size(); ++i)
    if (other[i].work > clock[i].work) clock[i] = other[i];
}

bool Order::has_seen(const Clock& clock, Moment moment) {
  return moment.lane < clock.size() && clock[moment.lane].work >= moment.tick;
}

// A clock that has seen a lane's latest work has seen all before it.
void Order::catch_up(Clock& clock, std::size_t lane) const {
  const Clock& latest = lanes_[lane].clock;
  if (!has_seen(clock, {lane, latest[lane].work})) join(clock, latest);
}

Moment Order::enqueue(const Stream& stream, Hold hold) {
  // A new stream may have the address of one that was destroyed, and other flags.
  const auto same = [&](const Lane& lane) {
    return lane.stream.key == stream.key && lane.stream.context == stream.context &&
           lane.stream.blocking == stream.blocking;
  };
  const auto index = static_cast<std::size_t>(std::ranges::find_if(lanes_, same) - lanes_.begin());
  if (index == lanes_.size()) lanes_.push_back({stream, Clock(index + 1)});
  Lane& lane = lanes_[index];
  lane.stream = stream;
  join(lane.clock, host_);
  for (std::size_t other = 0; other < lanes_.size(); ++other)
    if (stream.follows(lanes_[other].stream)) catch_up(lane.clock, other);
  Reading& own = lane.clock[index];
  ++own.work;
  if (hold != Hold::none) own.hold = own.work;
  if (hold == Hold::gate) own.gate = own.work;
  return {index, own.work};
}

bool Order::precedes(Moment earlier, std::size_t lane) const {
  return has_seen(lanes_[lane].clock, earlier) || has_seen(excused_, earlier);
}

bool Order::is_over(Moment moment) const { return has_seen(host_, moment) || has_seen(excused_, moment); }

void Order::record_event(Address event, const Stream& stream) {
  const std::size_t lane = enqueue(stream).lane;
  events_[event] = lanes_[lane].clock;
}

// An event that has not been recorded yet holds nothing back.
void Order::wait_for_event(const Stream& stream, Address event) {
  const std::size_t lane = enqueue(stream).lane;
  if (const auto recorded = events_.find(event); recorded != events_.end()) join(lanes_[lane].clock, recorded->second);
}

void Order::synchronize_event(Address event) {
  if (const auto recorded = events_.find(event); recorded != events_.end()) join(host_, recorded->second);
}

// A blocking stream comes to depend on the legacy default stream only when work is queued in it.
void Order::synchronize_stream(const Stream& stream) {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
    if (stream.follows(stream_of(lane))) catch_up(stream_of(lane).key == 0 && stream.key != 0 ? excused_ : host_, lane);
}

void Order::synchronize_all() {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) catch_up(host_, lane);
}

void Order::excuse_all() {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) catch_up(excused_, lane);
}

std::uint64_t Order::open_holds(std::size_t lane) const {
  const Clock& clock = lanes_[lane].clock;
  std::uint64_t digest = 0;
  for (std::size_t i = 0; i < clock.size(); ++i)
    if (clock[i].hold != 0 && !has_seen(host_, {i, clock[i].hold}))
      for (const std::uint64_t word : {i, clock[i].hold}) digest = contracts::mixed(digest, word);
  return digest;
}

Hold Order::hold_in(const Clock& clock) const {
  Hold found = Hold::none;
  for (std::size_t i = 0; i < clock.size(); ++i) {
    const auto is_open = [&](std::uint64_t tick) {
      return tick != 0 && !has_seen(host_, {i, tick}) && !has_seen(ended_, {i, tick});
    };
    if (is_open(clock[i].gate)) return Hold::gate;
    if (is_open(clock[i].hold)) found = Hold::kernel;
  }
  return found;
}

Hold Order::hold_ahead(const Stream& stream) const {
  Hold found = Hold::none;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
    if (stream.follows(stream_of(lane)) && !has_seen(host_, {lane, lanes_[lane].clock[lane].work}))
      found = std::max(found, hold_in(lanes_[lane].clock));
  return found;
}

Hold Order::hold_anywhere() const {
  Clock latest(lanes_.size());
  for (std::size_t i = 0; i < lanes_.size(); ++i) latest[i] = lanes_[i].clock[i];
  return hold_in(latest);
}

// Once another thread has added to the lane, its clock no longer says what came before `moment`.
void Order::saw_end(Moment moment) {
  const Clock& clock = lanes_[moment.lane].clock;
  if (clock[moment.lane].work == moment.tick) join(ended_, clock);
}

}  // namespace plumbline::state
