// Matrix products and the Cholesky factor, on BLAS. A tall Gram matrix is summed over ranges of rows, one thread a
// range, since BLAS divides only its small result among threads.
#include "library/backend/elementwise.hpp"
#include "library/backend/least_squares.hpp"
#include "library/backend/product.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/blas.hpp"
#include "library/cpu/parallel.hpp"
#include "library/cpu/small_gram.hpp"

#include <cmath>

namespace plumbline::backend::cpu {
namespace {

/// Up to this many m n k, plain loops end before BLAS has set up its buffers.
constexpr Index tiny_product = 512;
/// The same for the order of a Cholesky factor.
constexpr Index tiny_order = 32;
/// Operands that BLAS cannot take are copied in blocks of at most this side.
constexpr Index copied_side = 1024;
/// A Gram matrix of more elements than this gives BLAS's own threads enough to share.
constexpr Index large_gram = Index{512} * 512;
constexpr Index most_partial_grams = 32;

template <class T> void multiply_plainly(T alpha, In<T> a, In<T> b, T beta, Out<T> c) {
  for (Index j = 0; j < c.columns; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      T sum{};
      for (Index k = 0; k < a.columns; ++k)
        sum += times(conjugate_if(a.conjugated, a(i, k)), conjugate_if(b.conjugated, b(k, j)));
      update(c(i, j), alpha, sum, beta);
    }
  }
}

template <class T> Temporary<T> packed_copy(In<T> a) {
  Temporary<T> copy(cpu_backend(), a.rows, a.columns);
  assign<T>(cpu_backend(), copy, a);
  return copy;
}

/// For sizes or strides beyond 32 bits, and conjugates that are not transposed.
template <class T> void multiply_copies(T alpha, In<T> a, In<T> b, T beta, Out<T> c) {
  for (Index j = 0; j < c.columns; j += copied_side) {
    for (Index i = 0; i < c.rows; i += copied_side) {
      const Out<T> block = c.block(i, j, std::min(copied_side, c.rows - i), std::min(copied_side, c.columns - j));
      const Temporary<T> sum(cpu_backend(), block.rows, block.columns);
      for (Index k = 0; k < a.columns; k += copied_side) {
        const Index depth = std::min(copied_side, a.columns - k);
        Blas<T>::multiply(alpha, packed_copy(a.block(i, k, block.rows, depth)),
                          packed_copy(b.block(k, j, depth, block.columns)), k == 0 ? 0 : 1, sum);
      }
      add<T>(1, sum, beta, block, block);
    }
  }
}

template <class W> double sum_of_squares(const W* values, Index count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < count; ++i) sum += std::real(times(conjugate(values[i]), values[i]));
  return sum;
}

/// gram += a^H [a b] and squares[j] += |b_j|^2, `step` rows at a time.
template <class T, class W> void accumulate_gram(In<T> a, In<W> b, Index step, Out<W> gram, double* squares) {
  if constexpr (!is_complex<T>) {
    if (gram.columns <= largest_small_gram && has_vectors()) {
      for (Index j = 0; j < b.columns; ++j) squares[j] += sum_of_squares(&b(0, j), b.rows);
      return add_small_gram(a, b, gram);
    }
  }
  const Index n = a.columns;
  Temporary<W> copy;
  const auto in_double = [&](In<T> rows) -> In<W> {
    if constexpr (std::is_same_v<T, W>) {
      // herk has no transpose without conjugation.
      if (Blas<W>::takes(rows.adjoint()) && (!is_complex<T> || !rows.conjugated || rows.row_major())) return rows;
    }
    if (copy.empty()) copy = Temporary<W>(cpu_backend(), rows.rows, n);
    widen<T>(rows, nullptr, nullptr, copy.row_range(0, rows.rows));
    return copy.row_range(0, rows.rows);
  };
  for (Index first = 0; first < a.rows; first += step) {
    const Index count = std::min(step, a.rows - first);
    const In<W> rows = in_double(a.row_range(first, count));
    Blas<W>::add_gram(rows, gram.column_range(0, n));
    if (b.columns == 0) continue;
    multiply<W>(1, rows.adjoint(), b.row_range(first, count), 1, gram.column_range(n, b.columns));
    for (Index j = 0; j < b.columns; ++j) squares[j] += sum_of_squares(&b(first, j), count);
  }
}

