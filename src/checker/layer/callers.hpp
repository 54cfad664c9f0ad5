// Whose call it is. NVIDIA's libraries call each other, also from threads of their own.
#pragma once

#include "checker/layer/preload/frame.hpp"

namespace plumbline::layer {

/// Whether one of them made the call, which is then none of the checker's business. Ends the run if the CPU device
/// would have to run that library.
bool is_vendors_own(const Frame& frame);

}  // namespace plumbline::layer
