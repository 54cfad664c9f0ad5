// Members go in groups: one kernel gathers a group, and one scatters each kind of result. Small members are solved on
// the host, a thread each, where they take less time than a GPU's waits alone.
#include "library/operations/batch_fit/singly.hpp"

#include "library/backend/batch_fit.hpp"
#include "library/cpu/parallel.hpp"

#include <plumbline/least_squares.hpp>

#include <cmath>

namespace plumbline::detail {
namespace {

using backend::Buffer;
using backend::Cause;
using backend::MemberFailure;
using backend::Members;

/// Of A and b together.
constexpr Index most_host_elements = Index{1} << 16;
constexpr Index group_elements = Index{1} << 23;

/// Packed members on one device.
template <class T> class Pack {
 public:
  Pack(Device device, Index count, Index rows, Index columns, bool conjugated = false)
      : device_(device),
        memory_(device.backend(), count * rows * columns),
        all_{Out<T>::packed(memory_.data(), rows, columns), count, rows * columns},
        conjugated_(conjugated) {}

  /// The listed members of a stack.
  Pack(Device device, const Stack<T>& source, const Buffer<Index>& list)
      : Pack(device, list.size(), source.first.rows, source.first.columns, source.first.conjugated) {
    if (memory_.size() == 0) return;
    Backend& owner = source.first.device.backend();
    const Buffer<T> staged(owner, device == source.first.device ? 0 : memory_.size());
    backend::move_members<T>(owner, members(source), list.data(), staged.size() > 0 ? at(staged.data()) : all_, nullptr,
                             list.size());
    if (staged.size() > 0) owner.download(memory_.data(), staged.data(), memory_.size() * sizeof(T));
  }

  [[nodiscard]] Dense<T> operator[](Index k) const {
    const Out<T> member = all_[k];
    return {device_, nullptr, member.data, member.rows, member.columns, 1, member.column_stride, conjugated_};
  }

  /// To the listed members of a target, whose back end is this pack's or a GPU.
  void scatter(Backend& owner, Members<T> target, const Buffer<Index>& list) const {
    if (memory_.size() == 0) return;
    const Buffer<T> staged(owner,
                           std::span<const T>(memory_.data(), &owner == &device_.backend() ? 0 : memory_.size()));
    backend::move_members<T>(owner, staged.size() > 0 ? at(staged.data()) : all_, nullptr, target, list.data(),
                             list.size());
  }

 private:
  [[nodiscard]] Members<T> at(T* data) const {
    return {Out<T>::packed(data, all_.first.rows, all_.first.columns), all_.count, all_.stride};
  }

  Device device_;
  Buffer<T> memory_;
  Members<T> all_;
  bool conjugated_;
};

/// The first NaN or Inf by columns, in A and then in b. Without one, x has overflowed.
template <class T> MemberFailure find_cause(Index member, const Dense<T>& a, const Dense<T>& b) {
  for (const auto& [operand, cause] : {std::pair(&a, Cause::non_finite_a), std::pair(&b, Cause::non_finite_b)}) {
    const std::vector<T> values = to_host(*operand, Order::column_major);
    const auto is_finite = [](T value) { return std::isfinite(std::real(value)) && std::isfinite(std::imag(value)); };
    const Index place = std::ranges::find_if_not(values, is_finite) - values.begin();
    if (place < std::ssize(values)) return {member, cause, place % operand->rows, place / operand->rows};
  }
  return {member, Cause::overflow};
}

/// What a group's members yield besides x, on the host.
class Findings {
 public:
  Findings(Index count, Index sides)
      : sides_(sides),
        bounds_(Device::cpu(), count, 1, 1),
        ranks_(Device::cpu(), count, 1, 1),
        norms_(Device::cpu(), count, sides, 1),
        failures_(count) {}

  void record(Index k, const LeastSquaresInfo& info) const {
    *bounds_[k].data = info.error_bound;
    *ranks_[k].data = static_cast<double>(info.rank);
    std::ranges::copy(info.residual_norms, norms_[k].data);
  }

  void record(Index k, MemberFailure failure) {
    record(k, {.residual_norms = std::vector<double>(sides_, NAN), .error_bound = INFINITY});
    failures_[k] = failure;
  }

  /// Returns the lowest rank.
  Index report(Backend& device, const Buffer<Index>& list, std::span<const Index> indices, BatchOutcome& outcome,
               double* ranks, double* norms) const {
    const auto columns = [&](double* data, Index rows) {
      return Members<double>{Out<double>::packed(data, rows, 1), 0, rows};
    };
    bounds_.scatter(device, columns(outcome.verdicts().bounds, 1), list);
    ranks_.scatter(device, columns(ranks, 1), list);
    norms_.scatter(device, columns(norms, sides_), list);
    const double* loosest = std::max_element(bounds_[0].data, bounds_[0].data + list.size());
    outcome.vouch(indices[loosest - bounds_[0].data], *loosest);
    for (const auto& failure : failures_)
      if (failure) outcome.refuse(*failure);
    return static_cast<Index>(*std::min_element(ranks_[0].data, ranks_[0].data + list.size()));
  }

 private:
  Index sides_;
  Pack<double> bounds_;
  Pack<double> ranks_;
  Pack<double> norms_;
  std::vector<std::optional<MemberFailure>> failures_;
};

template <class T> Index fit_group(const BatchFit<T>& fit, std::span<const Index> indices, bool is_small) {
  const Device device = fit.a.first.device;
  const Device place = is_small ? Device::cpu() : device;
  const Buffer<Index> list(device.backend(), indices);
  const Pack<T> a(place, fit.a, list);
  const Pack<T> b(place, fit.b, list);
  const Pack<T> x(place, list.size(), fit.x.first.rows, fit.x.first.columns);
  Findings findings(list.size(), fit.b.first.columns);
  throw_pending_fault(place.backend());  // Or a member would take the blame for it.

  const auto solve = [&](Index k) {
    try {
      findings.record(k, least_squares(a[k], b[k], x[k], {fit.tolerance}));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::non_finite) throw;
      findings.record(k, find_cause(indices[k], a[k], b[k]));
      const std::vector<backend::Real<T>> nans(x[k].rows * x[k].columns * (backend::is_complex<T> ? 2 : 1), NAN);
      if (!nans.empty()) place.backend().upload(x[k].data, nans.data(), nans.size() * sizeof(nans[0]));
    }
  };
  if (is_small) {
    backend::cpu::parallel_for(list.size(), solve);
  } else {
    for (Index k = 0; k < list.size(); ++k) solve(k);
  }
  x.scatter(device.backend(), members(fit.x), list);
  return findings.report(device.backend(), list, indices, fit.outcome, fit.ranks, fit.residual_norms);
}

}  // namespace

template <class T> Index fit_singly(const BatchFit<T>& fit, std::span<const Index> indices) {
  const Dense<T>& a = fit.a.first;
  const Index elements = a.rows * a.columns + std::max(a.rows, a.columns) * fit.b.first.columns + 1;
  const std::size_t step = backend::cpu::divide_up(group_elements, elements);
  Index lowest = std::min(a.rows, a.columns);
  for (std::size_t first = 0; first < indices.size(); first += step) {
    lowest = std::min(lowest, fit_group(fit, indices.subspan(first, std::min(step, indices.size() - first)),
                                        elements <= most_host_elements));
  }
  return lowest;
}

#define PLUMBLINE_INSTANTIATE(T) template Index fit_singly(const BatchFit<T>&, std::span<const Index>);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
