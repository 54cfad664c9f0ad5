// The last resort, on the host, for problems whose scale or condition is beyond double precision.
#pragma once

#include "library/operations/least_squares/balance.hpp"

namespace plumbline::detail::lstsq {

/// The loss of rank that a caller has use for.
enum class Loss { exact, any };

/// For finite data of any magnitudes. The rank is that of the balance, or lower if more columns depend exactly.
template <class W> Attempt<W> solve_in_multiprecision(const Problem<W>& problem, const Balance& balance, Loss loss);

/// About how long that takes on one core. It follows from the sizes alone, so that every machine takes the same route.
template <class W> double seconds_in_multiprecision(const Problem<W>& problem);

}  // namespace plumbline::detail::lstsq
