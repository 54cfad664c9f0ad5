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

template <class T> __global__ void add_carries(const Cut* cuts, Index tiles, const T* carries, Update<T> update) {
  add_carry(cuts, tiles, grid_thread_index(), carries, update);
}

}  // namespace

template <class T>
void csr_product(Context& context, const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y) {
  using N = Native<T>;
  const auto& plan = static_cast<const TiledCsr&>(a);
  const Buffer<N> carries(context, carry_count(plan));
  plan.indices.visit([&]<class I>(const I* offsets, const I* columns) {
    launch(context, values.positions ? multiply_tiles<N, I, true> : multiply_tiles<N, I, false>,
           {plan.tiles(), tile_threads}, tiled(plan, offsets, columns, values), native(x),
           {native(alpha), native(beta), native(y)}, carries.data());
  });
  if (!plan.splits_rows) return;
  launch(context, add_carries<N>, thread_each(plan.tiles()), plan.cuts.data(), plan.tiles(), carries.data(),
         {native(alpha), native(T{1}), native(y)});
}

PLUMBLINE_PROVIDE(cuda, csr_product);

}  // namespace plumbline::backend::cuda
