// --verify's products with matrices that stay on the GPU.
#pragma once

#include "checker/explain/verify/linear.hpp"

namespace plumbline::devices::gpu {

/// For the thread's context. Null if the kernel or its memory pool cannot be had. Hold the tracker's mutex.
explain::Gpu* prober();

}  // namespace plumbline::devices::gpu
