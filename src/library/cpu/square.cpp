// The kernels of a dense square solve: LAPACK factors, and the passes around that take a column at a time.
#include "library/backend/square.hpp"

#include "library/backend/elementwise.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

#include <lapacke.h>

#include <cmath>
#include <numeric>

namespace plumbline::backend::cpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Rows' sums and maxima are gathered in this many ranges of columns at most, whatever the number of threads.
constexpr Index most_ranges = 32;
/// The side of the squares in which a matrix is compared with its transpose, which stay in the first-level cache.
constexpr Index mirror_side = 32;

/// The larger part. Sizes are compared as integers, which puts NaN above all and lets loops be vectorised.
template <class T> std::int64_t size_bits(T value) {
  const auto bits = [](double part) { return std::bit_cast<std::int64_t>(std::abs(part)); };
  if constexpr (is_complex<T>) return std::max(bits(value.real()), bits(value.imag()));
  return bits(std::real(value));
}
double from_bits(std::int64_t bits) {
  return std::bit_cast<double>(std::min(bits, std::bit_cast<std::int64_t>(infinity)));
}
template <class T> double size_of(T value) { return from_bits(size_bits(value)); }

template <class T> double largest_of(const T* values, Index count) {
  std::int64_t most = 0;
  vectorized([&] {
    std::int64_t own = 0;
    for (Index i = 0; i < count; ++i) own = std::max(own, size_bits(values[i]));
    most = own;
  });
  return from_bits(most);
}

template <class T> Index first_non_finite(const T* values, Index count) {
  const T* found = std::find_if(values, values + count, [](T value) { return size_of(value) == infinity; });
  return found == values + count ? -1 : found - values;
}

/// The largest exponent of values[i] / 2^exponents[i].
template <class T> int top_exponent(const T* values, const int* exponents, Index count) {
  int top = no_exponent;
  for (Index i = 0; i < count; ++i) top = std::max(top, exponent_of(size_of(values[i])) - exponents[i]);
  return top < no_exponent / 2 ? no_exponent : top;
}

template <class Column> void for_each_column(Index rows, Index columns, const Column& column) {
  parallel_ranges(columns, items_per_piece(rows), [&](Index first, Index last) {
    for (Index j = first; j < last; ++j) column(j);
  });
}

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

template <class T> bool has_lost(T original, T scaled) {
  const auto lost = [](double before, double after) {
    return static_cast<int>(before != 0) & static_cast<int>(std::abs(after) < std::numeric_limits<double>::min());
  };
  return (lost(std::real(original), std::real(scaled)) | lost(std::imag(original), std::imag(scaled))) != 0;
}

/// Scales a column of s in place and into the factors, and finds its exponent first if `by_maxima`. `row_scales` is
/// null unless every exponent so far is moderate. Returns whether an element has lost digits.
template <class T> bool scale_column(ScaledMatrix<T> out, Index j, bool by_maxima, const double* row_scales) {
  const Index n = out.s.rows;
  T* column = &out.s(0, j);
  T* copy = &out.factors(0, j);
  int& exponent = out.column_exponents[j];
  int lost = 0;
  if (row_scales != nullptr) {
    for (Index i = 0; i < n; ++i) lost |= static_cast<int>(has_lost(column[i], copy[i] = column[i] * row_scales[i]));
  }
  const bool is_plain = row_scales != nullptr && lost == 0;
  if (by_maxima) exponent = is_plain ? exponent_of(largest_of(copy, n)) : top_exponent(column, out.row_exponents, n);
  if (exponent == no_exponent) exponent = 0;
  lost = 0;
  if (is_plain && largest_of(copy, n) < infinity) {
    const PowerOfTwo scale(-exponent);
    for (Index i = 0; i < n; ++i) lost |= static_cast<int>(has_lost(column[i], copy[i] = scale(copy[i])));
  } else {
    for (Index i = 0; i < n; ++i)
      lost |= static_cast<int>(has_lost(column[i], copy[i] = PowerOfTwo(-exponent - out.row_exponents[i])(column[i])));
  }
  std::copy_n(copy, n, column);
  return lost != 0;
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
  parallel_ranges(n, mirror_side * items_per_piece(mirror_side * n), [&](Index first, Index last) {
    for (Index top = first; top < n; top += mirror_side) {
      for (Index j = first; j < last; ++j) {
        for (Index i = std::max(top, j); i < std::min(top + mirror_side, n); ++i) {
          if (s(i, j) == conjugate(s(j, i))) continue;
          const double difference = size_of(s(i, j) - conjugate(s(j, i)));
          differences[j] = std::max(differences[j], difference);
          if (first_rows[j] < 0 && difference > tolerance * std::max(1.0, size_of(s(i, j)))) first_rows[j] = i;
        }
      }
    }
  });
  survey.asymmetry = std::ranges::max(differences);
  const Index j = std::ranges::find_if(first_rows, [](Index row) { return row >= 0; }) - first_rows.begin();
  if (j < n) survey.asymmetric = first_rows[j] + j * n;
}

}  // namespace

