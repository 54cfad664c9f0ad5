// Scalings and factorisations of a band, from the fastest to the safest, until one gives a good bound.
#pragma once

#include "library/operations/band_solve/progress.hpp"

#include <optional>

namespace plumbline::detail::band {

/// Writes x, unless the bound reaches 1 or x overflows. Nothing if A or b holds a NaN or Inf. x may be exactly b.
template <class T>
std::optional<Outcome> solve_columns(backend::Backend& backend, backend::SquareBand<T> a, backend::In<T> b,
                                     backend::Out<T> x);

}  // namespace plumbline::detail::band
