// Passes that only read a matrix: how far its non-zeros reach, and its largest elements.
#include "library/backend/elementwise.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <mutex>

namespace plumbline::backend::cpu {
namespace {

/// Magnitudes are compared by their bits, which keeps their order, puts NaN above Inf, and vectorises.
template <class T> using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::int32_t, std::int64_t>;

template <class T> Bits<T> magnitude(T value) {
  if constexpr (is_complex<T>) {
    return std::max(magnitude(value.real()), magnitude(value.imag()));
  } else {
    return std::bit_cast<Bits<T>>(value) & std::numeric_limits<Bits<T>>::max();
  }
}

template <class T> void find_maxima(In<T> a, Bits<T>* maxima) {
  if (!a.column_major()) {
    for (Index i = 0; i < a.rows; ++i) {
      const T* row = &a(i, 0);
#pragma omp simd
      for (Index j = 0; j < a.columns; ++j) maxima[j] = std::max(maxima[j], magnitude(row[j]));
    }
    return;
  }
  for (Index j = 0; j < a.columns; ++j) {
    const T* column = &a(0, j);
    Bits<T> largest = 0;
    for (Index i = 0; i < a.rows; ++i) largest = std::max(largest, magnitude(column[i]));
    maxima[j] = largest;
  }
}

/// Widens `reach` to cover column j, looking only at the elements that it does not cover yet.
template <class T> void extend_reach(In<T> a, Index j, Reach& reach) {
  for (Index i = 0; i < std::min(a.rows, j - reach.above); ++i)
    if (a(i, j) != T{}) reach.above = j - i;
  for (Index i = a.rows - 1; i > j + reach.below; --i)
    if (a(i, j) != T{}) reach.below = i - j;
}

}  // namespace

template <class T> Reach reach(In<T> a) {
  if (std::abs(a.row_stride) > std::abs(a.column_stride)) {
    const Reach mirrored = reach(a.transposed());
    return {mirrored.above, mirrored.below};
  }
  Reach whole;
  std::mutex merging;
  parallel_ranges(a.columns, items_per_piece(a.rows), [&](Index first, Index last) {
    Reach part;
    for (Index j = first; j < last; ++j) extend_reach(a, j, part);
    const std::scoped_lock lock(merging);
    whole = {std::max(whole.below, part.below), std::max(whole.above, part.above)};
  });
  return whole;
}

template <class T> void column_maxima(In<T> a, double* maxima) {
  constexpr Index most_columns = 512;
  const Index height = a.column_major() ? grain : items_per_piece(std::min(a.columns, most_columns));
  const Index width = a.column_major() ? std::min(most_columns, items_per_piece(a.rows)) : most_columns;
  std::fill_n(maxima, a.columns, 0.0);
  std::mutex merging;
  parallel_tiles(a.rows, a.columns, height, width, [&](Index i, Index j, Index rows, Index columns) {
    Bits<T> found[most_columns];
    std::fill_n(found, columns, 0);
    vectorized([&] { find_maxima(a.block(i, j, rows, columns), found); });
    const std::scoped_lock lock(merging);
    for (Index k = 0; k < columns; ++k) {
      const auto largest = static_cast<double>(std::bit_cast<Real<T>>(found[k]));
      maxima[j + k] = std::isnan(largest) ? std::numeric_limits<double>::infinity() : std::max(maxima[j + k], largest);
    }
  });
}

PLUMBLINE_PROVIDE(cpu, reach);
PLUMBLINE_PROVIDE(cpu, column_maxima);

}  // namespace plumbline::backend::cpu
