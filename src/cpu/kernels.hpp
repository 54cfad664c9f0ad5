// The CPU's kernels. Each file of this folder defines and instantiates a few of them.
#pragma once

#include "backend/buffer.hpp"

namespace plumbline::backend::cpu {

template <class T> class CpuKernels final : public Kernels<T> {
 public:
  using W = Wide<T>;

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
};

/// target = alpha source.
template <class T> void assign(Out<T> target, std::type_identity_t<In<T>> source, T alpha = 1) {
  cpu_backend().kernels<T>().add(alpha, source, 0, source, target);
}

std::unique_ptr<CsrPlan> analyse_csr(const CsrIndices& indices);
void transpose_csr(const CsrIndices& indices, void* row_offsets, void* column_indices, Index* positions);

}  // namespace plumbline::backend::cpu
