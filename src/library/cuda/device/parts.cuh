// A matrix of sums that several blocks share. Each block stores its part, and a second kernel adds the parts in a fixed
// order, so that the bits never depend on timing.
#pragma once

#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// What a kernel gives its sums to. Finish has wants(i, j), and is called with (i, j, total) for each such cell.
template <class Sum, class Finish> struct PartSink {
  Sum* stored;  // Null if there is only one part.
  Index rows;
  Index columns;
  Finish finish;

  __device__ void operator()(Index part, Index i, Index j, Sum sum) const {
    if (stored) {
      stored[(part * columns + j) * rows + i] = sum;
    } else {
      finish(i, j, sum);
    }
  }
};

/// 2^shift lanes share a sum.
template <class Sum, class Finish> __global__ void add_parts(PartSink<Sum, Finish> sink, int parts, int shift) {
  const Index k = grid_thread_index() >> shift;
  const Index i = k % sink.rows;
  const Index j = k / sink.rows;
  const int lanes = 1 << shift;
  const int lane = thread_index() & (lanes - 1);
  const bool wanted = j < sink.columns && sink.finish.wants(i, j);
  Sum total{};
#pragma unroll 4
  for (int part = lane; part < (wanted ? parts : 0); part += lanes)
    total = total + sink.stored[part * sink.rows * sink.columns + k];
  total = group_sum(total, lanes);
  if (wanted && lane == 0) sink.finish(i, j, total);
}

/// Calls queue(sink), which launches a kernel that makes `parts` parts of each sum, and finishes the sums.
template <class Sum, class Finish, class Queue>
void sum_in_parts(Context& context, Index rows, Index columns, Index parts, Finish finish, const Queue& queue) {
  const Buffer<Sum> stored(context, parts > 1 ? rows * columns * parts : 0);
  const PartSink<Sum, Finish> sink{stored.data(), rows, columns, finish};
  queue(sink);
  if (parts == 1) return;
  // Lanes that share a sum read far apart, so they do only as far as it takes to fill the GPU.
  const Index idle = divide_up(context.gpu().multiprocessors * Index{1024}, rows * columns);
  const int shift = floor_log2(std::min<Index>({divide_up(parts, 4), idle, warp_size}));
  launch(context, add_parts<Sum, Finish>, thread_each((rows * columns) << shift), sink, static_cast<int>(parts), shift);
}

}  // namespace plumbline::backend::cuda
