// A thread for each cell, in a loop. Every thread reads the scalars itself.
#include "library/cuda/device/launch.cuh"
#include "library/cuda/device/warp.cuh"
#include "library/cuda/elementwise/late_scalars.hpp"
#include "library/cuda/elementwise/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

constexpr int threads = tuning::tiles::threads;

Grid looping_grid(const Context& context, Index count) {
  return {std::min(divide_up(count, threads), tuning::tiles::looping_blocks * context.gpu().multiprocessors), threads};
}

template <class T, class Visit> __device__ void for_each_cell(Out<T> c, const Visit& visit) {
  for (Index k = grid_thread_index(); k < c.rows * c.columns; k += Index{gridDim.x} * threads)
    c.columns == 1 ? visit(k, 0) : visit(k % c.rows, k / c.rows);
}

template <class T> __global__ void update_cells(const T* alpha_at, In<T> a, const T* beta_at, Out<T> c) {
  const T alpha = *alpha_at;
  const T beta = beta_at ? *beta_at : T{};
  if (a.data == c.data && is_zero(alpha - make<T>(1)) && is_zero(beta)) return;
  for_each_cell(c, [&](Index i, Index j) {
    const T term = is_zero(alpha) ? T{} : scaled(alpha, a(i, j));
    c(i, j) = is_zero(beta) ? term : term + scaled(beta, c(i, j));
  });
}

template <class T> __global__ void clear_cells(const T* alpha, Out<T> c) {
  if (is_zero(*alpha)) for_each_cell(c, [&](Index i, Index j) { c(i, j) = T{}; });
}

}  // namespace

template <class T> void update(Context& context, const T* alpha, In<T> a, const T* beta, Out<T> c) {
  launch(context, update_cells<Native<T>>, looping_grid(context, c.rows * c.columns), native(alpha), native(a),
         native(beta), native(c));
}

template <class T> void clear_if_zero(Context& context, const T* alpha, Out<T> c) {
  launch(context, clear_cells<Native<T>>, looping_grid(context, c.rows * c.columns), native(alpha), native(c));
}

#define PLUMBLINE_INSTANTIATE(T)                                     \
  template void update(Context&, const T*, In<T>, const T*, Out<T>); \
  template void clear_if_zero(Context&, const T*, Out<T>);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