template <class T> bool factor_plainly(Out<T> a) {
  for (Index i = 0; i < a.rows; ++i) {
    const auto reduced = [&](Index j) {
      T value = a(i, j);
      for (Index k = 0; k < i; ++k) value -= times(conjugate(a(k, i)), a(k, j));
      return value;
    };
    const Real<T> square = std::real(reduced(i));
    if (square <= 0) return false;
    const Real<T> pivot = std::sqrt(square);
    a(i, i) = pivot;
    for (Index j = i + 1; j < a.rows; ++j) a(i, j) = reduced(j) / pivot;
  }
  return true;
}

}  // namespace

template <class T> void multiply(T alpha, In<T> a, In<T> b, T beta, Out<T> c) {
  if (!c.column_major()) return multiply(alpha, b.transposed(), a.transposed(), beta, c.transposed());
  if (c.rows * c.columns <= tiny_product / a.columns) return multiply_plainly(alpha, a, b, beta, c);
  if (Blas<T>::takes(a) && Blas<T>::takes(b) && Blas<T>::takes(c)) return Blas<T>::multiply(alpha, a, b, beta, c);
  multiply_copies(alpha, a, b, beta, c);
}

template <class T> void column_squares(In<T> a, double* squares) {
  parallel_ranges(a.columns, items_per_piece(a.rows), [&](Index first, Index last) {
    for (Index j = first; j < last; ++j) squares[j] = sum_of_squares(&a(0, j), a.rows);
  });
}

template <class T> void gram(In<T> a, In<Wide<T>> b, Out<Wide<T>> gram, double* squares) {
  const Index area = gram.rows * gram.columns;
  // Small steps keep the rows in the cache between the two products; large ones repay waking BLAS's threads.
  const Index step = area > large_gram ? 4096 : std::max<Index>(512, grain / 2 / a.columns);
  const Index span = area > large_gram ? a.rows : step * divide_up(a.rows, step * most_partial_grams);
  const Index parts = divide_up(a.rows, span);

  const Temporary<Wide<T>> others(cpu_backend(), gram.rows, gram.columns * (parts - 1));
  const auto partial = [&](Index part) {
    return part == 0 ? gram : others.column_range((part - 1) * gram.columns, gram.columns);
  };
  std::vector<double> partial_squares(parts * b.columns);
  parallel_ranges(a.rows, span, [&](Index first, Index last) {
    const Index part = first / span;
    assign<Wide<T>>(cpu_backend(), partial(part), partial(part), 0);
    accumulate_gram(a.row_range(first, last - first), b.columns > 0 ? b.row_range(first, last - first) : b, step,
                    partial(part), partial_squares.data() + part * b.columns);
  });

  std::copy_n(partial_squares.data(), b.columns, squares);
  for (Index part = 1; part < parts; ++part) {
    add<Wide<T>>(1, gram, 1, partial(part), gram);
    for (Index j = 0; j < b.columns; ++j) squares[j] += partial_squares[part * b.columns + j];
  }
}

template <class T> bool cholesky(Out<T> a, double shift) {
  for (Index i = 0; i < a.rows; ++i) a(i, i) = static_cast<Real<T>>(std::real(a(i, i)) + shift);
  if (!(a.rows <= tiny_order || !fits_blas(a) ? factor_plainly(a) : Blas<T>::cholesky(a))) return false;
  for (Index j = 0; j < a.rows; ++j) {
    if (!std::isfinite(std::real(a(j, j)))) return false;  // A NaN passes for a positive pivot above.
    for (Index i = j + 1; i < a.rows; ++i) a(i, j) = 0;
  }
  return true;
}

PLUMBLINE_PROVIDE(cpu, multiply);
PLUMBLINE_PROVIDE_WIDE(cpu, column_squares);
PLUMBLINE_PROVIDE(cpu, gram);
PLUMBLINE_PROVIDE_WIDE(cpu, cholesky);

}  // namespace plumbline::backend::cpu
