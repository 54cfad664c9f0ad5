#include "sparse.hpp"
#include "workbench.hpp"

#include <optional>

namespace plumbline::bench {
namespace {

template <class T, class I>
void sparse_product(Workbench<T>& bench, Op op, const std::vector<I>& offsets, const std::vector<I>& columns) {
  DeviceCsr<T, I> stored(offsets, columns, bench.random(std::ssize(columns), 1));
  const SparseArrays<T> arrays = stored.arrays();
  const auto set_up = [&] { return with_op(op, stored.view()); };
  const CsrMatrix<T> a = set_up();
  const MatrixView<T> x = bench.random(arrays.rows, 1);
  const MatrixView<T> y = bench.blank(arrays.rows, 1);
  const Contender ours{[&] { multiply(a, x, y); }};
  std::vector<Contender> theirs;
  for (const Run& run : bench.vendor.sparse_products(op, arrays, x.data(), y.data())) theirs.push_back({run});
  for (const Contender& way : theirs) bench.compare(ours, way, y);
  std::optional<CsrMatrix<T>> fresh;
  bench.time_extra("setup", {[&] { fresh = set_up(); }, [&] { fresh.reset(); }}, false);
  bench.finish(ours, theirs, stored.bytes(2), 2.0 * arrays.entries);
}

}  // namespace

template <class T> void measure(Workbench<T>& bench, const SparseProduct& p) {
  const Structure structure = make_structure(p);
  if (!p.wide) return sparse_product(bench, p.op, structure.offsets, structure.columns);
  sparse_product<T, std::int64_t>(bench, p.op, {structure.offsets.begin(), structure.offsets.end()},
                                  {structure.columns.begin(), structure.columns.end()});
}

PLUMBLINE_MEASURES(SparseProduct);

}  // namespace plumbline::bench
