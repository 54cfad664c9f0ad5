// The GPU vendor's way to a tridiagonal system.
#pragma once

#include "platform.hpp"

namespace plumbline::bench {

/// cuSPARSE's gtsv2 or gtsv2_nopivot, in place in x. `rows` holds a row of the matrix in each of its rows: three
/// columns, with 0 in its corners. Only in a build with CUDA.
template <class T>
Run vendor_tridiagonal(Handles& handles, bool pivots, const MatrixView<T>& rows, const MatrixView<T>& x);

}  // namespace plumbline::bench
