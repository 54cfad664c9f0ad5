#include "patterns.hpp"
#include "workbench.hpp"

#include <optional>

namespace plumbline::bench {
namespace {

template <class T, class I>
void sparse_product(Workbench<T>& bench, Op op, const std::vector<I>& offsets, const std::vector<I>& columns) {
  // A Vector's bytes are copied as they are, so one of reals can carry indices.
  using Carrier = std::conditional_t<sizeof(I) == 4, float, double>;
  const auto upload = [&](const std::vector<I>& indices) {
    return Vector<Carrier>(bench.device, std::span(reinterpret_cast<const Carrier*>(indices.data()), indices.size()));
  };
  Vector<Carrier> device_offsets = upload(offsets);
  Vector<Carrier> device_columns = upload(columns);
  const Index n = std::ssize(offsets) - 1;
  const MatrixView<T> values = bench.random(std::ssize(columns), 1);
  const SparseArrays<T> arrays{
      n, values.rows(), sizeof(I) == 8, device_offsets.data(), device_columns.data(), values.data()};
  const auto set_up = [&] {
    return with_op(op, CsrMatrix<T>::view(bench.device, n, n, arrays.entries, static_cast<const I*>(arrays.offsets),
                                          static_cast<const I*>(arrays.columns), arrays.values));
  };
  const CsrMatrix<T> a = set_up();
  const MatrixView<T> x = bench.random(n, 1);
  const MatrixView<T> y = bench.blank(n, 1);
  const Contender ours{[&] { multiply(a, x, y); }};
  std::vector<Contender> theirs;
  for (const Run& run : bench.vendor.sparse_products(op, arrays, x.data(), y.data())) theirs.push_back({run});
  for (const Contender& way : theirs) bench.compare(ours, way, y);
  std::optional<CsrMatrix<T>> fresh;
  bench.time_extra("setup", {[&] { fresh = set_up(); }, [&] { fresh.reset(); }}, false);
  const auto entries = static_cast<double>(arrays.entries);
  bench.finish(ours, theirs, entries * (sizeof(T) + sizeof(I)) + n * (2 * sizeof(T) + sizeof(I)), 2 * entries);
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
