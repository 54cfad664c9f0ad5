// The runtime's copies and fills, as CUPTI reports them. The runtime refuses some before the driver sees them.
#pragma once

#include <cupti.h>

#include "checker/state/tracker.hpp"

namespace plumbline::devices::gpu {

/// Takes the name of a callback: "cudaMemcpy2DAsync_ptsz_v7000".
bool is_transfer(std::string_view name);

/// Nothing if the call, which has returned, succeeded or failed for another reason than its arguments.
std::optional<state::FailedTransfer> failure_of(const CUpti_CallbackData& call);

}  // namespace plumbline::devices::gpu
