// How the lanes of a warp share rows of unequal length.
#pragma once

#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// A row's entries.
template <class I> struct Span {
  I begin;
  I end;
};

/// sum(span, lanes) for each group of `lanes` lanes, in its first lane at least. A long span gets the whole warp.
template <class I, class Sum> __device__ auto sum_with_help(bool is_long, Span<I> span, int lanes, const Sum& sum) {
  auto result = sum(is_long ? Span<I>{} : span, lanes);
  for (unsigned owners = __ballot_sync(whole_warp, is_long && (lane_index() & (lanes - 1)) == 0); owners != 0;
       owners &= owners - 1) {
    const int owner = __ffs(static_cast<int>(owners)) - 1;
    const Span<I> theirs{__shfl_sync(whole_warp, span.begin, owner), __shfl_sync(whole_warp, span.end, owner)};
    const auto total = sum(theirs, warp_size);
    if (lane_index() == owner) result = total;
  }
  return result;
}

}  // namespace plumbline::backend::cuda
