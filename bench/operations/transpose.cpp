#include "workbench.hpp"

namespace plumbline::bench {

template <class T> void measure(Workbench<T>& bench, const Transpose& p) {
  const MatrixView<T> a = p.op == Op::none ? bench.random(p.rows, p.columns) : bench.random(p.columns, p.rows);
  const MatrixView<T> c = bench.blank(p.rows, p.columns);
  const bool sum = p.form == Transpose::Form::sum;
  const MatrixView<T> b = sum ? bench.random(p.rows, p.columns) : c;
  const double bytes = (sum ? 3.0 : 2.0) * c.size() * sizeof(T);
  const Contender theirs{[&] { bench.vendor.add(p.op, a, sum ? 2 : 0, b, c); }};
  if (p.form == Transpose::Form::in_place) {
    theirs.once();
    bench.result.error = bench.difference(transpose_in_place(a), c);
    const Run rival = bench.vendor.transpose_in_place(a);
    return bench.finish({[&] { transpose_in_place(a); }}, std::vector<Contender>(rival ? 1 : 0, {rival}), bytes, 0);
  }
  const auto source = with_op<MatrixView<const T>>(p.op, a);
  const Contender ours{[&] {
    if (sum) return add(1, source, 2, b, c);
    p.op == Op::transpose ? transpose(a, c) : copy(source, c);
  }};
  bench.compare(ours, theirs, c);
  bench.finish(ours, {theirs}, bytes, 0);
}

PLUMBLINE_MEASURES(Transpose);

}  // namespace plumbline::bench
