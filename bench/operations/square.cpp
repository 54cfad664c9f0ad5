#include "square.hpp"

#include "workbench.hpp"

#include <lapacke.h>

#include <cmath>

namespace plumbline::bench {
namespace {

template <class T>
Run vendor_square_solve([[maybe_unused]] const Platform& platform, bool is_definite, const MatrixView<T>& a,
                        const MatrixView<T>& x) {
#if PLUMBLINE_HAS_GPU_BACKEND
  if (platform.device.is_gpu()) return gpu_square_solve(platform, is_definite, a, x);
#endif
  return [=, pivots = std::make_shared<std::vector<lapack_int>>(a.rows())] {
    const auto posv = pick<T>(&LAPACKE_sposv_work, &LAPACKE_dposv_work, &LAPACKE_cposv_work, &LAPACKE_zposv_work);
    const auto gesv = pick<T>(&LAPACKE_sgesv_work, &LAPACKE_dgesv_work, &LAPACKE_cgesv_work, &LAPACKE_zgesv_work);
    const Index n = a.rows();
    const lapack_int info = is_definite ? posv(LAPACK_COL_MAJOR, 'L', n, x.columns(), a.data(), a.column_stride(),
                                               x.data(), x.column_stride())
                                        : gesv(LAPACK_COL_MAJOR, n, x.columns(), a.data(), a.column_stride(),
                                               pivots->data(), x.data(), x.column_stride());
    if (info != 0) throw std::runtime_error("LAPACK could not factor the matrix");
  };
}

}  // namespace

template <class T> void measure(Workbench<T>& bench, const SquareSolve& p) {
  const Index n = p.order;
  const auto order = static_cast<double>(n);
  // Noise whose norm is below 1 around a permutation: well conditioned, yet a general matrix needs its pivoting.
  const MatrixView<T> a = bench.random(n, n, 0.1 / std::sqrt(order));
  const MatrixView<T> factors = bench.blank(n, n);
  if (p.is_definite) {
    copy(adjoint(a), factors);
    add(1, a, 1, factors, a);
  }
  const auto ones = p.is_definite ? view(bench.device, a.data(), n, a.column_stride() + 1)
                                  : view(bench.device, a.data() + n - 1, n, std::max<Index>(a.column_stride() - 1, 1));
  add(1, ones, 1, Vector<T>(bench.device, std::vector<T>(n, 1)), ones);

  const MatrixView<T> b = bench.random(n, p.sides);
  const MatrixView<T> x = bench.blank(n, p.sides);
  const Contender ours{[&] { p.is_definite ? solve(positive_definite(a), b, x) : solve(a, b, x); }};
  const Contender theirs{vendor_square_solve(bench.platform, p.is_definite, factors, x), [&] {
                           copy(a, factors);
                           copy(b, x);
                         }};
  bench.compare(ours, theirs, x);
  bench.finish(ours, {theirs}, order * (order + 2 * p.sides) * sizeof(T),
               order * order * (order * (p.is_definite ? 1 : 2) / 3 + 2 * p.sides));
}

PLUMBLINE_MEASURES(SquareSolve);

}  // namespace plumbline::bench
