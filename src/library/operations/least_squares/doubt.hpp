// The error in rows that are not the caller's own.
#pragma once

#include <plumbline/types.hpp>

namespace plumbline::detail::lstsq {

/// The first `rows` rows of [A b] are triangular factors that stand for others.
struct Doubt {
  Index rows = 0;
  /// Of each of their columns, as a fraction of its length. So a light row among them may be nothing but noise.
  double error = 0;
  /// They are also multiplied from the left by a matrix this far from unitary. That error grows with the number of
  /// rows, but acts on x only through the residual.
  double mixing = 0;
};

}  // namespace plumbline::detail::lstsq
