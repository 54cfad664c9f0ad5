// The numbers of the band product that were chosen by measurement on an H100. None affects correctness.
#pragma once

#include "library/backend/scalar.hpp"

namespace plumbline::backend::cuda::tuning::band {

constexpr int threads = 256;
/// Loads of the matrix that a thread has in flight. Along rows, one batch should take a thread's whole share.
template <class T> constexpr int batch_along = sizeof(T) == 16 ? 4 : 8;
template <class T> constexpr int batch_down = 32 / sizeof(T);
/// On a multiprocessor: few enough to leave each thread the registers for a batch.
constexpr int blocks_along = 5;
constexpr int blocks_down = 6;
/// With fewer rows than this, threads share them.
constexpr Index threads_per_multiprocessor = 2048;
/// Below this, adding up the threads' sums costs more than sharing gains.
constexpr Index least_elements_per_thread = 8;
/// Keeps runs of memory at a sector or more.
constexpr Index least_rows_per_block = 8;

}  // namespace plumbline::backend::cuda::tuning::band
