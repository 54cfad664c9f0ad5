// Band LU by nested dissection, with partial pivoting across the parts (after Wright, "Parallel algorithms for banded
// linear systems", 1991).
//
// Cut the rows into blocks of k >= lower + upper, and the columns likewise, but starting `lower` further left. Block p
// then meets only the column blocks, or separators, p and p + 1. A node is k equations in the separators at its two
// ends. Two neighbours merge into one: Gaussian elimination of the separator between them, with a choice among all 2 k
// rows. No other row meets those columns, so this is partial pivoting on the whole matrix in another order of columns,
// and no part has to be regular on its own. The last node's outer separators hold k unknowns between them, and a
// closing merge solves for those.
//
// Everything is kept in place. The merge at separator p leaves its factors in record p, the closing one in record 0. In
// a vector, slot p holds the right-hand side of the node that starts there, then that of record p, and last the
// unknowns of separator p.
#pragma once

#include "library/backend/band_solve.hpp"
#include "library/cuda/band_solve/tuning.hpp"
#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda::band_solve {

/// A merge's rows are those of the right node, then those of the left. After it, the pivots' come first.
template <class W> struct Tree {
  int k;
  Index blocks;
  /// For each record, 2 k x k by columns: L below the diagonal, U above, and the pivots' reciprocals on it.
  W* factors;
  /// The same size: the pivot rows' coefficients of the right separator, on top of those of the left.
  W* spikes;
  /// For each record, where each of its 2 k rows came from.
  std::uint16_t* sources;
  /// k x 2 k by columns, for the node that starts at each multiple of `node_spacing`. Wide merges have twice the room.
  W* nodes;
  Index node_spacing;

  [[nodiscard]] constexpr Index record_size() const { return Index{2} * k * k; }
  [[nodiscard]] constexpr W* node(Index start) const { return nodes + start / node_spacing * record_size(); }
};

/// One launch. Each group of threads merges a chain of `length` nodes of `span` blocks. Then the groups of a thread
/// block merge their results in pairs, `pairings` times.
struct Stage {
  Index span;
  int length;
  int pairings;
  int groups;
  Index thread_blocks;  ///< With just one, the closing merge follows.

  /// Round 0 is the chains'.
  [[nodiscard]] constexpr Index span_in(int round) const { return round == 0 ? span : (span * length) << (round - 1); }
  [[nodiscard]] constexpr int length_in(int round) const { return round == 0 ? length : 2; }
};

/// Right-hand sides on their way through the tree.
template <class W> struct Sweep {
  In<W> residuals;  ///< The blocks' own; rows past its end are 0.
  Out<W> slots;     ///< One more than there are blocks.
  bool goes_up;
  bool goes_down;
};

// `a` has no diagonals if the tree's nodes hold the blocks already. Rows past its end are those of the identity.
template <class W> void factor_narrow(Context& context, ScaledBand<W> a, Tree<W> tree, Stage stage);
template <class W> void sweep_narrow(Context& context, Tree<W> tree, Stage stage, Sweep<W> sweep);
template <class W> void factor_wide(Context& context, ScaledBand<W> a, Tree<W> tree, Stage stage);
template <class W> void sweep_wide(Context& context, Tree<W> tree, Stage stage, Sweep<W> sweep);

template <class W> class TreeFactors final : public BandFactors<W> {
 public:
  /// With `are_given`, the caller writes each block to nodes() before factor().
  TreeFactors(Context& context, int k, Index blocks, bool are_given);

  [[nodiscard]] W* nodes() const { return tree_.nodes; }
  void factor(ScaledBand<W> a);
  /// For given blocks, the solutions are those of every separator.
  In<W> solve(In<W> residuals) override;

 private:
  [[nodiscard]] bool is_narrow() const { return tree_.k <= tuning::band_solve::largest_narrow<W>; }
  [[nodiscard]] Stage stage_for(Index span, Index nodes) const;

  Context& context_;
  Tree<W> tree_{};
  std::vector<Stage> stages_;
  Index first_unknown_ = 0;
  Buffer<W> numbers_;
  Temporary<W> slots_;
};

}  // namespace plumbline::backend::cuda::band_solve
