// What the kernels of the triangular solve share.
//
// All work in blocks of rows, and solve diagonal blocks by plain substitution. No block is ever inverted, so the
// result is backward stable whatever the condition. Each takes one launch: a block draws a ticket for its rows, and
// waits only for lower tickets, which are running or done, so it cannot deadlock.
//
// An Inf or NaN spreads from its first unknown to all later ones. Each tests the values that pass through its
// registers, and only the block that holds a column's first one looks further, to see whether the input explains it.
#pragma once

#include "library/backend/triangular.hpp"
#include "library/cuda/device/warp.cuh"
#include "library/cuda/grid.hpp"
#include "library/cuda/triangular/tuning.hpp"

namespace plumbline::backend::cuda {

/// Divides by a diagonal element. The scale is 1 unless the element's reciprocal would leave the normal range.
template <class T> struct Pivot {
  T reciprocal;
  Part<T> scale;
};

template <std::floating_point R> __device__ R reciprocal(R a) { return 1 / a; }
/// Smith's method, which squares nothing.
template <class R> __device__ Complex<R> reciprocal(Complex<R> a) {
  const bool real_is_larger = fabs(a.re) >= fabs(a.im);
  const R larger = real_is_larger ? a.re : a.im;
  const R smaller = real_is_larger ? a.im : a.re;
  const R ratio = smaller / larger;
  const R size = 1 / (larger + smaller * ratio);
  return real_is_larger ? Complex<R>{size, -ratio * size} : Complex<R>{ratio * size, -size};
}

/// L x = alpha b for a lower triangle; an upper one is read backwards. If L is conjugated, kernels solve for the
/// conjugate of x instead.
template <class T> struct System {
  In<T> l;
  bool unit_diagonal;
  T alpha;
  In<T> b;
  Out<T> x;
  Watch watch;
  bool seeks_overflow;   // Needs a record, and a system that is the whole problem.
  Index first_position;  // Of row 0 in the user's triangle, whose positions go up or down from there.
  int direction;

  [[nodiscard]] __device__ bool takes_b_as_stored() const { return is_one(alpha) && l.conjugated == b.conjugated; }
  /// From a stored element of b.
  [[nodiscard]] __device__ T right_side(T stored) const {
    return conjugate_if(l.conjugated, scaled(alpha, conjugate_if(b.conjugated, stored)));
  }

  /// Rows past the end have pivots of 1. A zero, and nothing else, gives an infinite reciprocal.
  [[nodiscard]] __device__ Pivot<T> pivot(Index i) const {
    using R = Part<T>;
    if (unit_diagonal || i >= l.rows) return {make<T>(1), 1};
    constexpr R tiny = std::numeric_limits<R>::min() * 0x1p24F;
    const R size = magnitude(l(i, i));
    R scale = size > 1 / tiny ? 0x1p-60F : 1;
    if (size < tiny) scale = 0x1p60F;
    if (size == 0) return {make<T>(1 / real_part(l(i, i))), 1};
    return {reciprocal(l(i, i) * scale), scale};
  }

  /// One thread records an overflow if the first unknown of a column that is not finite has a finite row of L. The
  /// caller knows that the column is finite above `top`, and that b is finite from there to `end`.
  __device__ void report_overflow(Index top, Index end, Index column) const {
    Index row = top;
    while (row < end && is_finite(x(row, column))) ++row;
    if (row == end) return;
    bool finite = is_finite(alpha);
#pragma unroll 4
    for (Index j = 0; j < row + (unit_diagonal ? 0 : 1); ++j) finite &= is_finite(l(row, j));
    volatile FaultRecord* record = watch.record;
    if (finite && record->overflowed == 0) record->overflowed = watch.call;
  }
};

/// A System in blocks of rows.
template <class T, int Side> struct Blocks : System<T> {
  static constexpr int side = Side;

  [[nodiscard]] constexpr int row_blocks() const { return static_cast<int>(divide_up(this->l.rows, side)); }
  [[nodiscard]] __device__ int height(int block) const {
    return static_cast<int>(std::min<Index>(side, this->l.rows - Index{block} * side));
  }

  /// Whether this lane has a zero for report_zeros(). A warp looks before it waits, to keep that out of the chain.
  [[nodiscard]] __device__ bool has_zero_to_report(int block) const {
    if (!this->watch.record || this->unit_diagonal) return false;
    bool found = false;
#pragma unroll
    for (int first = 0; first < side; first += warp_size) {
      const Index i = Index{block} * side + first + lane_index();
      found |= i < this->l.rows && is_zero(this->l(i, i));
    }
    return found;
  }

  /// A whole warp looks for zeros among a block's pivots. Blocks call this in turn, so they need no atomic, which the
  /// host's memory would not support.
  __device__ void report_zeros(int block, const Pivot<T>* pivots) const {
    for (int first = 0; first < side; first += warp_size) {
      const unsigned zeros = __ballot_sync(whole_warp, isinf(real_part(pivots[first + lane_index()].reciprocal)));
      if (zeros == 0 || lane_index() > 0) continue;
      const int lowest = this->direction > 0 ? __ffs(static_cast<int>(zeros)) - 1 : 31 - __clz(static_cast<int>(zeros));
      const Index position = this->first_position + this->direction * (Index{block} * side + first + lowest);
      volatile FaultRecord* record = this->watch.record;
      const CallNumber earlier = record->singular;
      if (earlier == 0 || (earlier == this->watch.call && position < record->zero_pivot)) {
        record->zero_pivot = position;
        record->singular = this->watch.call;
      }
      __threadfence_system();
    }
    __syncwarp();
  }
};

template <class T> using VectorSystem = Blocks<T, tuning::solve::vector_side<T>>;
template <class T> using PanelSystem = Blocks<T, tuning::solve::panel_side<T>>;

/// Between two looks at a result that is `distance` steps before this block's own.
__device__ inline void pause(int distance) {
  if (distance >= tuning::solve::patient_distance) __nanosleep(tuning::solve::sleep_nanoseconds);
}

/// For an order of at most most_tiny_order.
template <class T> void solve_columns(Context& context, const System<T>& system);
/// Solves each right-hand side by itself, with the shortest chain from one block of rows to the next.
template <class T> void solve_vectors(Context& context, const VectorSystem<T>& system);
/// Solves right-hand sides sixteen at a time, as products of matrices.
template <class T> void solve_panels(Context& context, const PanelSystem<T>& system);

}  // namespace plumbline::backend::cuda
