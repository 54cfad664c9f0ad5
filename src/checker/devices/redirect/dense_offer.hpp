// A dense call in the terms of the library's engine. The operands are the contract's, so the generations of the API
// look alike here.
#pragma once

#include "checker/contracts/call.hpp"
#include "model/offer.hpp"

namespace plumbline::devices::redirect {

/// For a call without violations: its work, or why it stays with the vendor.
std::variant<model::offer::Work, model::Verdict> dense_offer(const contracts::Call& call);

}  // namespace plumbline::devices::redirect
