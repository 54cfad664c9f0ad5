// Splits work among threads. Pieces depend on sizes alone, never on the number of threads, so sums keep their bits.
#pragma once

#include <plumbline/types.hpp>

#include <algorithm>
#include <functional>

namespace plumbline::backend::cpu {

/// Elements that a piece of work should touch: some tens of microseconds, well above the cost of waking a thread.
inline constexpr Index grain = Index{1} << 16;

constexpr Index divide_up(Index count, Index step) { return (count + step - 1) / step; }

/// Calls piece(0) ... piece(count - 1) on OpenMP's threads, and rethrows an exception of any.
void run_on_threads(Index count, const std::function<void(Index)>& piece);

/// The same, but a single piece stays on this thread and costs nothing extra.
template <class Piece> void parallel_for(Index count, const Piece& piece) {
  if (count == 1) piece(0);
  if (count > 1) run_on_threads(count, std::cref(piece));
}

/// Calls range(first, last) for consecutive ranges of `step` items that cover [0, count).
template <class Range> void parallel_ranges(Index count, Index step, const Range& range) {
  parallel_for(divide_up(count, step), [&](Index piece) { range(piece * step, std::min(count, (piece + 1) * step)); });
}

/// How many items, each touching `cost` elements, make a piece.
constexpr Index items_per_piece(Index cost) { return divide_up(grain, std::max<Index>(cost, 1)); }

/// Calls tile(i, j, rows, columns) for the tiles of at most height x width that cover a rows x columns matrix.
template <class Tile> void parallel_tiles(Index rows, Index columns, Index height, Index width, const Tile& tile) {
  const Index down = divide_up(rows, height);
  const Index area = std::min(rows, height) * std::min(columns, width);
  parallel_ranges(down * divide_up(columns, width), items_per_piece(area), [&](Index first, Index last) {
    for (Index index = first; index < last; ++index) {
      const Index i = index % down * height;
      const Index j = index / down * width;
      tile(i, j, std::min(height, rows - i), std::min(width, columns - j));
    }
  });
}

}  // namespace plumbline::backend::cpu
