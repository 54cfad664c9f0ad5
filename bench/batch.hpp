// The vendor's way with a batch on a GPU.
#pragma once

#include "platform.hpp"

namespace plumbline::bench {

/// Members are column-major, and triangles lower. It overwrites `a` with factors, and b in `x` with the solution.
template <class T>
Run gpu_batch_solve(const Platform& platform, BatchSolve::Kind kind, const BatchView<T>& a, const BatchView<T>& x);

/// Members are column-major and not wide. It overwrites both, and leaves each solution in the first rows of its b.
template <class T> Run gpu_batch_fit(const Platform& platform, const BatchView<T>& a, const BatchView<T>& b);

}  // namespace plumbline::bench
