// CSR times many columns. A thread takes its range of rows a few columns at a time, whose sums stay in registers.
#include "library/cpu/csr_rows.hpp"

namespace plumbline::backend::cpu {
namespace {

/// Where a row of x is contiguous, a cache line of it at a time.
template <class T> constexpr int line_width = 64 / sizeof(T);
/// Otherwise each column is a stream of its own, and the processor follows only so many.
constexpr int strided_width = 4;

template <class T, class I> struct Block {
  const I* offsets;
  const I* columns;
  Index base;
  CsrValues<T> values;
  T alpha;
  In<T> x;
  T beta;
  Out<T> y;

  /// The columns from j on, which are `step` apart in x.
  template <int Width, class Step> void multiply_row(Index row, Index j, Step step) const {
    T sums[Width]{};
    for (Index k = offsets[row] - base; k < offsets[row + 1] - base; ++k) {
      const T value = conjugate_if(values.conjugated, values.data[k]);
      const T* factors = &x(columns[k] - base, j);
#pragma omp simd
      for (int c = 0; c < Width; ++c) sums[c] += times(value, factors[c * step]);
    }
    for (int c = 0; c < Width; ++c) update(y(row, j + c), alpha, sums[c], beta);
  }

  void multiply(Index first, Index last) const {
    Index j = x.column_stride == 1 ? x.columns - x.columns % line_width<T> : 0;
    for (Index row = first; j > 0 && row < last; ++row)
      for (Index c = 0; c < j; c += line_width<T>)
        multiply_row<line_width<T>>(row, c, std::integral_constant<Index, 1>{});
    for (; j + strided_width <= x.columns; j += strided_width)
      for (Index row = first; row < last; ++row) multiply_row<strided_width>(row, j, x.column_stride);
    for (; j < x.columns; ++j)
      for (Index row = first; row < last; ++row) multiply_row<1>(row, j, Index{0});
  }
};

}  // namespace

template <class T> void csr_columns(const CsrPlan& a, CsrValues<T> values, T alpha, In<T> x, T beta, Out<T> y) {
  parallel_rows(a, [&](Index, Index first, Index last) {
    a.indices.visit([&]<class I>(const I* offsets, const I* columns) {
      Block<T, I>{offsets, columns, a.indices.base, values, alpha, x, beta, y}.multiply(first, last);
    });
  });
}

PLUMBLINE_PROVIDE(cpu, csr_columns);

}  // namespace plumbline::backend::cpu
