// The GPU forms the normal equations in two doubles, and the host solves them as it would for a member of a batch. They
// need no refinement, so the call waits once.
#include "library/operations/least_squares/small.hpp"

#include "library/backend/batch_fit.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/least_squares/cut.hpp"
#include "library/operations/least_squares/estimates.hpp"
#include "library/operations/least_squares/range.hpp"

#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// In real columns. Past either limit, the arithmetic in two doubles costs more than the wait that it saves.
bool is_small(double rows, double columns, double sides, double parts) {
  constexpr double most_host_products = 8192;
  constexpr double most_device_products = 0x1p21;
  const double order = parts * columns;
  // A block costs as much as 128 rows, and fewer than 64 blocks leave the GPU idle.
  return columns > 0 && sides > 0 && rows >= columns &&
         order * order * order / 3 + (order + 2) * (order + 2) * sides <= most_host_products &&
         std::max(rows, 128.0) * std::max((order + 1) * (order / 2 + parts * sides), 64.0) <= most_device_products;
}

/// For x as it is returned. Waits.
template <class T> std::vector<double> measured_residuals(const Dense<T>& a, const Dense<T>& b, In<T> x) {
  using W = backend::Wide<T>;
  const Algebra<W> device(a.device.backend());
  const Temporary<W> wide_x = device.matrix(x.rows, x.columns);
  const Temporary<W> r = device.matrix(b.rows, b.columns);
  backend::widen<T>(device.backend(), x, nullptr, nullptr, wide_x);
  backend::widen<T>(device.backend(), strided(b), nullptr, nullptr, r);
  backend::residual<T>(device.backend(), Input<T>(a), wide_x, r, r);
  return square_roots(device.column_squares(r));
}

}  // namespace

template <class T>
std::optional<LeastSquaresInfo> solve_small(const Dense<T>& a, const Dense<T>& b, const Dense<T>& x, double tolerance) {
  Backend& device = a.device.backend();
  if (device.gpu_index() < 0 || !is_small(a.rows, a.columns, b.columns, backend::is_complex<T> ? 2 : 1))
    return std::nullopt;
  constexpr double precision = std::numeric_limits<backend::Real<T>>::epsilon();
  const Temporary<T> solution(device, x.rows, x.columns, Memory::shared);
  LeastSquaresInfo info{.rank = a.columns, .residual_norms = std::vector<double>(b.columns)};
  double rank = 0;
  const backend::FitBatch batch = backend::fit_batch_of<T>(
      {strided(a), 1}, {strided(b), 1}, {solution, 1}, tolerance, default_tolerance(precision, a.columns),
      Out<double>::packed(&rank, 1, 1), Out<double>::packed(info.residual_norms.data(), b.columns, 1));
  const Buffer<backend::batch::Pair> products(device, batch.slots(), Memory::shared);
  const double error = backend::lone_fit_products(device, batch, products.data());
  const Algebra<double> host = Algebra<double>::host();
  const Temporary<double> unit_r = host.matrix(batch.order, batch.order);
  std::vector<double> sizes(b.columns);
  device.wait();
  info.error_bound = backend::cpu::finish_lone_fit(batch, products.data(), error, unit_r, sizes.data());
  if (info.error_bound == infinity) return std::nullopt;

  // A residual this far above the terms' rounding shows neither that of x, nor that of the normal equations.
  constexpr double least_residual = std::max(1e3 * precision, 0x1p-30);
  if (!std::ranges::equal(info.residual_norms, sizes,
                          [](double norm, double size) { return norm >= least_residual * size; }))
    info.residual_norms = measured_residuals<T>(a, b, solution);
  throw_pending_fault(device);
  assign<T>(device, strided(x), solution);
  mark_written(x.storage.get());
  info.uncut_condition = info.condition = estimate_condition<double>(host, unit_r);
  for (const double norm : info.residual_norms) info.residual_norm = std::hypot(info.residual_norm, norm);
  return info;
}

#define PLUMBLINE_INSTANTIATE(T) \
  template std::optional<LeastSquaresInfo> solve_small(const Dense<T>&, const Dense<T>&, const Dense<T>&, double);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
