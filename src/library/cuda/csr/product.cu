// CSR product with one column: a block for each tile, and a second kernel for the rows that tiles share.
#include "library/backend/csr.hpp"
#include "library/cuda/csr/tile.cuh"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class T, class I, bool Permuted>
__global__ void __launch_bounds__(tile_threads)
    multiply_tiles(TiledMatrix<T, I> a, const T* x, Update<T> update, T* carries) {
  multiply_tile<Permuted, false>(a, blockIdx.x, x, update, carries);
}

template <class T> __global__ void add_carry_columns(const Cut* cuts, Index tiles, T alpha, In<T> carries, Out<T> y) {
  const unsigned columns = y.columns;
  const unsigned j = blockIdx.x % columns;
  add_carry(cuts, tiles, Index{blockIdx.x / columns} * blockDim.x + threadIdx.x, &carries(0, j),
            [&](Index row, T sum) { y(row, j) = y(row, j) + scaled(alpha, sum); });
}

}  // namespace

template <class T> void add_carries(Context& context, const TiledCsr& plan, T alpha, const T* carries, Out<T> y) {
  if (!plan.splits_rows) return;
  Grid grid = thread_each(plan.tiles());
  grid.blocks *= y.columns;
  launch(context, add_carry_columns<Native<T>>, grid, plan.cuts.data(), plan.tiles(), native(alpha),
         native(In<T>::packed(carries, carry_count(plan), y.columns)), native(y));
}

template <class T>
void csr_product(Context& context, const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y) {
  using N = Native<T>;
  const auto& plan = static_cast<const TiledCsr&>(a);
  const Buffer<T> carries(context, carry_count(plan));
  plan.indices.visit([&]<class I>(const I* offsets, const I* columns) {
    launch(context, values.positions ? multiply_tiles<N, I, true> : multiply_tiles<N, I, false>,
           {plan.tiles(), tile_threads}, tiled(plan, offsets, columns, values), native(x),
           {native(alpha), native(beta), native(y)}, native(carries.data()));
  });
  add_carries<T>(context, plan, alpha, carries.data(), Out<T>::packed(y, plan.indices.rows, 1));
}

#define PLUMBLINE_INSTANTIATE(T) template void add_carries(Context&, const TiledCsr&, T, const T*, Out<T>);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

PLUMBLINE_PROVIDE(cuda, csr_product);

}  // namespace plumbline::backend::cuda
