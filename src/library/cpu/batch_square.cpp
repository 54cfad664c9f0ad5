// Batches of square systems on the CPU: the choice of a fast method, and the members that it defers, one after another.
#include "library/backend/batch/member.hpp"
#include "library/cpu/batch_lanes.hpp"

namespace plumbline::backend::cpu {
namespace {

using batch::SizeBits;

/// Beyond this order, LAPACK's blocked factorisation repays the overhead of a solve for each member.
constexpr Index most_order_in_lanes = 256;

/// A Team of one thread.
struct Alone {
  [[nodiscard]] static bool is_leader() { return true; }

  template <class Body> void each(Index count, const Body& body) const {
    for (Index i = 0; i < count; ++i) body(i);
  }

  template <class Body> [[nodiscard]] SizeBits largest(Index count, const Body& body) const {
    SizeBits found = 0;
    for (Index i = 0; i < count; ++i) found = std::max<SizeBits>(found, body(i));
    return found;
  }

  template <class Body> void by_columns(Index count, const Body& body) const {
    for (Index j = 0; j < count; ++j) body(j, [&](const auto& cell) { each(count, cell); });
  }
};

template <bool IsComplex>
void solve_carefully(const SquareBatch& problem, const Index* list, Index count, Verdicts verdicts) {
  const Index n = problem.order();
  constexpr Index operations_per_step = 16;
  parallel_ranges(count, items_per_piece(operations_per_step * n * n * n), [&](Index first, Index last) {
    const Buffer<std::byte> workspace(cpu_backend(), batch::workspace_bytes(n, IsComplex));
    const Alone team;
    for (Index place = first; place < last; ++place) {
      const batch::MemberSolver<Alone, IsComplex> solver(team, problem, list[place], workspace.data(), verdicts);
      if (!solver.refuses_entries() && !solver.solve_plainly()) solver.solve_carefully();
    }
  });
}

}  // namespace

bool solve_members(const SquareBatch& batch, Verdicts verdicts) {
  if (!batch.is_triangular() && batch.order() > most_order_in_lanes) return false;
  if (!has_lanes()) {
    for (Index member = 0; member < batch.a.count; ++member) verdicts.defer(member);
    return true;
  }
  (batch.is_triangular() ? substitute_in_lanes : factor_in_lanes)(batch, verdicts);
  return true;
}

void solve_listed(const SquareBatch& batch, const Index* list, Index count, Verdicts verdicts) {
  (batch.complex ? solve_carefully<true> : solve_carefully<false>)(batch, list, count, verdicts);
}

}  // namespace plumbline::backend::cpu
