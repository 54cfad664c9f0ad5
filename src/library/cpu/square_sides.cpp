// The passes of a square solve over right-hand sides, solutions and corrections, a column at a time.
#include "library/backend/elementwise.hpp"
#include "library/cpu/parallel.hpp"
#include "library/cpu/square_sizes.hpp"

namespace plumbline::backend::cpu {
namespace {

template <class Column> void for_each_column(Index rows, Index columns, const Column& column) {
  parallel_ranges(columns, items_per_piece(rows), [&](Index first, Index last) {
    for (Index j = first; j < last; ++j) column(j);
  });
}

}  // namespace

void summarize(const SideReport* reports, Index count, SideSummary* summary) {
  SideSummary worst;
  for (const SideReport& report : std::span(reports, count)) worst.take(report);
  *summary = worst;
}

template <class T> void scale_sides(In<T> b, const int* exponents, Out<T> out, SideReport* reports) {
  assign<T>(cpu_backend(), out, b);
  for_each_column(b.rows, b.columns, [&](Index j) {
    reports[j].non_finite = first_non_finite(&out(0, j), b.rows);
    const int shift = reports[j].shift = top_exponent(&out(0, j), exponents, b.rows);
    for (Index i = 0; i < b.rows; ++i) out(i, j) = PowerOfTwo(-shift - exponents[i])(out(i, j));
  });
}

template <class T>
void correct(Iterates<T> vectors, Index sides, bool has_corrections, const int* exponents, SideReport* reports) {
  const Index n = vectors.y.rows;
  const int least = *std::min_element(exponents, exponents + n);
  for_each_column(n, vectors.y.columns, [&](Index j) {
    SideReport& report = reports[j];
    T* const y = &vectors.y(0, j);
    const Index corrected = has_corrections || j >= sides ? n : 0;
    if (j >= sides) report.shift = 0;
    for (Index i = 0; i < corrected; ++i) y[i] += vectors.corrections(i, j);
    double unscaled = 0;
    for (Index i = 0; i < n; ++i) {
      vectors.x(i, j) = PowerOfTwo(report.shift - exponents[i])(y[i]);
      unscaled = std::max(unscaled, PowerOfTwo(least - exponents[i])(size_of(y[i])));
    }
    report.least_column_exponent = least;
    report.residual = largest_of(&vectors.residuals(0, j), corrected);
    report.sizes = {largest_of(&vectors.corrections(0, j), corrected), largest_of(y, n), unscaled};
  });
}

template <class T> void keep_leading_bits(In<T> v, const double* maxima, int bits, Out<T> out) {
  for_each_column(v.rows, v.columns, [&](Index j) {
    const double offset = rounder(maxima, j, bits);
    const auto* const parts = reinterpret_cast<const double*>(&v(0, j));
    std::transform(parts, parts + v.rows * (is_complex<T> ? 2 : 1), reinterpret_cast<double*>(&out(0, j)),
                   [=](double part) { return (part + offset) - offset; });
  });
}

template <class T> bool take_first_step(FirstStep<T>) { return false; }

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

template <class T> void turn_probe(Iterates<T> probe, SideReport* report) {
  *report = {-1, 0, 0, largest_of(probe.residuals.data, probe.y.rows), {0, largest_of(probe.y.data, probe.y.rows), 0}};
  std::copy_n(probe.y.data, probe.y.rows, probe.residuals.data);
  aim_probe(probe.residuals, false);
}

PLUMBLINE_PROVIDE_WIDE(cpu, scale_sides);
PLUMBLINE_PROVIDE_WIDE(cpu, correct);
PLUMBLINE_PROVIDE_WIDE(cpu, keep_leading_bits);
PLUMBLINE_PROVIDE_WIDE(cpu, take_first_step);
PLUMBLINE_PROVIDE_WIDE(cpu, permute_rows);
PLUMBLINE_PROVIDE_WIDE(cpu, aim_probe);
PLUMBLINE_PROVIDE_WIDE(cpu, turn_probe);

}  // namespace plumbline::backend::cpu
