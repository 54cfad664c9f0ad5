// The threads that hold one member in their registers. Each has C columns of one row, its slice. A WarpCrew is a group
// of lanes with one slice; a BlockCrew is a whole block with several. Both have the same members.
#pragma once

#include "library/cuda/batch/sizes.cuh"
#include "library/cuda/batch/tuning.hpp"
#include "library/cuda/device/precise.cuh"

namespace plumbline::backend::cuda {

template <class N> struct Pivot {
  int row;
  N own;  ///< This thread's entry in the pivot's column.
};

/// The key of an entry as a pivot. The first of nearly equal rows wins.
template <class N> __device__ Key pivot_key(N entry, int row, bool is_free) {
  return is_free ? (key_of(entry) | 255U) - row : 0;
}
__device__ inline int row_of_key(Key key) { return static_cast<int>(~key & 255U); }

template <class N, int C, int Lanes> struct WarpCrew {
  static constexpr int columns = C;
  static constexpr int lanes = Lanes;
  static constexpr int most_threads = tuning::batch::threads;
  static constexpr bool has_slices = false;

  /// What it needs of its member's shared memory.
  static constexpr int own_bytes(int /*rows*/, int /*slices*/) { return 0; }

  __device__ WarpCrew(int /*slices*/) {}
  __device__ void place(std::byte* /*own*/) {}

  [[nodiscard]] __device__ static int in_block() { return thread_index() / Lanes; }
  [[nodiscard]] __device__ static Index member() { return grid_thread_index() / Lanes; }
  [[nodiscard]] __device__ static int row() { return thread_index() % Lanes; }
  [[nodiscard]] __device__ static constexpr int slice() { return 0; }
  [[nodiscard]] __device__ static constexpr int slices() { return 1; }

  __device__ static void sync() { __syncwarp(); }
  /// Over all the members that must loop together.
  [[nodiscard]] __device__ static bool any(bool holds) { return __any_sync(whole_warp, holds) != 0; }
  [[nodiscard]] __device__ static Key largest(Key key) { return group_largest(key, Lanes); }
  /// Over the slices of a row.
  template <class V, class Join> __device__ static V joined(V value, Join /*join*/) { return value; }

  /// `first` is the thread's first entry, and the column is in slice `active`. Row `fixed` is the pivot unless it is
  /// negative. All of the crew are past what they did before the call.
  __device__ static Pivot<N> choose(N first, bool is_free, int /*active*/, int fixed) {
    __syncwarp();
    return {fixed >= 0 ? fixed : row_of_key(largest(pivot_key(first, row(), is_free))), first};
  }
};

template <class N, int C> class BlockCrew {
 public:
  static constexpr int columns = C;
  static constexpr int most_threads = tuning::batch::most_threads;
  static constexpr bool has_slices = true;

  static constexpr int own_bytes(int rows, int slices) {
    return static_cast<int>(warp_size * sizeof(Key) + rows * slices * sizeof(Precise<N>));
  }

  __device__ explicit BlockCrew(int slices)
      : slices_(slices),
        rows_(static_cast<int>(blockDim.x) / slices),
        slice_(thread_index() / rows_),
        row_(thread_index() - slice_ * rows_) {}
  __device__ void place(std::byte* own) { keys_ = reinterpret_cast<Key*>(own); }

  [[nodiscard]] __device__ static constexpr int in_block() { return 0; }
  [[nodiscard]] __device__ static Index member() { return blockIdx.x; }
  [[nodiscard]] __device__ int row() const { return row_; }
  [[nodiscard]] __device__ int slice() const { return slice_; }
  [[nodiscard]] __device__ int slices() const { return slices_; }

  __device__ static void sync() { __syncthreads(); }
  [[nodiscard]] __device__ static bool any(bool holds) { return holds; }

  [[nodiscard]] __device__ Key largest(Key key) const {
    __syncthreads();
    post(key, warp_index());
    __syncthreads();
    return collect(static_cast<int>(blockDim.x) / warp_size);
  }

  template <class V, class Join> __device__ V joined(V value, Join join) const {
    V* const values = exchange<V>();
    __syncthreads();
    values[thread_index()] = value;
    __syncthreads();
    value = values[row_];
#pragma unroll 1
    for (int other = 1; other < slices_; ++other) value = join(value, values[row_ + other * rows_]);
    return value;
  }

  /// A barrier must come between two calls.
  __device__ Pivot<N> choose(N first, bool is_free, int active, int fixed) const {
    N* const column = exchange<N>();
    if (slice_ == active) {
      column[row_] = first;
      if (fixed < 0) post(pivot_key(first, row_, is_free), row_ / warp_size);
    }
    __syncthreads();
    return {fixed >= 0 ? fixed : row_of_key(collect(rows_ / warp_size)), column[row_]};
  }

 private:
  template <class V> [[nodiscard]] __device__ V* exchange() const { return reinterpret_cast<V*>(keys_ + warp_size); }

  __device__ void post(Key key, int slot) const {
    key = group_largest(key, warp_size);
    if (lane_index() == 0) keys_[slot] = key;
  }
  [[nodiscard]] __device__ Key collect(int slots) const {
    return group_largest(lane_index() < slots ? keys_[lane_index()] : 0, warp_size);
  }

  int slices_;
  int rows_;
  int slice_;
  int row_;
  Key* keys_ = nullptr;
};

}  // namespace plumbline::backend::cuda
