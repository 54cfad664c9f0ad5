// What the kernels of tree.hpp share.
#pragma once

#include "library/cuda/band_solve/tree.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda::band_solve {

constexpr int together = tuning::band_solve::columns_together;

/// The same structure over the kernels' element type.
template <template <class> class Holder, class W> Holder<Native<W>> native_form(const Holder<W>& holder) {
  return std::bit_cast<Holder<Native<W>>>(holder);
}

__device__ inline unsigned size_bits(double value) { return leading_bits(value); }
__device__ inline unsigned size_bits(Complex<double> value) { return max(size_bits(value.re), size_bits(value.im)); }

/// Orders the candidates for a pivot, and ends in the number of the thread, which is below `threads`. Never 0.
template <class N> __device__ unsigned pivot_key(N value, int thread, int threads) {
  return 1U << 31 | (size_bits(value) & ~(threads - 1U)) | thread;
}

/// The largest in each group of `Width` lanes, in all of them.
template <int Width> __device__ unsigned group_maximum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Width == warp_size) value = __reduce_max_sync(whole_warp, value);
  constexpr int farthest = Width % warp_size / 2;
#else
  constexpr int farthest = Width / 2;
#endif
#pragma unroll
  for (int distance = farthest; distance > 0; distance /= 2)
    value = max(value, __shfl_xor_sync(whole_warp, value, distance));
  return value;
}

/// To about an ulp, without the branches of a division, for a value whose reciprocal is normal too.
__device__ inline double quick_reciprocal(double value) {
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  const double error = fma(-value, guess, 1);
  guess = fma(guess, fma(error, error, error), guess);
  return fma(guess, fma(-value, guess, 1), guess);
}
__device__ inline Complex<double> quick_reciprocal(Complex<double> value) {
  const double scale = quick_reciprocal(fmax(fabs(value.re), fabs(value.im)));
  value = value * scale;
  return conjugate_if(true, value) * (scale * quick_reciprocal(square(value)));
}

template <class N> __device__ N reciprocal_of_pivot(N pivot) {
  return quick_reciprocal(size_bits(pivot) < leading_bits(least_pivot) ? make<N>(stand_in_pivot) : pivot);
}

/// One row of a node, as 2 k entries: those in its left separator, then those in its right.
template <class N> class NodeRow {
 public:
  /// Of a node that a merge or the caller has written.
  __device__ NodeRow(const N* node, int k, int row) : data_(node + row), stride_(k), end_(2 * k) {}

  /// Of a block of the band.
  __device__ NodeRow(const ScaledBand<N>& a, int k, Index block, int row) : stride_(a.diagonals.column_stride) {
    const Index i = block * k + row;
    data_ = a.diagonals.data + i - row * stride_;
    first_ = row + static_cast<int>(std::max<Index>(0, a.lower - i));
    end_ = i < a.order() ? row + static_cast<int>(std::min(a.diagonals.columns, a.order() + a.lower - i)) : 0;
    one_ = i < a.order() ? -1 : row + static_cast<int>(a.lower);
  }

  __device__ N operator[](int column) const {
    return column >= first_ && column < end_ ? data_[column * stride_] : make<N>(column == one_ ? 1 : 0);
  }

 private:
  const N* data_;
  Index stride_;
  int first_ = 0;
  int end_;
  int one_ = -1;
};

/// A thread block's columns of a sweep. Neighbouring blocks take the same nodes, and find their factors in the cache.
template <class N> class Columns {
 public:
  __device__ explicit Columns(const Sweep<N>& sweep)
      : sweep_(sweep),
        parts_((static_cast<unsigned>(sweep.slots.columns) + together - 1) / together),
        first_(blockIdx.x % parts_ * together) {}

  [[nodiscard]] __device__ Index thread_block() const { return blockIdx.x / parts_; }

  /// `is_own`: a block's own right-hand side, not what a merge has left.
  __device__ void load(N (&values)[together], Index row, bool is_own = false) const {
    const In<N> source = is_own ? sweep_.residuals : In<N>(sweep_.slots);
#pragma unroll
    for (int c = 0; c < together; ++c) {
      const bool exists = first_ + c < source.columns && row < source.rows;
      values[c] = exists ? source.data[row + (first_ + c) * source.column_stride] : N{};
    }
  }

  __device__ void store(const N (&values)[together], Index row) const {
#pragma unroll
    for (int c = 0; c < together; ++c) {
      if (first_ + c < sweep_.slots.columns)
        sweep_.slots.data[row + (first_ + c) * sweep_.slots.column_stride] = values[c];
    }
  }

 private:
  const Sweep<N>& sweep_;
  unsigned parts_;
  Index first_;
};

template <class W> Index sweep_blocks(const Stage& stage, const Sweep<W>& sweep) {
  return stage.thread_blocks * divide_up(sweep.slots.columns, together);
}

}  // namespace plumbline::backend::cuda::band_solve
