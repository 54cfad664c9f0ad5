// Rows that outweigh the others, such as penalties. A triangular factor holds each column only to a fraction of its
// length, so these would drown the light rows if they were mixed with them.
#pragma once

#include "library/operations/least_squares/coefficients.hpp"

#include <optional>

namespace plumbline::detail::lstsq {

/// A quick look, in two passes: whether some rows stand out from the others. If the first rows are triangular factors,
/// whether one of the rest outweighs all that those stand for.
template <class W> bool may_have_weights(const Coefficients<W>& a, Index doubtful_rows);

template <class W> struct SortedRows {
  Temporary<W> heavy;
  Temporary<W> light;
};

/// Both on the device of `rows`, which is column-major. Nothing if no element of the first `columns` stands out among
/// the non-zeros of its column, by a sample of some hundred rows.
template <class W> std::optional<SortedRows<W>> find_heavy_rows(Algebra<W> device, In<W> rows, Index columns);

}  // namespace plumbline::detail::lstsq
