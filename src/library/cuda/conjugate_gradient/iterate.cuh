// The recurrence of conjugate gradients as one kernel that stays on the GPU for many steps. Its three passes end in
// barriers over the grid, two of which also add up a dot product. Every block then works out the same scalars, so all
// stop together and the host hears nothing in between. Tiles and elements are dealt out in a fixed way, which fixes
// the bits. Each pass runs against the one before it, and so begins with what that left in the cache.
#pragma once

#include "library/backend/conjugate_gradient.hpp"
#include "library/cuda/conjugate_gradient/grid_sum.cuh"
#include "library/cuda/conjugate_gradient/tuning.hpp"
#include "library/cuda/csr/tile.cuh"

namespace plumbline::backend::cuda {

template <class T, class I> struct CgProblem {
  TiledMatrix<T, I> a;
  Index order;
  unsigned tiles;
  T* carries;  ///< Null if no tile splits a row.
  CgVectors<T, Part<T>> v;
};

/// sum plus the real part of conj(a) b.
template <class T> __device__ double add_real_product(double sum, T a, T b) {
  if constexpr (is_complex<T>) sum = fma(double{a.im}, double{b.im}, sum);
  return fma(double{real_part(a)}, double{real_part(b)}, sum);
}

/// Calls use(i, load(i)) for this thread's share of `count` elements, with several loads in flight.
template <int Batch, class Load, class Use>
__device__ void visit_elements(Index count, bool backwards, const Load& load, const Use& use) {
  constexpr int chunk = tile_threads * Batch;
  const Index chunks = divide_up(count, chunk);
#pragma unroll 1
  for (Index turn = blockIdx.x; turn < chunks; turn += gridDim.x) {
    const Index first = (backwards ? chunks - 1 - turn : turn) * chunk + thread_index();
    decltype(load(0)) loaded[Batch];
#pragma unroll
    for (int k = 0; k < Batch; ++k) loaded[k] = load(std::min(first + k * tile_threads, count - 1));
#pragma unroll
    for (int k = 0; k < Batch; ++k)
      if (first + k * tile_threads < count) use(first + k * tile_threads, loaded[k]);
  }
}

template <class T, class Third> struct Loaded {
  T first;
  T second;
  Third third;
};

/// This thread's part of the two sums of take_residual().
template <int Batch, class T, class I>
__device__ Complex<double> update_residual(const CgProblem<T, I>& problem, const CgScalars& scalars, bool backwards) {
  using W = NativeWide<T>;
  const auto& v = problem.v;
  Complex<double> sums{};
  visit_elements<Batch>(
      problem.order, backwards,
      [&](Index i) { return Loaded<T, Part<T>>{v.z[i], load_once(v.q + i), load_once(v.diagonal + i)}; },
      [&](Index i, const auto& loaded) {
        const auto [old, q, diagonal] = loaded;
        const T z = old - make<T>(real_part(q) / diagonal, imaginary_part(q) / diagonal) * Part<T>(scalars.alpha);
        v.z[i] = z;
        const W r = convert<W>(z) * double{diagonal};
        sums = {add_real_product(sums.re, r, convert<W>(z)), sums.im + square(r * scalars.unit)};
      });
  return sums;
}

template <int Batch, class T, class I>
__device__ void update_direction(const CgProblem<T, I>& problem, const CgScalars& scalars, bool backwards) {
  const auto& v = problem.v;
  visit_elements<Batch>(
      problem.order, backwards, [&](Index i) { return Loaded<T, T>{load_once(v.x + i), v.p[i], v.z[i]}; },
      [&](Index i, const auto& loaded) {
        const auto [x, p, z] = loaded;
        v.x[i] = x + p * Part<T>(scalars.alpha);
        v.p[i] = z + p * Part<T>(scalars.beta);
      });
}

/// This thread's part of the curvature.
template <class T, class I>
__device__ double multiply_direction(const CgProblem<T, I>& problem, const WholeGrid<tile_threads>& grid,
                                     bool backwards) {
  const auto& v = problem.v;
  double curvature = 0;
  const auto finish = [&](Index row, T sum) {
    curvature = add_real_product(curvature, v.p[row], sum);
    v.q[row] = sum;
  };
#pragma unroll 1
  for (unsigned turn = blockIdx.x; turn < problem.tiles; turn += gridDim.x)
    multiply_tile<false, true>(problem.a, backwards ? problem.tiles - 1 - turn : turn, v.p, finish, problem.carries);
  if (!problem.carries) return curvature;
  grid.barrier();
#pragma unroll 1
  for (unsigned first = blockIdx.x * tile_threads; first < problem.tiles; first += gridDim.x * tile_threads) {
    add_carry(problem.a.cuts, problem.tiles, first + threadIdx.x, problem.carries, [&](Index row, T sum) {
      curvature = add_real_product(curvature, v.p[row], sum);
      v.q[row] = v.q[row] + sum;
    });
  }
  return curvature;
}

/// A multiprocessor of some GPUs holds only 1024 or 1536 threads.
constexpr int at_most_resident(int blocks) {
#if __CUDA_ARCH__ == 750
  return std::min(blocks, 4);
#else
  return blocks;
#endif
}

/// Runs until the status changes or step `pause` has its curvature, and leaves the scalars in `result`.
template <class T, class I, int Resident = tuning::cg::resident_blocks<T>, int Batch = tuning::cg::batch>
__global__ void __launch_bounds__(tile_threads, at_most_resident(Resident))
    take_steps(CgProblem<T, I> problem, WholeGrid<tile_threads> grid, CgScalars start, Index pause, CgScalars* result) {
  // In shared memory they take no registers from the passes.
  __shared__ alignas(CgScalars) std::byte memory[sizeof(CgScalars)];
  auto& scalars = *reinterpret_cast<CgScalars*>(memory);
  if (thread_index() == 0) scalars = start;
  __syncthreads();
  while (scalars.status == CgScalars::Status::running && scalars.steps < pause) {
    const bool odd = scalars.steps % 2 != 0;
    const auto [rho, squares] = grid.sum(update_residual<Batch>(problem, scalars, odd), 0);
    if (thread_index() == 0) scalars.take_residual(rho, squares);
    __syncthreads();
    update_direction<Batch>(problem, scalars, !odd);
    if (scalars.status != CgScalars::Status::running) break;
    grid.barrier();
    const double curvature = grid.sum({multiply_direction(problem, grid, odd), 0}, 1).re;
    if (thread_index() == 0) scalars.take_curvature(curvature);
    __syncthreads();
  }
  if (grid_thread_index() == 0) *result = scalars;
}

}  // namespace plumbline::backend::cuda
