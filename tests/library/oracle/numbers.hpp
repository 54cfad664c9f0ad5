// Between tables and GMP's numbers.
#pragma once

#include "library/support/table.hpp"

#include <gmpxx.h>

#include <algorithm>
#include <cmath>

namespace plumbline::test::oracle {

inline long double to_long_double(mpf_class value) {
  long exponent = 0;
  mpf_get_d_2exp(&exponent, value.get_mpf_t());
  value = exponent > 0 ? mpf_class(value >> exponent) : mpf_class(value << -exponent);
  const double high = value.get_d();
  return std::scalbln(static_cast<long double>(high) + mpf_class(value - high).get_d(), exponent);
}

inline int exponent_range(const Table& a) {
  std::vector<int> exponents{};
  for (const Value value : a.cells)
    for (const double part : {value.real(), value.imag()})
      if (part != 0) exponents.push_back(std::ilogb(part));
  return exponents.empty() ? 0 : std::ranges::max(exponents) - std::ranges::min(exponents);
}

/// 2 if any element has an imaginary part, else 1.
inline int parts_of(const Table& a) {
  return std::ranges::any_of(a.cells, [](Value value) { return value.imag() != 0; }) ? 2 : 1;
}

}  // namespace plumbline::test::oracle
