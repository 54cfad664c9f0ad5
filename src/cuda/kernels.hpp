// The GPU's kernels. Each file of this folder defines and instantiates a few of them.
#pragma once

#include "cuda/context.hpp"

#include <bit>

namespace plumbline::backend::cuda {

template <class T> class GpuKernels final : public Kernels<T> {
 public:
  using W = Wide<T>;

  explicit GpuKernels(Context& context) : context_(context) {}

  void add(T alpha, In<T> a, T beta, In<T> b, Out<T> c) override;
  void transpose_in_place(Out<T> a) override;
  void watched_solve(Triangular<T> t, T alpha, In<T> b, Out<T> x, Watch watch) override;
  void band_product(Band<T> a, T alpha, const T* x, T beta, T* y) override;
  void csr_product(const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y) override;
  void gather(CsrValues<T> values, Index count, T* target) override;
  Reach reach(In<T> a) override;
  void widen(In<T> a, const double* row_scale, const double* column_scale, Out<W> out) override;
  void narrow(In<W> a, Out<T> out) override;
  void column_maxima(In<T> a, double* maxima) override;
  void column_squares(In<T> a, double* squares) override;
  void gram(In<T> a, In<W> b, Out<W> gram, double* squares) override;
  void residual(In<T> a, In<W> x, In<W> b, Out<W> r) override;
  void normal_residual(In<T> a, In<W> x, In<W> b, Out<W> g, double* squares) override;
  void multiply(T alpha, In<T> a, In<T> b, T beta, Out<T> c) override;
  bool cholesky(Out<T> a, double shift) override;

 private:
  Context& context_;
};

/// target = source.
template <class T> void assign(Context& context, Out<T> target, std::type_identity_t<In<T>> source) {
  context.kernels<T>().add(1, source, 0, source, target);
}

/// For each column, whether it holds an Inf or NaN.
template <class T> Buffer<bool> non_finite_columns(Context& context, In<T> a);

constexpr Index divide_up(Index count, Index divisor) { return (count + divisor - 1) / divisor; }
/// Both need count > 0.
constexpr int floor_log2(Index count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))) - 1;
}
constexpr int ceil_log2(Index count) { return floor_log2(2 * count - 1); }

/// Whether the next element in memory is in the next row rather than the next column.
template <class T> constexpr bool runs_down(Strided<T> a) {
  const Index down = a.row_stride < 0 ? -a.row_stride : a.row_stride;
  const Index across = a.column_stride < 0 ? -a.column_stride : a.column_stride;
  return a.columns == 1 || (a.rows > 1 && down <= across);
}

/// A grid with a thread for each of `count` items, and a few to spare.
constexpr Grid thread_each(Index count) { return {divide_up(count, 256), 256}; }

}  // namespace plumbline::backend::cuda
