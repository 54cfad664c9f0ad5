#include "batch.hpp"
#include "workbench.hpp"

#include <lapacke.h>

#include <cmath>
#include <numbers>

namespace plumbline::bench {
namespace {

/// a S H, where S is graded and H is the orthogonal Hartley matrix, which gives every column the same length.
template <class T> MatrixView<T> ill_conditioned(Workbench<T>& bench, const MatrixView<T>& a, double condition) {
  const Index n = a.columns();
  std::vector<T> mixing(n * n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(i * j) / n;
      mixing[i + j * n] = std::pow(condition, -i / (n - 1.0)) * (std::cos(angle) + std::sin(angle));
    }
  }
  MatrixView<T> product = bench.blank(a.rows(), n);
  bench.vendor.multiply(1, a, Matrix<T>(bench.device, n, n, mixing, Order::column_major).view(), 0, product);
  return product;
}

/// On the CPU, LAPACK for each member, with the members shared among the threads.
template <class T>
Run vendor_batch_fit([[maybe_unused]] const Platform& platform, const BatchView<T>& a, const BatchView<T>& b) {
#if PLUMBLINE_HAS_GPU_BACKEND
  if (platform.device.is_gpu()) return gpu_batch_fit(platform, a, b);
#endif
  return [=, first_a = a.data(), first_b = b.data()] {
    const auto gels = pick<T>(&LAPACKE_sgels_work, &LAPACKE_dgels_work, &LAPACKE_cgels_work, &LAPACKE_zgels_work);
    constexpr Index largest_block = 64;
#pragma omp parallel
    {
      std::vector<T> work((a.columns() + b.columns()) * (largest_block + 1) + largest_block * largest_block);
#pragma omp for
      for (Index m = 0; m < a.count(); ++m) {
        gels(LAPACK_COL_MAJOR, 'N', a.rows(), a.columns(), b.columns(), first_a + m * a.strides().member,
             a.strides().column, first_b + m * b.strides().member, b.strides().column, work.data(), work.size());
      }
    }
  };
}

}  // namespace

template <class T> void measure(Workbench<T>& bench, const LeastSquares& p) {
  const bool hard = p.condition > 0;
  MatrixView<T> a =
      p.order == Order::row_major ? transposed(bench.random(p.columns, p.rows)) : bench.random(p.rows, p.columns);
  if (hard) a = ill_conditioned(bench, a, p.condition);
  const MatrixView<T> b = bench.random(p.rows, p.sides);
  const MatrixView<T> x = bench.blank(p.columns, p.sides);
  // In single precision the default can cut the rank of a random square, which the vendor never does.
  LeastSquaresOptions options;
  if (Workbench<T>::single) options.rank_tolerance = 1e-7;
  const Contender ours{[&] { least_squares(a, b, x, options); }};
  // The vendor overwrites its inputs, and gets fresh column-major ones for free.
  const MatrixView<T> a_copy = bench.blank(p.rows, p.columns);
  const MatrixView<T> b_copy = bench.blank(p.rows, p.sides);
  const Run restore = [&] {
    copy(a, a_copy);
    copy(b, b_copy);
  };
  const Contender theirs{bench.vendor.least_squares(a_copy, b_copy), restore};
  bench.result.route = to_string(least_squares(a, b, x, options).route);
  theirs.once();
  const MatrixView<T> their_x = b_copy.block(0, 0, p.columns, p.sides);
  bench.result.error =
      hard ? std::abs(bench.residual(a, b, x) / bench.residual(a, b, their_x) - 1) : bench.difference(x, their_x);
  if (hard) bench.result.error_limit = 1e-6;

  const auto m = static_cast<double>(p.rows);
  const auto n = static_cast<double>(p.columns);
  bench.finish(ours, {theirs}, m * (n + p.sides) * sizeof(T), 2 * n * n * (m - n / 3));
  if (bench.settings.extras && bench.settings.time_vendor)
    for (const auto& [name, run] : bench.vendor.other_least_squares(a_copy, b_copy))
      bench.time_extra(name, {run, restore}, /*warm_up=*/m * n < 1e6);
}

