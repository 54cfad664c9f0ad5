// The numbers of the dot product. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::dot {

constexpr int threads = 512;
/// Elements of each operand that a thread has in flight.
constexpr int batch = 4;
/// Enough loads in flight for the memory, and few sums for the host to add.
constexpr Index blocks_per_multiprocessor = 2;

}  // namespace plumbline::backend::cuda::tuning::dot
