// Band product. Each thread owns a range of y, so no sum depends on the number of threads.
#include "cpu/arithmetic.hpp"
#include "cpu/kernels.hpp"
#include "cpu/parallel.hpp"

namespace plumbline::backend::cpu {
namespace {

/// Independent partial sums of a long dot product: enough to fill two vector registers.
constexpr Index lanes = 8;
/// From this many diagonals on, adding up contiguous columns beats walking each row with a stride.
constexpr Index wide_band = 40;
/// The rows that one thread sums at a time, in the first-level cache.
constexpr Index block_rows = 1024;

/// The matrix of the product, whether or not it is the transpose of the stored one.
template <class T> struct BandOperand {
  In<T> elements;  // Only those within the band exist.
  Index lower;
  Index upper;
};

template <class T> BandOperand<T> operand_of(Band<T> a) {
  const In<T> stored{a.data + a.upper, a.rows, a.columns, 1, a.leading_dimension - 1};
  if (a.transposed) return {stored.transposed(), a.upper, a.lower};
  return {stored, a.lower, a.upper};
}

template <bool Conjugated, class T> T dot(const T* a, Index stride, const T* x, Index count) {
  T sum{};
  Index k = 0;
  if (stride == 1 && count >= 2 * lanes) {
    T partial[lanes] = {};
    for (; k + lanes <= count; k += lanes) {
#pragma omp simd
      for (Index lane = 0; lane < lanes; ++lane)
        partial[lane] += times(conjugate_if(Conjugated, a[k + lane]), x[k + lane]);
    }
    for (const T& part : partial) sum += part;
  }
  for (; k < count; ++k) sum += times(conjugate_if(Conjugated, a[k * stride]), x[k]);
  return sum;
}

template <bool Conjugated, class T>
void multiply_by_rows(BandOperand<T> a, T alpha, const T* x, T beta, T* y, Index first, Index last) {
  for (Index i = first; i < last; ++i) {
    const Index left = std::max<Index>(0, i - a.lower);
    const Index count = std::min(a.elements.columns, i + a.upper + 1) - left;
    const T sum = count > 0 ? dot<Conjugated>(&a.elements(i, left), a.elements.column_stride, x + left, count) : T{};
    update(y[i], alpha, sum, beta);
  }
}

template <bool Conjugated, class T>
void multiply_by_columns(BandOperand<T> a, T alpha, const T* x, T beta, T* y, Index first, Index last) {
  T sums[block_rows] = {};
  for (Index j = std::max<Index>(0, first - a.lower); j < std::min(a.elements.columns, last + a.upper); ++j) {
    const Index top = std::max(first, j - a.upper);
    const Index count = std::min(last, j + a.lower + 1) - top;
    const T* column = &a.elements(top, j);
    T* target = sums + (top - first);
    const T factor = x[j];
#pragma omp simd
    for (Index k = 0; k < count; ++k) target[k] += times(conjugate_if(Conjugated, column[k]), factor);
  }
  for (Index i = first; i < last; ++i) update(y[i], alpha, sums[i - first], beta);
}

}  // namespace

template <class T> void CpuKernels<T>::band_product(Band<T> a, T alpha, const T* x, T beta, T* y) {
  const BandOperand<T> matrix = operand_of(a);
  const Index diagonals = a.lower + a.upper + 1;
  const bool by_columns = !a.transposed && diagonals >= wide_band;
  const Index step = by_columns ? block_rows : items_per_piece(diagonals);
  with_conjugation<T>(a.conjugated, [&](auto conjugated) {
    constexpr bool flag = decltype(conjugated)::value;
    parallel_ranges(matrix.elements.rows, step, [&](Index first, Index last) {
      vectorized([&] {
        if (by_columns) return multiply_by_columns<flag>(matrix, alpha, x, beta, y, first, last);
        multiply_by_rows<flag>(matrix, alpha, x, beta, y, first, last);
      });
    });
  });
}

#define PLUMBLINE_INSTANTIATE(T) template void CpuKernels<T>::band_product(Band<T>, T, const T*, T, T*);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cpu