template <class T> void measure(Workbench<T>& bench, const BatchFit& p) {
  const auto [rows, columns, sides, condition, order] = p.member;
  const bool by_rows = order == Order::row_major;
  const MatrixView<T> all_a = by_rows ? bench.random(columns, rows * p.count) : bench.random(rows, columns * p.count);
  const BatchView<T> a = by_rows ? transposed(side_by_side(all_a, p.count)) : side_by_side(all_a, p.count);
  if (condition > 0) {
    const MatrixView<T> stacked = ill_conditioned(bench, bench.random(rows * p.count, columns), condition);
    copy(transposed(side_by_side(transposed(stacked), p.count)), a);
  }
  const MatrixView<T> all_b = bench.random(rows, sides * p.count);
  const BatchView<T> b = side_by_side(all_b, p.count);
  const MatrixView<T> all_x = bench.blank(columns, sides * p.count);
  // The vendor overwrites its inputs, and gets fresh column-major ones for free.
  const MatrixView<T> all_a_copy = bench.blank(rows, columns * p.count);
  const MatrixView<T> all_b_copy = bench.blank(rows, sides * p.count);
  const BatchView<T> a_copy = side_by_side(all_a_copy, p.count);
  const BatchView<T> b_copy = side_by_side(all_b_copy, p.count);
  const Contender theirs{vendor_batch_fit(bench.platform, a_copy, b_copy), [&] {
                           copy(a, a_copy);
                           copy(b, b_copy);
                         }};
  copy(least_squares(a, b).x, side_by_side(all_x, p.count));
  theirs.once();
  bench.result.error = bench.difference(all_x, all_b_copy.block(0, 0, columns, all_x.columns()));
  // The vendor's own error.
  bench.result.error_limit =
      std::max(bench.result.error_limit, 100 * condition * std::numeric_limits<Real<T>>::epsilon());

  const auto m = static_cast<double>(rows);
  const auto n = static_cast<double>(columns);
  bench.finish({[&] { std::ignore = least_squares(a, b); }}, {theirs}, (m * n + (m + n) * sides) * p.count * sizeof(T),
               2 * n * n * (m - n / 3) * p.count);
}

template <class T> void measure(Workbench<T>& bench, const Streaming& p) {
  const MatrixView<T> a = p.condition > 0 ? ill_conditioned(bench, bench.random(p.rows, p.columns), p.condition)
                                          : bench.random(p.rows, p.columns);
  const MatrixView<T> b = bench.random(p.rows, 1);
  const std::size_t bytes = p.rows * (p.columns + 1) * sizeof(T);
  const std::shared_ptr<void> memory = bench.platform.pinned(bytes);
  const MatrixView<T> host =
      view(Device::cpu(), static_cast<T*>(memory.get()), p.rows, p.columns + 1, Order::column_major);
  copy(a, host.block(0, 0, p.rows, p.columns));
  copy(b, host.block(0, p.columns, p.rows, 1));
  Matrix<T> x(bench.device, 0, 0);
  const Contender ours{[&] {
    StreamingLeastSquares<T> problem(bench.device, p.columns);
    for (Index first = 0; first < p.rows; first += p.block_rows)
      problem.add_rows(host.block(first, 0, p.block_rows, p.columns), host.block(first, p.columns, p.block_rows, 1));
    x = problem.solve().x;
  }};
  ours.once();
  // Against the solver for data in memory, which the rows above compare with the vendor.
  auto whole = least_squares(a, b);
  bench.result.error = p.condition > 0 ? std::abs(bench.residual(a, b, x.view()) / whole.residual_norm - 1)
                                       : bench.difference(x.view(), whole.x.view());
  const MatrixView<T> target = bench.blank(p.rows, p.columns + 1);
  const Contender upload{[&] { bench.platform.copy(target.data(), memory.get(), bytes); }};
  const std::vector<double> times = race(bench.platform, bench.settings, {ours, upload});
  bench.result.ours = times[0];
  bench.result.floor = times[1];
}

PLUMBLINE_MEASURES(LeastSquares);
PLUMBLINE_MEASURES(BatchFit);
PLUMBLINE_MEASURES(Streaming);

}  // namespace plumbline::bench
