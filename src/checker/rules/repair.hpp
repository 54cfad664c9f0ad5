// The search for one change of arguments that makes a call legal and every operand fit its allocation.
#pragma once

#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

/// If there is such a change, puts it in the diagnosis's `changes` and gives the advice in words. `overflowing`, if
/// given, must then fill its allocation exactly: any smaller size would fit, and prove nothing.
std::optional<std::string> find_repair(const Inspection& inspection, Diagnosis& diagnosis,
                                       const Operand* overflowing = nullptr);

/// The most operands that any such change makes fill their allocations exactly.
int most_exact_fits(const Inspection& inspection);

enum class Fit : std::uint8_t { outside, inside, exact };

/// How an operand, which may be one of a changed call, lies in the allocation that it points into.
Fit fit_of(const Inspection& inspection, const Operand& operand);

}  // namespace plumbline::rules
