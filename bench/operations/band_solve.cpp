#include "band_solve.hpp"

#include "workbench.hpp"

#include <lapacke.h>

namespace plumbline::bench {
namespace {

/// LAPACK's gbsv on copies in the host's memory. A GPU's vendor has no band solve.
template <class T> class HostBandSolve {
 public:
  HostBandSolve(const BandSolve& p, const MatrixView<T>& array, const MatrixView<T>& b)
      : p_(p),
        array_(Device::cpu(), array),
        b_(Device::cpu(), b),
        factors_(Device::cpu(), p.band.lower + array.rows(), p.order),
        x_(Device::cpu(), p.order, p.sides),
        pivots_(p.order) {}

  void prepare() {
    copy(array_, factors_.block(p_.band.lower, 0, array_.rows(), p_.order));
    copy(b_, x_);
  }

  void run() {
    const auto gbsv = pick<T>(LAPACKE_sgbsv_work, LAPACKE_dgbsv_work, LAPACKE_cgbsv_work, LAPACKE_zgbsv_work);
    if (gbsv(LAPACK_COL_MAJOR, p_.order, p_.band.lower, p_.band.upper, p_.sides, factors_.data(), factors_.rows(),
             pivots_.data(), x_.data(), p_.order) != 0)
      throw std::runtime_error("gbsv failed");
  }

  [[nodiscard]] const Matrix<T>& x() const { return x_; }

 private:
  BandSolve p_;
  Matrix<T> array_;
  Matrix<T> b_;
  Matrix<T> factors_;
  Matrix<T> x_;
  std::vector<lapack_int> pivots_;
};

}  // namespace

template <class T> void measure(Workbench<T>& bench, const BandSolve& p) {
  const Index n = p.order;
  const Index width = p.band.lower + p.band.upper + 1;
  const MatrixView<T> array = bench.random(width, n);
  const auto add_to_diagonal = [&](Index offset, double multiple) {
    const MatrixView<T> diagonal = array.block(p.band.upper - offset, 0, 1, n);
    const Vector<T> weight(bench.device, {static_cast<T>(multiple * width)});
    add(1, view(bench.device, weight.data(), 1, n, Strides{0, 0}), 1, diagonal, diagonal);
  };
  add_to_diagonal(0, 4);
  if (!p.is_dominant) {  // A skew-symmetric part keeps the condition small.
    add_to_diagonal(1, 8);
    add_to_diagonal(-1, -8);
  }
  const auto a =
      BandMatrix<T>::view(bench.device, array.data(), n, n, p.band, Order::column_major, array.column_stride());
  const MatrixView<T> b = bench.random(n, p.sides);
  const MatrixView<T> x = bench.blank(n, p.sides);
  const Contender ours{[&] { solve(a, b, x); }};
  const auto finish = [&](const Contender& theirs, const char* way) {
    bench.finish(ours, {theirs}, static_cast<double>(n * (width + 2 * p.sides) * sizeof(T)),
                 2.0 * n * (p.band.lower * p.band.upper + width * p.sides));
    bench.result.vendor_way = way;
  };

#if PLUMBLINE_HAS_GPU_BACKEND
  if (bench.device.is_gpu() && p.band == Bandwidths{1, 1}) {
    Matrix<T> rows(bench.device, n, 3);
    copy(array.row(2).segment(0, n - 1), rows.column(0).segment(1, n - 1));
    copy(array.row(1), rows.column(1));
    copy(array.row(0).segment(1, n - 1), rows.column(2).segment(0, n - 1));
    const auto gtsv2 = [&](bool pivots) {
      return Contender{vendor_tridiagonal(*bench.platform.handles, pivots, rows.view(), x), [&] { copy(b, x); }};
    };
    const Contender theirs = gtsv2(true);
    bench.compare(ours, theirs, x);
    if (p.is_dominant && bench.settings.extras) bench.time_extra("nopivot", gtsv2(false), true);
    return finish(theirs, "gtsv2");
  }
#endif
  HostBandSolve<T> host(p, array, b);
  const Contender theirs{[&] { host.run(); }, [&] { host.prepare(); }};
  bench.compare(ours, {[&] { theirs.once(), copy(Matrix<T>(bench.device, host.x()), x); }}, x);
  finish(theirs, "gbsv on the host");
}

PLUMBLINE_MEASURES(BandSolve);

}  // namespace plumbline::bench
