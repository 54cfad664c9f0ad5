#include "state/order.hpp"

namespace plumbline::state {
namespace {

void join(std::vector<std::uint64_t>& clock, const std::vector<std::uint64_t>& other) {
  if (clock.size() < other.size()) clock.resize(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

bool has_seen(const std::vector<std::uint64_t>& clock, Moment moment) {
  return moment.lane < clock.size() && clock[moment.lane] >= moment.tick;
}

}  // namespace

Moment Order::enqueue(const Stream& stream) {
  const auto same = [&](const Lane& lane) {
    return lane.stream.key == stream.key && lane.stream.context == stream.context;
  };
  const auto index = static_cast<std::size_t>(std::ranges::find_if(lanes_, same) - lanes_.begin());
  if (index == lanes_.size()) lanes_.push_back({stream, Clock(index + 1)});
  Lane& lane = lanes_[index];
  lane.stream = stream;
  join(lane.clock, host_);
  for (const Lane& other : lanes_) {
    const bool involves_legacy = stream.key == 0 || other.stream.key == 0;
    if (involves_legacy && stream.blocking && other.stream.blocking && other.stream.context == stream.context)
      join(lane.clock, other.clock);
  }
  return {index, ++lane.clock[index]};
}

bool Order::precedes(Moment earlier, std::size_t lane) const { return has_seen(lanes_[lane].clock, earlier); }

bool Order::is_over(Moment moment) const { return has_seen(host_, moment); }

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

void Order::synchronize_stream(const Stream& stream) {
  const std::size_t lane = enqueue(stream).lane;
  join(host_, lanes_[lane].clock);
}

void Order::synchronize_all() {
  for (const Lane& lane : lanes_) join(host_, lane.clock);
}

}  // namespace plumbline::state
