// What a square solve returns.
#pragma once

#include <plumbline/types.hpp>

namespace plumbline {

struct SolveInfo {
  /// max |x - x*| <= error_bound * max |x| for each right-hand side, where x* is the exact solution for the numbers as
  /// stored. It rests on estimates with a margin, and is below 1: a solve that can vouch for no digit throws.
  double error_bound = 0;
  /// An estimate for A with its rows and columns scaled. It says what noise in the data would do to x.
  double condition = 1;
};

template <class Solution> struct SolveResult : SolveInfo {
  Solution x;
};

}  // namespace plumbline
