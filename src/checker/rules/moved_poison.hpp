// Unwritten padding that a call only carries along: how to tell it from missing data, and where it has gone.
#pragma once

#include <deque>

#include "checker/rules/sightings.hpp"

namespace plumbline::rules {

enum class Gap : std::uint8_t {
  padding,   ///< The unwritten values may be padding, and stay apart from the others.
  doubtful,  ///< They are only moved, but do not lie as padding does.
  data,      ///< They are, or they reach, what the call is for.
};

/// Judges the unwritten values of an input.
Gap judge_gap(const Inspection& inspection, const Suspect& suspect);

/// Arithmetic in 32 bits or fewer turns poison into a plain NaN, even a multiplication by 1. These are the places where
/// a NaN is known to stand for unwritten values.
class MovedPoison {
 public:
  struct Trail {
    ByteRange bytes;
    std::uint32_t origin;
    bool certain;  ///< Nothing since could have put a NaN of its own there.
  };

  void add(const Trail& trail);
  [[nodiscard]] const Trail* find(Address address) const;

  void overwritten(const Footprint& cells);
  void copied(const Footprint& to, const Footprint& from, bool watched);
  /// Something may have written there.
  void doubt(ByteRange bytes);

 private:
  std::deque<Trail> trails_;
};

}  // namespace plumbline::rules
