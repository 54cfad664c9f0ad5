// The fix for a call whose matrices are stored by rows.
#pragma once

#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

/// `fix` and the diagnosis's changes make the call legal for matrices that are stored by columns. If they are stored by
/// rows, that would silence the checker and leave the answer wrong. So where the sizes fit such a reading, this puts
/// the call that is written for it before `fix`, and in place of the changes.
std::string with_row_major_first(const Inspection& inspection, Diagnosis& diagnosis, std::string fix);

}  // namespace plumbline::rules
