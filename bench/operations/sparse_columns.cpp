#include "sparse.hpp"
#include "workbench.hpp"

namespace plumbline::bench {
namespace {

template <class T>
std::map<std::string, Run> vendor_sparse_columns([[maybe_unused]] const Platform& platform, const SparseArrays<T>& a,
                                                 const MatrixView<T>& x, const MatrixView<T>& y) {
#if PLUMBLINE_HAS_GPU_BACKEND
  if (platform.device.is_gpu()) return gpu_sparse_columns(platform, a, x, y);
#endif
  return {{"", eigen_sparse_columns(a, x, y)}};
}

}  // namespace

template <class T> void measure(Workbench<T>& bench, const SparseColumns& p) {
  const Structure structure = make_structure(p.matrix);
  DeviceCsr<T> stored(structure.offsets, structure.columns, bench.random(std::ssize(structure.columns), 1));
  const CsrMatrix<T> a = stored.view();
  const bool by_rows = p.order == Order::row_major;
  const auto random = [&] {
    return by_rows ? transposed(bench.random(p.columns, a.rows())) : bench.random(a.rows(), p.columns);
  };
  const MatrixView<T> x = random();
  const MatrixView<T> y = random();
  const Contender ours{[&] { multiply(a, x, y); }};
  std::vector<Contender> theirs;
  std::vector<std::string> names;
  for (const auto& [name, run] : vendor_sparse_columns(bench.platform, stored.arrays(), x, y)) {
    names.push_back(name);
    bench.compare(ours, theirs.emplace_back(Contender{run}), by_rows ? transposed(y) : y);
  }
  bench.finish(ours, theirs, stored.bytes(2 * p.columns), 2.0 * a.entries() * p.columns);
  if (bench.settings.time_vendor) bench.result.vendor_way = names[bench.fastest];
}

PLUMBLINE_MEASURES(SparseColumns);

}  // namespace plumbline::bench
