// Looks through operands for poison, NaNs and infinities.
#pragma once

#include <functional>

#include "checker/contracts/call.hpp"
#include "checker/state/poison.hpp"
#include "checker/state/site.hpp"

namespace plumbline::state {

struct Sighting {
  std::size_t operand;    ///< Its position among the call's operands.
  bool is_output;         ///< It was seen in what the call wrote.
  Address address;        ///< Of one such value.
  std::uint32_t verdict;  ///< The poison's origin, or value_is_non_finite.

  [[nodiscard]] bool is_poison() const { return verdict < poison_origins; }
};

/// Which operands to look at.
enum class Phase : std::uint8_t {
  inputs,
  outputs,
  overwritten_inputs,      ///< The inputs that the call will change.
  outputs_and_kept_inputs  ///< All that is left after `overwritten_inputs`, to be scanned in one go after the call.
};

bool is_scanned(const contracts::Call& call, const contracts::Operand& operand, Phase phase);
/// Whether a sighting in `operand` during `phase` is in what the call wrote.
bool is_output(const contracts::Operand& operand, Phase phase);

Sieve sieve_for(model::Element element);

struct CellVerdict {
  model::Position position;
  std::uint32_t verdict;
};

/// Calls `found` for the suspect cells of `cells`, which are `operand`'s or a copy of them in host memory, in the order
/// of the columns, until it returns false.
void scan_on_host(const contracts::Operand& operand, const Footprint& cells,
                  const std::function<bool(const CellVerdict&)>& found);

}  // namespace plumbline::state
