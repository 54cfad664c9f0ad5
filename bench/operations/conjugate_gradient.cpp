// Times are those of a whole solve, divided by its iterations. The vendor takes as many, without a preconditioner,
// which for a constant diagonal is the same iteration.
#include "sparse.hpp"
#include "workbench.hpp"

#include <cblas.h>

namespace plumbline::bench {
namespace {

template <class T> VectorRoutines<T> vector_routines([[maybe_unused]] const Platform& platform, Index length) {
#if PLUMBLINE_HAS_GPU_BACKEND
  if (platform.device.is_gpu()) return gpu_vector_routines<T>(platform, length);
#endif
  // The scalars of the iteration are real, so complex vectors count as real ones of twice the length.
  using R = Real<T>;
  const Index count = is_complex<T> ? 2 * length : length;
  const auto in = [](const T* data) { return reinterpret_cast<const R*>(data); };
  return {
      [=](const T* x, const T* y) { return T(pick<R>(cblas_sdot, cblas_ddot)(count, in(x), 1, in(y), 1)); },
      [=](T alpha, const T* x, T* y) {
        pick<R>(cblas_saxpy, cblas_daxpy)(count, std::real(alpha), in(x), 1, reinterpret_cast<R*>(y), 1);
      },
      [=](T alpha, T* x) { pick<R>(cblas_sscal, cblas_dscal)(count, std::real(alpha), reinterpret_cast<R*>(x), 1); }};
}

/// -1 for each neighbour on the grid, and on the diagonal as many as an inner point has.
template <class T> Matrix<T> laplacian(Device device, const Structure& structure) {
  std::int32_t longest = 0;
  const Index rows = std::ssize(structure.offsets) - 1;
  for (Index i = 0; i < rows; ++i) longest = std::max(longest, structure.offsets[i + 1] - structure.offsets[i]);
  std::vector<T> values(structure.columns.size(), -1);
  for (Index i = 0; i < rows; ++i)
    for (Index k = structure.offsets[i]; k < structure.offsets[i + 1]; ++k)
      if (structure.columns[k] == i) values[k] = longest - 1;
  return {device, std::ssize(values), 1, values, Order::column_major};
}

}  // namespace

template <class T> void measure(Workbench<T>& bench, const ConjugateGradient& problem) {
  const Structure structure = make_structure(problem.stencil);
  DeviceCsr<T> stored(structure.offsets, structure.columns, laplacian<T>(bench.device, structure).view());
  const CsrMatrix<T> a = stored.view();
  const Index n = a.rows();
  const MatrixView<T> b = bench.random(n, 1);
  const MatrixView<T> x = bench.blank(n, 1);
  Index iterations = 0;
  const Contender ours{[&] {
    iterations = conjugate_gradient(a, b.column(0), x.column(0), {.tolerance = bench.single ? 1e-4 : 1e-10}).iterations;
  }};

  const MatrixView<T> r = bench.blank(n, 1);
  const MatrixView<T> p = bench.random(n, 1);
  const MatrixView<T> q = bench.blank(n, 1);
  std::vector<Contender> products;
  for (const Run& run : bench.vendor.sparse_products(Op::none, stored.arrays(), p.data(), q.data()))
    products.emplace_back(Contender{run}).once();
  const std::vector<double> times = race(bench.platform, {}, products);
  const Run& product = products[std::ranges::min_element(times) - times.begin()].run;
  const VectorRoutines<T> blas = vector_routines<T>(bench.platform, n);
  const auto iterate = [&] {
    Real<T> rho = std::real(blas.dot(r.data(), r.data()));
    for (Index step = 0; step < iterations; ++step) {
      product();
      const Real<T> alpha = rho / std::real(blas.dot(p.data(), q.data()));
      blas.axpy(alpha, p.data(), x.data());
      blas.axpy(-alpha, q.data(), r.data());
      const Real<T> before = std::exchange(rho, std::real(blas.dot(r.data(), r.data())));
      blas.scal(rho / before, p.data());
      blas.axpy(1, r.data(), p.data());
    }
  };
  const Contender theirs{iterate, [&] {
                           add(0, x, 0, x, x);
                           copy(b, r);
                           copy(b, p);
                         }};
  bench.compare(ours, theirs, x);
  // An iteration reads p and writes A p; reads A p, and reads and writes x, r and p.
  bench.finish(ours, {theirs}, stored.bytes(9), 2.0 * a.entries() + 10.0 * n);
  bench.result.ours /= iterations;
  bench.result.vendor /= iterations;
  bench.result.route = std::to_string(iterations) + " iterations";
}

PLUMBLINE_MEASURES(ConjugateGradient);

}  // namespace plumbline::bench
