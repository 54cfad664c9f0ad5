// The argument of the scan kernel.
#pragma once

#include "state/poison.hpp"

namespace plumbline::layer::gpu {

inline constexpr int scan_threads = 256;
inline constexpr int jobs_per_launch = 8;

/// Where the kernel leaves one poisoned and one non-finite value: (address << 10) | verdict, or 0 for none.
struct ScanResult {
  std::uint64_t non_finite;
  std::uint64_t poison;
};

/// A model::Footprint, with strides in bytes.
struct ScanJob {
  std::int64_t address;
  const std::int64_t* members;  ///< If set, the addresses that are added to `address`, one for each batch.
  std::int64_t rows, columns, batches;
  std::int64_t row_stride, column_stride, stride_growth, batch_stride;
  std::int64_t lower, upper;
  std::int64_t contiguous_bytes;  ///< If not 0, the cells are exactly these bytes.
  state::Sieve sieve;
  bool complex;
  bool real_diagonal;
  ScanResult* result;
};

struct ScanLaunch {
  ScanJob jobs[jobs_per_launch];  ///< One for each blockIdx.y.
  std::uint64_t* alarm;           ///< Set after any result is.
};

}  // namespace plumbline::layer::gpu
