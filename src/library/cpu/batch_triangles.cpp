// Batches of triangles on the CPU, four members at a time in the lanes of a vector, each read along its contiguous way.
#include "library/backend/batch/substitution.hpp"
#include "library/cpu/batch_lanes.hpp"

#include <vector>

namespace plumbline::backend::cpu {
namespace {

template <class T> class LaneSubstitution {
 public:
  /// Of lower triangles.
  explicit LaneSubstitution(const SquareBatch& problem)
      : p_(problem), rows_(problem.order()), known_(problem.order()) {}

  LaneBounds solve(Index first) {
    LaneBounds worst{};
    for (Index side = 0; side < p_.sides(); ++side) {
      LargestPart given;
      LargestPart x_size;
      LargestPart probe_size;
      const LaneMembers<const R, complex> t(p_.a, first);
      const LaneMembers<const R, complex> b(p_.b, first);
      const LaneMembers<R, complex> x(p_.x, first);
      const Index n = p_.order();
      for (Index i = 0; i < n; ++i) {
        rows_[i] = Row(i, b.get(i, side), p_.unit_diagonal ? real_lanes<complex>(1) : t.get(i, i));
        given.take(b.get(i, side));
      }
      const bool runs_down = std::abs(p_.a.first.row_stride) <= std::abs(p_.a.first.column_stride);
      Row* const rows = rows_.data();
      for (Index k = 0; k < n; ++k) {
        Row row = rows[k];
        for (Index j = 0; j < k && !runs_down; ++j) row.eliminate(t.get(k, j), known_[j]);
        const auto unknown = known_[k] = row.unknown();
        for (Index i = k + 1; i < n && runs_down; ++i) rows[i].eliminate(t.get(i, k), unknown);
        x.set(k, side, Row::high(unknown.x));
        x_size.take(Row::high(unknown.x));
        probe_size.take(unknown.probe);
      }
      for (int k = 0; k < Lanes::count; ++k) {
        const double bound =
            Row::bound(n, static_cast<R>(x_size.get().at[k]), probe_size.get().at[k], given.get().at[k] == 0);
        worst[k] = bound < batch::infinity ? std::max(worst[k], bound) : batch::infinity;
      }
    }
    return worst;
  }

 private:
  using R = Real<T>;
  static constexpr bool complex = is_complex<T>;
  using Row = batch::Substitution<Lanes, std::conditional_t<std::is_same_v<R, float>, Lanes, LanePair>, complex>;

  SquareBatch p_;
  std::vector<Row> rows_;
  std::vector<typename Row::Unknown> known_;
};

}  // namespace

void substitute_in_lanes(const SquareBatch& batch, Verdicts verdicts) {
  with_element_type(batch, [&]<class T>(T) { solve_by_fours<LaneSubstitution<T>>(without_upper(batch), verdicts); });
}

}  // namespace plumbline::backend::cpu
