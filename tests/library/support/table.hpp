// Matrices on the host, in one type that holds all four, so that references are written and compiled once.
#pragma once

#include "library/support/suite.hpp"

#include <limits>

namespace plumbline::test {

using Value = std::complex<double>;
/// What references are computed in.
using Exact = std::complex<long double>;

/// What a reference needs to know of an element type.
struct Precision {
  bool single;
  bool complex;

  [[nodiscard]] double epsilon() const {
    return single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  }
  [[nodiscard]] Value round(Value value) const;
  /// Parts in [-1, 1), rounded to the type.
  [[nodiscard]] Value random(Random& random) const { return round({random.real(), complex ? random.real() : 0}); }
  /// 0, 1 and -1 often, since kernels treat them apart.
  [[nodiscard]] Value scalar(Random& random) const;
};

template <class T>
inline constexpr Precision precision_of{std::is_same_v<decltype(std::abs(T{})), float>, !std::is_floating_point_v<T>};

template <class T> T narrow(Value value) {
  if constexpr (precision_of<T>.complex) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

inline constexpr Value not_a_number{std::numeric_limits<double>::quiet_NaN(), 0};

/// Within a factor sqrt(2) of the modulus, and much cheaper.
template <class Real> Real magnitude(std::complex<Real> value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

struct Table {
  Table(Index height, Index width, Value fill = 0);
  static Table random(Random& random, Precision precision, Index rows, Index columns);

  Value& operator()(Index i, Index j) { return cells[i + j * rows]; }
  const Value& operator()(Index i, Index j) const { return cells[i + j * rows]; }
  [[nodiscard]] Table transposed() const;

  Index rows;
  Index columns;
  std::vector<Value> cells;  // Column by column.
};

/// A matrix of sums, each with what bounds its rounding error.
class Sums {
 public:
  Sums(Index rows, Index columns);

  void add(Index i, Index j, Exact term) {
    Cell& cell = cells_[i + j * rows_];
    cell.sum += term;
    cell.size += magnitude(term);
    ++cell.terms;
  }
  /// Adds scalar * table, unless the scalar is 0.
  void add(Value scalar, const Table& table);

  /// Allows each sum (6 + 2 sqrt(terms)) eps times the sum of its terms' magnitudes. A sum that is not finite must
  /// come out so.
  [[nodiscard]] testing::AssertionResult match(const Table& got, Precision precision) const;

 private:
  struct Cell {
    Exact sum;
    double size = 0;
    Index terms = 0;
  };

  Index rows_;
  Index columns_;
  std::vector<Cell> cells_;
};

/// Equal element for element, where NaN equals NaN.
testing::AssertionResult identical(const Table& got, const Table& want);

std::string to_text(Value value);

}  // namespace plumbline::test
