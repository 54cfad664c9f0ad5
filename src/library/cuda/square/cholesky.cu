// Cholesky factorisation of a row-major matrix: by halves with cuBLAS between them, down to slabs of columns that take
// one launch each.
//
// In a slab a block owns a square tile. It takes off the products of the tiles to its left as they become final, on the
// tensor cores and straight from the cache, and then factors its tile or solves with the one on the diagonal. Blocks
// draw tickets column by column and wait only for lower ones, so they cannot deadlock, and all but the chain from one
// diagonal tile to the next is done ahead of time.
#include "library/backend/product.hpp"
#include "library/backend/square.hpp"
#include "library/cuda/blas.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/square/rows.cuh"
#include "library/cuda/square/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

template <class T> struct Slab {
  T* corner;
  Index pitch;
  int height;
  int width;
  int position;   // Of the corner on the diagonal.
  int* counters;  // The next ticket, then the finished tiles in each row of them.
  int* failed_minor;
};

template <class T> struct alignas(16) Two {
  T values[2];
};

/// Past this multiprocessor's cache, which may hold an element from before it was final.
__device__ double load_fresh(const double* address) { return __ldcg(address); }
template <class Pair> __device__ Pair load_fresh(const Pair* address) {
  const double2 parts = __ldcg(reinterpret_cast<const double2*>(address));
  return {parts.x, parts.y};
}
__device__ Two<Complex<double>> load_fresh(const Two<Complex<double>>* address) {
  return {load_fresh(address->values), load_fresh(address->values + 1)};
}

