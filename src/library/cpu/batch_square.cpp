// Batches of square systems on the CPU. A thread solves one member after another in a workspace that stays in its
// cache.
#include "library/backend/batch/member.hpp"
#include "library/backend/batch/substitution.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

namespace plumbline::backend::cpu {
namespace {

using batch::SizeBits;

/// Beyond this order, LAPACK's blocked factorisation repays the overhead of a solve for each member.
constexpr Index most_unblocked_order = 96;

/// A Team of one thread.
struct Alone {
  [[nodiscard]] static bool is_leader() { return true; }

  template <class Body> void each(Index count, const Body& body) const {
    for (Index i = 0; i < count; ++i) body(i);
  }

  template <class Body> SizeBits largest(Index count, const Body& body) const {
    SizeBits found = 0;
    for (Index i = 0; i < count; ++i) found = std::max<SizeBits>(found, body(i));
    return found;
  }

  template <class Body> void by_columns(Index count, const Body& body) const {
    for (Index j = 0; j < count; ++j) body(j, [&](const auto& cell) { each(count, cell); });
  }
};

/// Calls range(first, last, workspace) on threads, for items of about `cost` operations each.
template <class Range> void with_workspaces(Index count, Index cost, Index bytes, const Range& range) {
  parallel_ranges(count, items_per_piece(cost), [&](Index first, Index last) {
    const Buffer<std::byte> workspace(cpu_backend(), bytes);
    range(first, last, workspace.data());
  });
}

template <class Part, bool IsComplex>
double substitute(const SquareBatch& problem, Index member, Index side, void* workspace) {
  using Row = batch::Substitution<Part, IsComplex>;
  const batch::Elements<IsComplex> elements(problem, member);
  auto* const known = static_cast<Row::Unknown*>(workspace);
  SizeBits b = 0;
  SizeBits x = 0;
  SizeBits probe = 0;
  for (Index step = 0; step < problem.order(); ++step) {
    const Index i = batch::row_at_step(problem, step);
    Row row(step, elements.b(i, side), elements.a(i, i));
    for (Index k = 0; k < step; ++k) row.eliminate(elements.a(i, batch::row_at_step(problem, k)), known[k]);
    known[step] = row.unknown();
    b = std::max(b, batch::size_bits(elements.b(i, side)));
    x = std::max(x, elements.set_x(i, side, batch::lead(known[step].x)));
    probe = std::max(probe, batch::size_bits(known[step].probe));
  }
  return Row::bound(problem.order(), batch::from_bits(x), batch::from_bits(probe), b == 0);
}

template <class Part, bool IsComplex> void solve_triangles(const SquareBatch& problem, Verdicts verdicts) {
  const Index n = problem.order();
  const Index bytes = n * sizeof(typename batch::Substitution<Part, IsComplex>::Unknown);
  with_workspaces(problem.a.count, n * n * problem.sides(), bytes, [&](Index first, Index last, void* workspace) {
    vectorized([&, local = problem] {
      for (Index member = first; member < last; ++member) {
        SizeBits worst = 0;
        for (Index side = 0; side < local.sides(); ++side)
          worst = std::max(worst, batch::size_bits(substitute<Part, IsComplex>(local, member, side, workspace)));
        const double bound = batch::from_bits(worst);
        bound <= loosest_fast_bound(local.single) ? verdicts.vouch(member, bound) : verdicts.defer(member);
      }
    });
  });
}

template <bool IsComplex> void solve_plainly(const SquareBatch& problem, Verdicts verdicts) {
  const Index n = problem.order();
  const auto range = [&](Index first, Index last, void* workspace) {
    vectorized([&, local = problem] {
      const Alone team;
      for (Index member = first; member < last; ++member) {
        const batch::MemberSolver<Alone, IsComplex> solver(team, local, member, workspace, verdicts);
        if (!solver.refuses_entries() && !solver.solve_plainly()) verdicts.defer(member);
      }
    });
  };
  with_workspaces(problem.a.count, n * n * (n + problem.sides()), batch::workspace_bytes(n, IsComplex), range);
}

template <bool IsComplex> void solve_carefully(const SquareBatch& problem, Index count, Verdicts verdicts) {
  const Index n = problem.order();
  constexpr Index operations_per_step = 16;
  const auto range = [&](Index first, Index last, void* workspace) {
    const Alone team;
    for (Index place = first; place < last; ++place) {
      const batch::MemberSolver<Alone, IsComplex> solver(team, problem, verdicts.deferred[place], workspace, verdicts);
      if (!solver.refuses_entries()) solver.solve_carefully();
    }
  };
  with_workspaces(count, operations_per_step * n * n * n, batch::workspace_bytes(n, IsComplex), range);
}

}  // namespace

bool solve_members(const SquareBatch& batch, Verdicts verdicts) {
  if (batch.is_triangular()) {
    with_element_type(batch, [&]<class T>(T) {
      solve_triangles<std::conditional_t<sizeof(Real<T>) == sizeof(float), double, batch::Pair>, is_complex<T>>(
          batch, verdicts);
    });
    return true;
  }
  if (batch.order() > most_unblocked_order) return false;
  (batch.complex ? solve_plainly<true> : solve_plainly<false>)(batch, verdicts);
  return true;
}

void solve_deferred(const SquareBatch& batch, Index count, Verdicts verdicts) {
  (batch.complex ? solve_carefully<true> : solve_carefully<false>)(batch, count, verdicts);
}

}  // namespace plumbline::backend::cpu
