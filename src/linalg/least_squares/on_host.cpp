// The last resort: Householder QR on the host, with sorted rows and pivoted columns. It is backward stable row by row,
// so it solves problems whose weights put the condition number beyond the reach of refinement.
#include "linalg/least_squares/range.hpp"
#include "linalg/least_squares/truncation.hpp"

namespace plumbline::detail::lstsq {

template <class W> Solution<W> solve_on_host(const Problem<W>& problem) {
  const Algebra<W> device = problem.a.device();
  const Algebra<W> host = Algebra<W>::host();
  UnitColumns<W> unit(problem.a);
  Temporary<W> s = device.to_host(std::exchange(unit.matrix, {}));
  Temporary<W> b = device.to_host(problem.b);

  std::optional<Householder<W>> qr;
  if (!problem.is_wide()) {
    const Selection by_size = descending(Coefficients<W>(host.backend(), In<W>(s).adjoint()).column_maxima());
    qr.emplace(gather_rows<W>(s, by_size), Pivoting::columns);
    s = qr->r();
    b = gather_rows<W>(b, by_size);
    qr->rotate(b);
  }
  const In<W> rotated_b = b.row_range(0, s.rows);

  const Spectrum<W> spectrum(s, problem.tolerance);
  Temporary<W> x;
  if (qr && spectrum.rank == s.columns) {
    x = qr->back_substitute(rotated_b);
    host->widen(x, reciprocals(unit.lengths).data(), nullptr, x);
  } else {
    x = Truncation<W>(problem, s, spectrum, unit.lengths).solve(rotated_b);
  }
  return {
      device.from_host(x),
      device,
      {.rank = spectrum.rank, .condition = spectrum.condition(), .residual_norms = {}, .route = Route::householder}};
}

#define PLUMBLINE_INSTANTIATE(W) template Solution<W> solve_on_host(const Problem<W>&);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
