// The CPU device's answers on which a program may give up. The launcher prints the last few if it does.
#pragma once

#include "checker/devices/target.hpp"

namespace plumbline::devices::cpu {

/// After the CPU device has run the call, and left its status in the frame.
void note_refusal(const Route& route, const Frame& frame);

}  // namespace plumbline::devices::cpu
