// A cheap proof that no scaling would raise a rank.
//
// If |T v| <= t |T| |v| in every row, changing each element of T by t of itself makes v a null vector (Oettli and
// Prager, 1964), under any scaling. A random v of the null space stands for all of it.
#pragma once

#include "library/operations/least_squares/problem.hpp"

namespace plumbline::detail::lstsq {

/// Whether what the fast routes cut vanishes in every row by itself. False if that cannot be shown. It takes about as
/// long as those routes did.
template <class W> bool cut_holds_in_every_row(const Problem<W>& problem, const Cut& cut);

}  // namespace plumbline::detail::lstsq
