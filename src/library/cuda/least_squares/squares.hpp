#pragma once

#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

/// squares[j] = the sum of the squares in column j. Any strides.
void sum_squares(Context& context, In<double> a, double* squares);

}  // namespace plumbline::backend::cuda
