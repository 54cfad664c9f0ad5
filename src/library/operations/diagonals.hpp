// The diagonals of a matrix, and how far its non-zeros lie from the main one.
#pragma once

#include "library/backend/elementwise.hpp"
#include "library/operations/layout.hpp"

#include <fmt/core.h>

#include <string>

namespace plumbline::detail {

/// The number of elements (i, i + offset) in a rows x columns matrix.
constexpr Index diagonal_length(Index rows, Index columns, Index offset) {
  return offset >= 0 ? std::min(rows, columns - offset) : std::min(rows + offset, columns);
}

/// The elements (i, i + offset) as a vector. There must be some.
template <class T> backend::Strided<T> diagonal(backend::Strided<T> a, Index offset) {
  const Index length = diagonal_length(a.rows, a.columns, offset);
  T* first = offset >= 0 ? &a(0, offset) : &a(-offset, 0);
  return {first, length, 1, length > 1 ? a.row_stride + a.column_stride : 1, 1, a.conjugated};
}

/// Waits.
template <class T> backend::Reach reach(const Dense<T>& a) {
  return strided(a).empty() ? backend::Reach{} : backend::reach<T>(a.device.backend(), strided(a));
}

/// "(i, j)" for the first non-zero of a diagonal that has one.
template <class T> std::string first_non_zero(const Dense<T>& a, Index offset) {
  const Out<T> line = diagonal(strided(a), offset);
  const backend::Temporary<T> copy(a.device.backend(), line.rows, 1);
  assign<T>(a.device.backend(), copy, line);
  const std::vector<T> values = copy.to_host();
  const Index step = std::ranges::find_if(values, [](T value) { return value != T{}; }) - values.begin();
  const Index row = step + std::max<Index>(0, -offset);
  return fmt::format("({}, {})", row, row + offset);
}

}  // namespace plumbline::detail
