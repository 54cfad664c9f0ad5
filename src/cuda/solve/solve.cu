// Chooses how to solve. A problem that is large both ways is halved, with gemm between the halves.
#include "cuda/solve/system.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class T> Strided<T> upside_down(Strided<T> a) {
  return {&a(a.rows - 1, 0), a.rows, a.columns, -a.row_stride, a.column_stride, a.conjugated};
}

/// `position` is that of t's first row in the user's triangle.
template <class T> void solve_directly(Context& context, Triangular<T> t, Index position, T alpha, In<T> b, Out<T> x) {
  System<Native<T>> system{native(t.matrix), t.unit_diagonal,      native(alpha), native(b),
                           native(x),        context.zero_pivot(), position,      1};
  if (!t.lower) {
    system.l = upside_down(upside_down(system.l).transposed()).transposed();
    system.b = upside_down(system.b);
    system.x = upside_down(system.x);
    system.first_position += b.rows - 1;
    system.direction = -1;
  }
  const Index places = context.gpu().multiprocessors * tuning::solve::vector_blocks_per_multiprocessor;
  const VectorSystem<Native<T>> vectors{system};
  if (b.columns == 1 || vectors.row_blocks() * b.columns <= places) return solve_vectors<Native<T>>(context, vectors);
  solve_panels<Native<T>>(context, {system});
}

template <class T> void solve_halves(Context& context, Triangular<T> t, Index position, T alpha, In<T> b, Out<T> x) {
  const Index n = b.rows;
  if (n <= tuning::solve::most_direct_order<T> || b.columns < tuning::solve::least_gemm_columns ||
      n * b.columns <= tuning::solve::most_direct_elements<T>)
    return solve_directly(context, t, position, alpha, b, x);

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
                    x.row_range(half.first, half.count));
  };
  solve_half(early, alpha, b);
  const Out<T> rest = x.row_range(late.first, late.count);
  if (b.data != x.data || b.conjugated) assign(context, rest, b.row_range(late.first, late.count));
  context.kernels<T>().multiply(-1, t.matrix.block(late.first, early.first, late.count, early.count),
                                x.row_range(early.first, early.count), alpha, rest);
  solve_half(late, 1, x);
}

}  // namespace

template <class T> void GpuKernels<T>::solve(Triangular<T> t, T alpha, In<T> b, Out<T> x) {
  solve_halves(context_, t, 0, alpha, b, x);
}

#define PLUMBLINE_INSTANTIATE(T) template void GpuKernels<T>::solve(Triangular<T>, T, In<T>, Out<T>);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
