// CSR product. The analysis cuts the rows into ranges of about equal work; one thread sums each row, in stored order.
#include "library/backend/csr.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"
#include "model/sparse_structure.hpp"

#include <utility>

namespace plumbline::backend::cpu {
namespace {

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

template <bool Conjugated, class T, class I>
void multiply_rows(const I* offsets, const I* columns, Index base, const T* values, T alpha, const T* x, T beta, T* y,
                   Index first, Index last) {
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
    update(y[row], alpha, even + odd, beta);
  }
}

/// A counting sort by column.
template <class I>
void sort_by_column(const CsrIndices& a, const I* offsets, const I* columns, I* new_offsets, I* new_columns,
                    Index* positions) {
  // new_offsets[j + 1] starts as the beginning of column j, and ends as its end.
  std::fill_n(new_offsets, a.columns + 1, 0);
  for (Index k = 0; k < a.entries; ++k) ++new_offsets[columns[k] - a.base + 1];
  I start = 0;
  for (Index j = 1; j <= a.columns; ++j) start += std::exchange(new_offsets[j], start);
  for (Index row = 0; row < a.rows; ++row) {
    for (Index k = offsets[row] - a.base; k < offsets[row + 1] - a.base; ++k) {
      const Index place = new_offsets[columns[k] - a.base + 1]++;
      new_columns[place] = static_cast<I>(row);
      positions[place] = k;
    }
  }
}

}  // namespace

std::unique_ptr<CsrPlan> analyse_csr(const CsrIndices& indices) {
  const Index width = indices.wide ? 8 : 4;
  if (model::check_csr({indices.rows,
                        indices.columns,
                        indices.entries,
                        indices.base,
                        {indices.row_offsets, width},
                        {indices.column_indices, width}}))
    return nullptr;
  return std::make_unique<RowRanges>(indices);
}

void transpose_csr(const CsrIndices& indices, void* row_offsets, void* column_indices, Index* positions) {
  indices.visit([&]<class I>(const I* offsets, const I* columns) {
    sort_by_column(indices, offsets, columns, static_cast<I*>(row_offsets), static_cast<I*>(column_indices), positions);
  });
}

template <class T> void csr_product(const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y) {
  if (values.positions) {
    const Buffer<T> ordered(cpu_backend(), a.indices.entries);
    gather(values, ordered.size(), ordered.data());
    return csr_product(a, {ordered.data(), nullptr, false}, alpha, x, beta, y);
  }
  const std::vector<Index>& bounds = static_cast<const RowRanges&>(a).bounds;
  parallel_for(std::ssize(bounds) - 1, [&](Index range) {
    with_conjugation<T>(values.conjugated, [&](auto flag) {
      a.indices.visit([&](const auto* offsets, const auto* columns) {
        multiply_rows<decltype(flag)::value>(offsets, columns, a.indices.base, values.data, alpha, x, beta, y,
                                             bounds[range], bounds[range + 1]);
      });
    });
  });
}

template <class T> void gather(CsrValues<T> values, Index count, T* target) {
  parallel_ranges(count, grain, [&](Index first, Index last) {
    for (Index k = first; k < last; ++k) target[k] = conjugate_if(values.conjugated, values.data[values.positions[k]]);
  });
}

PLUMBLINE_PROVIDE(cpu, csr_product);
PLUMBLINE_PROVIDE(cpu, gather);

}  // namespace plumbline::backend::cpu
