// A vendor routine on the CPU device.
#pragma once

#include "checker/devices/checker.hpp"

namespace plumbline::devices::cpu {

/// Answers a size query, or checks a call and runs it if that is safe, now or when its graph is launched. Gives the
/// status. Throws contracts::Unsupported.
int emulate_call(Checker& checker, Arguments arguments, const state::Stream& stream, state::Site site);

}  // namespace plumbline::devices::cpu
