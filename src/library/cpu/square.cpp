// Scaling and factoring a square matrix. LAPACK factors, and the scaling finishes a column while it is in the cache.
#include "library/backend/square.hpp"

#include "library/backend/elementwise.hpp"
#include "library/cpu/parallel.hpp"
#include "library/cpu/square_sizes.hpp"

#include <lapacke.h>

#include <cmath>
#include <cstring>
#include <numeric>

namespace plumbline::backend::cpu {
namespace {

/// Rows' sums and maxima are gathered in this many ranges of columns at most, whatever the number of threads.
constexpr Index most_ranges = 32;
/// The side of the squares in which a matrix is compared with its transpose, which stay in the first-level cache.
constexpr Index mirror_side = 32;

/// Calls column(j, values) with a value for each row, and returns those of all ranges of columns combined.
template <class Value, class Column, class Combine>
std::vector<Value> gather_rows(Index n, const Column& column, const Combine& combine) {
  const Index width = std::max(items_per_piece(n), divide_up(n, most_ranges));
  std::vector<Value> values(divide_up(n, width) * n);
  parallel_ranges(n, width, [&](Index first, Index last) {
    vectorized([&] {
      for (Index j = first; j < last; ++j) column(j, values.data() + first / width * n);
    });
  });
  for (Index start = n; start < std::ssize(values); start += n)
    std::transform(values.data(), values.data() + n, values.data() + start, values.data(), combine);
  values.resize(n);
  return values;
}

template <class T> std::vector<std::int64_t> row_maxima(In<T> a) {
  const auto larger = [](std::int64_t x, std::int64_t y) { return std::max(x, y); };
  const auto take = [a](Index j, std::int64_t* maxima) {
    const Index n = a.rows;
    const T* column = &a(0, j);
    for (Index i = 0; i < n; ++i) maxima[i] = std::max(maxima[i], size_bits(column[i]));
  };
  return gather_rows<std::int64_t>(a.rows, take, larger);
}

/// The bits of the lesser size among the parts of `scaled` that were not 0 before; all ones if there is none.
template <class T> std::uint64_t least_bits(T original, T scaled) {
  const auto bits = [](double before, double after) {
    return std::bit_cast<std::uint64_t>(std::abs(after)) | -static_cast<std::uint64_t>(before == 0);
  };
  if constexpr (is_complex<T>)
    return std::min(bits(original.real(), scaled.real()), bits(original.imag(), scaled.imag()));
  return bits(std::real(original), std::real(scaled));
}

struct ColumnFindings {
  Index non_finite = -1;  // The first row.
  bool is_lossy = false;
};

/// Scales a column, which may be that of s, into s and the factors, and finds its exponent first if `by_maxima`.
/// `row_scales` is null unless they are all normal numbers.
template <class T>
ColumnFindings scale_column(const T* column, ScaledMatrix<T> out, Index j, bool by_maxima, const double* row_scales) {
  const Index n = out.s.rows;
  T* const copy = &out.factors(0, j);
  int& exponent = out.column_exponents[j];
  // Two products are exact, and much faster than any exponent for each element, if neither leaves the normal range.
  std::int64_t most = 0;
  std::uint64_t least = -1;
  for (Index i = 0; i < (row_scales != nullptr ? n : 0); ++i) {
    most = std::max(most, size_bits(copy[i] = column[i] * row_scales[i]));
    least = std::min(least, least_bits(column[i], copy[i]));
  }
  if (by_maxima) exponent = most == 0 ? 0 : exponent_of(from_bits(most));
  const double scale = PowerOfTwo(-exponent)(1.0);
  const double smallest = std::bit_cast<double>(least) * std::min(scale, 1.0);  // NaN if all are 0.
  ColumnFindings findings;
  if (from_bits(most) < infinity && std::isnormal(scale) && std::isnormal(smallest)) {
    for (Index i = 0; i < (exponent != 0 ? n : 0); ++i) copy[i] *= scale;
  } else {
    findings.non_finite = first_non_finite(column, n);
    if (by_maxima) exponent = top_exponent(column, out.row_exponents, n);
    if (exponent == no_exponent) exponent = 0;
    for (Index i = 0; i < n; ++i) {
      copy[i] = PowerOfTwo(-exponent - out.row_exponents[i])(column[i]);
      if (std::bit_cast<double>(least_bits(column[i], copy[i])) < std::numeric_limits<double>::min())
        findings.is_lossy = true;
    }
  }
  std::copy_n(copy, n, &out.s(0, j));
  return findings;
}

/// Adds the moduli of a column to the sums of their rows, and returns their own sum.
template <class T> double add_moduli(const T* column, Index n, double* row_sums) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < n; ++i) {
    const double modulus = is_complex<T> ? std::sqrt(std::norm(column[i])) : std::abs(std::real(column[i]));
    row_sums[i] += modulus;
    sum += modulus;
  }
  return sum;
}

