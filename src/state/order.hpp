// Happens-before among streams, as vector clocks. Wherever CUDA's promises are in doubt, work counts as ordered: a
// race that is reported must be certain. So all host threads share one clock.
#pragma once

#include <map>

#include "state/site.hpp"

namespace plumbline::state {

struct Stream {
  Address handle = 0;    ///< As the program passed it.
  Address key = 0;       ///< 0 for the legacy default stream; a thread's own default stream has its own.
  Address context = 0;   ///< Each has its own legacy default stream.
  bool blocking = true;  ///< It waits for the legacy default stream, which waits for it.
  bool capturing = false;
};

/// A piece of work: the tick-th in its lane.
struct Moment {
  std::size_t lane = 0;
  std::uint64_t tick = 0;
};

class Order {
 public:
  /// Queues work, and gives its place.
  Moment enqueue(const Stream& stream);
  /// Whether `earlier` is sure to end before the latest work in `lane` starts.
  [[nodiscard]] bool precedes(Moment earlier, std::size_t lane) const;
  /// Whether the host has waited for it.
  [[nodiscard]] bool is_over(Moment moment) const;
  [[nodiscard]] const Stream& stream_of(std::size_t lane) const { return lanes_[lane].stream; }

  void record_event(Address event, const Stream& stream);
  void forget_event(Address event) { events_.erase(event); }
  void wait_for_event(const Stream& stream, Address event);
  void synchronize_event(Address event);
  void synchronize_stream(const Stream& stream);
  void synchronize_all();

 private:
  using Clock = std::vector<std::uint64_t>;

  struct Lane {
    Stream stream;
    Clock clock;
  };

  std::vector<Lane> lanes_;
  std::map<Address, Clock> events_;
  Clock host_;
};

}  // namespace plumbline::state
