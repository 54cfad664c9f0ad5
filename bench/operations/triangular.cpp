#include "workbench.hpp"

namespace plumbline::bench {

template <class T> void measure(Workbench<T>& bench, const Solve& p) {
  const Index n = p.order;
  const MatrixView<T> t = bench.random(n, n, 0.5 / static_cast<double>(n));
  const auto diagonal = view(bench.device, t.data(), n, t.column_stride() + 1);
  add(1, diagonal, 2, Vector<T>(bench.device, std::vector<T>(n, 1)), diagonal);
  const TriangularView<T> triangle = with_op(p.op, TriangularView<T>{t, p.triangle, p.diagonal});
  const MatrixView<T> b = p.side == Side::left ? bench.random(n, p.sides) : bench.random(p.sides, n);
  const MatrixView<T> x = bench.blank(b.rows(), b.columns());
  const Run restore = [&] { copy(b, x); };
  const Contender ours{[&] { solve(triangle, x, x, {.side = p.side}); }, restore};
  const Contender theirs{[&] { bench.vendor.solve(p, t, x); }, restore};
  bench.compare(ours, theirs, x);
  const auto order = static_cast<double>(n);
  bench.finish(ours, {theirs}, order * (order / 2 + 2 * p.sides) * sizeof(T), order * order * p.sides);
}

PLUMBLINE_MEASURES(Solve);

}  // namespace plumbline::bench
