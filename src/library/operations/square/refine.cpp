#include "library/operations/square/refine.hpp"

#include "library/backend/least_squares.hpp"

#include <cmath>

namespace plumbline::detail::square {
namespace {

/// The probe's right-hand side has the norm 1.
template <class W> backend::Conditioning read_probe(const Scaled<W>& a, Form form, const backend::SideReport& probe) {
  const double norm = form.transposed ? a.survey().column_sum : a.survey().row_sum;
  const backend::StepSizes sizes = probe.sizes;
  if (!std::isfinite(sizes.solution + sizes.correction + probe.residual + norm))
    return {INFINITY, a.order(), a.growth()};
  const double inverse_norm = std::max(sizes.solution, probe.residual > 0 ? sizes.correction / probe.residual : 0);
  const double backward_error = probe.residual / (norm * sizes.solution);
  return {std::max(1.0, norm * inverse_norm), a.order(),
          std::max(a.growth(), backward_error / std::numeric_limits<double>::epsilon())};
}

}  // namespace

template <class W>
Refined<W> refine(const Scaled<W>& a, Form form, In<W> b, double result_epsilon,
                  const std::optional<backend::Conditioning>& known) {
  Backend& backend = a.backend();
  const Index n = a.order();
  const Index count = b.columns;
  Index width = known ? count : count + 1;
  Refined<W> result{{}, Temporary<W>(backend, n, width), {backend, width, Memory::shared}, {}};
  backend::SideReport* const reports = result.reports.data();
  const Temporary<W> scratch(backend, n, 3 * width);
  const Out<W> sides = scratch.column_range(0, width);
  const Out<W> residuals = scratch.column_range(width, width);
  const Out<W> corrections = scratch.column_range(2 * width, width);

  if (count > 0) backend::scale_sides<W>(backend, b, a.row_exponents(form), sides.column_range(0, count), reports);
  if (!known) {
    backend::aim_probe<W>(backend, residuals.column_range(0, 1), true);
    a.solve(form.adjoint(), residuals.column_range(0, 1), sides.column_range(count, 1));
    backend::aim_probe<W>(backend, sides.column_range(count, 1), false);
  }
  a.solve(form, sides, result.y);
  const auto step = [&] {
    const Out<W> y = result.y.column_range(0, width);
    const Out<W> r = residuals.column_range(0, width);
    const Out<W> d = corrections.column_range(0, width);
    backend::residual<W>(backend, a.matrix(form), y, sides.column_range(0, width), r);
    a.solve(form, r, d);
    backend::correct<W>(backend, y, d, r, a.column_exponents(form), reports);
    backend.wait();
  };
  step();
  result.conditioning = known ? *known : read_probe(a, form, reports[count]);
  result.refinements.assign(count, {precisions_for(result_epsilon), result.conditioning});
  for (width = count;; step()) {
    bool goes_on = false;
    for (Index j = 0; j < count; ++j) goes_on = result.refinements[j].goes_on(reports[j].sizes) || goes_on;
    if (!goes_on) return result;
  }
}

#define PLUMBLINE_INSTANTIATE(W) \
  template Refined<W> refine(const Scaled<W>&, Form, In<W>, double, const std::optional<backend::Conditioning>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::square
