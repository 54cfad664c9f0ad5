// The CPU's analysis of a CSR structure cuts the rows into ranges of about equal work. One thread sums each row, in
// stored order.
#pragma once

#include "library/backend/csr.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

namespace plumbline::backend::cpu {

class RowRanges final : public CsrPlan {
 public:
  explicit RowRanges(const CsrIndices& structure) : CsrPlan(structure) {
    indices.visit([&](const auto* offsets, const auto*) {
      for (Index row = 1; row < indices.rows; ++row)
        if (offsets[row] - offsets[bounds.back()] + row - bounds.back() >= grain / 2) bounds.push_back(row);
    });
    bounds.push_back(indices.rows);
  }

  std::vector<Index> bounds{0};  // Range k is the rows from bounds[k] up to bounds[k + 1].
};

/// Calls range(k, first row, end row) for each of a plan's ranges.
template <class Range> void parallel_rows(const CsrPlan& a, const Range& range) {
  const std::vector<Index>& bounds = static_cast<const RowRanges&>(a).bounds;
  parallel_for(std::ssize(bounds) - 1, [&](Index k) { range(k, bounds[k], bounds[k + 1]); });
}

inline Index range_count(const CsrPlan& a) { return std::ssize(static_cast<const RowRanges&>(a).bounds) - 1; }

/// Calls finish(row, sum) for the rows from `first` up to `last`. Entry k has the value values[k].
template <bool Conjugated, class T, class I, class Values, class Finish>
void multiply_rows(const I* offsets, const I* columns, Index base, Values values, const T* x, Index first, Index last,
                   const Finish& finish) {
  const auto term = [=](Index k) { return times(conjugate_if(Conjugated, values[k]), x[columns[k] - base]); };
  for (Index row = first; row < last; ++row) {
    const Index begin = offsets[row] - base;
    const Index end = offsets[row + 1] - base;
    Index k = begin;
    // Two sums halve the chain of dependent additions.
    T even{};
    T odd{};
    for (; k + 1 < end; k += 2) {
      even += term(k);
      odd += term(k + 1);
    }
    // Whether one term is left over is often unpredictable, so a table decides that, and no branch.
    const T left_over[2]{T{}, begin < end ? term(end - 1) : T{}};
    even += left_over[end - k];
    finish(row, even + odd);
  }
}

}  // namespace plumbline::backend::cpu
