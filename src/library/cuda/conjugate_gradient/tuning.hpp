// The numbers of conjugate gradients that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::cg {

/// Blocks of the iteration on a multiprocessor that holds 2048 threads. More would spill registers.
template <class T> constexpr int resident_blocks = sizeof(T) <= 8 ? 6 : 4;
/// Elements of each vector that a thread has in flight.
constexpr int batch = 2;
/// One launch takes steps until it has passed this many entries and rows: some tens of milliseconds, which keeps a
/// display alive and lets other streams in.
constexpr Index work_per_launch = Index{1} << 32;
/// A step of a small problem is all barriers, and counts as this much work.
constexpr Index least_step_work = Index{1} << 20;
/// The true residual gives a row a lane for about this many entries.
constexpr Index residual_entries_per_lane = 8;
/// Enough to fill the GPU in the scan of a vector.
constexpr Index scan_blocks_per_multiprocessor = 8;

}  // namespace plumbline::backend::cuda::tuning::cg