/// In a product each warp takes eight of a tile's columns. Afterwards four threads share a row.
template <class T> class Tile {
 public:
  static constexpr int side = panel_width<T>;
  static constexpr int warps = side / 8;
  static constexpr int threads = warps * warp_size;

  struct Room {
    alignas(16) T parts[warps][side][side + 4];
    T square[side][side + 1];
    double scales[side];
    int ticket;
  };

  __device__ Tile(const Slab<T>& slab, Room& room, int row, int column)
      : slab_(slab), room_(room), row_(row), column_(column) {}

  __device__ void update() {
    Sums sums = {};
    if (warp_index() == 0) {
      for_each_pair(sums, [&](int i, int j, T* pair) {
        // The second element may be in a row's padding.
        if (row_ * side + i >= slab_.height || column_ * side + j >= slab_.width) return;
        const Two<T> original = load_fresh(reinterpret_cast<const Two<T>*>(&at(row_, i, j)));
        pair[0] = original.values[0];
        pair[1] = original.values[1];
      });
    }
    Reader left(slab_, row_);
    Reader right(slab_, column_);
#pragma unroll 1
    for (int k = 0; k < column_;) {
      const int ready = std::min(await(k, row_), column_);
      Strip mine = left.next();
      Strip theirs = right.next();
#pragma unroll 1
      for (++k; k < ready; ++k) {
        subtract_product(sums, mine, theirs);
        mine = left.next();
        theirs = right.next();
      }
      subtract_product(sums, mine, theirs);
    }
    for_each_pair(sums, [&](int i, int j, const T* pair) {
      reinterpret_cast<Two<T>&>(room_.parts[warp_index()][i][j]) = {pair[0], pair[1]};
    });
    __syncthreads();
#pragma unroll
    for (int k = 0; k < warps * side / 4; ++k)
      own_[k / warps] = own_[k / warps] + room_.parts[k % warps][own_row()][k / warps * 4 + quarter()];
  }

  /// Above the diagonal it leaves the rows that solve() subtracts.
  __device__ void factor() {
    const int size = std::min(int{side}, slab_.width - column_ * side);
    auto& columns = room_.square;  // They stay unscaled, which keeps the root out of the chain.
#pragma unroll
    for (int k = 0; k < side; ++k) {
      if (quarter() == k % 4) columns[k][own_row()] = own_[k / 4];
      __syncthreads();
      if (k + 1 == side || (k % 8 == 7 && k + 1 >= size)) break;
      const T multiplier = -columns[k][own_row()] * inverse_of(real_part(columns[k][k]));
#pragma unroll
      for (int c = (k + 1) / 4; c < side / 4; ++c)
        own_[c] = multiply_add(multiplier, conjugate_if(true, columns[k][4 * c + quarter()]), own_[c]);
    }
    if (warp_index() == 0) {
      const double pivot = lane_index() < size ? real_part(columns[lane_index()][lane_index()]) : 1;
      if (lane_index() < size) room_.scales[lane_index()] = rsqrt(pivot);
      report(__ballot_sync(whole_warp, !(pivot > 0)));
    }
    __syncthreads();
    for_each_own([&](int i, int j, T&) {
      if (i >= size || j >= size) return;
      const double scale = room_.scales[std::min(i, j)];
      const T value = i == j ? make<T>(real_part(columns[i][i])) : columns[std::min(i, j)][std::max(i, j)];
      at(row_, i, j) = conjugate_if(j > i, value * scale * (j > i ? scale : 1));
    });
  }

  __device__ void solve() {
    await(column_, column_);
    T rows[side / 4];
#pragma unroll
    for (int c = 0; c < side / 4; ++c) rows[c] = load_fresh(&at(column_, own_row(), 4 * c + quarter()));
#pragma unroll
    for (int c = 0; c < side / 4; ++c) room_.square[own_row()][4 * c + quarter()] = rows[c];
    __syncthreads();
    const double scale = inverse_of(real_part(room_.square[lane_index() % side][lane_index() % side]));
#pragma unroll
    for (int k = 0; k < side - 1; ++k) {
      const T known = -broadcast(own_[k / 4], k % 4, 4);
#pragma unroll
      for (int c = (k + 1) / 4; c < side / 4; ++c)
        if (4 * c + quarter() > k) own_[c] = multiply_add(known, room_.square[k][4 * c + quarter()], own_[c]);
    }
    for_each_own([&](int i, int j, T& value) {
      value = value * broadcast(scale, j);
      if (row_ * side + i < slab_.height) at(row_, i, j) = value;
    });
  }

  __device__ void publish() const {
    __syncthreads();
    if (thread_index() == 0) store_release(slab_.counters + 1 + row_, column_ + 1);
  }

 private:
  using Sums = T[side / 16][side / 8][4];

  /// A lane's share of its warp's eight columns of a tile. It has two neighbours, where the tensor cores expect columns
  /// t and t + 4. The sum is the same.
  struct Strip {
    Two<T> rows[side / 8];
  };

  /// Walks along a row of tiles. Rows past the end repeat the last.
  class Reader {
   public:
    __device__ Reader(const Slab<T>& slab, int tile_row)
        : first_(kept(slab.corner + Index{tile_row} * side * slab.pitch + 8 * warp_index() + 2 * quarter())) {
#pragma unroll
      for (int r = 0; r < side / 8; ++r)
        offsets_[r] =
            std::min(8 * r + lane_index() / 4, slab.height - 1 - tile_row * side) * static_cast<int>(slab.pitch);
    }

    __device__ Strip next() {
      Strip strip;
#pragma unroll
      for (int r = 0; r < side / 8; ++r)
        strip.rows[r] = load_fresh(reinterpret_cast<const Two<T>*>(first_ + offsets_[r]));
      first_ += side;
      return strip;
    }

   private:
    const T* first_;
    int offsets_[side / 8];
  };

  static __device__ int own_row() { return thread_index() / 4; }
  static __device__ int quarter() { return thread_index() % 4; }

  /// In this column of tiles.
  [[nodiscard]] __device__ T& at(int tile_row, int i, int j) const {
    return slab_.corner[(tile_row * side + i) * slab_.pitch + column_ * side + j];
  }

  /// Waits for tile k in the diagonal's row and in `other`, and returns how many are finished in both.
  __device__ int await(int k, int other) const {
    for (;;) {
      const int finished = load_acquire(slab_.counters + 1 + (lane_index() % 2 == 0 ? column_ : other));
      const int ready = std::min(finished, __shfl_xor_sync(whole_warp, finished, 1));
      if (__all_sync(whole_warp, ready > k)) return __shfl_sync(whole_warp, ready, 0);
      if (row_ - k > tuning::cholesky::eager_distance) __nanosleep(tuning::cholesky::sleep_nanoseconds);
    }
  }

  static __device__ void subtract_product(Sums& sums, const Strip& left, const Strip& right) {
#pragma unroll
    for (int k = 0; k < side / 16 * (side / 8); ++k) {
      const int r = k / (side / 8);
      const T(&upper)[2] = left.rows[2 * r].values;
      const T(&lower)[2] = left.rows[2 * r + 1].values;
      const T(&across)[2] = right.rows[k % (side / 8)].values;
      warp_multiply_add({upper[0], lower[0], upper[1], lower[1]},
                        {-conjugate_if(true, across[0]), -conjugate_if(true, across[1])}, sums[r][k % (side / 8)]);
    }
  }

  template <class Visit> static __device__ void for_each_pair(Sums& sums, const Visit& visit) {
#pragma unroll
    for (int r = 0; r < side / 8; ++r) {
#pragma unroll
      for (int c = 0; c < side / 8; ++c)
        visit(8 * r + lane_index() / 4, 8 * c + 2 * quarter(), sums[r / 2][c] + r % 2 * 2);
    }
  }

  template <class Visit> __device__ void for_each_own(const Visit& visit) {
#pragma unroll
    for (int c = 0; c < side / 4; ++c) visit(own_row(), 4 * c + quarter(), own_[c]);
  }

  /// Tiles on the diagonal come in turn, so the first failure stays.
  __device__ void report(unsigned failures) const {
    volatile int* const first = slab_.failed_minor;
    if (failures == 0 || lane_index() > 0 || *first != 0) return;
    *first = slab_.position + column_ * side + __ffs(static_cast<int>(failures));
    __threadfence_system();
  }

  const Slab<T>& slab_;
  Room& room_;
  int row_;
  int column_;
  T own_[side / 4] = {};
};

