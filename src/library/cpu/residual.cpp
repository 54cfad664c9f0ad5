// Extra-precise residuals. A thread takes a slab of rows of A as planes of doubles, one for each part of a complex
// number, so that every type and layout runs on the two real kernels of double_double.hpp while the slab is in the
// cache.
#include "library/backend/elementwise.hpp"
#include "library/backend/least_squares.hpp"
#include "library/cpu/double_double.hpp"
#include "library/cpu/parallel.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace plumbline::backend::cpu {
namespace {

constexpr Index most_partial_sums = 32;
/// Right-hand sides of one pass over A. This bounds the memory of the partial sums.
constexpr Index most_columns = 32;

template <class T> constexpr int parts = is_complex<T> ? 2 : 1;

/// The real (0) or imaginary (1) parts of the stored elements.
template <class T> auto plane(Strided<T> a, int part) {
  using Part = std::conditional_t<std::is_const_v<T>, const Real<T>, Real<T>>;
  return Strided<Part>{reinterpret_cast<Part*>(a.data) + part, a.rows, a.columns, a.row_stride * parts<T>,
                       a.column_stride * parts<T>};
}

/// Sums for each part of each element of some vectors, starting at zero.
class SumTable {
 public:
  SumTable(Index length, Index vectors) : length_(length), values_(2 * length * vectors) {}

  Sums operator[](Index vector) { return {&values_[2 * vector * length_], &values_[(2 * vector + 1) * length_]}; }

