// An explanation as a corrected call.
#pragma once

#include "checker/explain/expect/search.hpp"
#include "checker/protocol/finding.hpp"

namespace plumbline::explain {

/// Makes the first explanation the finding's fix, and mentions the other.
void propose(protocol::Finding& finding, const Call& call, std::span<const Explanation> explanations);

}  // namespace plumbline::explain
