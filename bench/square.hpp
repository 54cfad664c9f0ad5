// The vendor's bare way to solve a dense square system: getrf and getrs, or potrf and potrs.
#pragma once

#include "platform.hpp"

namespace plumbline::bench {

/// Overwrites `a` with its factors, and x with the solution for the right-hand sides that it held.
template <class T>
Run gpu_square_solve(const Platform& platform, bool is_definite, const MatrixView<T>& a, const MatrixView<T>& x);

}  // namespace plumbline::bench
