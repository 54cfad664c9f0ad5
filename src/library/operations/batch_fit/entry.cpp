// Batched least squares. A fast kernel takes every member, a careful one those that it defers, and the least squares of
// one problem what is left.
#include "library/operations/least_squares/entry.hpp"
#include "library/backend/batch_fit/careful.hpp"
#include "library/operations/batch_fit/singly.hpp"

#include <plumbline/batch_least_squares.hpp>

#include <numeric>

namespace plumbline::detail {
namespace {

using backend::FitBatch;

/// With more right-hand sides, a member is mostly matrix products.
constexpr Index most_sides = Index{1} << 16;
/// The kernel streams a member through one block or one thread. With more elements than this for each member of the
/// batch, the whole device is faster on one member after another.
constexpr Index most_elements_per_member = Index{1} << 17;

/// Nothing if the members are not for the kernels.
template <class T> std::optional<FitBatch> for_kernels(const BatchFit<T>& fit) {
  const auto [order, length] = std::minmax(fit.a.first.rows, fit.a.first.columns);
  const Index sides = fit.b.first.columns;
  if (fit.a.count == 0 || order == 0 || sides == 0 || sides > most_sides ||
      order * (backend::is_complex<T> ? 2 : 1) > backend::largest_fit_order ||
      length * order / fit.a.count > most_elements_per_member)
    return std::nullopt;
  return backend::fit_batch_of<T>(members(fit.a), members(fit.b), members(fit.x), fit.tolerance,
                                  lstsq::default_tolerance(std::numeric_limits<backend::Real<T>>::epsilon(), order),
                                  Out<double>::packed(fit.ranks, 1, fit.a.count),
                                  Out<double>::packed(fit.residual_norms, sides, fit.a.count));
}

/// The same for some of its right-hand sides.
FitBatch pass_over(FitBatch batch, int first, int count) {
  const Index bytes = batch.single ? sizeof(float) : sizeof(double);
  batch.b.data = static_cast<const std::byte*>(batch.b.data) + batch.b.offset(0, 0, first) * bytes;
  batch.x.data = static_cast<std::byte*>(batch.x.data) + batch.x.offset(0, 0, first) * bytes;
  batch.residual_norms = batch.residual_norms.row_range(first, count);
  batch.is_first = first == 0;
  batch.is_last = first + count == batch.sides;
  batch.sides = count;
  return batch;
}

/// The careful kernel gives a member at most a warp or one thread, and takes as long for one member as for thousands on
/// a GPU. For a few large ones, the blocked methods of one problem are faster.
bool repays_care(const Backend& device, const FitBatch& batch, Index members) {
  constexpr Index rows_of_a_rotation = 1600;  // What the sweeps over a pair of rows cost, in rows of Gram-Schmidt.
  constexpr Index work_of_one_fit = Index{1} << 18;
  constexpr Index most_pairs = Index{1} << 24;  // The kernel's indices are ints.
  const Index work =
      batch.order * (batch.length * batch.parts * (batch.order + 2 * batch.sides) + rows_of_a_rotation * batch.order);
  return backend::fit::careful_workspace_size(batch) <= most_pairs &&
         work <= work_of_one_fit * (device.gpu_index() >= 0 ? members : 1);
}

/// Returns the members that are left.
std::vector<Index> run_kernels(Backend& device, const FitBatch& batch, BatchOutcome& outcome) {
  const int step = backend::most_fit_sides / batch.parts;
  for (int first = 0; first < batch.sides; first += step)
    backend::fit_members(device, pass_over(batch, first, std::min(step, batch.sides - first)), outcome.verdicts());
  if (const Index deferred = outcome.wait(); deferred > 0 && repays_care(device, batch, deferred)) {
    const backend::Buffer<Index> list = outcome.take_deferred();
    backend::fit_carefully(device, batch, list.data(), deferred, outcome.verdicts());
    outcome.wait();
  }
  return outcome.deferred_members();
}

}  // namespace

template <class T>
BatchLeastSquaresInfo fit_batch(const Stack<T>& a, const Stack<T>& b, const Stack<T>& x, bool is_users,
                                const BatchLeastSquaresOptions& options) {
  constexpr Checks checks("least_squares");
  check_batch_system(checks, argument("A", a), argument("b", b), argument("x", x));
  const double tolerance = lstsq::rank_tolerance<T>(checks, {options.rank_tolerance}, a.first.rows, a.first.columns);
  const Device device = a.first.device;
  BatchOutcome outcome(checks, device, a.count);
  Vector<double> ranks = Vector<double>::uninitialized(device, a.count);
  Matrix<double> residual_norms = Matrix<double>::uninitialized(device, b.first.columns, a.count);
  const BatchTarget<T> target(b, x, is_users, {options.on_failure});
  const BatchFit<T> fit{a, b, target.stack(), tolerance, ranks.data(), residual_norms.data(), outcome};

  std::vector<Index> remaining;
  if (const auto batch = for_kernels(fit)) {
    remaining = run_kernels(device.backend(), *batch, outcome);
  } else {
    remaining.resize(a.count);
    std::iota(remaining.begin(), remaining.end(), 0);
  }
  const Index rank =
      std::min(fit_singly(fit, remaining), std::min(a.first.rows, a.first.columns) - outcome.lost_rank());
  BatchInfo info = outcome.finish({options.on_failure});
  target.commit();
  return {std::move(info), std::move(ranks), rank, std::move(residual_norms)};
}

#define PLUMBLINE_INSTANTIATE(T)                                                                    \
  template BatchLeastSquaresInfo fit_batch(const Stack<T>&, const Stack<T>&, const Stack<T>&, bool, \
                                           const BatchLeastSquaresOptions&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