template <class T>
__global__ void __launch_bounds__(Tile<T>::threads, tuning::cholesky::resident_threads / Tile<T>::threads)
    factor_slab(Slab<T> slab) {
  __shared__ typename Tile<T>::Room room;
  if (thread_index() == 0) room.ticket = atomicAdd(slab.counters, 1);
  __syncthreads();
  int below = room.ticket;
  int column = 0;
  for (auto rows = static_cast<int>(divide_up(slab.height, Tile<T>::side)); below >= rows; ++column) below -= rows--;
  Tile<T> tile(slab, kept_shared(room), column + below, column);
  tile.update();
  if (below == 0) {
    tile.factor();
  } else {
    tile.solve();
  }
  tile.publish();
}

/// `a` is some columns, from the diagonal down.
template <class T> void factor_columns(Context& context, Out<T> a, Index position, int* failed_minor) {
  using Own = Tile<Native<T>>;
  using namespace tuning::cholesky;
  if (a.columns <= least_slab_columns || (a.rows - a.columns / 2) * a.columns <= most_slab_elements<T>) {
    const Index rows = divide_up(a.rows, Own::side);
    const Index columns = divide_up(a.columns, Own::side);
    const auto counters = filled<int>(context, 1 + rows);
    return launch(context, factor_slab<Native<T>>, {columns * rows - columns * (columns - 1) / 2, Own::threads},
                  {native(a.data), a.row_stride, static_cast<int>(a.rows), static_cast<int>(a.columns),
                   static_cast<int>(position), counters.data(), failed_minor});
  }
  const Index half = divide_up(a.columns, 2 * least_slab_columns) * least_slab_columns;
  factor_columns(context, a.column_range(0, half), position, failed_minor);
  const Out<T> rest = a.block(half, half, a.rows - half, a.columns - half);
  const In<T> beside = a.block(half, 0, rest.rows, half);
  const In<T> top = beside.row_range(0, rest.columns);
  const Index square = rest.columns >= least_herk_columns ? rest.columns : 0;
  if (square > 0) hermitian_product<T>(context, -1, top.transposed(), 1, rest.row_range(0, square).transposed());
  if (square < rest.rows)
    multiply<T>(context, -1, beside.row_range(square, rest.rows - square), top.adjoint(), 1,
                rest.row_range(square, rest.rows - square));
  factor_columns(context, rest, position + half, failed_minor);
}

}  // namespace

template <class T> void factor_cholesky(Context& context, Out<T> a, Survey* survey) {
  factor_columns(context, a, 0, &survey->failed_minor);
}

PLUMBLINE_PROVIDE_WIDE(cuda, factor_cholesky);

}  // namespace plumbline::backend::cuda
