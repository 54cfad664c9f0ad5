// The error in rows that are not the caller's own.
#pragma once

#include <plumbline/types.hpp>

namespace plumbline::detail::lstsq {

/// The first `rows` rows of [A b] are triangular factors that stand for others. Each of their columns is in doubt by
/// `error` times its length, so a light one among them may be nothing but noise.
struct Doubt {
  Index rows = 0;
  double error = 0;
};

}  // namespace plumbline::detail::lstsq
