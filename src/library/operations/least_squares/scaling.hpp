// Powers of two for the rows and the columns of a matrix on the host.
#pragma once

#include "library/operations/least_squares/workspace.hpp"

#include <optional>

namespace plumbline::detail::lstsq {

/// Element (i, j) is divided by 2^(rows[i] + columns[j]).
struct Scaling {
  std::vector<int> rows;
  std::vector<int> columns;
};

/// The highest exponent less the lowest.
int spread(const std::vector<int>& exponents);
/// Shifted so that the highest and the lowest are equally far from 0.
std::vector<int> centred(std::vector<int> exponents);

/// The scaling that brings the logarithms of the non-zeros closest to 0, by least squares (Curtis and Reid, 1972).
/// Unlike one by maxima, it gives the same scaled matrix however the rows and columns were scaled before.
template <class W> Scaling geometric_scaling(In<W> a);

/// Elements that leave the range of double become 0 or Inf.
template <class W> Temporary<W> divided(In<W> a, const Scaling& scaling);
/// By rows alone. Nothing if an element would lose a digit.
template <class W> std::optional<Temporary<W>> divided_exactly(In<W> a, const std::vector<int>& rows);

}  // namespace plumbline::detail::lstsq
