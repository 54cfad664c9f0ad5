// Add, copy and convert with any strides. The matrix is cut into tiles that stay in the cache, so that a
// transposed operand is still read a whole cache line at a time.
#include "library/backend/elementwise.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

#include <cstdlib>

namespace plumbline::backend::cpu {
namespace {

constexpr Index tile_side = 64;
constexpr Index tile_area = tile_side * tile_side;
/// A loop shorter than this costs more than its elements.
constexpr Index short_run = 8;
/// A block that is turned in registers. It uses each cache line up at once, even when strides put all in one set.
constexpr Index block_rows = 8;
constexpr Index block_columns = 4;

/// Neighbours in a row are closer in memory than neighbours in a column.
template <class T> bool runs_along_rows(Strided<T> a) {
  return a.columns > 1 && (a.rows == 1 || std::abs(a.column_stride) < std::abs(a.row_stride));
}

/// Calls tile(i, j, rows, columns) over `out`. Tiles are square if an input runs across it, else long and thin.
template <class T, class Tile> void for_each_tile(Out<T> out, bool crossed, const Tile& tile) {
  const bool along_rows = runs_along_rows(out);
  const Index length = along_rows ? out.columns : out.rows;
  const Index lines = along_rows ? out.rows : out.columns;
  const Index run = std::min(length, crossed ? tile_area / std::clamp(lines, short_run, tile_side) : tile_area);
  const Index count = crossed ? std::min(tile_area / run, tile_area / short_run) : tile_area / run;
  if (along_rows) return parallel_tiles(out.rows, out.columns, count, run, tile);
  parallel_tiles(out.rows, out.columns, run, count, tile);
}

/// out(i, j) = function(a(i, j)), by lines.
template <class From, class To, class Function> void map_lines(In<From> a, Out<To> out, const Function& function) {
  if (out.rows < std::min(short_run, out.columns)) {
    a = a.transposed();
    out = out.transposed();
  }
  for (Index j = 0; j < out.columns; ++j) {
    const From* source = &a(0, j);
    To* target = &out(0, j);
    if (a.row_stride == 1 && out.row_stride == 1) {
#pragma omp simd
      for (Index i = 0; i < out.rows; ++i) target[i] = function(source[i]);
    } else {
      for (Index i = 0; i < out.rows; ++i) target[i * out.row_stride] = function(source[i * a.row_stride]);
    }
  }
}

/// The same for a row-major `a` and a column-major `out` made of whole blocks.
template <class From, class To, class Function> void map_blocks(In<From> a, Out<To> out, const Function& function) {
  for (Index j = 0; j < out.columns; j += block_columns) {
    for (Index i = 0; i < out.rows; i += block_rows) {
      const From* source = &a(i, j);
      To* target = &out(i, j);
      To block[block_rows][block_columns];
      for (Index p = 0; p < block_rows; ++p)
        for (Index q = 0; q < block_columns; ++q) block[p][q] = function(source[p * a.row_stride + q]);
      for (Index q = 0; q < block_columns; ++q)
        for (Index p = 0; p < block_rows; ++p) target[p + q * out.column_stride] = block[p][q];
    }
  }
}

/// The same for any tile.
template <class From, class To, class Function> void map_tile(In<From> a, Out<To> out, const Function& function) {
  if (runs_along_rows(out)) {
    a = a.transposed();
    out = out.transposed();
  }
  const bool crossed = a.column_stride == 1 && a.row_stride != 1 && out.row_stride == 1;
  const Index rows = out.rows / block_rows * block_rows;
  const Index columns = crossed && rows > 0 ? out.columns / block_columns * block_columns : 0;
  map_blocks(a, out.block(0, 0, rows, columns), function);
  const auto map_rest = [&](Index i, Index j, Index height, Index width) {
    if (height > 0 && width > 0) map_lines(a.block(i, j, height, width), out.block(i, j, height, width), function);
  };
  map_rest(rows, 0, out.rows - rows, columns);
  map_rest(0, columns, out.rows, out.columns - columns);
}

template <class T> void scale_tile(T alpha, In<T> a, Out<T> out) {
  with_conjugation<T>(a.conjugated, [&](auto conjugated) {
    if (alpha == T{1}) return map_tile(a, out, [=](T value) { return conjugate_if(conjugated, value); });
    map_tile(a, out, [=](T value) { return times(alpha, conjugate_if(conjugated, value)); });
  });
}

template <class T> void add_tile(T alpha, In<T> a, T beta, In<T> b, Out<T> c) {
  // Arrays of parts, since std::complex would be zeroed for every tile.
  Real<T> parts[2][tile_area * sizeof(T) / sizeof(Real<T>)];
  const auto buffer = [&](int index) {
    T* data = reinterpret_cast<T*>(parts[index]);
    return runs_along_rows(c) ? Out<T>::packed(data, c.columns, c.rows).transposed()
                              : Out<T>::packed(data, c.rows, c.columns);
  };
  const Out<T> sum = buffer(0);
  const Out<T> term = buffer(1);
  scale_tile(alpha, a, sum);
  scale_tile(beta, b, term);
  for (Index k = 0; k < c.rows * c.columns; ++k) sum.data[k] += term.data[k];
  scale_tile<T>(1, sum, c);
}

template <class From, class To> void convert_tile(In<From> a, Out<To> out) {
  with_conjugation<From>(a.conjugated, [&](auto conjugated) {
    map_tile(a, out, [=](From value) { return static_cast<To>(conjugate_if(conjugated, value)); });
  });
}

/// a(i, j) *= scale[i].
template <class T> void scale_rows(Out<T> a, const double* scale) {
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i) a(i, j) *= scale[i];
}

/// a(i, j) *= scale[j].
template <class T> void scale_columns(Out<T> a, const double* scale) {
  for (Index j = 0; j < a.columns; ++j) {
    const double factor = scale[j];
    for (Index i = 0; i < a.rows; ++i) a(i, j) *= factor;
  }
}

}  // namespace

