// From a scan's raw sightings to the values that a call really depends on.
#pragma once

#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

struct Suspect {
  const Operand* operand;
  model::Position position;  ///< Of the first such value, if the operand could be read again, or else of any.
  std::uint32_t verdict;
  Index count = 0;  ///< How many there are in that operand or member; 0 if unknown.
  Number value = std::nan("");
};

/// Nothing if no such value of the sighting's operand counts.
std::optional<Suspect> look_closer(const Inspection& inspection, const state::Sighting& sighting);

/// The first input, or output, with a poisoned, or else a non-finite, value that counts. Not all do: a sparse product
/// reads only the part of x that its columns select, for example, and the rest may hold anything.
std::optional<Suspect> find_suspect(Inspection& inspection, bool poison, bool in_output);

}  // namespace plumbline::rules
