// Happens-before among streams, as vector clocks. Wherever CUDA's promises are in doubt, work counts as ordered: a
// race that is reported as an error must be certain. So all host threads share one clock.
#pragma once

#include <map>

#include "checker/state/site.hpp"

namespace plumbline::state {

struct Stream {
  Address handle = 0;    ///< As the program passed it.
  Address key = 0;       ///< 0 for the legacy default stream; a thread's own default stream has its own.
  Address context = 0;   ///< Each has its own legacy default stream.
  bool blocking = true;  ///< It waits for the legacy default stream, which waits for it.
  bool capturing = false;

  /// Whether new work in this stream waits for all that is in `other`.
  [[nodiscard]] bool follows(const Stream& other) const {
    const bool by_legacy_rule = (key == 0 || other.key == 0) && blocking && other.blocking;
    return context == other.context && (key == other.key || by_legacy_rule);
  }
};

/// A piece of work: the tick-th in its lane.
struct Moment {
  std::size_t lane = 0;
  std::uint64_t tick = 0;
};

/// Work that may keep its stream waiting for something that the program has yet to do. In rising order of likelihood.
enum class Hold : std::uint8_t {
  none,
  kernel,  ///< It could spin on a flag, though few do.
  gate,    ///< A host function, or a wait for a value or a semaphore.
};

class Order {
 public:
  /// Queues work, and gives its place.
  Moment enqueue(const Stream& stream, Hold hold = Hold::none);
  /// Whether `earlier` counts as ended before the latest work in `lane` starts.
  [[nodiscard]] bool precedes(Moment earlier, std::size_t lane) const;
  /// Whether it precedes all work that is yet to be queued.
  [[nodiscard]] bool is_over(Moment moment) const;
  [[nodiscard]] const Stream& stream_of(std::size_t lane) const { return lanes_[lane].stream; }

  void record_event(Address event, const Stream& stream);
  void forget_event(Address event) { events_.erase(event); }
  void wait_for_event(const Stream& stream, Address event);
  void synchronize_event(Address event);
  void synchronize_stream(const Stream& stream);
  void synchronize_all();

  /// Makes the work in a lane so far, or in all lanes, precede what is queued later, though it may still be running.
  void excuse(std::size_t lane) { join(excused_, lanes_[lane].clock); }
  void excuse_all();
  /// The lane's latest work is a kernel that shows no sign of signalling. It still could, so what it follows is in no
  /// certain race.
  void shield(std::size_t lane) { join(shielded_, lanes_[lane].clock); }
  [[nodiscard]] bool is_shielded(Moment moment) const { return has_seen(shielded_, moment); }
  /// The lane's latest work wrote where the host can watch, so the host may know when it and all before it have ended.
  void signal(std::size_t lane) { join(signalled_, lanes_[lane].clock); }
  [[nodiscard]] bool is_signalled(Moment moment) const { return has_seen(signalled_, moment); }
  /// A digest of the holds ahead of the lane's latest work that the program has not waited for. If two pieces of work
  /// differ in it, a hold may be keeping one of them back until the other has ended.
  [[nodiscard]] std::uint64_t open_holds(std::size_t lane) const;

  /// The likeliest hold that is not known to have ended: ahead of new work in `stream`, or anywhere.
  [[nodiscard]] Hold hold_ahead(const Stream& stream) const;
  [[nodiscard]] Hold hold_anywhere() const;
  /// The layer has seen the lane's work end, up to `moment`. That orders nothing for the program.
  void saw_end(Moment moment);

 private:
  /// The ticks of a lane's latest work, and of the latest hold and gate in it.
  struct Reading {
    std::uint64_t work = 0;
    std::uint64_t hold = 0;
    std::uint64_t gate = 0;
  };
  using Clock = std::vector<Reading>;

  struct Lane {
    Stream stream;
    Clock clock;
  };

  static void join(Clock& clock, const Clock& other);
  static bool has_seen(const Clock& clock, Moment moment);
  void catch_up(Clock& clock, std::size_t lane) const;
  [[nodiscard]] Hold hold_in(const Clock& clock) const;

  std::vector<Lane> lanes_;
  std::map<Address, Clock> events_;
  Clock host_;
  Clock excused_;
  Clock shielded_;
  Clock signalled_;
  Clock ended_;
};

}  // namespace plumbline::state
