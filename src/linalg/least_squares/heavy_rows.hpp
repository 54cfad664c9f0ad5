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

/// Both on the device of `rows`, which is column-major. Nothing if no element of the first `columns` stands out among
/// the non-zeros of its column, by a sample of some hundred rows.
template <class W> std::optional<SortedRows<W>> find_heavy_rows(Algebra<W> device, In<W> rows, Index columns);

}  // namespace plumbline::detail::lstsq
