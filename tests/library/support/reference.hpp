// Least-squares problems with chosen properties, their exact solutions, and LAPACK's.
#pragma once

#include "library/support/placed.hpp"

namespace plumbline::test {

inline constexpr Precision real_double = precision_of<double>;

Table rows_of(const Table& a, Index first, Index count);
/// Rounded once.
Table times(const Table& a, const Table& b, Precision precision);
/// Random singular vectors, and singular values from 1 to 1 / condition in even ratios.
Table with_condition(Random& random, Precision precision, Index rows, Index columns, double condition);
/// Small whole numbers, so that products are exact. The rank is full: a dominant diagonal sees to that.
Table whole_numbers(Random& random, Precision precision, Index rows, Index columns);
/// a x for a random x, plus noise of this relative size.
Table right_hand_sides(Random& random, Precision precision, const Table& a, Index count, double noise);

/// `count` powers of two, with exponents from 0 to `most`, which may be negative.
std::vector<double> powers_of_two(Random& random, Index count, int most);
Table scale_rows(Table a, const std::vector<double>& scales);
Table scale_columns(const Table& a, const std::vector<double>& scales);

/// For a matrix of full rank, tall or wide, by pivoted Householder QR in long double.
Table exact_solution(const Table& a, const Table& b);
/// For a = left right, where both have full rank.
Table exact_solution(const Table& left, const Table& right, const Table& b);

/// By gels; or, given a tolerance, by gelsd.
Table lapack_solution(const Table& a, const Table& b, Precision precision, std::optional<double> tolerance = {});

double frobenius_norm(const Table& a);
double relative_error(const Table& got, const Table& want);
/// b - a x, in long double and rounded once.
Table residual(const Table& a, const Table& x, const Table& b);

/// The error of `got` is at most `factor` times that of `lapack`, or a few ulps.
testing::AssertionResult rivals_lapack(const Table& got, const Table& lapack, const Table& exact, Precision precision,
                                       double factor = 10);

using Fit = LeastSquaresResult<Table>;

/// Solves with every operand in a random layout, and checks what holds for all problems: the inputs and the guard
/// cells are left alone, and the residual norms are those of the x returned.
template <class T> Fit fit(Trial& trial, Device device, const Table& a, const Table& b, LeastSquaresOptions = {});

}  // namespace plumbline::test
