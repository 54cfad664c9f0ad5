// Sums that several blocks share. Each block stores its part, and a second kernel adds the parts in a fixed order, so
// that the bits never depend on timing.
#pragma once

#include "cuda/device/launch.cuh"
#include "cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// What a kernel gives its sums to. Finish has wants(k), and is called with (k, total) for each such k.
template <class Sum, class Finish> struct PartSink {
  Sum* stored;  // Null if there is only one part.
  Index count;
  Finish finish;

  __device__ void operator()(Index part, Index k, Sum sum) const {
    if (stored) {
      stored[part * count + k] = sum;
    } else {
      finish(k, sum);
    }
  }
};

/// 2^shift lanes share a sum.
template <class Sum, class Finish> __global__ void add_parts(PartSink<Sum, Finish> sink, int parts, int shift) {
  const Index k = grid_thread_index() >> shift;
  const int lanes = 1 << shift;
  const int lane = thread_index() & (lanes - 1);
  const bool wanted = k < sink.count && sink.finish.wants(k);
  Sum total{};
#pragma unroll 4
  for (int part = lane; wanted && part < parts; part += lanes) total = total + sink.stored[part * sink.count + k];
  total = group_sum(total, lanes);
  if (wanted && lane == 0) sink.finish(k, total);
}

/// Calls queue(sink), which launches a kernel that makes `parts` parts of each of `count` sums, and finishes them.
template <class Sum, class Finish, class Queue>
void sum_in_parts(Context& context, Index count, Index parts, Finish finish, const Queue& queue) {
  const Buffer<Sum> stored(context, parts > 1 ? count * parts : 0);
  const PartSink<Sum, Finish> sink{stored.data(), count, finish};
  queue(sink);
  if (parts == 1) return;
  const int shift = std::min(floor_log2(divide_up(parts, 4)), floor_log2(warp_size));
  launch(context, add_parts<Sum, Finish>, thread_each(count << shift), sink, static_cast<int>(parts), shift);
}

}  // namespace plumbline::backend::cuda
