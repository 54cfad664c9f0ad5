// The analysis, transpose and product of a CSR matrix.
#include "library/backend/csr.hpp"
#include "library/cpu/csr_rows.hpp"
#include "model/sparse_structure.hpp"

#include <cstring>
#include <utility>

namespace plumbline::backend::cpu {
namespace {

/// A counting sort by column.
template <class I>
void sort_by_column(const CsrIndices& a, const I* offsets, const I* columns, I* new_offsets, I* new_columns,
                    I* positions) {
  // new_offsets[j + 1] starts as the beginning of column j, and ends as its end.
  std::fill_n(new_offsets, a.columns + 1, 0);
  for (Index k = 0; k < a.entries; ++k) ++new_offsets[columns[k] - a.base + 1];
  I start = 0;
  for (Index j = 1; j <= a.columns; ++j) start += std::exchange(new_offsets[j], start);
  for (Index row = 0; row < a.rows; ++row) {
    for (Index k = offsets[row] - a.base; k < offsets[row + 1] - a.base; ++k) {
      const Index place = new_offsets[columns[k] - a.base + 1]++;
      new_columns[place] = static_cast<I>(row);
      positions[place] = static_cast<I>(k);
    }
  }
}

template <class T, class I> struct Permuted {
  CsrValues<T> values;

  T operator[](Index k) const {
    return conjugate_if(values.conjugated, values.data[static_cast<const I*>(values.positions.data)[k]]);
  }
};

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

void transpose_csr(const CsrIndices& indices, void* row_offsets, void* column_indices, void* positions) {
  indices.visit([&]<class I>(const I* offsets, const I* columns) {
    sort_by_column(indices, offsets, columns, static_cast<I*>(row_offsets), static_cast<I*>(column_indices),
                   static_cast<I*>(positions));
  });
}

template <class T> void csr_product(const CsrPlan& a, CsrValues<T> values, T alpha, const T* x, T beta, T* y) {
  parallel_rows(a, [&](Index, Index first, Index last) {
    a.indices.visit([&]<class I>(const I* offsets, const I* columns) {
      const auto multiply = [&](auto conjugated, auto entries) {
        multiply_rows<decltype(conjugated)::value>(offsets, columns, a.indices.base, entries, x, first, last,
                                                   [=](Index row, T sum) { update(y[row], alpha, sum, beta); });
      };
      if (values.positions) return multiply(std::false_type{}, Permuted<T, I>{values});
      with_conjugation<T>(values.conjugated, [&](auto flag) { multiply(flag, values.data); });
    });
  });
}

template <class T> void gather(CsrValues<T> values, Index count, T* target) {
  parallel_ranges(count, grain, [&](Index first, Index last) {
    for (Index k = first; k < last; ++k) target[k] = conjugate_if(values.conjugated, values.data[values.positions[k]]);
  });
}

void invert_positions(AnyIndices positions, Index count, Index* inverse) {
  parallel_ranges(count, grain, [&](Index first, Index last) {
    for (Index k = first; k < last; ++k) inverse[positions[k]] = k;
  });
}

template <class T> void reorder_changes(const T* values, Index count, const Index* places, T* snapshot, T* reordered) {
  parallel_ranges(count, grain, [&](Index first, Index last) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what counts, for NaN and -0 too.
    if (std::memcmp(values + first, snapshot + first, (last - first) * sizeof(T)) == 0) return;
    for (Index k = first; k < last; ++k) reordered[places[k]] = snapshot[k] = values[k];
  });
}

PLUMBLINE_PROVIDE(cpu, reorder_changes);
PLUMBLINE_PROVIDE(cpu, csr_product);
PLUMBLINE_PROVIDE(cpu, gather);

}  // namespace plumbline::backend::cpu
