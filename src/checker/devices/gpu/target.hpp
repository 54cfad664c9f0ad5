// Checked calls that the vendor's libraries run on a GPU.
#pragma once

#include "checker/devices/target.hpp"

namespace plumbline::devices::gpu {

/// Starts to watch the driver's calls. Call it once.
Target& start();

}  // namespace plumbline::devices::gpu
