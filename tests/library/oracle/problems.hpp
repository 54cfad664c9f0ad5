// Seeded problems of the kinds that are easy to get wrong: a plain matrix of some kind, then weights on its rows,
// units on its columns and an exponent on the whole.
#pragma once

#include "library/support/table.hpp"

#include <optional>

namespace plumbline::test::oracle {

struct Problem {
  Table a;
  Table b;
  std::vector<double> weights;  // Of the rows. They are in a and b.
  /// Set if the plain matrix leaves no doubt about it, so that no scale may change it.
  std::optional<Index> rank;
  /// Whether the matrix has exactly that rank, and not only to within rounding.
  bool rank_is_exact = false;
};

/// Multiplies by 2^exponent, or by as much as fits in the type. False if that rounds an element.
bool shift(Table& table, int exponent, Precision precision);

/// Every value is one of the element type.
Problem random_problem(Trial& trial, Precision precision, Index rows, Index columns, Index sides);

}  // namespace plumbline::test::oracle
