// The arguments of the scan kernel, and of the one that keeps inputs for later.
#pragma once

#include "checker/state/poison.hpp"

namespace plumbline::devices::gpu {

/// Several such blocks fill a multiprocessor of any supported GPU.
inline constexpr int scan_threads = 256;
inline constexpr int jobs_per_launch = 8;

/// Enough for every origin of poison, and for the verdicts after them.
inline constexpr int verdict_bits = 10;

/// Where the kernel leaves one poisoned and one non-finite value: (address << verdict_bits) | verdict, or 0 for none.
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

/// One block makes the copies and then says so, and this is the largest.
inline constexpr int keep_threads = 1024;
/// What a thread moves at once, which is also the widest element.
inline constexpr int keep_alignment = 16;

/// Addresses and sizes are multiples of keep_alignment.
struct KeepLaunch {
  struct Piece {
    std::uint64_t to, from, bytes;
  };

  Piece pieces[jobs_per_launch];
  std::uint64_t arrived;  ///< The address of 32 bits that are set after the copies.
};

}  // namespace plumbline::devices::gpu
