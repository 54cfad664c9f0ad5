#include "library/operations/batch/outcome.hpp"

#include "library/operations/layout.hpp"

#include <utility>

namespace plumbline::detail {
namespace {

using backend::Cause;
using backend::MemberFailure;

struct Explanation {
  ErrorCode code;
  const char* text;  // {0} is the row, and {1} the column.
};

Explanation explain(Cause cause) {
  switch (cause) {
    case Cause::non_finite_a:
      return {ErrorCode::non_finite, "A({0}, {1}) is NaN or Inf; replace it"};
    case Cause::non_finite_b:
      return {ErrorCode::non_finite, "b({0}, {1}) is NaN or Inf; replace it"};
    case Cause::not_symmetric:
      return {ErrorCode::invalid_structure,
              "A({0}, {1}) does not mirror A({1}, {0}), so A is not symmetric or Hermitian; leave out "
              "positive_definite()"};
    case Cause::not_definite:
      return {ErrorCode::not_positive_definite,
              "A is not positive definite: its leading block up to A({0}, {1}) is not; leave out positive_definite()"};
    case Cause::zero_diagonal:
      return {ErrorCode::singular,
              "A({0}, {1}) is 0, so the triangle is singular; pass Diagonal::unit if its diagonal stands for ones"};
    case Cause::overflow:
      return {ErrorCode::non_finite, "x overflows, although A and b are finite; scale b down"};
    case Cause::underflow:
      return {ErrorCode::singular, "x underflows, so no digit of it is sure; scale b up"};
    case Cause::singular:
      break;
  }
  return {ErrorCode::singular, "A is singular, or so nearly that no digit of x is sure; use least_squares()"};
}

template <class Item> std::vector<Item> leading_items(Backend& backend, const Item* list, std::size_t count) {
  std::vector<Item> items(count);
  if (count > 0) backend.download(items.data(), list, count * sizeof(Item));
  return items;
}

constexpr Index summary_doubles = sizeof(backend::VerdictSummary) / sizeof(double);

Out<double> as_doubles(void* memory, Index count) {
  return Out<double>::packed(static_cast<double*>(memory), count, 1);
}

void clear(Backend& backend, void* memory, Index doubles) {
  assign<double>(backend, as_doubles(memory, doubles), as_doubles(memory, doubles), 0);
}

}  // namespace

BatchOutcome::BatchOutcome(Checks checks, Device device, Index count)
    : checks_(checks),
      backend_(device.backend()),
      bounds_(Vector<double>::uninitialized(device, count)),
      failures_(backend_, count),
      deferred_(backend_, count),
      summary_(backend_, 1) {
  clear(backend_, summary_.data(), summary_doubles);
}

backend::Verdicts BatchOutcome::verdicts() const {
  return {bounds_.dense().data, failures_.data(), deferred_.data(), summary_.data()};
}

void BatchOutcome::vouch_for_all() { clear(backend_, bounds_.data(), bounds_.size()); }

Index BatchOutcome::wait() {
  if (backend_.context() == nullptr) {
    seen_ = *summary_.data();
  } else {
    // A kernel that writes to the host's memory ends some microseconds sooner than a copy does. It keeps all bits.
    const backend::Buffer<backend::VerdictSummary> shared(backend_, 1, backend::Memory::shared);
    assign<double>(backend_, as_doubles(shared.data(), summary_doubles), as_doubles(summary_.data(), summary_doubles));
    backend_.wait();
    seen_ = *shared.data();
  }
  return static_cast<Index>(seen_.deferred);
}

std::vector<Index> BatchOutcome::deferred_members() const {
  std::vector<Index> indices = leading_items(backend_, deferred_.data(), seen_.deferred);
  std::ranges::sort(indices);
  return indices;
}

backend::Buffer<Index> BatchOutcome::take_deferred() {
  clear(backend_, &summary_.data()->deferred, 1);
  return std::exchange(deferred_, backend::Buffer<Index>(backend_, static_cast<Index>(seen_.deferred)));
}

void BatchOutcome::vouch(Index member, double bound) {
  backend_.upload(bounds_.data() + member, &bound, sizeof(bound));
  largest_on_host_ = std::max(largest_on_host_, bound);
}

void BatchOutcome::refuse(const MemberFailure& failure) {
  vouch(failure.member, std::numeric_limits<double>::infinity());
  refused_on_host_.push_back(failure);
}

void BatchOutcome::defer(std::span<const Index> members) {
  if (members.empty()) return;
  const backend::VerdictSummary summary{0, 0, members.size(), 0};
  backend_.upload(deferred_.data(), members.data(), members.size_bytes());
  backend_.upload(summary_.data(), &summary, sizeof(summary));
}

BatchInfo BatchOutcome::finish(const BatchOptions& options) {
  std::vector<MemberFailure> found = leading_items(backend_, failures_.data(), seen_.failures);
  found.insert(found.end(), refused_on_host_.begin(), refused_on_host_.end());
  std::ranges::sort(found, {}, &MemberFailure::member);
  if (!found.empty() && options.on_failure == OnFailure::raise) {
    const MemberFailure& first = found.front();
    const auto [code, text] = explain(first.cause);
    checks_.fail(code, "in member {}, {}. {} of {} members failed; pass {{.on_failure = OnFailure::mark}} for the rest",
                 first.member, fmt::format(fmt::runtime(text), first.row, first.column), found.size(), bounds_.size());
  }
  mark_written(bounds_.dense().storage.get());
  BatchInfo info{std::move(bounds_), std::max(largest_on_host_, std::bit_cast<double>(seen_.largest_bound)), {}};
  info.failures.reserve(found.size());
  for (const MemberFailure& failure : found)
    info.failures.push_back({failure.member, explain(failure.cause).code, failure.row, failure.column,
                             failure.cause == Cause::non_finite_b});
  return info;
}

}  // namespace plumbline::detail