template <class T> void compare_with_adjoint(In<T> s, double tolerance, Survey& survey) {
  const Index n = s.rows;
  std::vector<double> differences(n);
  std::vector<Index> first_rows(n, -1);
  const auto compare_square = [&](Index top, Index left) {
    const Index height = std::min(mirror_side, n - top);
    const Index width = std::min(mirror_side, n - left);
    T mirrored[mirror_side][mirror_side];
    for (Index i = 0; i < height; ++i)
      for (Index j = 0; j < width; ++j) mirrored[j][i] = conjugate((&s(left, top + i))[j]);
    for (Index j = left; j < left + width; ++j) {
      const T* const column = &s(top, j);
      if (std::memcmp(column, mirrored[j - left], height * sizeof(T)) == 0) continue;
      for (Index i = 0; i < height; ++i) {
        const double difference = column[i] == mirrored[j - left][i] ? 0 : size_of(column[i] - mirrored[j - left][i]);
        differences[j] = std::max(differences[j], difference);
        if (first_rows[j] < 0 && difference > tolerance * std::max(1.0, size_of(column[i]))) first_rows[j] = top + i;
      }
    }
  };
  parallel_ranges(n, mirror_side * items_per_piece(mirror_side * n), [&](Index first, Index last) {
    for (Index left = first; left < last; left += mirror_side)
      for (Index top = left; top < n; top += mirror_side) compare_square(top, left);
  });
  survey.asymmetry = std::ranges::max(differences);
  const Index j = std::ranges::find_if(first_rows, [](Index row) { return row >= 0; }) - first_rows.begin();
  if (j < n) survey.asymmetric = first_rows[j] + j * n;
}

}  // namespace

template <class T> void equilibrate(In<T> a, Equilibration how, double tolerance, ScaledMatrix<T> out, Survey* survey) {
  const Index n = a.rows;
  if (!a.column_major() || a.conjugated) {
    assign<T>(cpu_backend(), out.s, a);
    a = out.s;
  }
  const auto maxima = how == Equilibration::by_maxima ? row_maxima<T>(a) : std::vector<std::int64_t>();

  std::vector<double> row_scales(n);
  bool is_moderate = true;
  for (Index i = 0; i < n; ++i) {
    int& exponent = out.row_exponents[i];
    if (how == Equilibration::by_maxima) exponent = maxima[i] == 0 ? 0 : exponent_of(from_bits(maxima[i]));
    if (how == Equilibration::by_diagonal) exponent = out.column_exponents[i] = exponent_of_root(size_of(a(i, i)));
    row_scales[i] = PowerOfTwo(-exponent)(1.0);
    is_moderate = is_moderate && std::isnormal(row_scales[i]);
  }

  std::vector<double> column_sums(n);
  std::vector<ColumnFindings> findings(n);
  const auto scale = [&](Index j, double* row_sums) {
    findings[j] =
        scale_column(&a(0, j), out, j, how == Equilibration::by_maxima, is_moderate ? row_scales.data() : nullptr);
    column_sums[j] = add_moduli(&out.s(0, j), n, row_sums);
  };
  survey->row_sum = std::ranges::max(gather_rows<double>(n, scale, std::plus()));
  survey->column_sum = std::ranges::max(column_sums);
  for (Index j = n - 1; j >= 0; --j) {
    if (findings[j].non_finite >= 0) survey->non_finite = findings[j].non_finite + j * n;
    survey->is_lossy = survey->is_lossy || findings[j].is_lossy;
  }
  if (how == Equilibration::by_diagonal) compare_with_adjoint<T>(out.s, tolerance, *survey);
}

template <class T> void factor_lu(Out<T> a, int* rows, Survey* survey) {
  const auto n = static_cast<lapack_int>(a.rows);
  std::vector<lapack_int> swaps(n);
  const auto getrf = std::get<is_complex<T>>(std::pair(&LAPACKE_dgetrf_work, &LAPACKE_zgetrf_work));
  getrf(LAPACK_COL_MAJOR, n, n, a.data, a.leading_dimension(), swaps.data());
  std::iota(rows, rows + n, 0);
  for (Index j = 0; j < n; ++j) {
    std::swap(rows[j], rows[std::clamp(swaps[j], 1, n) - 1]);  // A NaN can lead the search for a pivot astray.
    survey->largest[0] = std::max(survey->largest[0], largest_of(&a(0, j), j + 1));
  }
}

template <class T> void factor_cholesky(Out<T> a, Survey* survey) {
  const auto potrf = std::get<is_complex<T>>(std::pair(&LAPACKE_dpotrf_work, &LAPACKE_zpotrf_work));
  survey->failed_minor = potrf(LAPACK_COL_MAJOR, 'L', a.rows, a.data, a.leading_dimension());
  // OpenBLAS lets a pivot pass that is NaN.
  for (Index i = 0; i < a.rows && survey->failed_minor == 0; ++i)
    if (!(std::real(a(i, i)) > 0)) survey->failed_minor = static_cast<int>(i + 1);
}

PLUMBLINE_PROVIDE_WIDE(cpu, equilibrate);
PLUMBLINE_PROVIDE_WIDE(cpu, factor_lu);
PLUMBLINE_PROVIDE_WIDE(cpu, factor_cholesky);

}  // namespace plumbline::backend::cpu
