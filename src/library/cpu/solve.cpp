// Triangular solve. Unless the triangle is small and real, b is copied to x, and BLAS solves in place. Many short
// right-hand sides go panel by panel, so that the copy is still in the cache when it is solved.
#include "library/backend/elementwise.hpp"
#include "library/backend/triangular.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/blas.hpp"
#include "library/cpu/overflow.hpp"
#include "library/cpu/parallel.hpp"
#include "library/cpu/small_triangle.hpp"

#include <atomic>
#include <cmath>

namespace plumbline::backend::cpu {
namespace {

/// Up to this many n^2 k, plain substitution ends before BLAS has set up its buffers and threads.
template <class T> constexpr Index tiny_work = is_complex<T> ? 256 : 4096;
/// BLAS repacks the triangle for each panel, which a panel of this width repays.
constexpr Index narrowest_panel = 256;
/// So many right-hand sides repay the copy of a small triangle.
constexpr Index least_strip_columns = 64;
/// Above this order BLAS's own threads do as well as panels.
constexpr Index largest_panel_order = 512;

template <class T> std::optional<Index> first_zero_pivot(Triangular<T> t) {
  if (t.unit_diagonal) return std::nullopt;
  for (Index i = 0; i < t.matrix.rows; ++i)
    if (t.matrix(i, i) == T{}) return i;
  return std::nullopt;
}

/// OpenBLAS multiplies by the pivots' reciprocals, which overflow or lose digits at the ends of the range.
template <class T> bool has_safe_reciprocals(Triangular<T> t) {
  if (t.unit_diagonal) return true;
  constexpr Real<T> smallest = 4 * std::numeric_limits<Real<T>>::min();
  for (Index i = 0; i < t.matrix.rows; ++i) {
    const Real<T> size = std::max(std::abs(std::real(t.matrix(i, i))), std::abs(std::imag(t.matrix(i, i))));
    if (size < smallest || size > 1 / smallest) return false;
  }
  return true;
}

template <class T> void substitute(Triangular<T> t, Out<T> x) {
  const Index n = x.rows;
  const auto element = [&](Index i, Index j) { return conjugate_if(t.matrix.conjugated, t.matrix(i, j)); };
  for (Index step = 0; step < n; ++step) {
    const Index j = t.lower ? step : n - 1 - step;
    const Index first = t.lower ? j + 1 : 0;
    const Index last = t.lower ? n : j;
    for (Index k = 0; k < x.columns; ++k) {
      if (!t.unit_diagonal) x(j, k) /= element(j, j);
      const T known = x(j, k);
      for (Index i = first; i < last; ++i) x(i, k) -= times(element(i, j), known);
    }
  }
}

template <class T> void conjugate_in_place(Out<T> x) { assign(cpu_backend(), x, x.adjoint().transposed()); }

template <class T> void solve_with_blas(Triangular<T> t, Out<T> x) {
  if (!Blas<T>::takes(x.column_major() ? t.matrix : t.matrix.transposed())) {
    // conj(T) x = b is T conj(x) = conj(b).
    t.matrix.conjugated = false;
    conjugate_in_place(x);
    solve_with_blas(t, x);
    return conjugate_in_place(x);
  }
  if (x.column_major()) return Blas<T>::solve_left(t, x);
  Blas<T>::solve_right(t.transposed(), x.transposed());
}

/// Calls solve(), which takes b to x, and returns whether a column has overflowed.
template <class T, class Solve> bool overflows(Triangular<T> t, In<T> b, In<T> x, const Solve& solve) {
  const bool in_place = b.data == x.data;
  std::vector<bool> was_finite;  // Only if b is about to be lost, and some column of it is not.
  if (in_place && !all_finite(b))
    for (Index j = 0; j < b.columns; ++j) was_finite.push_back(all_finite(b.column_range(j, 1)));
  solve();
  for (Index j = 0; j < x.columns; ++j) {
    if (is_finite(x(t.lower ? x.rows - 1 : 0, j))) continue;
    const bool finite_input = in_place ? was_finite.empty() || was_finite[j] : all_finite(b.column_range(j, 1));
    if (finite_input && has_overflowed(t, x.column_range(j, 1))) return true;
  }
  return false;
}

/// For a triangle without a zero pivot. If `watched`, returns whether a column has overflowed.
template <class T> bool solve_panels(Triangular<T> t, T alpha, In<T> b, Out<T> x, bool watched) {
  const Index n = x.rows;
  const Index width = n <= largest_panel_order ? std::max(narrowest_panel, grain / 2 / n) : x.columns;
  std::atomic<bool> overflowed = false;
  if constexpr (!is_complex<T>) {
    if (n <= largest_small_triangle && x.columns >= least_strip_columns && has_vectors()) {
      parallel_ranges(x.columns, width, [&](Index first, Index last) {
        if (solve_small_triangle(t, alpha, b.column_range(first, last - first), x.column_range(first, last - first)))
          overflowed = true;
      });
      return watched && overflowed;
    }
  }
  const bool needs_copy = b.data != x.data || b.conjugated || alpha != T{1};
  const bool use_blas = n * x.columns > tiny_work<T> / n && fits_blas(t.matrix) && has_safe_reciprocals(t);
  parallel_ranges(x.columns, width, [&](Index first, Index last) {
    const In<T> sides = b.column_range(first, last - first);
    const Out<T> panel = x.column_range(first, last - first);
    const auto solve = [&] {
      if (needs_copy) assign(cpu_backend(), panel, sides, alpha);
      if (use_blas && fits_blas(panel)) return solve_with_blas(t, panel);
      substitute(t, panel);
    };
    if (!watched) return solve();
    if (overflows<T>(t, sides, panel, solve)) overflowed = true;
  });
  return overflowed;
}

}  // namespace

template <class T> void solve_triangular(Triangular<T> t, T alpha, In<T> b, Out<T> x, Watch watch) {
  FaultRecord* const record = watch.record;
  const auto pivot = first_zero_pivot(t);
  if (!pivot) {
    if (solve_panels(t, alpha, b, x, record != nullptr && is_finite(alpha)) && record->overflowed == 0)
      std::atomic_ref(record->overflowed) = watch.call;
    return;
  }
  if (record != nullptr && record->singular == 0) {
    record->zero_pivot = *pivot;
    std::atomic_ref(record->singular) = watch.call;
  }
  const T not_a_number = std::numeric_limits<Real<T>>::quiet_NaN();
  if (!watch.is_prompt) assign(cpu_backend(), x, {&not_a_number, x.rows, x.columns, 0, 0});
}

PLUMBLINE_PROVIDE(cpu, solve_triangular);

}  // namespace plumbline::backend::cpu