template <class T> void equilibrate(In<T> a, Equilibration how, double tolerance, ScaledMatrix<T> out, Survey* survey) {
  const Index n = a.rows;
  if (a.data != out.s.data) assign<T>(cpu_backend(), out.s, a);
  const std::vector<std::int64_t> maxima = row_maxima<T>(out.s);
  if (from_bits(std::ranges::max(maxima)) == infinity) survey->non_finite = first_non_finite(out.s.data, n * n);

  std::vector<double> row_scales(n);
  bool is_moderate = true;
  for (Index i = 0; i < n; ++i) {
    int& exponent = out.row_exponents[i];
    if (how == Equilibration::by_maxima) exponent = maxima[i] == 0 ? 0 : exponent_of(from_bits(maxima[i]));
    if (how == Equilibration::by_diagonal) exponent = out.column_exponents[i] = exponent_of_root(size_of(out.s(i, i)));
    row_scales[i] = PowerOfTwo(-exponent)(1.0);
    is_moderate = is_moderate && std::isnormal(row_scales[i]);
  }

  std::vector<double> column_sums(n);
  std::vector<char> lost(n);
  const auto scale = [&](Index j, double* row_sums) {
    lost[j] = scale_column(out, j, how == Equilibration::by_maxima, is_moderate ? row_scales.data() : nullptr);
    column_sums[j] = add_moduli(&out.s(0, j), n, row_sums);
  };
  survey->row_sum = std::ranges::max(gather_rows<double>(n, scale, std::plus()));
  survey->column_sum = std::ranges::max(column_sums);
  survey->is_lossy = std::ranges::max(lost) != 0;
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

template <class T> void scale_sides(In<T> b, const int* exponents, Out<T> out, SideReport* reports) {
  assign<T>(cpu_backend(), out, b);
  for_each_column(b.rows, b.columns, [&](Index j) {
    reports[j].non_finite = first_non_finite(&out(0, j), b.rows);
    const int shift = reports[j].shift = top_exponent(&out(0, j), exponents, b.rows);
    for (Index i = 0; i < b.rows; ++i) out(i, j) = PowerOfTwo(-shift - exponents[i])(out(i, j));
  });
}

template <class T> void correct(Out<T> y, In<T> d, In<T> r, const int* exponents, SideReport* reports) {
  const Index n = y.rows;
  const int least = *std::min_element(exponents, exponents + n);
  for_each_column(n, y.columns, [&](Index j) {
    double unscaled = 0;
    for (Index i = 0; i < n; ++i)
      unscaled = std::max(unscaled, PowerOfTwo(least - exponents[i])(size_of(y(i, j) += d(i, j))));
    reports[j].least_column_exponent = least;
    reports[j].residual = largest_of(&r(0, j), n);
    reports[j].sizes = {largest_of(&d(0, j), n), largest_of(&y(0, j), n), unscaled};
  });
}

template <class T> void unscale(Out<T> y, const int* exponents, const SideReport* reports) {
  for_each_column(y.rows, y.columns, [&](Index j) {
    for (Index i = 0; i < y.rows; ++i) y(i, j) = PowerOfTwo(reports[j].shift - exponents[i])(y(i, j));
  });
}

template <class T> void permute_rows(In<T> v, const int* rows, bool backwards, Out<T> out) {
  for_each_column(v.rows, v.columns, [&](Index j) {
    for (Index i = 0; i < v.rows; ++i) out(backwards ? rows[i] : i, j) = v(backwards ? i : rows[i], j);
  });
}

template <class T> void aim_probe(Out<T> probe, bool afresh) {
  for (Index i = 0; i < probe.rows; ++i) {
    T& value = probe(i, 0);
    if (afresh) value = scattered(i);
    if (!afresh) value = value == T{} ? 1 : value / size_of(value);
  }
}

PLUMBLINE_PROVIDE_WIDE(cpu, equilibrate);
PLUMBLINE_PROVIDE_WIDE(cpu, factor_lu);
PLUMBLINE_PROVIDE_WIDE(cpu, factor_cholesky);
PLUMBLINE_PROVIDE_WIDE(cpu, scale_sides);
PLUMBLINE_PROVIDE_WIDE(cpu, correct);
PLUMBLINE_PROVIDE_WIDE(cpu, unscale);
PLUMBLINE_PROVIDE_WIDE(cpu, permute_rows);
PLUMBLINE_PROVIDE_WIDE(cpu, aim_probe);

}  // namespace plumbline::backend::cpu
