#include "batch.hpp"

#include "workbench.hpp"

#include <lapacke.h>

#include <cmath>

namespace plumbline::bench {
namespace {

using BatchKind = BatchSolve::Kind;

/// On the CPU, LAPACK for each member, with the members shared among the threads.
template <class T>
Run vendor_batch_solve([[maybe_unused]] const Platform& platform, BatchKind kind, const BatchView<T>& a,
                       const BatchView<T>& x) {
#if PLUMBLINE_HAS_GPU_BACKEND
  if (platform.device.is_gpu()) return gpu_batch_solve(platform, kind, a, x);
#endif
  return [=, pivots = std::make_shared<std::vector<lapack_int>>(a.count() * a.rows())] {
    const auto gesv = pick<T>(&LAPACKE_sgesv_work, &LAPACKE_dgesv_work, &LAPACKE_cgesv_work, &LAPACKE_zgesv_work);
    const auto posv = pick<T>(&LAPACKE_sposv_work, &LAPACKE_dposv_work, &LAPACKE_cposv_work, &LAPACKE_zposv_work);
    const auto trtrs = pick<T>(&LAPACKE_strtrs_work, &LAPACKE_dtrtrs_work, &LAPACKE_ctrtrs_work, &LAPACKE_ztrtrs_work);
    T* const first_a = a.data();
    T* const first_x = x.data();
    const Index n = a.rows();
    const Index sides = x.columns();
    const Index lda = a.strides().column;
    const Index ldx = x.strides().column;
#pragma omp parallel for
    for (Index m = 0; m < a.count(); ++m) {
      T* const matrix = first_a + m * n * lda;
      T* const b = first_x + m * sides * ldx;
      if (kind == BatchKind::general) gesv(LAPACK_COL_MAJOR, n, sides, matrix, lda, pivots->data() + m * n, b, ldx);
      if (kind == BatchKind::positive_definite) posv(LAPACK_COL_MAJOR, 'L', n, sides, matrix, lda, b, ldx);
      if (kind == BatchKind::triangular) trtrs(LAPACK_COL_MAJOR, 'L', 'N', 'N', n, sides, matrix, lda, b, ldx);
    }
  };
}

}  // namespace

template <class T> void measure(Workbench<T>& bench, const BatchSolve& p) {
  const Index n = p.order;
  const auto order = static_cast<double>(n);
  // Noise around a permutation: every member is well conditioned, yet a general one needs its pivoting.
  const MatrixView<T> all_a = bench.random(n, n * p.count, 0.05 / std::sqrt(order));
  const MatrixView<T> all_factors = bench.blank(n, n * p.count);
  const BatchView<T> a = side_by_side(all_a, p.count);
  const BatchView<T> factors = side_by_side(all_factors, p.count);
  if (p.kind == BatchKind::positive_definite) {
    copy(adjoint(a), factors);
    add(1, all_a, 1, all_factors, all_a);
  }
  const bool is_reversed = p.kind == BatchKind::general && n > 1;
  const auto ones = view(bench.device, a.data() + (is_reversed ? n - 1 : 0), n, p.count,
                         Strides{a.strides().column + (is_reversed ? -1 : 1), a.strides().member});
  const Vector<T> one(bench.device, {T{1}});
  add(1, ones, 1, view(bench.device, one.data(), n, p.count, Strides{0, 0}), ones);

  const MatrixView<T> all_b = bench.random(n, p.sides * p.count);
  const MatrixView<T> all_x = bench.blank(n, p.sides * p.count);
  const BatchView<T> b = side_by_side(all_b, p.count);
  const BatchView<T> x = side_by_side(all_x, p.count);
  const auto solved = [&] {
    if (p.kind == BatchKind::general) return solve(a, b);
    return p.kind == BatchKind::triangular ? solve(lower(a), b) : solve(positive_definite(a), b);
  };
  const Contender theirs{vendor_batch_solve(bench.platform, p.kind, factors, x), [&] {
                           copy(all_a, all_factors);
                           copy(all_b, all_x);
                         }};
  bench.compare({[&] { copy(solved().x, x); }}, theirs, all_x);
  const bool is_triangle = p.kind == BatchKind::triangular;
  const double entries = order * ((is_triangle ? (order + 1) / 2 : order) + 2 * p.sides);
  const double factoring = is_triangle ? 0 : order * (p.kind == BatchKind::general ? 2 : 1) / 3;
  bench.finish({[&] { std::ignore = solved(); }}, {theirs}, entries * p.count * sizeof(T),
               order * order * (factoring + (is_triangle ? 1 : 2) * p.sides) * p.count);
}

PLUMBLINE_MEASURES(BatchSolve);

}  // namespace plumbline::bench
