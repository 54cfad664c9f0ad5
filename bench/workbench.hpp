// What the measurement of every operation shares: data on the device, comparing results, and the race.
#pragma once

#include "timing.hpp"

namespace plumbline::bench {

template <class A> A with_op(Op op, const A& a) {
  if (op == Op::none) return a;
  return op == Op::transpose ? transposed(a) : adjoint(a);
}

/// The members of a matrix that holds them side by side. They do not keep it alive.
template <class T> BatchView<T> side_by_side(const MatrixView<T>& all, Index count) {
  const Index columns = all.columns() / count;
  return view(all.device(), all.data(), count, all.rows(), columns,
              BatchStrides{columns * all.column_stride(), all.row_stride(), all.column_stride()});
}

template <class T> struct Workbench {
  using View = MatrixView<T>;
  static constexpr bool single = std::is_same_v<Real<T>, float>;

  /// Counts as written.
  [[nodiscard]] View blank(Index rows, Index columns) const;
  [[nodiscard]] View random(Index rows, Index columns, double deviation = 1) const;
  /// Relative, in the Frobenius norm.
  [[nodiscard]] double difference(const View& ours, const View& theirs) const;
  [[nodiscard]] double residual(const View& a, const View& b, const View& x) const;
  /// Both write `output`. The worst difference so far counts.
  void compare(const Contender& ours, const Contender& theirs, const View& output);
  void time_extra(const std::string& name, const Contender& contender, bool warm_up);
  /// Races them. `flops` counts as for real numbers.
  void finish(const Contender& ours, const std::vector<Contender>& theirs, double bytes, double flops);

  const Platform& platform;
  const Settings& settings;
  const Ceilings& ceilings;
  Index padding;
  Device device = platform.device;
  Vendor<T>& vendor = platform.vendor<T>();
  Index fastest = 0;  ///< Among the vendor's ways.
  Measurement result{.error_limit = single ? 1e-3 : 1e-10};
};

// One for each kind of Problem, in operations/. Each makes its data on the device, runs both sides once to compare
// them, and then races them.
template <class T> void measure(Workbench<T>& bench, const LeastSquares& p);
template <class T> void measure(Workbench<T>& bench, const BatchFit& p);
template <class T> void measure(Workbench<T>& bench, const Streaming& p);
template <class T> void measure(Workbench<T>& bench, const Solve& p);
template <class T> void measure(Workbench<T>& bench, const SquareSolve& p);
template <class T> void measure(Workbench<T>& bench, const BandProduct& p);
template <class T> void measure(Workbench<T>& bench, const BandSolve& p);
template <class T> void measure(Workbench<T>& bench, const Transpose& p);
template <class T> void measure(Workbench<T>& bench, const SparseProduct& p);
template <class T> void measure(Workbench<T>& bench, const BatchSolve& p);
template <class T> void measure(Workbench<T>& bench, const SparseColumns& p);
template <class T> void measure(Workbench<T>& bench, const ConjugateGradient& problem);

}  // namespace plumbline::bench

/// Instantiates measure() for a kind of Problem.
#define PLUMBLINE_MEASURES(Kind)                                       \
  template void measure(Workbench<float>&, const Kind&);               \
  template void measure(Workbench<double>&, const Kind&);              \
  template void measure(Workbench<std::complex<float>>&, const Kind&); \
  template void measure(Workbench<std::complex<double>>&, const Kind&)
