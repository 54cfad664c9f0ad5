// The CPU device's answers on which a program may give up. The launcher prints the last few if it does.
#pragma once

#include <string_view>

#include "checker/layer/preload/frame.hpp"

namespace plumbline::layer {

/// After the CPU device has run `routine`, and left its status in the frame.
void note_refusal(std::string_view routine, bool of_runtime, const Frame& frame);

}  // namespace plumbline::layer
