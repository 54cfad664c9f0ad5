// The argument of the probe kernel.
#pragma once

#include <cstdint>

namespace plumbline::devices::gpu {

/// Several such blocks fill a multiprocessor of any supported GPU.
inline constexpr int probe_threads = 256;

/// An explain::Tally.
struct ProbeTally {
  double real, imaginary, size;
};

/// y += M x, where M is a column-major matrix or its transpose.
struct ProbeJob {
  enum class Part : std::uint8_t { i8, u8, i32, f16, bf16, f32, f64 };

  const void* matrix;
  std::int64_t rows, columns, leading;
  std::int64_t lower, upper;  ///< The diagonals that count, below and above the main one.
  std::int64_t diagonal;      ///< i - j on the main one.
  const ProbeTally* x;
  ProbeTally* y;
  double floor;
  Part part;
  bool complex, transposed, conjugated, real_diagonal;
};

}  // namespace plumbline::devices::gpu
