// The reports on a contract's requirements, for a call that the checker or the library has found to break one.
#pragma once

#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

/// The call must have a violation.
void explain_violation(const Inspection& inspection, Diagnosis& d);
void explain_unsupported(const contracts::Violation& lack, Diagnosis& d);

}  // namespace plumbline::rules
