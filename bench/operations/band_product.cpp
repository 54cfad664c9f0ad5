#include "workbench.hpp"

#include <fmt/core.h>

namespace plumbline::bench {
namespace {

/// One call of cuBLAS's gbmv takes time quadratic in the order, and calls on pieces of y do not. Outside these sizes
/// either the launches or that square take over.
std::vector<Index> piece_sizes(Device device, Index order) {
  constexpr Index least = 2048;
  constexpr Index most = 32768;
  if (!device.is_gpu()) return {order};
  std::vector<Index> sizes;
  for (Index size = least; size <= most && size < order; size *= 2) sizes.push_back(size);
  if (order <= most) sizes.push_back(order);
  return sizes;
}

template <class T>
void band_product_in_pieces(Workbench<T>& bench, const BandProduct& p, Index piece, const MatrixView<T>& array,
                            const T* x, T beta, T* y) {
  const bool plain = p.op == Op::none;
  for (Index first = 0; first < p.order; first += piece) {
    const Index end = std::min(first + piece, p.order);
    const Index x_first = std::max<Index>(0, first - (plain ? p.band.lower : p.band.upper));
    const Index x_count = std::min(p.order, end + (plain ? p.band.upper : p.band.lower)) - x_first;
    const Index shift = plain ? first - x_first : x_first - first;
    const MatrixView<T> columns = array.block(0, plain ? x_first : first, array.rows(), plain ? x_count : end - first);
    bench.vendor.band_product(p.op, plain ? end - first : x_count, {p.band.lower - shift, p.band.upper + shift},
                              columns, x + x_first, beta, y + first);
  }
}

}  // namespace

template <class T> void measure(Workbench<T>& bench, const BandProduct& p) {
  const Index n = p.order;
  const MatrixView<T> array = bench.random(p.band.lower + p.band.upper + 1, n);
  const auto a = with_op(
      p.op, BandMatrix<T>::view(bench.device, array.data(), n, n, p.band, Order::column_major, array.column_stride()));
  const MatrixView<T> x = bench.random(n, 1);
  const MatrixView<T> y = bench.blank(n, 1);
  const T beta = p.accumulates ? 1 : 0;
  const Run restore = [&] {
    if (p.accumulates) copy(x, y);
  };
  const Contender ours{[&] { multiply(a, x, y, {.beta = beta}); }, restore};
  const auto in_pieces = [&](Index piece) {
    return Contender{[&, piece] { band_product_in_pieces(bench, p, piece, array, x.data(), beta, y.data()); }, restore};
  };
  const std::vector<Index> pieces = piece_sizes(bench.device, n);
  std::vector<Contender> theirs;
  std::ranges::transform(pieces, std::back_inserter(theirs), in_pieces);
  for (const Contender& way : theirs) bench.compare(ours, way, y);
  const auto entries = static_cast<double>(array.size());
  bench.finish(ours, theirs, (entries + (p.accumulates ? 3 : 2) * n) * sizeof(T), 2 * entries);
  if (bench.settings.time_vendor && pieces[bench.fastest] < n) {
    bench.result.vendor_way = fmt::format("gbmv in pieces of {}", pieces[bench.fastest]);
    bench.time_extra("one_gbmv", in_pieces(n), false);
  }
}

PLUMBLINE_MEASURES(BandProduct);

}  // namespace plumbline::bench