template <class T> void add(T alpha, In<T> a, T beta, In<T> b, Out<T> c) {
  if (alpha == T{}) {
    std::swap(alpha, beta);
    std::swap(a, b);
  }
  const T zero{};
  if (alpha == T{}) {
    a = {&zero, c.rows, c.columns, 0, 0};
    alpha = 1;
  }
  if (beta == T{}) b = a;
  const bool crossed = runs_along_rows(a) != runs_along_rows(c) || runs_along_rows(b) != runs_along_rows(c);
  for_each_tile(c, crossed, [&](Index i, Index j, Index rows, Index columns) {
    if (beta == T{}) return scale_tile(alpha, a.block(i, j, rows, columns), c.block(i, j, rows, columns));
    add_tile(alpha, a.block(i, j, rows, columns), beta, b.block(i, j, rows, columns), c.block(i, j, rows, columns));
  });
}

template <class T> void widen(In<T> a, const double* row_scale, const double* column_scale, Out<Wide<T>> out) {
  for_each_tile(out, runs_along_rows(a) != runs_along_rows(out), [&](Index i, Index j, Index rows, Index columns) {
    const Out<Wide<T>> tile = out.block(i, j, rows, columns);
    convert_tile(a.block(i, j, rows, columns), tile);
    if (row_scale != nullptr) scale_rows(tile, row_scale + i);
    if (column_scale != nullptr) scale_columns(tile, column_scale + j);
  });
}

template <class T> void narrow(In<Wide<T>> a, Out<T> out) {
  for_each_tile(out, runs_along_rows(a) != runs_along_rows(out), [&](Index i, Index j, Index rows, Index columns) {
    convert_tile(a.block(i, j, rows, columns), out.block(i, j, rows, columns));
  });
}

PLUMBLINE_PROVIDE(cpu, add);
PLUMBLINE_PROVIDE(cpu, widen);
PLUMBLINE_PROVIDE(cpu, narrow);

}  // namespace plumbline::backend::cpu
