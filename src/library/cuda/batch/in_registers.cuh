// A general or positive definite member, read once, and inverted in the registers of a crew.
//
// With a row in each thread, LU idles the rows that are finished, so Gauss-Jordan elimination to the explicit inverse X
// costs little more. It buys a loop whose steps are all alike: each drops the first of a thread's entries, moves the
// others down as it updates them, and appends a column of X. So the order is a run-time value, and the code is short.
// Solves become products without a chain of dependence, and the condition is read off X rather than estimated. The
// elimination works on rows, which leaves I - X A small: all that refinement needs.
//
// A stays in shared memory for the residuals. No row is moved: a thread remembers the step at which it was the pivot.
// Whatever is amiss, from a NaN to a scale near the end of the range, spoils the condition or the bound, and the member
// is deferred.
#pragma once

#include "library/backend/batch/square.hpp"
#include "library/backend/refinement.hpp"
#include "library/cuda/batch/crews.cuh"

namespace plumbline::backend::cuda {

/// A member's shared memory, for `width` columns: the order, padded to whole slices. Offsets are in bytes.
template <class N> struct RegisterLayout {
  static constexpr int aligned(int count, std::size_t bytes) { return static_cast<int>(count * bytes + 15) / 16 * 16; }

  constexpr explicit RegisterLayout(int columns) : width(columns) {}

  int width;
  int pitch = width | 1;  // Odd, so that both rows and columns spread over the banks.
  int line = aligned(width * pitch, sizeof(N));
  int solution = line + aligned(width, sizeof(N));
  int row_scales = solution + aligned(width, sizeof(NativeWide<N>));
  int column_scales = row_scales + aligned(width, sizeof(Part<N>));
  int crew = column_scales + aligned(width, sizeof(Part<N>));
};

template <class N> struct RegisterProblem {
  Members<const N> a;
  Members<const N> b;
  Members<N> x;
  bool is_definite;
  bool runs_down;
  int slices;
  int member_bytes;
  double growth_per_entry;
  double tolerated_asymmetry;
};

/// C values that move to and from shared memory 16 bytes at a time.
template <class V, int C> struct alignas(16) Slice {
  V at[C];
};

template <class N, class Crew> class RegisterSolver {
 public:
  __device__ explicit RegisterSolver(const RegisterProblem<N>& problem)
      : p_(problem),
        crew_(problem.slices),
        layout_{crew_.slices() * C},
        memory_(dynamic_shared<std::byte>() + crew_.in_block() * problem.member_bytes),
        member_(min(crew_.member(), problem.a.count - 1)),
        n_(static_cast<int>(problem.a.first.rows)),
        row_(min(crew_.row(), n_ - 1)),
        writes_(crew_.row() < n_ && crew_.slice() == 0) {
    crew_.place(memory_ + layout_.crew);
  }

  __device__ void run(const Verdicts& verdicts) {
    start_loading();
    N b = side_entry(0);
    finish_copies();
    const R norm = equilibrate();
    const Conditioning conditioning = invert(norm);
    const Refinement fresh({epsilon, epsilon, single ? 0x1p-52 : 0x1p-104}, conditioning);
    double worst = 0;
#pragma unroll 1
    for (Index side = 0; side < p_.b.first.columns; ++side) {
      const N next = side + 1 < p_.b.first.columns ? side_entry(side + 1) : N{};
      worst = fmax(worst, solve(side, b, fresh));
      b = next;
    }
    if (crew_.row() != 0 || !writes_ || crew_.member() != member_) return;
    worst <= loosest_fast_bound(single) ? verdicts.vouch(member_, worst) : verdicts.defer(member_);
  }

 private:
  using R = Part<N>;
  using W = NativeWide<N>;
  using K = Keys<R>;
  static constexpr int C = Crew::columns;
  static constexpr bool single = sizeof(R) == sizeof(float);
  static constexpr double epsilon = std::numeric_limits<R>::epsilon();
  /// What underflows beside a size of 2 to this power is lost in the rounding of a residual.
  static constexpr int least_safe = single ? -100 : -900;

  template <class V> [[nodiscard]] __device__ V* shared(int offset) const {
    return reinterpret_cast<V*>(memory_ + offset);
  }
  template <class V> [[nodiscard]] __device__ Slice<V, C>& own_slice(int offset) const {
    return shared<Slice<V, C>>(offset)[crew_.slice()];
  }
  /// Entry k of the thread's slice of its row, and of the column with its row's number.
  [[nodiscard]] __device__ N in_row(int k) const {
    return shared<N>(0)[row_ + (crew_.slice() * C + k) * layout_.pitch];
  }
  [[nodiscard]] __device__ N in_column(int k) const {
    return shared<N>(0)[crew_.slice() * C + k + row_ * layout_.pitch];
  }

  __device__ static R size_of(N a) {
    return is_complex<N> ? fabs(real_part(a)) + fabs(imaginary_part(a)) : fabs(real_part(a));
  }
  template <class V> [[nodiscard]] __device__ V row_sum(V value) const {
    return crew_.joined(value, [](V left, V right) { return left + right; });
  }
  [[nodiscard]] __device__ Key row_largest(Key key) const {
    return crew_.joined(key, [](Key left, Key right) { return max(left, right); });
  }

  /// conj(A) x = b is A conj(x) = conj(b).
  [[nodiscard]] __device__ N side_entry(Index side) const {
    return conjugate_if(p_.a.first.conjugated != p_.b.first.conjugated, p_.b[member_](row_, side));
  }

  /// Neighbouring threads read neighbouring elements. All padding becomes 0.
  __device__ void start_loading() const {
    if (crew_.row() >= layout_.width) return;
    const In<N> a = p_.runs_down ? p_.a[member_] : p_.a[member_].transposed();
    const int first = crew_.slice() * C;
    const int step = p_.runs_down ? layout_.pitch : 1;
    N* target = shared<N>(0) + crew_.row() * (layout_.pitch + 1 - step) + first * step;
    const N* source = kept(&a(row_, first));
    const int present = crew_.row() < n_ ? n_ - first : 0;
#pragma unroll
    for (int k = 0; k < C; ++k, target += step, source += a.column_stride) start_copy(target, source, k < present);
    shared<W>(layout_.solution)[crew_.row()] = W{};
    shared<R>(layout_.row_scales)[crew_.row()] = shared<R>(layout_.column_scales)[crew_.row()] = 0;
  }

  /// Fills the registers with the scaled matrix, and returns its norm: NaN if the member is not for this kernel.
  __device__ R equilibrate() {
    Key size = 0;
#pragma unroll
    for (int k = 0; k < C; ++k) size = max(size, key_of(a_.at[k] = in_row(k)));
    row_scale_ = p_.is_definite ? K::root_leveller(key_of(real_part(shared<N>(0)[row_ * (layout_.pitch + 1)])))
                                : K::leveller(row_largest(size));
    if (writes_) shared<R>(layout_.row_scales)[row_] = row_scale_;
    crew_.sync();
    const Slice<R, C>& row_scales = own_slice<R>(layout_.row_scales);
    R column_scale = row_scale_;
    bool is_fit = true;
    size = 0;
    if (p_.is_definite) {
#pragma unroll
      for (int k = 0; k < C; ++k)
        size = max(size, key_of((a_.at[k] - conjugate_if(true, in_column(k))) * row_scales.at[k]));
      is_fit = K::size(size) * row_scale_ < static_cast<R>(p_.tolerated_asymmetry * epsilon);
    } else {
#pragma unroll
      for (int k = 0; k < C; ++k) size = max(size, key_of(in_column(k) * row_scales.at[k]));
      size = row_largest(size);
      is_fit = size >= K::of_power(least_safe);
      column_scale = K::leveller(size);
    }
    if (writes_) shared<R>(layout_.column_scales)[row_] = column_scale;
    crew_.sync();
    const Slice<R, C>& column_scales = own_slice<R>(layout_.column_scales);
    R sum = 0;
#pragma unroll
    for (int k = 0; k < C; ++k) sum += size_of(a_.at[k] = a_.at[k] * row_scale_ * column_scales.at[k]);
    sum = row_sum(sum);
    over_widest_ = K::leveller(crew_.largest(key_of(column_scale)));
    return K::size(crew_.largest(is_fit ? key_of(sum) : not_a_size));
  }

  __device__ static N reciprocal(N a) {
    if constexpr (is_complex<N>) {
      return conjugate_if(true, a) * (1 / square(a));
    } else {
      return 1 / a;
    }
  }

  /// Leaves row `step_` of the inverse in the registers, but for the factor `over_pivot_`.
  __device__ Conditioning invert(R norm) {
    N* const line = shared<N>(layout_.line);
    Slice<N, C>& pivot_row = own_slice<N>(layout_.line);
    const int watched = crew_.slice() * C + min(crew_.row(), C - 1);
    bool is_free = crew_.row() < n_;
    Key growth = 0;
    if (Crew::has_slices) crew_.sync();
#pragma unroll 1
    for (int step = 0; step < n_; ++step) {
      const int active = Crew::has_slices ? step / C : 0;
      const Pivot<N> pivot = crew_.choose(a_.at[0], is_free, active, p_.is_definite ? step : -1);
      const bool is_pivot = crew_.row() == pivot.row;
      if (is_pivot) pivot_row = a_;
      crew_.sync();
      const N inverse = reciprocal(line[active * C]);
      growth = max(growth, key_of(line[watched]));
      if (is_pivot) {
        is_free = false;
        step_ = step;
        over_pivot_ = inverse;
      }
      const N factor = is_pivot ? N{} : -(pivot.own * inverse);
      if (crew_.slice() == active) {
#pragma unroll
        for (int k = 1; k < C; ++k) a_.at[k - 1] = multiply_add(factor, pivot_row.at[k], a_.at[k]);
        a_.at[C - 1] = is_pivot ? make<N>(1) : factor;
      } else {
#pragma unroll
        for (int k = 0; k < C; ++k) a_.at[k] = multiply_add(factor, pivot_row.at[k], a_.at[k]);
      }
    }
    // The last slice has moved by fewer than C places, so its padding comes first.
    slot_ = step_ + (step_ >= layout_.width - C ? layout_.width - n_ : 0);
    crew_.sync();
    if (crew_.row() < layout_.width) line[crew_.row()] = N{};
    R sum = 0;
#pragma unroll
    for (int k = 0; k < C; ++k) sum += size_of(a_.at[k]);
    sum = row_sum(sum) * size_of(over_pivot_);
    const bool is_fit = !p_.is_definite || crew_.row() >= n_ || real_part(over_pivot_) > 0;
    return {static_cast<double>(norm) * K::size(crew_.largest(is_fit ? key_of(sum) : not_a_size)), n_,
            K::size(crew_.largest(growth)) * p_.growth_per_entry};
  }

  /// Component `step_` of X v, where the thread has component `row_` of v.
  [[nodiscard]] __device__ N times_inverse(N v) const {
    crew_.sync();
    if (writes_) shared<N>(layout_.line)[slot_] = v;
    crew_.sync();
    const Slice<N, C>& vector = own_slice<N>(layout_.line);
    N sums[2] = {};
#pragma unroll
    for (int k = 0; k < C; ++k) sums[k % 2] = multiply_add(a_.at[k], vector.at[k], sums[k % 2]);
    return row_sum(sums[0] + sums[1]) * over_pivot_;
  }

  /// Of the system with its rows scaled.
  [[nodiscard]] __device__ N residual(N b, N x) const {
    if (writes_) shared<W>(layout_.solution)[step_] = -convert<W>(x);
    crew_.sync();
    const Slice<W, C>& solution = own_slice<W>(layout_.solution);
    Precise<N> sum = extended<N>(crew_.slice() == 0 ? convert<W>(b) : W{});
#pragma unroll 8
    for (int k = 0; k < C; ++k) sum = add_product(sum, convert<W>(in_row(k) * row_scale_), solution.at[k]);
    return convert<N>(rounded(row_sum(sum)));
  }

  /// Writes one column of x, and returns its bound.
  [[nodiscard]] __device__ double solve(Index side, N given, Refinement course) const {
    const Key side_size = crew_.largest(key_of(given * row_scale_) | Key{!is_zero(given)});
    const N b = given * row_scale_ * K::leveller(side_size);
    const R column_scale = shared<R>(layout_.column_scales)[step_];
    N y = times_inverse(b);
    R x_size = 0;
    bool goes_on = course.can_converge();
    while (crew_.any(goes_on)) {
      const N correction = times_inverse(residual(b, y * column_scale));
      if (goes_on) y = y + correction;
      const R correction_size = K::size(crew_.largest(key_of(correction)));
      const R y_size = K::size(crew_.largest(key_of(y)));
      x_size = K::size(crew_.largest(key_of(y * column_scale)));
      if (goes_on) goes_on = course.goes_on({correction_size, y_size, static_cast<double>(x_size) * over_widest_});
    }
    const R unscale = K::size(side_size >> K::fraction_bits << K::fraction_bits);
    if (writes_ && crew_.member() == member_)
      p_.x[member_](step_, side) = conjugate_if(p_.a.first.conjugated, y * column_scale * unscale);
    const auto is_safe = [](Key size) { return size >= K::of_power(least_safe) && size < K::of_power(K::bias); };
    const bool in_range = is_safe(side_size) && is_safe(key_of(x_size)) && is_safe(key_of(x_size * unscale));
    return in_range || side_size == 0 ? course.bound() : std::numeric_limits<double>::infinity();
  }

  const RegisterProblem<N>& p_;
  Crew crew_;
  RegisterLayout<N> layout_;
  std::byte* memory_;
  Index member_;
  int n_;
  int row_;  // Threads past the last row repeat it, are never the pivot, and write nothing.
  bool writes_;
  Slice<N, C> a_{};
  R row_scale_ = 0;
  R over_widest_ = 0;  // 1 over the largest column scale.
  N over_pivot_{};
  int step_ = 0;
  int slot_ = 0;  // Where the crew's registers hold the column of X that belongs to this thread's row.
};

}  // namespace plumbline::backend::cuda
