// The arithmetic of laying work out on a grid.
#pragma once

#include "library/backend/kernel.hpp"
#include "library/cuda/context.hpp"

#include <bit>

namespace plumbline::backend::cuda {

constexpr Index divide_up(Index count, Index divisor) { return (count + divisor - 1) / divisor; }
/// Both need count > 0.
constexpr int floor_log2(Index count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))) - 1;
}
constexpr int ceil_log2(Index count) { return floor_log2(2 * count - 1); }

/// Whether the next element in memory is in the next row rather than the next column.
template <class T> constexpr bool runs_down(Strided<T> a) {
  const Index down = a.row_stride < 0 ? -a.row_stride : a.row_stride;
  const Index across = a.column_stride < 0 ? -a.column_stride : a.column_stride;
  return a.columns == 1 || (a.rows > 1 && down <= across);
}

/// A grid with a thread for each of `count` items, and a few to spare.
constexpr Grid thread_each(Index count) { return {divide_up(count, 256), 256}; }

}  // namespace plumbline::backend::cuda
