// The one way of every intercepted call: decode, check, execute, check the result.
#pragma once

#include "checker/devices/target.hpp"

namespace plumbline::layer {

/// Where calls run. The layer sets this as it starts.
inline devices::Target* target = nullptr;

/// Gives a function to jump to with the same arguments, or null once the results are in the frame.
void* dispatch(machine::Frame& frame);

}  // namespace plumbline::layer
