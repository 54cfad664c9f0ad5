// The verdicts on a batch, from the kernels that give them to the BatchInfo or the Error that the user gets.
#pragma once

#include "library/backend/batch.hpp"
#include "library/backend/buffer.hpp"
#include "library/operations/checks.hpp"

#include <plumbline/batch.hpp>

namespace plumbline::detail {

/// One wait and one small copy serve a batch in which no member fails or is deferred.
class BatchOutcome {
 public:
  BatchOutcome(Checks checks, Device device, Index count);

  /// For kernels. Each member needs a verdict.
  [[nodiscard]] backend::Verdicts verdicts() const;

  /// Gives every member a bound of 0, as when x is empty.
  void vouch_for_all();

  /// Waits for the kernels. They have deferred this many members, which lead the list in verdicts().
  Index wait();
  /// After wait(): those members, in order.
  [[nodiscard]] std::vector<Index> deferred_members() const;
  /// After wait(): their list, for a kernel that may defer some of them again. verdicts() then has an empty one.
  [[nodiscard]] backend::Buffer<Index> take_deferred();
  /// After wait().
  [[nodiscard]] Index lost_rank() const { return static_cast<Index>(seen_.lost_rank); }

  /// A verdict that the host has reached. These wait.
  void vouch(Index member, double bound);
  void refuse(const backend::MemberFailure& failure);
  /// Hands these members to a kernel, if none has run yet.
  void defer(std::span<const Index> members);

  /// After a wait() that followed the last kernel. Throws for the first member that failed, unless it is to be marked.
  BatchInfo finish(const BatchOptions& options);

 private:
  Checks checks_;
  backend::Backend& backend_;
  Vector<double> bounds_;
  backend::Buffer<backend::MemberFailure> failures_;
  backend::Buffer<Index> deferred_;
  backend::Buffer<backend::VerdictSummary> summary_;
  backend::VerdictSummary seen_{};
  double largest_on_host_ = 0;
  std::vector<backend::MemberFailure> refused_on_host_;
};

}  // namespace plumbline::detail
