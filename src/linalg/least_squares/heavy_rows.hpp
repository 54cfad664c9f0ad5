// Rows that outweigh the others, such as penalties. A triangular factor holds each column only to a fraction of its
// length, so these would drown the light rows if they were mixed with them.
#pragma once

#include "linalg/least_squares/workspace.hpp"

#include <optional>

namespace plumbline::detail::lstsq {

template <class W> struct SortedRows {
  Temporary<W> heavy;
  Temporary<W> light;
};

/// Both on the device of `rows`, which is column-major. Nothing if no row stands out by its first `columns` elements.
/// Among more than a few thousand rows, they stand out only if at least half of the runs of rows have none.
template <class W> std::optional<SortedRows<W>> find_heavy_rows(Algebra<W> device, In<W> rows, Index columns);

}  // namespace plumbline::detail::lstsq
