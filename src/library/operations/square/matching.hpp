// A scaling for the matrices that defeat one by maxima: those with many zeros and wild scales on both sides.
//
// It finds the permutation with the largest product on the diagonal, and scales that diagonal to 1 and everything else
// to at most 1 (Olschowka and Neumaier, "A new pivoting strategy for Gaussian elimination", 1996).
#pragma once

#include <plumbline/types.hpp>

#include <vector>

namespace plumbline::detail::square {

/// `logs` holds log2 |a(i, j)|, column by column. Returns the exponents of the rows and then of the columns; or none,
/// if every permutation meets a zero or the search takes too long.
std::vector<int> exponents_by_matching(const std::vector<float>& logs, Index n);

}  // namespace plumbline::detail::square
