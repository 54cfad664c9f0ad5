// Elimination with partial pivoting of a narrow panel, a row in each thread's registers.
//
// The time is the chain from one pivot to the next, so no row moves until the end. A key holds a row's number below the
// leading bits of its size, so that one maximum of integers finds both. Blocks tell each other their best rows through
// memory that starts as all ones, where a value is its own signal. A row's registers turn by one at each step, which
// keeps the pivot column in the first and the loop rolled.
#pragma once

#include "library/cuda/square/reductions.cuh"
#include "library/cuda/square/rows.cuh"
#include "library/cuda/square/tuning.hpp"

namespace plumbline::backend::cuda {

/// The key leaves 4 bits for the fraction, so a pivot is at least 16/17 of the largest element.
constexpr int key_row_bits = 17;
constexpr int most_panel_rows = (1 << key_row_bits) - 1;

/// How a panel's rows have moved, counted from its top.
struct Moves {
  int sources[warp_size];  ///< Of the pivots.
  int targets[warp_size];  ///< Of the rows that made way for them, and -1 for the others.
};

/// For each step and block, its best key and that row.
struct Mailboxes {
  static constexpr Word pending = ~Word{0};
  static constexpr Index words_per_block = warp_size * (warp_size + 1);

  Word* words;

  [[nodiscard]] __device__ volatile Word* key(int step, unsigned block) const {
    return words + step * gridDim.x + block;
  }
  [[nodiscard]] __device__ volatile Word* row(int step, unsigned block) const {
    return words + warp_size * ((step + 1) * gridDim.x + block);
  }
};

template <class T> struct Panel {
  T* corner;  ///< Row-major.
  Index pitch;
  int height;
  int width;  ///< Less than panel_width only if it is the height too.
  int* rows;  ///< The permutation, from the panel's top on.
  bool is_first;
  Moves* moves;
  Mailboxes mailboxes;  ///< Without words if there is one block.
};

template <class T> __device__ unsigned key_of(T value, int row) {
  const int high =
      std::max(__double2hiint(real_part(value)) & INT_MAX, __double2hiint(imaginary_part(value)) & INT_MAX);
  return static_cast<unsigned>(high) >> (key_row_bits - 1) << key_row_bits | (most_panel_rows - row);
}
/// The key 0, which says that no row is left, stands for row 0.
__device__ inline int row_of(unsigned key) {
  return key == 0 ? 0 : most_panel_rows - static_cast<int>(key & most_panel_rows);
}

/// One warp trades its block's best key and row for those of the grid. Each lane has a word of the row. The
/// size of a block is a power of two.
__device__ inline unsigned trade(Mailboxes mailboxes, int step, unsigned key, Word& word) {
  if (lane_index() == 0) *mailboxes.key(step, blockIdx.x) = key;
  mailboxes.row(step, blockIdx.x)[lane_index()] = std::min(word, Mailboxes::pending - 1);  // NaN either way.
  Word best = 0;
  do {
    best = 0;
#pragma unroll
    for (int first = 0; first < tuning::lu::most_panel_blocks; first += warp_size)
      if (first + lane_index() < static_cast<int>(gridDim.x))
        best = std::max(best, Word{*mailboxes.key(step, first + lane_index())});
  } while (best == Mailboxes::pending);
  key = warp_maximum(static_cast<unsigned>(best));
  do word = mailboxes.row(step, row_of(key) >> (__ffs(static_cast<int>(blockDim.x)) - 1))[lane_index()];
  while (word == Mailboxes::pending);
  return key;
}

template <class T> struct alignas(16) PanelRow {
  static constexpr int pairs = warp_size / 2;

  T values[panel_width<T>];

  [[nodiscard]] __device__ Word* words() { return reinterpret_cast<Word*>(values); }
  [[nodiscard]] __device__ double2 pair(int k) const {
    if constexpr (is_complex<T>) {
      return {values[k].re, values[k].im};
    } else {
      return {values[2 * k], values[2 * k + 1]};
    }
  }
  __device__ void set_pair(int k, double2 pair) {
    if constexpr (is_complex<T>) {
      values[k] = {pair.x, pair.y};
    } else {
      values[2 * k] = pair.x;
      values[2 * k + 1] = pair.y;
    }
  }
};

/// Called by the first warp, whose rows are the top ones. Returns where this lane's row goes if it `makes_way`.
__device__ inline int make_way(const int* sources, int width, bool makes_way, Moves* moves) {
  const int lane = lane_index();
  const unsigned vacated = __ballot_sync(whole_warp, lane < width && sources[lane] >= width);
  const int rank = __popc(__ballot_sync(whole_warp, makes_way) & ((1U << lane) - 1));
  moves->sources[lane] = lane < width ? sources[lane] : lane;
  return moves->targets[lane] = makes_way ? sources[__fns(vacated, 0, rank + 1)] : -1;
}

template <class T> struct PanelRoom {
  PanelRow<T> pivot;  // Its first element is inverted.
  unsigned keys[warp_size];
  unsigned winning_key;
  int sources[warp_size];
};

/// All blocks must be running at once.
template <class T> __global__ void __launch_bounds__(tuning::lu::most_panel_threads, 1) factor_panel(Panel<T> panel) {
  constexpr int width = panel_width<T>;
  constexpr int parts = warp_size / width;
  __shared__ PanelRoom<T> room;
  auto& [pivot, keys, winning_key, sources] = kept_shared(room);

  const auto row = static_cast<int>(grid_thread_index());
  const bool is_present = row < panel.height;
  const int words = is_present ? parts * panel.width : 0;
  PanelRow<T> own;
#pragma unroll
  for (int k = 0; k < own.pairs; ++k) {
    const double2 pair =
        2 * k < words ? reinterpret_cast<const double2*>(panel.corner + row * panel.pitch)[k] : double2{};
    own.set_pair(k, {pair.x, 2 * k + 1 < words ? pair.y : 0});
  }
  const int origin = panel.is_first || !is_present ? row : panel.rows[row];
  const bool is_shared = panel.mailboxes.words != nullptr;
  const bool has_key = lane_index() * warp_size < static_cast<int>(blockDim.x);

  bool is_active = is_present;
  int target = row;
#pragma unroll 1
  for (int step = 0; step < width; ++step) {
    const unsigned own_key = is_active ? key_of(own.values[0], row) : 0;
    unsigned key = warp_maximum(own_key);
    if (lane_index() == 0) keys[warp_index()] = key;
    const T inverse = inverse_of(own.values[0]);
    const unsigned warp_key = key;
    __syncthreads();
    key = warp_maximum(has_key ? keys[lane_index()] : 0);
    if (warp_key == key && (key != 0 || warp_index() == 0)) {
      if (is_active && own_key == key) {
        pivot = own;
        // A pivot of 0 leaves the rest of a singular matrix finite.
        pivot.values[0] = square(own.values[0]) == 0 ? T{} : inverse;
      }
      __syncwarp();
      // The multipliers that have come round to the end of a row must pass through the update unchanged.
      Word& word = pivot.words()[lane_index()];
      if (key == 0 || lane_index() >= parts * (width - step)) word = 0;
      if (is_shared) {
        Word traded = word;
        winning_key = trade(panel.mailboxes, step, key, traded);
        word = traded;
      }
    }
    __syncthreads();
    if (is_shared) key = winning_key;
    if (thread_index() == 0) sources[step] = row_of(key);
    if (is_active && own_key == key) {
      is_active = false;
      target = step;
    }
    const T multiplier = is_active ? own.values[0] * pivot.values[0] : T{};
    const T finished = is_active ? multiplier : own.values[0];
#pragma unroll
    for (int k = 1; k < width; ++k) own.values[k - 1] = multiply_add(-multiplier, pivot.values[k], own.values[k]);
    own.values[width - 1] = finished;
  }

  if (row < warp_size) {
    __syncwarp();
    const int vacancy = make_way(sources, panel.width, is_active && row < panel.width, panel.moves);
    if (vacancy >= 0) target = vacancy;
  }
#pragma unroll
  for (int k = 0; k < own.pairs; ++k)
    if (2 * k < words) reinterpret_cast<double2*>(panel.corner + target * panel.pitch)[k] = own.pair(k);
  if (is_present) panel.rows[target] = origin;
}

}  // namespace plumbline::backend::cuda
