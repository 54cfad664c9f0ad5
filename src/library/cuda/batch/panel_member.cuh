// Reads one member for the method of panels, and scales it. The warps copy each panel along whichever way is
// contiguous.
#pragma once

#include "library/backend/batch/elements.hpp"
#include "library/backend/batch/probes.hpp"
#include "library/cuda/batch/panel_memory.cuh"

namespace plumbline::backend::cuda {

struct PanelProblem {
  SquareBatch batch;
  int order;
  int padded;
  void* workspaces;
  double tolerated_gap;  ///< Between mirrored entries of a scaled definite member.
  bool runs_down;
};

/// The whole block makes every call.
template <class V> class PanelMember {
 public:
  __device__ PanelMember(const PanelProblem& problem, Index member)
      : memory{static_cast<V*>(problem.workspaces) + Index{blockIdx.x} * (problem.padded * (problem.padded + tile)),
               problem.padded},
        elements(problem.batch, member),
        p_(problem),
        member_(member) {}

  /// Fills the workspace, perhaps but for the tiles above the diagonal. The first solutions become those of the probes,
  /// and the next their right-hand sides.
  __device__ void load(bool stores_upper) {
    constexpr int probes = batch::probes::count;
    M::start(thread_index()) = thread_index() * memory.pitch();
    choose_row_scale();
    row_sum = 0;
    V sides[probes] = {};
#pragma unroll 1
    for (int probe = 0; probe < probes; ++probe)
      M::solution(probe) = make<V>(batch::probes::solution(probe, thread_index()));
#pragma unroll 1
    for (int first = 0; first < p_.padded; first += tile) {
      Slice<V, tile> entries = read(first);
      is_definite() ? compare_with_mirror(entries, first) : measure_columns(entries, first);
      scale_columns(entries, first);
#pragma unroll
      for (int k = 0; k < tile; ++k) row_sum += size_of(own_row()[k] = entries.at[k]);
#pragma unroll
      for (int probe = 0; probe < probes; ++probe)
        for_each_of(M::solutions(probe, first),
                    [&](int k, V known) { sides[probe] = sides[probe] + entries.at[k] * real_part(known); });
      __syncwarp();
      memory.store_panel(first, stores_upper ? 0 : first);
    }
#pragma unroll
    for (int probe = 0; probe < probes; ++probe) M::solution(probes + probe) = sides[probe];
  }

  /// This row's part of a panel, as load() stored it.
  [[nodiscard]] __device__ Slice<V, tile> reload(int first) const {
    Slice<V, tile> entries = read(first);
    scale_columns(entries, first);
    return entries;
  }

  PanelMemory<V> memory;
  batch::Elements<is_complex<V>> elements;
  // Of this thread's row.
  double row_scale = 1;
  double row_sum = 0;
  bool is_fit = true;   ///< False if the member is not for this method.
  bool mirrors = true;  ///< In a definite member: it equals its column to the last bit.

 private:
  using M = PanelMemory<V>;
  using K = Keys<double>;
  using Narrow = std::conditional_t<is_complex<V>, Complex<float>, float>;

  [[nodiscard]] __device__ bool is_definite() const { return p_.batch.shape == SquareShape::positive_definite; }
  [[nodiscard]] __device__ static V* own_row() { return M::own().panel[lane_index()]; }
  [[nodiscard]] __device__ V staged(int k) const { return conjugate_if(p_.batch.a.first.conjugated, own_row()[k]); }

  template <class N> __device__ void start_staging(int first, bool transposes) const {
    const In<N> stored = retyped<const N>(p_.batch.a)[member_];
    const In<N> a = transposes ? stored.transposed() : stored;
    const bool runs_down = p_.runs_down != transposes;
    const int down = runs_down ? lane_index() : lane_index() / tile;
    const int across = runs_down ? 0 : lane_index() % tile;
    const int i = warp_index() * warp_size + down;
    const int rows_left = p_.order - i;
    const int columns_left = p_.order - first - across;
    const int present = min(rows_left, columns_left) <= 0 ? 0 : runs_down ? columns_left : (rows_left + 1) / 2;
    const N* source = kept(&a(i, first + across));
    V* target = &M::own().panel[down][across];
#pragma unroll 4
    for (int k = 0; k < tile; ++k) {
      start_copy(reinterpret_cast<N*>(target), source, k < present);
      source = kept(source + (runs_down ? a.column_stride : 2 * a.row_stride));
      target += runs_down ? 1 : 2 * (tile + 1);
    }
  }

  /// Brings a panel of the matrix or of its transpose to shared memory.
  __device__ void stage(int first, bool transposes) const {
    __syncwarp();
    p_.batch.single ? start_staging<Narrow>(first, transposes) : start_staging<V>(first, transposes);
    finish_copies();
    if (p_.batch.single) {
#pragma unroll 8
      for (int k = 0; k < tile; ++k) {
        Narrow entry;
        memcpy(&entry, __builtin_assume_aligned(own_row() + k, sizeof(V)), sizeof(entry));
        own_row()[k] = convert<V>(entry);
      }
    }
    const int diagonal = thread_index() - first;
    if (thread_index() >= p_.order && diagonal >= 0 && diagonal < tile) own_row()[diagonal] = make<V>(1);
  }

  /// With the row's scale.
  [[nodiscard]] __device__ Slice<V, tile> read(int first) const {
    stage(first, false);
    Slice<V, tile> entries;
#pragma unroll
    for (int k = 0; k < tile; ++k) entries.at[k] = staged(k) * row_scale;
    return entries;
  }

  __device__ static void scale_columns(Slice<V, tile>& entries, int first) {
    for_each_of(M::column_scales(first), [&](int k, double scale) { entries.at[k] = entries.at[k] * scale; });
  }

  __device__ void choose_row_scale() {
    if (is_definite()) {
      if (thread_index() < p_.order)
        row_scale = K::root_leveller(key_of(batch::real_of(elements.a(thread_index(), thread_index()))));
      M::column_scale() = row_scale;
      return;
    }
    if (thread_index() < tile) M::header().column_sizes[thread_index()] = 0;
    Key size = 0;
#pragma unroll 1
    for (int first = 0; first < p_.padded; first += tile) {
      stage(first, false);
#pragma unroll
      for (int k = 0; k < tile; ++k) size = max(size, key_of(own_row()[k]));
    }
    row_scale = K::leveller(size);
  }

  __device__ void measure_columns(const Slice<V, tile>& entries, int first) {
    Key* const sizes = M::header().column_sizes;
    Key own = 0;
#pragma unroll
    for (int k = 0; k < tile; ++k) {
      const Key size = group_largest(key_of(entries.at[k]), warp_size);
      if (lane_index() == k) own = size;
    }
    if (lane_index() < tile) atomicMax(sizes + lane_index(), own);
    __syncthreads();
    if (const int k = thread_index() - first; k >= 0 && k < tile) {
      is_fit = is_within<double>(sizes[k]);
      M::column_scale() = K::leveller(sizes[k]);
      sizes[k] = 0;
    }
    __syncthreads();
  }

  __device__ void compare_with_mirror(const Slice<V, tile>& entries, int first) {
    stage(first, true);
    Key size = 0;
    for_each_of(M::column_scales(first), [&](int k, double scale) {
      size = max(size, key_of((entries.at[k] - conjugate_if(true, staged(k)) * row_scale) * scale));
    });
    mirrors = mirrors && size == 0;
    is_fit = is_fit && K::size(size) < p_.tolerated_gap;
  }

  const PanelProblem& p_;
  Index member_;
};

}  // namespace plumbline::backend::cuda
