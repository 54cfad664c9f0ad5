// The structure of a transpose: a stable sort of the entries by column, then a search for each offset and each row.
#include "library/backend/csr.hpp"
#include "library/cuda/csr/plan.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace plumbline::backend::cuda {
namespace {

/// One key type for both index widths, since each instantiation of the sort is slow to compile.
using Key = Index;

template <class I> __global__ void list_entries(CsrIndices a, const I* columns, Key* keys, Index* positions) {
  const Index k = grid_thread_index();
  if (k >= a.entries) return;
  keys[k] = columns[k] - a.base;
  positions[k] = k;
}

template <class I> __global__ void find_offsets(CsrIndices a, const Key* sorted, I* offsets) {
  const Index j = grid_thread_index();
  if (j > a.columns) return;
  offsets[j] = static_cast<I>(last_where(a.entries + 1, [&](Index k) { return sorted[k - 1] < j; }));
}

template <class I> __global__ void find_rows(CsrIndices a, const I* offsets, const Index* positions, I* rows) {
  const Index k = grid_thread_index();
  if (k >= a.entries) return;
  rows[k] = static_cast<I>(last_where(a.rows, [&](Index i) { return offsets[i] - a.base <= positions[k]; }));
}

/// Either array of a pair may end up with the result.
void sort(Context& context, cub::DoubleBuffer<Key>& keys, cub::DoubleBuffer<Index>& values, Index count, int bits) {
  const CurrentGpu current(context.gpu_index());
  cudaGetLastError();  // CUB would take an allocation that failed earlier for a failure of its own.
  std::size_t bytes = 0;
  const auto call = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, 0, bits, context.stream()),
          "sort a sparse matrix by columns");
  };
  call(nullptr);
  call(Buffer<std::byte>(context, static_cast<Index>(bytes)).data());
}

}  // namespace

void transpose_csr(Context& context, const CsrIndices& indices, void* row_offsets, void* column_indices,
                   Index* positions) {
  const Index entries = indices.entries;
  const Buffer<Key> key_memory(context, 2 * entries);
  const Buffer<Index> spare_positions(context, entries);
  cub::DoubleBuffer<Key> keys(key_memory.data(), key_memory.data() + entries);
  cub::DoubleBuffer<Index> values(positions, spare_positions.data());
  indices.visit([&]<class I>(const I* offsets, const I* columns) {
    if (entries > 0) {
      launch(context, list_entries<I>, thread_each(entries), indices, columns, keys.Current(), positions);
      sort(context, keys, values, entries, floor_log2(indices.columns) + 1);
      if (values.Current() != positions) context.copy(positions, values.Current(), entries * sizeof(Index));
      launch(context, find_rows<I>, thread_each(entries), indices, offsets, positions, static_cast<I*>(column_indices));
    }
    launch(context, find_offsets<I>, thread_each(indices.columns + 1), indices, keys.Current(),
           static_cast<I*>(row_offsets));
  });
}

}  // namespace plumbline::backend::cuda
