// The vendor's way with a batch of square systems on a GPU.
#pragma once

#include "platform.hpp"

namespace plumbline::bench {

/// Members are column-major, and triangles lower. It overwrites `a` with factors, and b in `x` with the solution.
template <class T>
Run gpu_batch_solve(const Platform& platform, BatchSolve::Kind kind, const BatchView<T>& a, const BatchView<T>& x);

}  // namespace plumbline::bench
