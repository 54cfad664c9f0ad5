// Crout's factorisation of a member in a PanelMemory, and solves with it, on the tensor cores.
//
// A panel is brought up to date by one product with all that precedes it, so each element of the workspace is written
// once. It is then eliminated in registers, a row in each thread, with one barrier a column. The same steps invert the
// two triangles of its diagonal tile, so a solve is products alone. A tile's U^-1 takes its place, and its L^-1 lies
// past the end of its rows. Multipliers and U^-1 are stored negated, so every product adds.
#pragma once

#include "library/cuda/batch/panel_memory.cuh"

#include <array>

namespace plumbline::backend::cuda {

/// With pivoting, the rows of U are stored before L^-1 is applied to them, and the multipliers after: the rows are raw.
enum class Elimination {
  pivoted,
  unpivoted,  ///< The same for a definite member whose mirrored entries differ by rounding.
  hermitian,  ///< The rows of U are read off the panel, which halves the products.
};

/// The whole block makes every call. The phases are not inlined: each needs all the registers, and gets too few if the
/// compiler hoists the addresses of all out of the loop over members.
template <class V> struct PanelFactors {
  PanelMemory<V> memory;
  Elimination kind;

  /// False in some thread if a pivot's real part is not positive.
  __device__ __noinline__ static bool factor(PanelFactors self) {
    bool is_positive = true;
#pragma unroll 1
    for (int first = 0; first < self.memory.padded; first += tile) {
      update_tiles(self, first, true);
      eliminate(self, first);
      __syncthreads();
      self.memory.store_panel(first, first + tile);
      self.store_diagonal_tile(first);
      if (!self.has_raw_rows()) self.store_mirrored_rows(first);
      if (self.has_raw_rows() && first > 0) update_tiles(self, first, false);
      is_positive = is_positive && real_part(M::header().pivots[lane_index() % tile]) > 0;
      __syncthreads();
    }
    return is_positive;
  }

  /// The panel's first columns hold right-hand sides, by the places of their rows. They become the negated solutions.
  __device__ __noinline__ static void solve(PanelFactors self) {
    // A warp alone writes its tiles of them, and others read one after a barrier.
    const int padded = self.memory.padded;
    const int own = warp_index() * warp_size;
#pragma unroll 1
    for (int turn = 0; turn < 2 * padded; turn += tile) {
      const bool descends = turn < padded;
      const int k = descends ? turn : 2 * padded - tile - turn;
      if (k / warp_size == warp_index()) {
        if (descends != self.has_raw_rows()) self.multiply(k, padded, k, false);
        if (!descends) self.multiply(k, k, k, false);
      }
      __syncthreads();
#pragma unroll 1
      for (int top = own; top < min(own + warp_size, padded); top += tile)
        if (descends ? top > k : top < k) self.multiply(top, k, k, true);
    }
    __syncwarp();
  }

 private:
  using M = PanelMemory<V>;
  using Two = Slice<V, 2>;

  [[nodiscard]] __device__ bool has_raw_rows() const { return kind != Elimination::hermitian; }

  // A lane has two rows of a tile, 8 apart, and two neighbouring columns of each 8.
  [[nodiscard]] __device__ static int own_row() { return static_cast<int>(threadIdx.x % warp_size / 4); }
  [[nodiscard]] __device__ static int own_column() { return static_cast<int>(threadIdx.x % 4 * 2); }

  /// The lane's first columns of its two rows, in the workspace's tile at (top, left).
  [[nodiscard]] __device__ std::array<V*, 2> own_cells(int top, int left) const {
    const int* const starts = &M::start(top) + own_row();
    return {memory.work(starts[0] + left + own_column()), memory.work(starts[8] + left + own_column())};
  }

  /// sums += (the tile at `cells`) times (the 16 rows that `right` gives).
  template <int Eights, class Right>
  __device__ static void accumulate(V (&sums)[Eights][4], std::array<V*, 2> cells, const Right& right) {
#pragma unroll
    for (int k = 0; k < tile; k += 8) {
      const Two above = *reinterpret_cast<const Two*>(cells[0] + k);
      const Two below = *reinterpret_cast<const Two*>(cells[1] + k);
      const V* const even = right(k + own_column());
      const V* const odd = right(k + own_column() + 1);
#pragma unroll
      for (int h = 0; h < Eights; ++h)
        warp_multiply_add({above.at[0], below.at[0], above.at[1], below.at[1]}, {even[8 * h], odd[8 * h]}, sums[h]);
    }
  }

  /// Brings the warp's tiles of the panel up to date, into shared memory; or else its tiles of U's rows, in place.
  __device__ __noinline__ static void update_tiles(PanelFactors self, int first, bool of_panel) {
    const int own = warp_index() * warp_size;
#pragma unroll 1
    for (int far = max(own, first + (of_panel ? 0 : tile)); far < min(own + warp_size, self.memory.padded);
         far += tile) {
      const int left = of_panel ? first : far;
      const std::array<V*, 2> rows = self.own_cells(of_panel ? far : first, 0);
      const auto cells = [&](int k) { return reinterpret_cast<Two*>(rows[k % 2] + left + k / 2 * 8); };
      V sums[2][4];
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const Two two = *cells(k);
        sums[k / 2][k % 2 * 2] = two.at[0];
        sums[k / 2][k % 2 * 2 + 1] = two.at[1];
      }
      const V* const columns = self.memory.work(left + own_row());
#pragma unroll(is_complex<V> ? 1 : 2)
      for (int past = 0; past < first; past += tile) {
        const int* const starts = &M::start(past);
        accumulate(sums, {rows[0] + past, rows[1] + past}, [&](int k) { return columns + starts[k]; });
      }
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const Two two{{sums[k / 2][k % 2 * 2], sums[k / 2][k % 2 * 2 + 1]}};
        if (of_panel) {
          V* const row = &M::own().panel[far - own + own_row() + k % 2 * 8][k / 2 * 8 + own_column()];
          row[0] = two.at[0];
          row[1] = two.at[1];
        } else {
          *cells(k) = two;
        }
      }
    }
    __syncwarp();
  }

  /// The right-hand sides' tile at `top` becomes, or gains, the workspace's at (top, left) times their tile at `known`.
  __device__ void multiply(int top, int left, int known, bool adds) const {
    V* const own = M::panel_row(top) + own_row() * (tile + 1) + own_column();
    const auto cell = [&](int index) -> V& { return own[index / 2 * 8 * (tile + 1) + index % 2]; };
    V sums[1][4];
#pragma unroll
    for (int index = 0; index < 4; ++index) sums[0][index] = adds ? cell(index) : V{};
    const V* const column = M::panel_row(known) + own_row();
    accumulate(sums, own_cells(top, left), [&](int k) { return column + k * (tile + 1); });
    __syncwarp();
#pragma unroll
    for (int index = 0; index < 4; ++index) cell(index) = sums[0][index];
    __syncwarp();
  }

  /// Each step puts the negated multiplier where it clears an entry. Rows that are still free apply it to their earlier
  /// multipliers too, which yields L^-1; rows that have been the pivot go on being cleared, which yields U^-1.
  __device__ __noinline__ static void eliminate(PanelFactors self, int first) {
    // A key is a flag for a free row, the leading bits of a size if there is pivoting, and the thread's number negated.
    constexpr Key of_thread = 1023;
    constexpr Key of_free_row = 1U << 31;
    Candidate<V>* const offers = M::own().candidates;
    if (warp_index() < first / warp_size) {
      if (lane_index() < 2) offers[lane_index()].key = 0;
#pragma unroll 1
      for (int step = 0; step < tile; ++step) __barrier_sync(0);
      return;
    }
    int place = thread_index();
    const int start = M::start(place);
    const bool takes_part = place >= first && place < self.memory.padded;
    const bool inverts = self.has_raw_rows() || place < first + tile;
    const Key size_bits = self.kind == Elimination::pivoted ? ~of_thread : 0;
    const Candidate<V>* const rivals = M::of_warp(min(threadIdx.x % warp_size, blockDim.x / warp_size - 1)).candidates;
    bool is_free = takes_part;
    Slice<V, tile> a;
#pragma unroll
    for (int k = 0; k < tile; ++k) a.at[k] = M::panel_row(place)[k];
#pragma unroll
    for (int step = 0; step < tile; ++step) {
      const V entry = a.at[step];
      const Key key = (is_free ? (key_of(entry) & size_bits) | of_free_row : 0) | (of_thread - threadIdx.x);
      a.at[step] = reciprocal(entry);
      if (key == group_largest(key, warp_size)) {
        store(offers[step % 2].row, a);
        offers[step % 2].key = key;
        offers[step % 2].place = place;
      }
      __barrier_sync(0);
      const Key best = group_largest(rivals[step % 2].key, warp_size);
      const Candidate<V>& pivot = M::of_warp((~best & of_thread) / warp_size).candidates[step % 2];
      const bool is_pivot = key == best;
      const int vacated = pivot.place;
      place = is_pivot ? first + step : place == first + step ? vacated : place;
      is_free = is_free && !is_pivot;
      if (is_pivot) {
        M::header().pivots[step] = entry;
        M::header().over_pivots[step] = a.at[step];
      }
      const V multiplier = -entry * pivot.row.at[step];
      const V for_later = is_pivot ? V{} : multiplier;
      const V for_earlier = is_free && inverts ? multiplier : V{};
      for_each_of(pivot.row, [&](int k, V value) {
        if (k != step) a.at[k] = multiply_add(k < step ? for_earlier : for_later, value, a.at[k]);
      });
      a.at[step] = is_pivot ? make<V>(1) : multiplier;
    }
    if (!takes_part) return;
    M::start(place) = start;
#pragma unroll
    for (int k = 0; k < tile; ++k) M::panel_row(place)[k] = a.at[k];
  }

  __device__ void store_diagonal_tile(int first) const {
    const int j = thread_index() % tile;
#pragma unroll 2
    for (int i = thread_index() / tile; i < tile; i += static_cast<int>(blockDim.x) / tile) {
      const V entry = M::panel_row(first)[i * (tile + 1) + j];
      V* const row = memory.work_row(first + i);
      row[first + j] = j >= i ? -(entry * M::header().over_pivots[i]) : V{};
      row[memory.padded + j] = j <= i ? entry : V{};
    }
  }

  __device__ void store_mirrored_rows(int first) const {
    if (thread_index() < first + tile || thread_index() >= memory.padded) return;
    V* const column = memory.work(first * memory.pitch() + thread_index());
#pragma unroll 8
    for (int k = 0; k < tile; ++k)
      column[k * memory.pitch()] = conjugate_if(true, -M::own().panel[lane_index()][k] * M::header().pivots[k]);
  }
};

}  // namespace plumbline::backend::cuda
