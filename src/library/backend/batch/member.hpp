// The verdict on one member of any size, by a Team as inverse.hpp describes it, with `is_leader()` true in one thread.
//
// The plain way works in double. The careful way works in two doubles, with complete pivoting, so that neither growth
// nor rounding can hide what the matrix is. It alone refuses a member as singular: if rounding the entries to their own
// type could make it so. It defers a regular member in which an unknown cancels to 0, and has so short a column that
// its error hides all the others.
#pragma once

#include "library/backend/batch/refiner.hpp"

namespace plumbline::backend::batch {

template <class Team, bool IsComplex> class MemberSolver {
 public:
  /// The workspace has workspace_bytes(), aligned to 16.
  PLUMBLINE_PORTABLE MemberSolver(const Team& team, const SquareBatch& batch, Index member, void* workspace,
                                  const Verdicts& verdicts)
      : team_(team),
        batch_(batch),
        member_(member),
        workspace_(workspace),
        verdicts_(verdicts),
        elements_(batch, member) {}

  /// Refuses a member whose entries are at fault, and says whether it did. The two ways need this to be false.
  [[nodiscard]] PLUMBLINE_PORTABLE bool refuses_entries() const {
    const Index n = batch_.order();
    const SizeBits infinite = size_bits(infinity);
    const auto is_asymmetric = [&](Index i, Index j) {
      using Scaling = Inverse<Team, double, IsComplex>;
      const auto here = elements_.a(i, j);
      const auto there = elements_.a(j, i);
      const auto gap = number<IsComplex>(real_of(here) - real_of(there), imaginary_of(here) + imaginary_of(there));
      if (size_bits(gap) == 0) return false;
      const int shift = Scaling::definite_shift(elements_.a(i, i)) + Scaling::definite_shift(elements_.a(j, j));
      return shifted(from_bits(size_bits(gap)), shift) > batch_.tolerated_gap();
    };
    return refuses_first(Cause::non_finite_a, n,
                         [&](Index i, Index j) { return size_bits(elements_.a(i, j)) >= infinite; }) ||
           refuses_first(Cause::non_finite_b, batch_.sides(),
                         [&](Index i, Index j) { return size_bits(elements_.b(i, j)) >= infinite; }) ||
           (batch_.shape == SquareShape::positive_definite && refuses_first(Cause::not_symmetric, n, is_asymmetric)) ||
           (batch_.is_triangular() && refuses_first(Cause::zero_diagonal, n, [&](Index i, Index j) {
              return i == j && size_bits(elements_.a(i, i)) == 0;
            }));
  }

  /// False if it gives no verdict.
  [[nodiscard]] PLUMBLINE_PORTABLE bool solve_plainly() const {
    Arena arena(workspace_);
    Inverse<Team, double, IsComplex> inverse(team_, batch_, member_, arena);
    Refiner<Team, double, IsComplex> refiner(team_, inverse, arena);
    inverse.equilibrate(false);
    if (inverse.invert() >= 0 || !is_regular(inverse.skeel_condition) || !refiner.refinement().can_converge())
      return false;
    double worst = 0;
    for (Index side = 0; side < batch_.sides(); ++side) {
      const double bound = refiner.solve(side).bound;
      if (!(bound <= loosest_fast_bound(batch_.single))) return false;
      worst = bound > worst ? bound : worst;
    }
    if (team_.is_leader()) verdicts_.vouch(member_, worst);
    return true;
  }

  PLUMBLINE_PORTABLE void solve_carefully() const {
    Arena arena(workspace_);
    Inverse<Team, Pair, IsComplex> inverse(team_, batch_, member_, arena);
    Refiner<Team, Pair, IsComplex> refiner(team_, inverse, arena);
    // One pass over rows and columns can miss the scales of a matrix with zeros, which its inverse then shows.
    for (int round = 0; round < 2 && !is_regular(inverse.skeel_condition); ++round) {
      inverse.equilibrate(round > 0);
      const Index step = inverse.invert();
      if (step < 0) continue;
      const bool is_definite = batch_.shape == SquareShape::positive_definite;
      refuse(is_definite ? MemberFailure{member_, Cause::not_definite, step, step} : MemberFailure{member_});
      return;
    }
    if (!is_regular(inverse.skeel_condition) || !refiner.refinement().can_converge()) {
      refuse({member_, Cause::singular});
      return;
    }
    double worst = 0;
    for (Index side = 0; side < batch_.sides(); ++side) {
      const auto [bound, cause] = refiner.solve(side);
      if (!(bound < 1)) {
        if (cause != Cause::singular) refuse({member_, cause});
        if (cause == Cause::singular && team_.is_leader()) verdicts_.defer(member_);
        return;
      }
      worst = bound > worst ? bound : worst;
    }
    if (team_.is_leader()) verdicts_.vouch(member_, worst);
  }

 private:
  /// No change of the entries by half an epsilon each makes the matrix singular.
  [[nodiscard]] PLUMBLINE_PORTABLE bool is_regular(double skeel_condition) const {
    return skeel_condition * elements_.epsilon() < 2;
  }

  /// Looks column by column for an entry that is at fault.
  template <class Test>
  [[nodiscard]] PLUMBLINE_PORTABLE bool refuses_first(Cause cause, Index columns, const Test& is_at_fault) const {
    const Index n = batch_.order();
    const auto from_end = static_cast<Index>(team_.largest(n, [&](Index i) -> SizeBits {
      for (Index j = 0; j < columns; ++j)
        if (is_at_fault(i, j)) return n * columns - (i + j * n);
      return 0;
    }));
    if (from_end == 0) return false;
    const Index place = n * columns - from_end;
    refuse({member_, cause, place % n, place / n});
    return true;
  }

  PLUMBLINE_PORTABLE void refuse(const MemberFailure& failure) const {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    team_.each(batch_.order(), [&](Index i) {
      for (Index side = 0; side < batch_.sides(); ++side) elements_.set_x(i, side, number<IsComplex>(nan, nan));
    });
    if (team_.is_leader()) verdicts_.refuse(failure);
  }

  const Team& team_;
  const SquareBatch& batch_;
  Index member_;
  void* workspace_;
  const Verdicts& verdicts_;
  Elements<IsComplex> elements_;
};

}  // namespace plumbline::backend::batch