 private:
  Index length_;
  std::vector<double> values_;
};

/// Rows of a slab: few enough to stay in the second-level cache, but long enough runs for the prefetcher.
template <class T> Index slab_rows(In<T> a) {
  return std::min(a.rows, std::clamp<Index>(grain / (a.columns * parts<T>) / 16 * 16, 256, 1024));
}

template <class T> class Slab {
 public:
  using W = Wide<T>;

  explicit Slab(In<T> whole) : whole_(whole), residual_(slab_rows(whole), parts<T>) {}

  /// Calls visit(first row, rows) with each slab of a range of rows loaded in turn.
  template <class Visit> void for_each(Index first, Index last, const Visit& visit) {
    const Index step = slab_rows(whole_);
    for (Index top = first; top < last; top += step) {
      load(whole_.row_range(top, std::min(step, last - top)));
      visit(top, planes_[0].rows);
    }
  }

  /// Keeps b - slab x as the residual, with each low below an ulp of its high. Both have one column.
  void form_residual(In<W> x, In<W> b) {
    for (int part = 0; part < parts<T>; ++part) {
      const Sums r = residual_[part];
      const In<double> source = plane(b, part);
      for (Index i = 0; i < b.rows; ++i) r.high[i] = source(i, 0);
      std::fill_n(r.low, b.rows, 0.0);
      add_product(precision, -1, planes_[0], plane(x, part), r);
      if constexpr (is_complex<T>) add_product(precision, imaginary_sign(part), planes_[1], plane(x, 1 - part), r);
      for (Index i = 0; i < b.rows; ++i) add_exactly(r.high[i], r.low[i], std::exchange(r.low[i], 0));
    }
  }

  void store_residual(Out<W> r) {
    for (int part = 0; part < parts<T>; ++part) {
      const Out<double> target = plane(r, part);
      const double* rounded = residual_[part].high;
      for (Index i = 0; i < r.rows; ++i) target(i, 0) = rounded[i];
    }
  }

  double residual_square() {
    double sum = 0;
    for (int part = 0; part < parts<T>; ++part) {
      const double* r = residual_[part].high;
#pragma omp simd reduction(+ : sum)
      for (Index i = 0; i < planes_[0].rows; ++i) sum += r[i] * r[i];
    }
    return sum;
  }

  void weigh_residual(const double* weights) {
    for (int part = 0; part < parts<T>; ++part) {
      const Sums r = residual_[part];
      for (Index i = 0; i < planes_[0].rows; ++i) {
        const double product = weights[i] * r.high[i];
        r.low[i] = std::fma(weights[i], r.high[i], -product) + weights[i] * r.low[i];
        r.high[i] = product;
      }
    }
  }

  /// sums += one part of slab^H residual.
  void project_residual(int part, Sums sums) {
    add_transposed_product(precision, 1, planes_[0], residual_[part], sums);
    if constexpr (is_complex<T>)
      add_transposed_product(precision, imaginary_sign(part), planes_[1], residual_[1 - part], sums);
  }

 private:
  static constexpr Precision precision = std::is_same_v<T, W> ? Precision::doubled : Precision::plain;

  /// The sign of the stored imaginary plane's term in one part of -a x, and of a^H r too.
  [[nodiscard]] double imaginary_sign(int part) const { return (part == 0) != whole_.conjugated ? 1 : -1; }

  void load(In<T> rows) {
    if constexpr (std::is_same_v<T, double>) {
      planes_[0] = rows;
      if (rows.column_major()) return;
    }
    // The padding keeps neighbouring columns out of the same cache sets.
    if (copy_.empty()) copy_ = Temporary<double>(cpu_backend(), slab_rows(whole_) + 8, parts<T> * rows.columns);
    for (int part = 0; part < parts<T>; ++part) {
      const Out<double> target = copy_.block(0, part * rows.columns, rows.rows, rows.columns);
      widen<Real<T>>(plane(rows, part), nullptr, nullptr, target);
      planes_[part] = target;
    }
  }

  In<T> whole_;
  Temporary<double> copy_;
  In<double> planes_[parts<T>];
  SumTable residual_;
};

/// Rows for one thread at a time: whole slabs, and at least a grain of work.
template <class T> Index rows_per_range(In<T> a, Index right_hand_sides) {
  const Index slab = slab_rows(a);
  return slab *
         std::max(divide_up(a.rows, slab * most_partial_sums), items_per_piece(slab * a.columns * right_hand_sides));
}

template <class T, class W>
void normal_residual_pass(In<T> a, const double* weights, In<W> x, In<W> b, Out<W> g, double* squares) {
  const Index span = rows_per_range(a, b.columns);
  const Index ranges = divide_up(a.rows, span);
  SumTable sums(a.columns, ranges * b.columns * parts<T>);
  const auto sums_of = [&](Index range, Index j, int part) { return sums[(range * b.columns + j) * parts<T> + part]; };
  std::vector<double> partial_squares(ranges * b.columns);

  parallel_ranges(a.rows, span, [&](Index first, Index last) {
    Slab<T> slab(a);
    slab.for_each(first, last, [&](Index top, Index rows) {
      for (Index j = 0; j < b.columns; ++j) {
        slab.form_residual(x.column_range(j, 1), b.block(top, j, rows, 1));
        partial_squares[j * ranges + first / span] += slab.residual_square();
        if (weights != nullptr) slab.weigh_residual(weights + top);
        for (int part = 0; part < parts<T>; ++part) slab.project_residual(part, sums_of(first / span, j, part));
      }
    });
  });

  for (Index j = 0; j < b.columns; ++j) {
    squares[j] = std::accumulate(partial_squares.data() + j * ranges, partial_squares.data() + (j + 1) * ranges, 0.0);
    for (int part = 0; part < parts<T>; ++part) {
      const Sums total = sums_of(0, j, part);
      for (Index range = 1; range < ranges; ++range) {
        const Sums next = sums_of(range, j, part);
        for (Index i = 0; i < a.columns; ++i) {
          add_exactly(total.high[i], total.low[i], next.high[i]);
          total.low[i] += next.low[i];
        }
      }
      for (Index i = 0; i < a.columns; ++i) plane(g, part)(i, j) = total.high[i] + total.low[i];
    }
  }
}

}  // namespace

template <class T> void residual(In<T> a, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> r) {
  parallel_ranges(a.rows, rows_per_range(a, b.columns), [&](Index first, Index last) {
    Slab<T> slab(a);
    slab.for_each(first, last, [&](Index top, Index rows) {
      for (Index j = 0; j < b.columns; ++j) {
        slab.form_residual(x.column_range(j, 1), b.block(top, j, rows, 1));
        slab.store_residual(r.block(top, j, rows, 1));
      }
    });
  });
}

template <class T>
void normal_residual(In<T> a, const double* weights, In<Wide<T>> x, In<Wide<T>> b, Out<Wide<T>> g, double* squares) {
  for (Index first = 0; first < b.columns; first += most_columns) {
    const Index count = std::min(most_columns, b.columns - first);
    normal_residual_pass(a, weights, x.column_range(first, count), b.column_range(first, count),
                         g.column_range(first, count), squares + first);
  }
}

PLUMBLINE_PROVIDE(cpu, residual);
PLUMBLINE_PROVIDE(cpu, normal_residual);

}  // namespace plumbline::backend::cpu
