// The search for one change of arguments that makes a call legal and every operand fit its allocation.
#pragma once

#include "rules/inspection.hpp"

namespace plumbline::rules {

/// If there is such a change, puts it in the diagnosis's `changes` and gives the advice in words. `overflowing`, if
/// given, must then fill its allocation exactly: any smaller size would fit, and prove nothing.
std::optional<std::string> find_repair(const Inspection& inspection, Diagnosis& diagnosis,
                                       const Operand* overflowing = nullptr);

}  // namespace plumbline::rules
