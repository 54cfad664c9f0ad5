// A general or positive definite member, read once, and inverted in the registers of a group of lanes.
//
// With a row in each lane, LU idles the rows that are finished, so Gauss-Jordan elimination to the explicit inverse X
// costs little more. It buys a loop whose steps are all alike: each drops the first of a lane's entries, moves the
// others down as it updates them, and appends a column of X. So the order is a run-time value, and the code is short.
// Solves become products without a chain of dependence, and the condition is read off X rather than estimated. The
// elimination works on rows, which leaves I - X A small: all that refinement needs.
//
// A stays in shared memory for the residuals. No row is moved: a lane remembers the step at which it was the pivot.
// Whatever is amiss, from a NaN to a scale near the end of the range, spoils the condition or the bound, and the member
// is deferred.
#pragma once

#include "library/backend/batch/square.hpp"
#include "library/cuda/batch/anchored.cuh"
#include "library/cuda/batch/sizes.cuh"

namespace plumbline::backend::cuda {

template <class N> struct RegisterProblem {
  Members<const N> a;
  Members<const N> b;
  Members<N> x;
  bool is_definite;
  bool runs_down;
  double growth_per_entry;
  Part<N> tolerated_gap;
};

/// For members of up to C columns.
template <class N, int C> class RegisterSolver {
  using R = Part<N>;
  using W = NativeWide<N>;
  using K = Keys<R>;
  static constexpr int pitch = C | 1;  // Odd, so that both rows and columns spread over the banks.

  struct Shared {
    Slice<N, C> line;
    Slice<W, C> solution;
    Slice<R, C> row_scales;
    Slice<R, C> column_scales;
    N a[C * pitch];
  };

 public:
  static constexpr int lanes = std::bit_ceil(unsigned{C});
  /// Of shared memory. The members of a warp start as far apart in the banks as their lanes reach.
  static constexpr int member_bytes = [] {
    constexpr int bank_bytes = 128;
    constexpr int reach = std::max<int>(lanes * sizeof(N), 16) % bank_bytes;
    return static_cast<int>(sizeof(Shared) - reach + bank_bytes - 1) / bank_bytes * bank_bytes + reach;
  }();

  __device__ explicit RegisterSolver(const RegisterProblem<N>& problem)
      : p_(problem),
        s_(*reinterpret_cast<Shared*>(dynamic_shared<std::byte>() + threadIdx.x / lanes * member_bytes)),
        member_(min(own_member(), problem.a.count - 1)),
        n_(static_cast<int>(problem.a.first.rows)),
        row_(min(lane(), n_ - 1)),
        writes_(lane() < n_) {}

  __device__ void run(const Verdicts& verdicts) {
    start_loading();
    N b = side_entry(0);
    finish_copies();
    const R norm = equilibrate();
    const Conditioning conditioning = invert(norm);
    const Refinement fresh({epsilon, epsilon, single ? 0x1p-52 : 0x1p-104 * C}, conditioning);
    double worst = 0;
#pragma unroll 1
    for (Index side = 0; side < p_.b.first.columns; ++side) {
      const N next = side + 1 < p_.b.first.columns ? side_entry(side + 1) : N{};
      worst = fmax(worst, solve(side, b, fresh));
      b = next;
    }
    if (lane() == 0 && own_member() == member_) give_fast_verdict(verdicts, member_, worst, single);
  }

 private:
  static constexpr bool single = sizeof(R) == sizeof(float);
  static constexpr double epsilon = std::numeric_limits<R>::epsilon();
  /// With several members in a warp, a pivot row goes round in fewer cycles by shuffles than by shared memory.
  static constexpr bool shuffles = lanes < warp_size;

  [[nodiscard]] __device__ static int lane() { return static_cast<int>(threadIdx.x % lanes); }
  [[nodiscard]] __device__ static Index own_member() {
    return Index{blockIdx.x} * (blockDim.x / lanes) + threadIdx.x / lanes;
  }
  [[nodiscard]] __device__ static Key largest(Key key) { return group_largest(key, lanes); }

  /// Entry k of the lane's row, and of the column with its row's number.
  [[nodiscard]] __device__ N in_row(int k) const { return s_.a[row_ + k * pitch]; }
  [[nodiscard]] __device__ N in_column(int k) const { return s_.a[k + row_ * pitch]; }

  /// conj(A) x = b is A conj(x) = conj(b).
  [[nodiscard]] __device__ N side_entry(Index side) const {
    return conjugate_if(p_.a.first.conjugated != p_.b.first.conjugated, p_.b[member_](row_, side));
  }

  /// Neighbouring lanes read neighbouring elements. All padding becomes 0.
  __device__ void start_loading() const {
    if (lane() >= C) return;
    const In<N> a = p_.runs_down ? p_.a[member_] : p_.a[member_].transposed();
    const int step = p_.runs_down ? pitch : 1;
    N* target = s_.a + lane() * (pitch + 1 - step);
    const N* source = kept(&a(row_, 0));
    const int present = writes_ ? n_ : 0;
#pragma unroll
    for (int k = 0; k < C; ++k, target += step, source += a.column_stride) start_copy(target, source, k < present);
    if (writes_) return;
    s_.solution.at[lane()] = W{};
    s_.row_scales.at[lane()] = s_.column_scales.at[lane()] = 0;
  }

  /// Fills the registers with the scaled matrix, and returns its norm: NaN if the member is not for this kernel.
  __device__ R equilibrate() {
    Key size = 0;
#pragma unroll
    for (int k = 0; k < C; ++k) size = max(size, key_of(a_.at[k] = in_row(k)));
    row_scale_ = p_.is_definite ? K::root_leveller(key_of(real_part(s_.a[row_ * (pitch + 1)]))) : K::leveller(size);
    if (writes_) s_.row_scales.at[row_] = row_scale_;
    __syncwarp();
    R column_scale = row_scale_;
    bool is_fit = true;
    size = 0;
    if (p_.is_definite) {
      for_each_of(s_.row_scales, [&](int k, R scale) {
        size = max(size, key_of((a_.at[k] - conjugate_if(true, in_column(k))) * scale));
      });
      is_fit = K::size(size) * row_scale_ < p_.tolerated_gap;
    } else {
      for_each_of(s_.row_scales, [&](int k, R scale) { size = max(size, key_of(in_column(k) * scale)); });
      is_fit = is_within<R>(size);
      column_scale = K::leveller(size);
    }
    if (writes_) s_.column_scales.at[row_] = column_scale;
    __syncwarp();
    for_each_of(s_.column_scales,
                [&](int k, R scale) { row_sum_ += size_of(a_.at[k] = a_.at[k] * row_scale_ * scale); });
    over_widest_ = K::leveller(largest(key_of(column_scale)));
    return K::size(largest(is_fit ? key_of(row_sum_) : not_a_size));
  }

  /// The registers of lane `pivot`. Also gives the size of some of them, and of all in the group together.
  [[nodiscard]] __device__ Slice<N, C> pivot_row(int pivot, Key& growth) const {
    Slice<N, C> row;
    if constexpr (shuffles) {
#pragma unroll
      for (int k = 0; k < C; ++k) growth = max(growth, key_of(row.at[k] = broadcast(a_.at[k], pivot, lanes)));
    } else {
      __syncwarp();
      if (lane() == pivot) store(s_.line, a_);
      __syncwarp();
      for_each_of(s_.line, [&](int k, N value) { row.at[k] = value; });
      growth = max(growth, key_of(s_.line.at[min(lane(), C - 1)]));
    }
    return row;
  }

  /// Leaves row `step_` of the inverse in the registers, but for the factor `over_pivot_`.
  __device__ Conditioning invert(R norm) {
    constexpr Key of_lane = warp_size - 1;  // The first of nearly equal rows wins.
    bool is_free = writes_;
    Key growth = 0;
#pragma unroll 1
    for (int step = 0; step < n_; ++step) {
      int pivot = step;
      if (!p_.is_definite)
        pivot = static_cast<int>(~largest(is_free ? (key_of(a_.at[0]) | of_lane | 32) - lane() : 0) & of_lane);
      const bool is_pivot = lane() == pivot;
      const Slice<N, C> row = pivot_row(pivot, growth);
      const N inverse = reciprocal(row.at[0]);
      if (is_pivot) {
        is_free = false;
        step_ = step;
        over_pivot_ = inverse;
      }
      const N factor = is_pivot ? N{} : -a_.at[0] * inverse;
#pragma unroll
      for (int k = 1; k < C; ++k) a_.at[k - 1] = multiply_add(factor, row.at[k], a_.at[k]);
      a_.at[C - 1] = is_pivot ? make<N>(1) : factor;
    }
    __syncwarp();
    if (lane() < C - n_) s_.line.at[lane()] = N{};  // The entries have moved by n places, so the padding comes first.
    R sum = 0;
#pragma unroll
    for (int k = 0; k < C; ++k) sum += size_of(a_.at[k]);
    sum *= size_of(over_pivot_);
    const bool is_fit = !p_.is_definite || !writes_ || real_part(over_pivot_) > 0;
    return {static_cast<double>(norm) * K::size(largest(is_fit ? key_of(sum) : not_a_size)), n_,
            K::size(shuffles ? growth : largest(growth)) * p_.growth_per_entry};
  }

  /// Component `step_` of X v, where the lane has component `row_` of v.
  [[nodiscard]] __device__ N times_inverse(N v) const {
    __syncwarp();
    if (writes_) s_.line.at[step_ + C - n_] = v;
    __syncwarp();
    N sums[2] = {};
    for_each_of(s_.line, [&](int k, N value) { sums[k % 2] = multiply_add(a_.at[k], value, sums[k % 2]); });
    return (sums[0] + sums[1]) * over_pivot_;
  }

  /// Of the system with its rows scaled. `y_size` is the largest part of x without its column scales.
  [[nodiscard]] __device__ N residual(N b, N x, R y_size) const {
    if (writes_) s_.solution.at[step_] = convert<W>(x);
    __syncwarp();
    const auto plus_terms = [&](auto sum) {
      for_each_of(s_.solution,
                  [&](int k, W value) { sum = add_product(sum, convert<W>(in_row(k) * row_scale_), value); });
      return sum;
    };
    if constexpr (single) {
      return convert<N>(-plus_terms(-convert<W>(b)));
    } else {
      return shortfall(b, plus_terms(anchored<N>(row_sum_ * y_size)), row_sum_ * y_size);
    }
  }

  /// Writes one column of x, and returns its bound.
  [[nodiscard]] __device__ double solve(Index side, N given, Refinement course) const {
    const N b = given * row_scale_;
    const R column_scale = s_.column_scales.at[step_];
    N y = times_inverse(b);
    Key y_size = single ? 0 : largest(key_of(y));
    Key x_size = 0;
    bool goes_on = course.can_converge();
    while (__any_sync(whole_warp, goes_on) != 0) {
      const N correction = times_inverse(residual(b, y * column_scale, K::size(y_size)));
      if (goes_on) y = y + correction;
      const R correction_size = K::size(largest(key_of(correction)));
      y_size = largest(key_of(y));
      x_size = largest(key_of(y * column_scale));
      if (goes_on)
        goes_on =
            course.goes_on({correction_size, K::size(y_size), static_cast<double>(K::size(x_size)) * over_widest_});
    }
    if (writes_ && own_member() == member_)
      p_.x[member_](step_, side) = conjugate_if(p_.a.first.conjugated, y * column_scale);
    const bool in_range = is_within<R>(y_size) && is_within<R>(x_size);
    return !any_in_group(!is_zero(given), lanes) || in_range ? course.bound() : std::numeric_limits<double>::infinity();
  }

  const RegisterProblem<N>& p_;
  Shared& s_;
  Index member_;
  int n_;
  int row_;  // Lanes past the last row repeat it, are never the pivot, and write nothing.
  bool writes_;
  Slice<N, C> a_{};
  R row_scale_ = 0;
  R row_sum_ = 0;
  R over_widest_ = 0;  // 1 over the largest column scale.
  N over_pivot_{};
  int step_ = 0;
};

}  // namespace plumbline::backend::cuda
