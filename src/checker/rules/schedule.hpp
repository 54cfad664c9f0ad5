// How closely each call is inspected, on a device where reading an operand means waiting for its stream.
//
// A call is due when it is new, when something was copied to its operands, and at ever longer intervals. It is then
// inspected thoroughly. The exception is a plain product that differs from earlier ones only in its pointers: the
// rules need no more of it than a scan, which nobody waits for, and now and then a sample to judge an array's type by.
#pragma once

#include <unordered_map>

#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

enum class Depth : std::uint8_t {
  scanned,   ///< Nothing is waited for.
  sampled,   ///< Nor here, but the first values of its arrays are copied in the stream's order, and read on arrival.
  thorough,  ///< All is waited for.
};

/// Hold the tracker's mutex to use it.
class Schedule {
 public:
  /// Digests of a call's site and arguments.
  struct Key {
    Key() = default;
    Key(const contracts::Arguments& arguments, state::Site site);

    std::uint64_t shape = 0;  ///< Without the pointers.
    std::uint64_t exact = 0;
  };

  /// Counts the call.
  bool is_due(const contracts::Arguments& arguments, Key key, state::Memory& memory);
  /// For a call that is due.
  Depth depth_of(const Inspection& inspection, Key key);
  /// Something was found in the call, so its repeats are inspected thoroughly.
  void suspect(Key key);
  /// Its stream could not be waited for, so the next repeat is due too.
  void postpone(Key key);
  void clear() { histories_.clear(); }

 private:
  struct History {
    std::uint64_t calls = 0;
    std::uint64_t uploads = 0;
    bool suspect = false;
    bool overdue = false;

    /// Counts one more call, and says whether it is due.
    bool advance(std::uint64_t uploads_now);
  };

  bool is_sample_due(const Inspection& inspection, Key key);

  std::unordered_map<std::uint64_t, History> histories_;
};

}  // namespace plumbline::rules
