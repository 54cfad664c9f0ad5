// The summary of `plumbline run`.
#pragma once

#include "checker/protocol/protocol.hpp"

namespace plumbline::report {

/// What was replaced, then a line for each reason to leave calls to the vendor. Empty if there was neither.
std::string redirection_summary(const protocol::Counters& counters);

}  // namespace plumbline::report
