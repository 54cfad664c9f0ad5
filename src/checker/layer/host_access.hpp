// Reports a segmentation fault that comes from the host's use of the device's memory, or of freed CUDA memory.
#pragma once

#include "checker/layer/preload/handover.hpp"
#include "checker/state/tracker.hpp"

namespace plumbline::layer {

void watch_host_accesses(state::Tracker& program, const Preload& preload);

}  // namespace plumbline::layer
