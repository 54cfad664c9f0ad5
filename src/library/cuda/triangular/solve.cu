// Chooses how to solve. A problem that is large both ways is halved, with gemm between the halves.
#include "library/backend/elementwise.hpp"
#include "library/backend/product.hpp"
#include "library/backend/triangular.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/elementwise/cells.hpp"
#include "library/cuda/triangular/system.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class T> Strided<T> upside_down(Strided<T> a) {
  return {&a(a.rows - 1, 0), a.rows, a.columns, -a.row_stride, a.column_stride, a.conjugated};
}

/// `position` is that of t's first row in the user's triangle.
template <class T>
System<Native<T>> make_system(Triangular<T> t, Index position, T alpha, In<T> b, Out<T> x, Watch watch) {
  System<Native<T>> system{
      native(t.matrix), t.unit_diagonal, native(alpha), native(b), native(x), watch, false, position, 1};
  if (!t.lower) {
    system.l = upside_down(upside_down(system.l).transposed()).transposed();
    system.b = upside_down(system.b);
    system.x = upside_down(system.x);
    system.first_position += b.rows - 1;
    system.direction = -1;
  }
  return system;
}

template <class T> void solve_directly(Context& context, const System<T>& system) {
  const Index n = system.b.rows;
  if (n <= tuning::solve::always_tiny_order ||
      (n <= tuning::solve::most_tiny_order && n * system.b.columns <= tuning::solve::most_tiny_elements))
    return solve_columns(context, system);
  const Index places = context.gpu().multiprocessors * tuning::solve::vector_blocks_per_multiprocessor;
  const VectorSystem<T> vectors{system};
  const Index columns = system.b.columns;
  if (columns <= tuning::solve::most_lone_vectors || vectors.row_blocks() * columns <= places)
    return solve_vectors<T>(context, vectors);
  solve_panels<T>(context, {system});
}

template <class T> bool is_direct(In<T> b) {
  return b.rows <= tuning::solve::most_direct_order<T> || b.columns < tuning::solve::least_gemm_columns ||
         b.rows * b.columns <= tuning::solve::most_direct_elements<T>;
}

/// After a solve by halves, whose parts cannot tell an overflow in gemm from their input. A thread takes a column.
/// `tainted` marks those of b that were not finite, and is null if b is still there.
template <class T> __global__ void seek_overflow(System<T> system, const bool* tainted) {
  const Index n = system.x.rows;
  const Index column = grid_thread_index();
  if (column >= system.x.columns || is_finite(system.x(n - 1, column))) return;
  bool finite_input = !tainted || !tainted[column];
  for (Index i = 0; !tainted && i < n; ++i) finite_input &= is_finite(system.b(i, column));
  if (finite_input) system.report_overflow(0, n, column);
}

template <class T>
void solve_halves(Context& context, Triangular<T> t, Index position, T alpha, In<T> b, Out<T> x, Watch watch) {
  if (is_direct(b)) return solve_directly(context, make_system(t, position, alpha, b, x, watch));

  const Index n = b.rows;
  struct Half {
    Index first;
    Index count;
  };
  constexpr Index unit = tuning::solve::most_direct_order<T> / 2;
  const Index top = divide_up(n / 2, unit) * unit;
  const Half early = t.lower ? Half{0, top} : Half{top, n - top};
  const Half late = t.lower ? Half{top, n - top} : Half{0, top};
  const auto solve_half = [&](Half half, T factor, In<T> source) {
    solve_halves<T>(context, {t.matrix.block(half.first, half.first, half.count, half.count), t.lower, t.unit_diagonal},
                    position + half.first, factor, source.row_range(half.first, half.count),
                    x.row_range(half.first, half.count), watch);
  };
  solve_half(early, alpha, b);
  const Out<T> rest = x.row_range(late.first, late.count);
  if (b.data != x.data || b.conjugated) assign(context, rest, b.row_range(late.first, late.count));
  multiply<T>(context, -1, t.matrix.block(late.first, early.first, late.count, early.count),
              x.row_range(early.first, early.count), alpha, rest);
  solve_half(late, 1, x);
}

}  // namespace

template <class T> void solve_triangular(Context& context, Triangular<T> t, T alpha, In<T> b, Out<T> x, Watch watch) {
  if (!watch.record) return solve_halves(context, t, 0, alpha, b, x, watch);
  System<Native<T>> whole = make_system(t, 0, alpha, b, x, watch);
  whole.seeks_overflow = true;
  if (is_direct(b)) return solve_directly(context, whole);
  const auto tainted = b.data == x.data ? non_finite_columns(context, b) : Buffer<bool>();
  solve_halves(context, t, 0, alpha, b, x, watch);
  launch(context, seek_overflow<Native<T>>, thread_each(x.columns), whole, tainted.data());
}

PLUMBLINE_PROVIDE(cuda, solve_triangular);

}  // namespace plumbline::backend::cuda
