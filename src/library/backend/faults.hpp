// How a solve tells of a fault in its data, if its caller asks.
#pragma once

#include <plumbline/types.hpp>

namespace plumbline::backend {

/// The number of a watched call. They count up from 1 through the process.
using CallNumber = std::uint64_t;

/// Memory that the host and the kernels share. For each kind of fault it keeps the first call that had it, or 0. Only
/// one queue writes to it, so calls never race.
struct FaultRecord {
  CallNumber singular = 0;
  Index zero_pivot = 0;  ///< The lowest position of one in that call.
  CallNumber overflowed = 0;
};

struct Watch {
  FaultRecord* record = nullptr;  ///< Null if nobody asks.
  CallNumber call = 0;
  /// The caller throws as soon as the work is done, so a kernel that sees a fault coming may leave x as it was.
  bool is_prompt = false;
};

}  // namespace plumbline::backend
